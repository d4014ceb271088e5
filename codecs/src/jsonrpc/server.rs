//! Reading requests and writing responses.

use std::fmt::Display;

use bytes::Bytes;
use farcall_core::codec::{Envelope, Message, key_to_text};
use farcall_core::router::{Answer, Router};
use farcall_core::{BoxError, Code, Error, Request, Response};
use futures_util::{StreamExt, stream};
use serde_json::value::{RawValue, to_raw_value};

use super::document::{ErrorObject, Object, items_of, string_of, text_of};
use super::{JsonRpc, NUMBERS};
use crate::numbered::replies::Replies;
use crate::numbered::{fault, labelled, own_error, scope};

/// How many calls of one batch run at a time. Their results wait in memory for their turn.
const CALLS_AT_ONCE: usize = 64;
const NULL: Bytes = Bytes::from_static(b"null");

/// A call that has been started or refused.
struct Started {
    /// `None` for a notification.
    id: Option<Bytes>,
    answer: Answer,
}

pub(super) fn serve(mut request: Request, router: &Router) -> Answer {
    let body = std::mem::take(&mut request.body);
    let Started { id, answer } = match text_of(&body) {
        Ok(text) if text.starts_with('[') => match split(text, &body, router) {
            Ok(calls) => return Answer::new(serve_batch(calls, request, router.clone())),
            Err(error) => refused(NULL, error),
        },
        Ok(text) => start(text, &body, request, router),
        Err(cause) => refused(NULL, not_json(cause)),
    };
    Answer::new(async move { Ok(respond(id.as_deref(), answer.await)) })
}

fn split(text: &str, body: &Bytes, router: &Router) -> Result<Vec<Bytes>, Error> {
    let calls = items_of(text, router.limits().batch()).map_err(not_json)?;
    router.limits().check_batch(calls.len())?;
    if calls.is_empty() {
        return Err(invalid("the batch is empty"));
    }
    Ok(calls.iter().map(|call| body.slice_ref(call.get().as_bytes())).collect())
}

async fn serve_batch(
    calls: Vec<Bytes>,
    mut batch: Request,
    router: Router,
) -> Result<Response, Error> {
    let mut replies = Replies::begin(&mut batch, router.limits());
    let run = move |call: Bytes| {
        let text = str::from_utf8(&call).expect("it was cut from text");
        let Started { id, answer } = start(text, &call, batch.with_body(Bytes::new()), &router);
        async { (id, answer.await) }
    };
    let mut answers = stream::iter(calls).map(run).buffered(CALLS_AT_ONCE);
    while let Some((id, reply)) = answers.next().await {
        let response = respond(id.as_deref(), replies.admit(reply));
        if id.is_some() {
            replies.body.push(if replies.body.is_empty() { b'[' } else { b',' });
            replies.body.extend_from_slice(&response.body);
        }
    }
    if !replies.body.is_empty() {
        replies.body.push(b']');
    }
    Ok(labelled(replies.finish(), &JsonRpc))
}

/// Starts the call in `text`, which lies within `body`.
fn start(text: &str, body: &Bytes, mut request: Request, router: &Router) -> Started {
    let slice = |member: &RawValue| body.slice_ref(member.get().as_bytes());
    let starts_with = |member: &RawValue, any: &[char]| member.get().starts_with(any);
    let call = match Object::parse(text) {
        Ok(call) => call,
        Err(cause) if cause.is_data() => return refused(NULL, invalid(cause)),
        Err(cause) => return refused(NULL, not_json(cause)),
    };
    if call.id.is_some_and(|id| starts_with(id, &['{', '[', 't', 'f'])) {
        return refused(NULL, invalid("`id` must be a string, a number or null"));
    }
    let id = call.id.map(slice);
    // What is not a request is no notification either, so it is answered even without an id.
    let refuse = |why| refused(id.clone().unwrap_or(NULL), invalid(why));
    if call.jsonrpc.and_then(string_of).is_none_or(|version| version != "2.0") {
        return refuse("`jsonrpc` must be \"2.0\"");
    }
    let Some(name) = call.method.and_then(string_of) else {
        return refuse("`method` must be a string");
    };
    if call.params.is_some_and(|params| !starts_with(params, &['[', '{'])) {
        return refuse("`params` must be an array or an object");
    }
    request.body = call.params.map(slice).unwrap_or_default();
    let answer = match scope(router, &request.route.target).and_then(|scope| scope.find(&name)) {
        Ok(endpoint) => router.call(endpoint, JsonRpc.name(), request),
        Err(error) => Answer::ready(Err(error)),
    };
    Started { id, answer }
}

fn refused(id: Bytes, error: Error) -> Started {
    Started { id: Some(id), answer: Answer::ready(Err(error)) }
}

fn not_json(cause: impl Display) -> Error {
    fault::parse_error(format!("the request is not JSON: {cause}"))
}

fn invalid(why: impl Display) -> Error {
    Error::not_run(Code::Malformed, format!("the request is not JSON-RPC 2.0: {why}"))
}

/// Puts a result or an error into the response object for `id`.
fn respond(id: Option<&[u8]>, reply: Result<Response, Error>) -> Response {
    let mut response = reply.unwrap_or_else(|error| {
        if id.is_none() {
            let (code, error) = (error.code(), error.message_for_log());
            tracing::warn!(%code, error, "a notification failed");
        }
        fault::response(&error, error_object(&error))
    });
    let Some(id) = id else {
        // With 200, since clients built on Python's `xmlrpc` take 204 for a failure.
        response.body = Bytes::new();
        return labelled(response, &JsonRpc);
    };
    let member: &[u8] = if response.failure.is_some() { b"error" } else { b"result" };
    // A one-way method has no result of its own.
    let value: &[u8] = if response.body.is_empty() { b"null" } else { &response.body };
    let parts = [br#"{"jsonrpc":"2.0",""#, member, b"\":", value, br#","id":"#, id, b"}"];
    response.body = parts.concat().into();
    labelled(response, &JsonRpc)
}

fn error_object(error: &Error) -> Vec<u8> {
    let detail = error.fault().and_then(|fault| fault.detail.as_ref());
    let data = detail.and_then(|detail| {
        let unwritable = |cause: &_| tracing::error!(%cause, "a fault's detail is not JSON");
        // The first refuses NaN, which serde_json would write as null.
        key_to_text(detail).and_then(|_| to_raw_value(detail)).inspect_err(unwritable).ok()
    });
    let (code, message) = (NUMBERS.of(error), error.message().into());
    serde_json::to_vec(&ErrorObject { code, message, data: data.as_deref() })
        .expect("a number, text and JSON can be written")
}

/// Makes the method's own error, whose JSON starts at `start`, the `data` of an error object.
pub(super) fn wrap_own_error(
    message: &Message<'_>,
    start: usize,
    out: &mut Vec<u8>,
) -> Result<(), BoxError> {
    let json = out.split_off(start);
    let data: &RawValue = serde_json::from_slice(&json)?;
    let variant = own_error::variant_in(message, data.get());
    let code = variant.and_then(|variant| own_error::number_of(message, variant));
    let text = variant.map(|variant| variant.name.as_str().into()).or_else(|| string_of(data));
    let error = ErrorObject {
        code: code.unwrap_or(NUMBERS.application),
        message: text.unwrap_or("application error".into()),
        data: Some(data),
    };
    Ok(serde_json::to_writer(out, &error)?)
}
