//! Finding the method of a call, and writing its failure.

use farcall_core::codec::{Envelope, Message};
use farcall_core::router::{Answer, Router};
use farcall_core::{BoxError, Code, Error, Limits, Outcome, Request, Response};

use super::document::{self, FAULT, RESULT};
use super::parser::{Parser, misplaced};
use super::{NUMBERS, XmlRpc, client, introspection, multicall, scalar};
use crate::numbered::{fault, labelled, own_error, scope};
use crate::xml;

pub(super) fn serve(mut request: Request, router: &Router) -> Answer {
    let (mut body, limits) = (std::mem::take(&mut request.body), *router.limits());
    let name = xml::to_utf8(&mut body, &request.route.content_type)
        .and_then(|text| method_name(text, &limits));
    let answer = match name {
        Ok(name) => {
            request.body = body.clone();
            start(name.trim_ascii(), request, router)
        }
        Err(cause) => Answer::ready(Err(refusal(&cause))),
    };
    Answer::new(async move {
        let reply = answer.await.map_err(|error| explained(error, &body, &limits));
        Ok(labelled(respond(reply), &XmlRpc))
    })
}

fn method_name(text: &str, limits: &Limits) -> xml::Result<String> {
    let mut parser = Parser::new(text, limits);
    match parser.reader.root()? {
        "methodCall" => Ok(document::read_name(&mut parser)?.into()),
        found => Err(misplaced("methodCall", found)),
    }
}

/// Starts the method `name`. A service's own methods come before those of the protocol.
pub(super) fn start(name: &str, request: Request, router: &Router) -> Answer {
    let found = scope(router, &request.route.target).map(|scope| scope.find(name));
    match found {
        Ok(Ok(endpoint)) => router.call(endpoint, XmlRpc.name(), request),
        Ok(Err(_)) if name == multicall::NAME => multicall::serve(request, router),
        Ok(Err(unknown)) => introspection::serve(name, request, router)
            .unwrap_or_else(|| Answer::ready(Err(unknown))),
        Err(error) => Answer::ready(Err(error)),
    }
}

/// A document is read only once, so that it is not XML at all first shows as some other failure.
fn explained(error: Error, body: &[u8], limits: &Limits) -> Error {
    let is_refusal = matches!(error.code(), Code::Malformed | Code::InvalidArgument);
    if !is_refusal || error.outcome() != Outcome::NotRun {
        return error;
    }
    let checked =
        str::from_utf8(body).map_err(|_| xml::Error::new(error.message())).and_then(|text| {
            let mut reader = xml::Reader::new(text, limits);
            reader.root().and_then(|_| reader.skip()).and_then(|()| reader.finish())
        });
    match checked {
        Ok(()) => error,
        Err(cause) if cause.code() == Code::Malformed => fault::parse_error(cause.to_string()),
        Err(cause) => refusal(&cause),
    }
}

fn refusal(cause: &xml::Error) -> Error {
    Error::not_run(cause.code(), format!("the request is not XML-RPC: {cause}"))
}

/// Makes every reply a `methodResponse`.
pub(super) fn respond(reply: Result<Response, Error>) -> Response {
    let mut response = reply.unwrap_or_else(|error| {
        let mut body = Vec::new();
        FAULT.write(&mut body, |out| {
            document::write_fault(out, NUMBERS.of(&error), error.message())
        });
        fault::response(&error, body)
    });
    // A one-way method has no result of its own.
    if response.body.is_empty() {
        response.body = RESULT.around(scalar::NIL.as_bytes()).into();
    }
    response
}

/// Writes the method's own error as a fault whose text is its JSON.
pub(super) fn write_own_error(
    message: &Message<'_>,
    json: &[u8],
    out: &mut Vec<u8>,
) -> Result<(), BoxError> {
    // JSON has escaped all else that XML cannot carry.
    let json = str::from_utf8(json)?.replace('\u{FFFE}', r"\ufffe").replace('\u{FFFF}', r"\uffff");
    let variant = own_error::variant_in(message, &json);
    let code = variant.and_then(|variant| own_error::number_of(message, variant));
    // People read a string better without its quotes, where it cannot then be taken for JSON.
    let bare = json.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    let text = bare.filter(|text| !text.contains('\\') && !client::is_json(text)).unwrap_or(&json);
    FAULT.write(out, |out| document::write_fault(out, code.unwrap_or(NUMBERS.application), text));
    Ok(())
}
