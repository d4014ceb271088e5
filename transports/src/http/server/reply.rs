//! From the answer to a call to an HTTP response.

use std::borrow::Cow;
use std::sync::Arc;
use std::task::{Poll, ready};

use bytes::Bytes;
use farcall_core::{Error, Peer, Record, Response, Route, Stream};
use http::header::{CONTENT_ENCODING, CONTENT_TYPE, VARY};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use serde_json::json;

use super::Caller;
use super::head::{Known, Routed};
use crate::http::{Body, failure, gzip, headers};

/// A smaller body fits one packet as it is.
const LEAST_TO_COMPRESS: usize = 1400;
/// Has nginx pass each item on as it comes.
const ACCEL_BUFFERING: HeaderName = HeaderName::from_static("x-accel-buffering");

/// How a caller wants its reply.
pub(super) struct Wanted {
    routed: Arc<Routed>,
    gzip: bool,
    records: bool,
}

impl Wanted {
    pub(super) fn new(routed: Arc<Routed>, known: &Known<'_>, caller: &Caller) -> Self {
        // Between processes, compression costs more time than it saves.
        let is_near =
            || !known.is_forwarded && caller.peer.as_deref().is_some_and(is_on_this_machine);
        Self { routed, gzip: known.accepts_gzip && !is_near(), records: known.accepts_records }
    }

    pub(super) fn route(&self) -> &Arc<Route> {
        &self.routed.route
    }
}

fn is_on_this_machine(peer: &Peer) -> bool {
    peer.user_id.is_some() || peer.address.is_some_and(|it| it.ip().to_canonical().is_loopback())
}

pub(super) fn write(response: Response, wanted: &Wanted) -> http::Response<Body> {
    let mut headers = headers::from_metadata(response.metadata);
    let status = response.http_status.and_then(|status| StatusCode::from_u16(status).ok());
    let status = status.or(response.failure.map(failure::status)).unwrap_or(StatusCode::OK);
    if let Some(verdict) = response.failure {
        headers::write_verdict(&mut headers, verdict);
    }
    if let Some(items) = response.stream {
        let body = stream(items, wanted, &mut headers);
        return assemble(status, headers, body);
    }
    let content_type = match response.content_type {
        Some(Cow::Borrowed(own)) => Some(HeaderValue::from_static(own)),
        Some(Cow::Owned(own)) => own.try_into().ok(),
        None => wanted.routed.content_type.clone(),
    };
    let mut body = response.body;
    if wanted.gzip && body.len() >= LEAST_TO_COMPRESS && content_type.as_ref().is_some_and(is_text)
    {
        body = gzip::compress(&body);
        headers.insert(CONTENT_ENCODING, gzip::GZIP);
        headers.append(VARY, HeaderValue::from_static("accept-encoding"));
    }
    if let Some(content_type) = content_type.filter(|_| status != StatusCode::ACCEPTED) {
        headers.insert(CONTENT_TYPE, content_type);
    }
    assemble(status, headers, Body::whole(body))
}

fn is_text(content_type: &HeaderValue) -> bool {
    content_type.to_str().is_ok_and(|name| name.contains("xml") || name.contains("json"))
}

fn stream(items: Stream<Record>, wanted: &Wanted, headers: &mut HeaderMap) -> Body {
    let is_json = wanted.route().media_type().eq_ignore_ascii_case("application/json");
    let (content_type, body) = if is_json && !wanted.records {
        ("application/jsonl", Body::chunks(json_lines(items)))
    } else {
        (headers::RECORDS, Body::records(items))
    };
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    headers.insert(ACCEL_BUFFERING, HeaderValue::from_static("no"));
    body
}

/// A line for each item, and a last one that says how the stream ended.
fn json_lines(items: Stream<Record>) -> Stream<Bytes> {
    let mut items = Some(items);
    Stream::from_poll(move |cx| {
        let Some(source) = &mut items else { return Poll::Ready(None) };
        let last = match ready!(source.poll_item(cx)) {
            Some(Ok(item)) => {
                // In JSON a line break can only be white space, as in a raw value.
                let item = item.body.iter().filter(|byte| !matches!(byte, b'\r' | b'\n'));
                let line = b"{\"item\":".iter().chain(item).chain(b"}\n").copied();
                return Poll::Ready(Some(Ok(line.collect())));
            }
            Some(Err(error)) => json!({ "error": failure::to_json(&error) }),
            None => json!({ "end": true }),
        };
        items = None;
        Poll::Ready(Some(Ok(format!("{last}\n").into())))
    })
}

pub(super) fn error(error: Error) -> http::Response<Body> {
    let mut headers = headers::from_metadata(error.metadata().clone());
    headers::write_verdict(&mut headers, error.verdict());
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(failure::CONTENT_TYPE));
    let body = Body::whole(format!("{}\n", failure::to_json(&error)));
    assemble(failure::status(error.verdict()), headers, body)
}

pub(super) fn health(ready: bool) -> http::Response<Body> {
    let (status, text) = if ready {
        (StatusCode::OK, "ready\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "not ready\n")
    };
    let headers = [(CONTENT_TYPE, HeaderValue::from_static("text/plain"))];
    assemble(status, headers.into_iter().collect(), Body::whole(text))
}

fn assemble(status: StatusCode, headers: HeaderMap, body: Body) -> http::Response<Body> {
    let mut response = http::Response::new(body);
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    response
}
