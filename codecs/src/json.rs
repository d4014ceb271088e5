//! JSON, as serde_json writes it.

use farcall_core::codec::{Abilities, Codec, Envelope, Message, Part, Seed};
use farcall_core::router::Router;
use farcall_core::{BoxError, Request};
use serde::Serialize;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Bare JSON values, as curl sends and prints them.
#[derive(Clone, Copy, Debug)]
pub struct Json;

impl Envelope for Json {
    fn name(&self) -> &'static str {
        "json"
    }

    fn content_type(&self) -> &'static str {
        "application/json"
    }

    fn abilities(&self) -> Abilities {
        let mut abilities = Abilities::BINARY;
        abilities.non_finite_floats = false;
        abilities.bytes = false;
        abilities.any_keys = false;
        abilities.wide_integers = true;
        abilities
    }

    fn recognises(&self, Request { route, .. }: &Request, router: &Router) -> bool {
        // What is sent to a service, and not to one of its methods, is JSON-RPC.
        route.media_type().eq_ignore_ascii_case(self.content_type())
            && !(cfg!(feature = "jsonrpc") && router.scope(&route.target).is_some())
    }
}

impl Codec for Json {
    const ALL: &'static [Self] = &[Self];

    fn envelope(self) -> &'static dyn Envelope {
        &Self
    }

    fn encode<T: Serialize + ?Sized>(
        self,
        value: &T,
        _: &Message<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), BoxError> {
        Ok(serde_json::to_writer(out, value)?)
    }

    fn decode<T>(
        self,
        seed: impl Seed<T>,
        message: &Message<'_>,
        body: &[u8],
    ) -> Result<T, BoxError> {
        let text = match body.strip_prefix(BYTE_ORDER_MARK).unwrap_or(body) {
            // A caller with no arguments to give may well send no body.
            b"" if message.part == Part::Params => "{}",
            body => str::from_utf8(body)?,
        };
        let mut deserializer = serde_json::Deserializer::from_str(text);
        // The seed keeps the limit that the user has set.
        deserializer.disable_recursion_limit();
        let value = seed.deserialize(&mut deserializer)?;
        deserializer.end()?;
        Ok(value)
    }
}
