//! SOAP 1.1 and 1.2: document/literal wrapped, and for an imported service every other style.

mod client;
mod de;
mod element;
mod encoding;
mod envelope;
pub mod extensions;
mod fault;
mod header;
mod lexical;
pub mod mapping;
mod ser;
mod server;

use farcall_core::codec::{Abilities, Codec, Envelope, Message, Part, Seed};
use farcall_core::router::{Answer, Router};
use farcall_core::schema::{self, Method, Schema};
use farcall_core::{BoxError, Error, Request, Response, Route};
use http::Extensions;
use serde::Serialize;

use self::de::{Decoder, Found, Located};
pub use self::element::{Attributes, Element, Node};
pub use self::encoding::SoapEncoding;
use self::envelope::Body;
use self::mapping::{Mapping, Operation};
use self::ser::{Encoder, Style};
use crate::xml;

/// SOAP in one of its two versions, which differ only in their envelopes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Soap {
    /// SOAP 1.1.
    V11,
    /// SOAP 1.2.
    V12,
}

impl Soap {
    /// The namespace of the envelope, and of the standard fault codes.
    pub const fn namespace(self) -> &'static str {
        match self {
            Self::V11 => "http://schemas.xmlsoap.org/soap/envelope/",
            Self::V12 => "http://www.w3.org/2003/05/soap-envelope",
        }
    }

    fn of_namespace(namespace: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|version| version.namespace() == namespace)
    }
}

impl Envelope for Soap {
    fn name(&self) -> &'static str {
        match self {
            Self::V11 => "soap11",
            Self::V12 => "soap12",
        }
    }

    fn content_type(&self) -> &'static str {
        match self {
            Self::V11 => "text/xml; charset=utf-8",
            Self::V12 => "application/soap+xml; charset=utf-8",
        }
    }

    fn abilities(&self) -> Abilities {
        let mut abilities = Abilities::BINARY;
        abilities.wide_integers = true;
        abilities.dynamic_types = true;
        abilities.streams = false;
        abilities.header_blocks = true;
        abilities
    }

    fn route(&self, _: &Schema, method: &Method) -> Route {
        client::route(*self, &method.xml.action)
    }

    fn begin_call(&self, extensions: &mut Extensions) {
        extensions::begin_call(extensions);
    }

    fn finish_request(&self, request: &mut Request, address: Option<&str>) -> Result<(), Error> {
        extensions::finish_request(*self, request, address)
    }

    fn open_reply(&self, response: &mut Response, message: &Message<'_>) -> Result<(), Error> {
        client::open_reply(*self, response, message)
    }

    fn recognises(&self, request: &Request, _: &Router) -> bool {
        server::recognises(*self, request)
    }

    fn serve(&self, request: Request, router: &Router) -> Answer {
        server::serve(*self, request, router)
    }
}

impl Codec for Soap {
    const ALL: &'static [Self] = &[Self::V11, Self::V12];

    fn envelope(self) -> &'static dyn Envelope {
        match self {
            Self::V11 => &Self::V11,
            Self::V12 => &Self::V12,
        }
    }

    fn encode<T: Serialize + ?Sized>(
        self,
        value: &T,
        message: &Message<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), BoxError> {
        let mapping = Mapping::of(message.schema);
        let operation = mapping.operation(message.schema, message.method);
        envelope::begin(self, out, |out| header::write_blocks(self, message, out))?;
        if let Some(raw) = extensions::raw_body(message) {
            out.extend_from_slice(raw.as_bytes());
            envelope::end(out);
            return Ok(());
        }
        let parts = message.extensions.get();
        let style = if operation.is_foreign { Style::Literal } else { Style::Described };
        let encoding = self.encoding_of(message);
        match (message.part, operation) {
            (Part::Error, Operation { fault: Some(element), .. }) => {
                fault::write_own(self, out, (mapping, encoding), element, value)
            }
            (Part::Result, Operation { response, result, .. }) => {
                let encoder = Encoder::new(out, mapping, style).encoded(encoding).attaching(parts);
                match result {
                    Some(result) => encoder.wrapped(response, result, value),
                    None if mapping.is_imported => encoder.arguments(response, value),
                    None => encoder.element(response, value),
                }
            }
            _ => Encoder::new(out, mapping, style)
                .encoded(encoding)
                .attaching(parts)
                .arguments(&operation.request, value),
        }?;
        envelope::end(out);
        Ok(())
    }

    fn decode<T>(
        self,
        seed: impl Seed<T>,
        message: &Message<'_>,
        body: &[u8],
    ) -> Result<T, BoxError> {
        let text = str::from_utf8(body)?;
        // The envelope has seen to a message that says that it is encoded, but not all of them do.
        let resolved = Content::without_references(message, text).map_err(xml::Error::boxed)?;
        let text = resolved.as_deref().unwrap_or(text);
        let mut content = Content::find(message, text).map_err(xml::Error::boxed)?;
        let value = content.decoder.read(seed, content.located.found);
        value.and_then(|value| content.finish().map(|()| value)).map_err(xml::Error::boxed)
    }
}

