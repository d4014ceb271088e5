//! What XML-RPC and JSON-RPC share: faults with numbers, and many calls in one request.

pub(crate) mod batch;
pub(crate) mod fault;
pub(crate) mod own_error;
pub(crate) mod replies;

use farcall_core::codec::Envelope;
use farcall_core::router::{Router, Scope};
use farcall_core::schema::{Schema, Type, TypeId};
use farcall_core::{Code, Error, Response};

/// The services that a document sent to `target` can reach.
pub(crate) fn scope<'a>(router: &'a Router, target: &str) -> Result<&'a Scope, Error> {
    let unknown = || format!("there is no service at {:.200}", format!("{target:?}"));
    router.scope(target).ok_or_else(|| Error::not_run(Code::UnknownMethod, unknown()))
}

/// Gives a whole document its status, and a label that owes nothing to the request's charset.
pub(crate) fn labelled(mut response: Response, codec: &impl Envelope) -> Response {
    response.content_type = Some(codec.content_type().into());
    response.http_status.get_or_insert(200);
    response
}

/// The type that `ty` travels as, which for a newtype is that of its field.
pub(crate) fn on_the_wire(schema: &Schema, mut ty: TypeId) -> &Type {
    // Bounded, since a newtype can hold a box of itself.
    for _ in 0..schema.types.len() {
        match &schema[ty] {
            Type::Newtype(_, inner) => ty = *inner,
            other => return other,
        }
    }
    &Type::Any
}
