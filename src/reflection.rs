//! Asking a running server for its services.
//!
//! Every [`Server`](crate::Server) answers, on every transport, unless it was made
//! [`without_reflection`](crate::Server::without_reflection). Its layers see a call of
//! `farcall.describe`, so authentication guards this as it does any method.

use farcall_core::router::Answer;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::codec::{Codec, Envelope, media_type};
use crate::schema::Schema;
use crate::{Client, Code, Error, Outcome, Request, Route, Router};

const TARGET: &str = "farcall/describe";
const CONTENT_TYPE: &str = "application/vnd.farcall.schema+json";
/// A later release that changes the meaning of a schema's JSON raises this, and still reads ours.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Document<Services> {
    farcall_schema: u32,
    services: Services,
}

/// The services that `client`'s address reaches. The client's layers and metadata apply.
///
/// # Errors
///
/// If the server cannot be reached, refuses, or is not a Farcall server with reflection.
pub async fn fetch<C: Codec>(client: &Client<C>) -> Result<Vec<Schema>, Error> {
    let mut request = Request::new(Route::new(TARGET, CONTENT_TYPE).into(), "{}".into());
    request.context = client.context().clone();
    request.context.limit_timeout(Instant::now(), client.limits().unary_timeout());
    let response = client.transport().send(request).await?;
    if response.content_type.as_deref().is_some_and(|found| media_type(found) != CONTENT_TYPE) {
        return Err(response.unexpected("a Farcall server's description"));
    }
    from_json(&response.body)
}

/// The JSON of `services`, as a server sends it and `farcall describe --json` saves it.
pub fn to_json(services: &[impl AsRef<Schema>]) -> String {
    let services: Vec<_> = services.iter().map(AsRef::as_ref).collect();
    serde_json::to_string(&Document { farcall_schema: VERSION, services })
        .expect("a schema is plain data")
}

/// Reads what [`to_json`] wrote, in this release or an earlier one.
///
/// # Errors
///
/// If it is not such JSON, is from a later release, or names types that it does not have.
pub fn from_json(json: &[u8]) -> Result<Vec<Schema>, Error> {
    let invalid = |why: &dyn std::fmt::Display| {
        Error::new(Code::InvalidReply, format!("not a Farcall schema: {why}"))
            .with_outcome(Outcome::Ran)
    };
    let head: Document<serde::de::IgnoredAny> =
        serde_json::from_slice(json).map_err(|why| invalid(&why))?;
    if head.farcall_schema > VERSION {
        return Err(invalid(&format_args!(
            "version {} needs a later release",
            head.farcall_schema
        )));
    }
    let document: Document<Vec<Schema>> =
        serde_json::from_slice(json).map_err(|why| invalid(&why))?;
    match document.services.iter().find(|schema| !schema.has_all_its_types()) {
        Some(schema) => {
            Err(invalid(&format_args!("{:?} refers to a type that it lacks", schema.name)))
        }
        None => Ok(document.services),
    }
}

/// The server's half.
pub(crate) struct Reflector;

impl Envelope for Reflector {
    fn name(&self) -> &'static str {
        "reflection"
    }

    fn content_type(&self) -> &'static str {
        ""
    }

    fn recognises(&self, request: &Request, _: &Router) -> bool {
        request.route.media_type() == CONTENT_TYPE
    }

    fn serve(&self, request: Request, router: &Router) -> Answer {
        let path = request.route.target.strip_suffix(TARGET).map(str::to_owned);
        let (permission, router) = (router.permit_description(request), router.clone());
        Answer::new(async move {
            let mut response = permission.await?;
            if response.failure.is_none() {
                let nothing =
                    || Error::not_run(Code::UnknownMethod, "there is no service at this path");
                let scope = path.and_then(|path| router.scope(&path)).ok_or_else(nothing)?;
                response.body = to_json(scope.schemas()).into();
            }
            Ok(response)
        })
    }
}
