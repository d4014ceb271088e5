//! The half of a codec that deals with whole messages.

use http::Extensions;

use super::{Abilities, Message, media_type};
use crate::router::{Answer, Router};
use crate::schema::{Method, Schema};
use crate::{Code, Error, Outcome, Request, Response, Route};

/// Recognises a codec's messages, finds their method and writes their failures.
///
/// The provided methods are those of a codec of bare values, for which the transport carries the
/// method's name and any failure. A protocol with an envelope of its own overrides them.
pub trait Envelope: Send + Sync + 'static {
    /// The codec's name in an address: `msgpack`.
    fn name(&self) -> &'static str;

    /// The content type of the codec's messages.
    fn content_type(&self) -> &'static str;

    /// What the format can say.
    fn abilities(&self) -> Abilities {
        Abilities::BINARY
    }

    /// What the format of a method's own error can say, where that is another format.
    fn error_abilities(&self) -> Abilities {
        self.abilities()
    }

    /// On a client: the route for calls of `method`.
    fn route(&self, schema: &Schema, method: &Method) -> Route {
        Route::new(schema.target(method), self.content_type())
    }

    /// On a client: notes what a call's request and reply must agree on, such as an id.
    fn begin_call(&self, _: &mut Extensions) {}

    /// On a client: completes an encoded request that has extensions, before the layers see it.
    /// `address` is that of the transport, if it has one.
    fn finish_request(&self, _: &mut Request, _address: Option<&str>) -> Result<(), Error> {
        Ok(())
    }

    /// On a client: readies `response` for its result to be decoded, or gives its failure. The
    /// message has the extensions of the request.
    ///
    /// After a remote error, the body is decoded as the method's own error type if it has one, and
    /// the error stands if that fails.
    fn open_reply(&self, response: &mut Response, _: &Message<'_>) -> Result<(), Error> {
        if let Some(verdict) = response.failure {
            return Err(Error::remote(verdict, "the service returned an error of its own"));
        }
        let ours = |found| media_type(found).eq_ignore_ascii_case(media_type(self.content_type()));
        let successful = |status| (200..300).contains(&status);
        if response.content_type.as_deref().is_none_or(ours)
            && response.http_status.is_none_or(successful)
        {
            return Ok(());
        }
        Err(response.unexpected(self.name()))
    }

    /// On a server: whether `request` is in this codec.
    fn recognises(&self, request: &Request, _: &Router) -> bool {
        let (found, ours) = (&request.route.content_type, self.content_type());
        found == ours || media_type(found).eq_ignore_ascii_case(media_type(ours))
    }

    /// On a server: passes each call in `request` to [`Router::call`], and makes the reply.
    fn serve(&self, request: Request, router: &Router) -> Answer {
        match router.find_target(&request.route.target) {
            Ok(endpoint) => router.call(endpoint, self.name(), request),
            Err(error) => Answer::ready(Err(error)),
        }
    }
}

impl Response {
    /// The error for a reply that is neither a result nor a fault of `codec`, such as a proxy's
    /// page. It quotes the status and the start of the body.
    pub fn unexpected(&self, codec: &str) -> Error {
        const QUOTED_BYTES: usize = 200;
        let code = match self.http_status {
            Some(401 | 407) => Code::Unauthenticated,
            Some(403) => Code::PermissionDenied,
            Some(404) => Code::UnknownMethod,
            Some(413) => Code::TooLarge,
            Some(429) => Code::ResourceExhausted,
            Some(502 | 503) => Code::Unavailable,
            Some(504) => Code::DeadlineExceeded,
            _ => Code::InvalidReply,
        };
        let status = self.http_status.map_or_else(String::new, |status| format!("HTTP {status}, "));
        let start = String::from_utf8_lossy(&self.body[..self.body.len().min(QUOTED_BYTES)]);
        let message = format!("the reply is not {codec} ({status}body {start:?})");
        Error::remote(crate::Verdict { code, outcome: Outcome::Unknown }, message)
    }
}
