//! Writing requests and reading responses.

use std::collections::HashMap;
use std::io::Write;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use farcall_core::codec::{Envelope, Message};
use farcall_core::schema::Field;
use farcall_core::{BoxError, Code, Error, Fault, Outcome, Request, Response, Route, Verdict};
use serde_json::value::RawValue;

use super::JsonRpc;
use super::document::{ErrorObject, Object, items_of, text_of};
use crate::Json;
use crate::numbered::batch::Protocol;
use crate::numbered::fault;

const PARAMS: &[u8] = br#","params":"#;

/// The id of a call, in its extensions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Id(u32);

impl Id {
    /// From 1, since some servers take 0 for no id, and within the `int` that others read it as.
    pub(super) fn next() -> Self {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        Self(CALLS.fetch_add(1, Ordering::Relaxed) % i32::MAX.unsigned_abs() + 1)
    }

    /// Some servers give a number back as a string.
    fn of_reply(id: &RawValue) -> Option<Self> {
        id.get().trim_matches('"').parse().ok().map(Self)
    }

    fn of_call(message: &Message<'_>) -> Self {
        message.extensions.get().copied().unwrap_or(Self(1))
    }
}

/// Writes a request up to its `params`.
pub(super) fn begin_request(message: &Message<'_>, out: &mut Vec<u8>) -> Result<(), BoxError> {
    out.extend_from_slice(br#"{"jsonrpc":"2.0","method":"#);
    serde_json::to_writer(&mut *out, &message.method.full_name)?;
    out.extend_from_slice(PARAMS);
    Ok(())
}

/// Ends a request whose arguments have been written from `start` on.
pub(super) fn end_request(
    message: &Message<'_>,
    start: usize,
    out: &mut Vec<u8>,
) -> Result<(), BoxError> {
    let by_position = message.schema.params(message.method).filter(|_| message.schema.positional);
    match (&out[start..], by_position) {
        ([b'{', ..], Some(params)) => reorder(params, start, out)?,
        (b"null" | b"{}", _) => out.truncate(start - PARAMS.len()),
        ([b'{' | b'[', ..], _) => {}
        _ => return Err("the arguments must be a tuple, a list, a struct or a map".into()),
    }
    if !message.method.oneway {
        write!(out, r#","id":{}"#, Id::of_call(message).0)?;
    }
    out.push(b'}');
    Ok(())
}

/// Rewrites arguments by name as an array, less the optional ones at its end that are null.
fn reorder(params: &[Field], start: usize, out: &mut Vec<u8>) -> Result<(), BoxError> {
    let json = out.split_off(start);
    let mut named: HashMap<String, Option<&RawValue>> = serde_json::from_slice(&json)?;
    let mut values: Vec<_> = params.iter().map(|p| named.remove(&p.name).flatten()).collect();
    if let Some(name) = named.keys().next() {
        return Err(format!("the method has no parameter {name:?}").into());
    }
    while values.last().is_some_and(Option::is_none) && !params[values.len() - 1].required {
        values.pop();
    }
    Ok(serde_json::to_writer(out, &values)?)
}

/// Narrows the body to the `result` or the `error`.
pub(super) fn open_reply(response: &mut Response, message: &Message<'_>) -> Result<(), Error> {
    let body = response.body.clone();
    if let Some(verdict) = response.failure.filter(|_| message.method.oneway && body.is_empty()) {
        return Err(Error::remote(verdict, "the notification failed; the server's log says why"));
    }
    let reply = text_of(&body).ok().and_then(|text| Object::parse(text).ok());
    // Other APIs have a `result` or an `error` too.
    let reply = reply.filter(|reply| reply.id.is_some() || reply.jsonrpc.is_some());
    let Some((reply, value)) =
        reply.and_then(|reply| reply.error.or(reply.result).map(|value| (reply, value)))
    else {
        return Err(response.unexpected(JsonRpc.name()));
    };
    let error = reply.error.map(|error| serde_json::from_str::<ErrorObject<'_>>(error.get()));
    let error = error.transpose().map_err(|_| response.unexpected(JsonRpc.name()))?;
    if !message.method.oneway {
        check_id(&reply, Id::of_call(message))?;
    }
    response.body = body.slice_ref(value.get().as_bytes());
    error.map_or(Ok(()), |error| Err(received(error, message)))
}

fn check_id(reply: &Object<'_>, ours: Id) -> Result<(), Error> {
    let found = reply.id.map_or("null", RawValue::get);
    // A server that could not read the request does not know its id.
    if reply.id.and_then(Id::of_reply) == Some(ours) || (found == "null" && reply.error.is_some()) {
        return Ok(());
    }
    let message = format!("the reply has the id {found:.64}, but the call's is {}", ours.0);
    Err(Error::remote(Verdict { code: Code::InvalidReply, outcome: Outcome::Unknown }, message))
}

fn received(ErrorObject { code, message: text, data }: ErrorObject<'_>, to: &Message<'_>) -> Error {
    let mut fault = Fault::new(code);
    match data.map(|data| to.decode(Json, PhantomData, data.get().as_bytes())).transpose() {
        Ok(detail) => fault.detail = detail,
        Err(unread) => return fault::received(fault, text.into()).with_source(unread),
    }
    fault::received(fault, text.into())
}

impl Protocol for JsonRpc {
    fn route(&self) -> &'static Arc<Route> {
        static ROUTE: LazyLock<Arc<Route>> =
            LazyLock::new(|| Arc::new(Route::new("", JsonRpc.content_type())));
        &ROUTE
    }

    fn can_join(&self, body: &[u8]) -> bool {
        body.starts_with(b"{")
    }

    fn join(&self, calls: &[Request]) -> Result<Bytes, BoxError> {
        let calls: Vec<_> = calls.iter().map(|call| &*call.body).collect();
        Ok([b"[", &*calls.join(&b','), b"]"].concat().into())
    }

    fn split(&self, calls: &[Request], reply: &mut Response) -> Result<Vec<Bytes>, Error> {
        let items = text_of(&reply.body).ok().and_then(|text| items_of(text, calls.len()).ok());
        let by_id = items.iter().flatten().filter_map(|item| {
            let id = Id::of_reply(Object::parse(item.get()).ok()?.id?)?;
            Some((id, reply.body.slice_ref(item.get().as_bytes())))
        });
        let mut by_id: HashMap<_, _> = by_id.collect();
        let body_for = |call: &Request| {
            if items.is_some() && call.method().is_some_and(|method| method.oneway) {
                return Bytes::new();
            }
            // The whole body is then a refusal of the batch, or what the call's error quotes.
            let own = call.context.extensions().get().and_then(|id: &Id| by_id.remove(id));
            own.unwrap_or_else(|| reply.body.clone())
        };
        Ok(calls.iter().map(body_for).collect())
    }
}
