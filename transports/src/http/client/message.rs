//! From a call to an HTTP request, and from the response to a reply.

use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, ready};

use bytes::Bytes;
use farcall_core::{Code, Context, Error, Limits, Outcome, Record, Response, Route, Stream};
use http::header::{
    ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, USER_AGENT,
};
use http::response::Parts;
use http::{HeaderMap, HeaderName, HeaderValue};

use super::invalid;
use crate::http::body::Joined;
use crate::http::{failure, gzip, headers};
use crate::records;

const AGENT: HeaderValue = HeaderValue::from_static(concat!("farcall/", env!("CARGO_PKG_VERSION")));

/// The headers of a call whose body is `length` bytes or, with `None`, a stream.
pub(super) fn head(
    route: &Route,
    context: &Context,
    length: Option<usize>,
) -> Result<HeaderMap, Error> {
    let text = |what: &str, text: &str| {
        HeaderValue::try_from(text)
            .map_err(|_| invalid(format!("HTTP cannot carry {what} {text:?}")))
    };
    let mut head = headers::from_metadata(context.metadata().clone());
    head.try_reserve(10).map_err(|_| invalid("too many metadata entries"))?;
    let content_type = text("the content type", &route.content_type)?;
    if let Some(length) = length {
        head.insert(CONTENT_TYPE, content_type);
        head.insert(CONTENT_LENGTH, length.into());
    } else {
        head.insert(CONTENT_TYPE, HeaderValue::from_static(headers::RECORDS));
        head.insert(const { HeaderName::from_static(headers::RECORD_TYPE) }, content_type);
    }
    head.entry(USER_AGENT).or_insert(AGENT);
    if route.method().is_some_and(|method| method.stream_result) {
        head.insert(ACCEPT, HeaderValue::from_static(headers::RECORDS));
    } else {
        head.insert(ACCEPT_ENCODING, gzip::GZIP);
    }
    if let Some(action) = &route.action {
        head.insert(
            const { HeaderName::from_static(headers::SOAP_ACTION) },
            text("the action", &format!("\"{action}\""))?,
        );
    }
    if let Some(fingerprint) = route.fingerprint {
        head.insert(
            const { HeaderName::from_static(headers::FINGERPRINT) },
            format!("{fingerprint:x}").try_into()?,
        );
    }
    if let Some(left) = context.time_left() {
        // Rounded up, so that the server never gives up before the caller.
        let millis = u64::try_from(left.as_micros().div_ceil(1000)).unwrap_or(u64::MAX);
        head.insert(const { HeaderName::from_static(headers::TIMEOUT) }, millis.into());
    }
    Ok(head)
}

/// The records of a call with a stream parameter: its arguments, then the items.
pub(super) fn with_arguments(arguments: Bytes, mut items: Stream<Record>) -> Stream<Record> {
    let mut first = Some(Record { body: arguments, fallback: false });
    Stream::from_poll(move |cx| match first.take() {
        Some(first) => Poll::Ready(Some(Ok(first))),
        None => items.poll_item(cx),
    })
}

pub(super) fn is_stream(head: &Parts) -> bool {
    head.headers.get(CONTENT_TYPE).is_some_and(|found| found == headers::RECORDS)
}

/// The reply whose body is records.
pub(super) fn stream(head: Parts, chunks: Stream<Bytes>, limits: Limits) -> Response {
    let chunks = Arc::new(Mutex::new(chunks));
    let poll_chunk = move |cx: &mut std::task::Context<'_>| {
        chunks.lock().unwrap_or_else(PoisonError::into_inner).poll_item(cx)
    };
    let mut items =
        records::decode(Stream::from_poll(poll_chunk.clone()), move |n| limits.check_reply(n));
    let mut response = Response::default();
    response.http_status = Some(head.status.as_u16());
    response.metadata = head.headers.into();
    response.stream = Some(Stream::from_poll(move |cx| {
        let item = ready!(items.poll_item(cx));
        // The body ends just after its last record, and only then can the connection be used again.
        if item.is_none() {
            ready!(poll_chunk(cx));
        }
        Poll::Ready(item)
    }));
    response
}

/// Reads a body to its end, and decompresses it.
pub(super) async fn read_whole(
    head: &Parts,
    mut chunks: Stream<Bytes>,
    limits: &Limits,
) -> Result<Bytes, Error> {
    // A page from a proxy says nothing of the handler.
    let outcome = || match headers::read_verdict(&head.headers) {
        Some(verdict) => verdict.outcome,
        None if head.status.is_success() => Outcome::Ran,
        None => Outcome::Unknown,
    };
    let check = |bytes| limits.check_reply(bytes).map_err(|error| error.with_outcome(outcome()));
    let announced = headers::text(&head.headers, CONTENT_LENGTH).and_then(|text| text.parse().ok());
    check(announced.unwrap_or(0))?;
    let mut joined = Joined::default();
    while let Some(chunk) = chunks.next().await.transpose()? {
        check(joined.len() + chunk.len())?;
        joined.push(chunk);
    }
    let unreadable = |message| Error::new(Code::InvalidReply, message).with_outcome(outcome());
    gzip::decode(head.headers.get(CONTENT_ENCODING), joined.into_bytes(), check, unreadable)
}

/// The reply with this body, unless it is a failure of Farcall's own.
pub(super) fn reply(head: Parts, body: Bytes) -> Result<Response, Error> {
    let verdict = headers::read_verdict(&head.headers);
    let content_type = headers::text(&head.headers, CONTENT_TYPE).unwrap_or_default();
    if content_type == failure::CONTENT_TYPE
        && let Some(error) = verdict.and_then(|verdict| failure::from_json(verdict, &body))
    {
        return Err(error.with_metadata(head.headers.into()));
    }
    let mut response = Response::new(body);
    response.content_type = Some(content_type.to_owned().into());
    response.http_status = Some(head.status.as_u16());
    response.failure = verdict;
    response.metadata = head.headers.into();
    Ok(response)
}
