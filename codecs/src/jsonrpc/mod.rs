//! JSON-RPC 2.0: an envelope around the values of [`Json`].

mod client;
mod document;
mod server;

use farcall_core::codec::{Abilities, Codec, Envelope, Message, Part, Seed};
use farcall_core::router::{Answer, Router};
use farcall_core::schema::{Method, Schema};
use farcall_core::{BoxError, Error, Request, Response, Route};
use http::Extensions;
use serde::Serialize;

use crate::Json;
use crate::numbered::fault::Numbers;

/// The range from -32000 down is the one that the specification leaves to servers.
const NUMBERS: Numbers = Numbers { application: -32000, other: -32001 };

const MEDIA_TYPES: [&str; 3] =
    ["application/json", "application/json-rpc", "application/jsonrequest"];

/// JSON-RPC 2.0, with notifications and batches.
///
/// A server's layers see a call's `params` as the request's body, and its `result` as the reply's.
#[derive(Clone, Copy, Debug)]
pub struct JsonRpc;

impl Envelope for JsonRpc {
    fn name(&self) -> &'static str {
        "jsonrpc"
    }

    fn content_type(&self) -> &'static str {
        MEDIA_TYPES[0]
    }

    fn abilities(&self) -> Abilities {
        let mut abilities = Json.abilities();
        abilities.streams = false;
        abilities
    }

    fn route(&self, _: &Schema, _: &Method) -> Route {
        Route::new("", self.content_type())
    }

    fn begin_call(&self, extensions: &mut Extensions) {
        extensions.insert(client::Id::next());
    }

    fn open_reply(&self, response: &mut Response, message: &Message<'_>) -> Result<(), Error> {
        client::open_reply(response, message)
    }

    fn recognises(&self, request: &Request, _: &Router) -> bool {
        let found = request.route.media_type();
        MEDIA_TYPES.iter().any(|ours| found.eq_ignore_ascii_case(ours))
    }

    fn serve(&self, request: Request, router: &Router) -> Answer {
        server::serve(request, router)
    }
}

impl Codec for JsonRpc {
    const ALL: &'static [Self] = &[Self];

    fn envelope(self) -> &'static dyn Envelope {
        &Self
    }

    fn encode<T: Serialize + ?Sized>(
        self,
        value: &T,
        message: &Message<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), BoxError> {
        if message.part == Part::Params {
            client::begin_request(message, out)?;
        }
        let start = out.len();
        Json.encode(value, message, out)?;
        match message.part {
            Part::Params => client::end_request(message, start, out),
            Part::Error => server::wrap_own_error(message, start, out),
            Part::Result | Part::ParamItem => Ok(()),
        }
    }

    fn decode<T>(
        self,
        seed: impl Seed<T>,
        message: &Message<'_>,
        body: &[u8],
    ) -> Result<T, BoxError> {
        if message.part != Part::Error {
            return Json.decode(seed, message, body);
        }
        let error: document::ErrorObject<'_> = serde_json::from_slice(body)?;
        error.as_candidate(&error.code.into()).decode(seed, message)
    }
}