/// The limit on the size of `message`.
fn most_bytes(message: &Message<'_>) -> usize {
    match message.part {
        Part::Params => message.limits.request_bytes(),
        _ => message.limits.reply_bytes(),
    }
}

/// A message that has been read up to its value.
struct Content<'a> {
    decoder: Decoder<'a>,
    located: Located<'a>,
    /// The version of an envelope whose Body is yet to be left.
    unfinished: Option<Soap>,
    /// The Body is empty, or is itself the element around the value.
    ends_the_body: bool,
}

impl<'a> Content<'a> {
    #[inline]
    fn without_references(message: &Message<'_>, text: &str) -> xml::Result<Option<String>> {
        if !message.method.xml.encoded {
            return Ok(None);
        }
        let body = Body::open(text, message.limits)?;
        encoding::resolved(text, &body, true, (message.limits, most_bytes(message)))
    }

    fn find(message: &Message<'a>, text: &'a str) -> xml::Result<Self> {
        let mapping = Mapping::of(message.schema);
        let operation = mapping.operation(message.schema, message.method);
        let Body { reader, version, element, .. } = Body::open(text, message.limits)?;
        let mut decoder = Decoder::new(reader, mapping);
        decoder.is_literal &= !message.method.xml.encoded;
        decoder.room = most_bytes(message);
        let style = message.method.xml.style;
        let is_bare =
            mapping.is_imported && style == schema::Style::Bare && message.part != Part::Error;
        if is_bare {
            decoder.back_in_body(element);
        }
        let located = match (message.part, element, &operation.fault) {
            (Part::Params, ..) if is_bare => Located::whole(decoder.parts(&operation.request)),
            (Part::Result, ..) if is_bare => decoder.imported_result(operation, style)?,
            (Part::Result, Some(local), _) if mapping.is_imported => {
                // In the rpc style the name of the response element has no meaning.
                if style != schema::Style::Rpc {
                    client::check_response(local, operation)?;
                }
                decoder.imported_result(operation, style)?
            }
            (Part::Error, Some(_), Some(own)) => {
                fault::enter_detail(&mut decoder.reader)?;
                Located::whole(decoder.own_error(own)?)
            }
            (Part::Result, Some(local), _) => {
                client::check_response(local, operation)?;
                decoder.result(operation)?
            }
            (Part::Params, Some(_), _) => Located::whole(decoder.member(&operation.request)?),
            (Part::Params, None, _) => Located::whole(decoder.no_arguments(&operation.request)),
            (Part::Result, None, _) if operation.result.is_none() => Located::whole(Found::NOTHING),
            _ => return Err(xml::Error::new("the Body is empty")),
        };
        // A fault has been read to its end once already, for its code and its text.
        let unfinished = (message.part != Part::Error).then_some(version);
        Ok(Self { decoder, located, unfinished, ends_the_body: is_bare || element.is_none() })
    }

    fn finish(&mut self) -> xml::Result<()> {
        let Some(version) = self.unfinished else { return Ok(()) };
        self.decoder.leave_around(&self.located)?;
        if !self.ends_the_body {
            envelope::leave_body(&mut self.decoder.reader)?;
        }
        envelope::finish(version, &mut self.decoder.reader)
    }
}
