//! XML-RPC, with the `nil` and `i8` extensions.

mod access;
mod client;
mod compound;
mod date;
mod de;
mod document;
mod guide;
mod introspection;
mod multicall;
mod parser;
mod plain;
mod scalar;
mod ser;
mod server;

use farcall_core::codec::{Abilities, Codec, Envelope, Message, Part, Seed};
use farcall_core::router::{Answer, Router};
use farcall_core::schema::{Method, Schema};
use farcall_core::{BoxError, Error, Request, Response, Route};
use serde::Serialize;

use self::parser::Parser;
use crate::numbered::fault::Numbers;
use crate::{Json, xml};

/// The convention's "application error" and "system error".
const NUMBERS: Numbers = Numbers { application: -32500, other: -32400 };

/// XML-RPC, with introspection and `system.multicall`.
#[derive(Clone, Copy, Debug)]
pub struct XmlRpc;

impl Envelope for XmlRpc {
    fn name(&self) -> &'static str {
        "xmlrpc"
    }

    fn content_type(&self) -> &'static str {
        "text/xml"
    }

    fn abilities(&self) -> Abilities {
        let mut abilities = Abilities::BINARY;
        abilities.non_finite_floats = false;
        abilities.any_keys = false;
        abilities.wide_integers = true;
        abilities.dynamic_types = true;
        abilities.streams = false;
        abilities
    }

    fn error_abilities(&self) -> Abilities {
        Json.abilities()
    }

    fn route(&self, _: &Schema, _: &Method) -> Route {
        Route::new("", self.content_type())
    }

    fn open_reply(&self, response: &mut Response, message: &Message<'_>) -> Result<(), Error> {
        client::open_reply(response, message.limits)
    }

    fn recognises(&self, Request { route, body, .. }: &Request, _: &Router) -> bool {
        let is = |media_type| route.media_type().eq_ignore_ascii_case(media_type);
        // What shows no sign of being SOAP, even if it is not XML, is ours to refuse.
        let is_not_soap = || route.action.is_none() && !xml::has_root(body, "Envelope");
        (is("text/xml") || is("application/xml"))
            && (xml::has_root(body, "methodCall") || is_not_soap())
    }

    fn serve(&self, request: Request, router: &Router) -> Answer {
        server::serve(request, router)
    }
}

impl Codec for XmlRpc {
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
        if message.part == Part::Error {
            let mut json = Vec::new();
            Json.encode(value, message, &mut json)?;
            return server::write_own_error(message, &json, out);
        }
        document::begin(message, out)?;
        let written = value.serialize(ser::Writer::new(message, out))?;
        Ok(document::end(message, written, out)?)
    }

    fn decode<T>(
        self,
        seed: impl Seed<T>,
        message: &Message<'_>,
        body: &[u8],
    ) -> Result<T, BoxError> {
        let mut parser = Parser::new(str::from_utf8(body)?, message.limits);
        if message.part == Part::Error {
            let fault = document::read_fault(&mut parser)?;
            let data = client::json_in(&fault.text);
            return client::as_candidate(&fault, &data).decode(seed, message);
        }
        let read = || {
            let head = document::open(message, &mut parser)?;
            let value = seed.deserialize(de::Node::new(&mut parser, head, message))?;
            parser.finish().map(|()| value)
        };
        read().map_err(crate::xml::Error::boxed)
    }
}
