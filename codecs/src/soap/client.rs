//! On a client: where a call goes, and whether its reply is a result or a fault.

use std::sync::Arc;

use farcall_core::codec::{Envelope, Message};
use farcall_core::{Code, Error, Outcome, Response, Route};

use super::envelope::{self, Body};
use super::extensions::{self, Awaited, RawMessage};
use super::mapping::{Mapping, Operation};
use super::{Soap, encoding, fault, header};
use crate::xml::{self, quoted};

pub(super) fn route(version: Soap, action: &str) -> Route {
    let mut route = Route::new("", version.content_type());
    // It travels in quotes, and is a URI.
    let action = action.replace('"', "%22").replace('\\', "%5C");
    match version {
        Soap::V11 => route.action = Some(action),
        Soap::V12 if action.is_empty() => {}
        Soap::V12 => route.content_type.extend(["; action=\"", &action, "\""]),
    }
    route
}

/// The body decides, whatever the status and the label.
pub(super) fn open_reply(
    version: Soap,
    response: &mut Response,
    message: &Message<'_>,
) -> Result<(), Error> {
    let is_multipart = response.content_type.as_deref().is_some_and(envelope::is_multipart);
    if !is_multipart && !xml::has_root(&response.body, "Envelope") {
        return Err(response.unexpected(version.name()));
    }
    read_envelope(response, message).unwrap_or_else(|cause| {
        let code = if cause.code() == Code::TooLarge { Code::TooLarge } else { Code::InvalidReply };
        let method = &message.method.full_name;
        Err(Error::new(code, format!("cannot read the reply to {method}: {cause}")))
    })
}

/// The inner error is what a well-formed reply says.
fn read_envelope(response: &mut Response, message: &Message<'_>) -> xml::Result<Result<(), Error>> {
    let content_type = response.content_type.as_deref().unwrap_or_default();
    let check_size = |bytes| message.limits.check_reply(bytes);
    let mut text =
        extensions::unpack(&mut response.body, content_type, message.limits, check_size)?;
    let mut body = Body::open(text, message.limits)?;
    let bounds = (message.limits, message.limits.reply_bytes());
    let is_literal = message.schema.xml.imported && !message.method.xml.encoded;
    if !is_literal
        && let Some(resolved) = encoding::resolved(text, &body, message.method.xml.encoded, bounds)?
    {
        response.body = resolved.into();
        text = str::from_utf8(&response.body).expect("it was made from text");
        body = Body::open(text, message.limits)?;
    }
    if body.is_fault() {
        return fault::read(text, &mut body.reader, message).map(Err);
    }
    if body.element.is_none() && response.http_status.is_some_and(|status| status >= 300) {
        return Ok(Err(response.unexpected("a result or a fault")));
    }
    let mut awaited = Awaited::by(message.extensions);
    if body.has_header {
        let mapping = Mapping::of(message.schema);
        let takes = |namespace: &str, local: &str| awaited.takes(namespace, local);
        let unknown = header::not_understood(text, message.limits, &[mapping], takes)?;
        if !unknown.is_empty() {
            let why = header::describe_not_understood(&unknown) + "; declare it in `reply_headers`";
            return Ok(Err(Error::new(Code::InvalidReply, why).with_outcome(Outcome::Ran)));
        }
        if let Err(error) = awaited.check(text, message.limits) {
            return Ok(Err(error));
        }
        let blocks = header::received(response.body.clone(), *message.limits, Arc::clone(mapping));
        response.extensions.insert(blocks);
        response.extensions.insert(RawMessage::new(response.body.clone(), message.limits));
    }
    awaited.keep_raw(response, message.limits)?;
    Ok(Ok(()))
}

/// Another element could be the answer to another call, or an error in a form of its own.
pub(super) fn check_response(local: &str, operation: &Operation) -> xml::Result<()> {
    let expected = &operation.response.name.local;
    if local.eq_ignore_ascii_case(expected) || operation.is_foreign {
        return Ok(());
    }
    Err(xml::Error::new(format_args!(
        "the Body has {}, not <{expected}>: if that is right, declare it as `response`",
        quoted(local)
    )))
}
