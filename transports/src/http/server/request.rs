//! From an HTTP request to a call.

use std::borrow::Cow;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, PoisonError};
use std::task::{self, Poll};
use std::time::Duration;

use bytes::Bytes;
use farcall_core::{Code, Context, Error, Limits, Outcome, Record, Request, Route, Stream};
use http::header::{CONTENT_TYPE, EXPECT, HOST};
use http::request::Parts;
use http::{HeaderMap, HeaderName};
use percent_encoding::percent_decode_str;
use tokio::time::{Instant, sleep, timeout};

use super::Caller;
use crate::http::body::{Joined, poll_data};
use crate::http::{gzip, headers};
use crate::records;

/// A body has stalled if fewer bytes than this come within the head timeout.
const LEAST_PROGRESS: usize = 1024;

/// Reads a POST, once the connection has room for another call.
pub(super) async fn read<B>(
    head: &mut Parts,
    mut body: B,
    limits: &Limits,
    caller: &Caller,
) -> Result<Request, Error>
where
    B: http_body::Body + Send + Unpin + 'static,
{
    let has_records = head.headers.get(CONTENT_TYPE).is_some_and(|found| found == headers::RECORDS);
    let mut request = Request::new(route(head, has_records, caller)?, Bytes::new());
    if let Some(millis) = number(&head.headers, headers::TIMEOUT, 10)? {
        request.context.limit_timeout(Instant::now(), Duration::from_millis(millis));
    }
    request.slot = Some(caller.admit(limits).await);
    if has_records {
        let (arguments, items) = Box::pin(read_records(body, *limits)).await?;
        (request.body, request.stream) = (arguments, Some(items));
    } else {
        let coded = match read_whole(&mut body, limits).await {
            Err(error) if error.code() == Code::TooLarge && !head.headers.contains_key(EXPECT) => {
                discard(body, limits, caller);
                return Err(error);
            }
            coded => coded?,
        };
        request.body = gzip::decode(&head.headers, coded, |n| limits.check_request(n), malformed)?;
    }
    describe_caller(&mut request.context, head, caller);
    Ok(request)
}

/// The path, decoded and without its first slash.
pub(super) fn target(head: &Parts) -> Cow<'_, str> {
    let path = head.uri.path();
    percent_decode_str(path.strip_prefix('/').unwrap_or(path)).decode_utf8_lossy()
}

/// Moves the headers and the extensions of `head` into `context`.
pub(super) fn describe_caller(context: &mut Context, head: &mut Parts, caller: &Caller) {
    if let Some(Ok(host)) = head.uri.authority().map(|authority| authority.as_str().try_into()) {
        head.headers.insert(HOST, host);
    }
    *context.metadata_mut() = std::mem::take(&mut head.headers).into();
    *context.extensions_mut() = std::mem::take(&mut head.extensions);
    if let Some(peer) = &caller.peer {
        context.set_peer(Arc::clone(peer));
    }
}

fn route(head: &Parts, has_records: bool, caller: &Caller) -> Result<Arc<Route>, Error> {
    let target = target(head);
    let content_type = if has_records { headers::RECORD_TYPE } else { CONTENT_TYPE };
    let content_type = headers::text(&head.headers, content_type).unwrap_or_default();
    let action =
        headers::text(&head.headers, headers::SOAP_ACTION).map(|action| action.trim_matches('"'));
    let fingerprint = number(&head.headers, headers::FINGERPRINT, 16)?;

    let mut last = caller.last_route.lock().unwrap_or_else(PoisonError::into_inner);
    let same = last.as_ref().filter(|last| {
        (&*last.target, &*last.content_type, last.action.as_deref(), last.fingerprint)
            == (&*target, content_type, action, fingerprint)
    });
    if let Some(same) = same {
        return Ok(Arc::clone(same));
    }
    let mut route = Route::new(target, content_type);
    (route.action, route.fingerprint) = (action.map(str::to_owned), fingerprint);
    Ok(Arc::clone(last.insert(Arc::new(route))))
}

fn number(headers: &HeaderMap, name: HeaderName, radix: u32) -> Result<Option<u64>, Error> {
    let Some(value) = headers.get(&name) else { return Ok(None) };
    let number = value.to_str().ok().and_then(|text| u64::from_str_radix(text, radix).ok());
    let invalid = || malformed(format!("{name} is {value:?}, not a whole number in base {radix}"));
    number.map(Some).ok_or_else(invalid)
}

async fn read_whole<B>(body: &mut B, limits: &Limits) -> Result<Bytes, Error>
where
    B: http_body::Body + Unpin,
{
    limits.check_request(body.size_hint().lower().try_into().unwrap_or(usize::MAX))?;
    let mut joined = Joined::default();
    // Most bodies come with their head, and never need the timer.
    let mut stall = None;
    poll_fn(|cx| {
        while let Poll::Ready(chunk) = poll_chunk(body, cx) {
            let Some(chunk) = chunk else { return Poll::Ready(Ok(())) };
            let chunk = chunk.map_err(|error| error.with_outcome(Outcome::NotRun))?;
            limits.check_request(joined.len() + chunk.len())?;
            joined.push(chunk);
            if body.is_end_stream() {
                return Poll::Ready(Ok(()));
            }
        }
        stall.take_if(|(_, len)| joined.len() >= *len + LEAST_PROGRESS);
        let (timer, _) =
            stall.get_or_insert_with(|| (Box::pin(sleep(limits.head_timeout())), joined.len()));
        timer.as_mut().poll(cx).map(|()| Err(stalled(limits)))
    })
    .await?;
    Ok(joined.into_bytes())
}

/// The first record holds the arguments, and the rest are the items of the stream parameter.
async fn read_records<B>(mut body: B, limits: Limits) -> Result<(Bytes, Stream<Record>), Error>
where
    B: http_body::Body + Send + Unpin + 'static,
{
    let chunks = Stream::from_poll(move |cx| poll_chunk(&mut body, cx));
    let mut items = records::decode(chunks, move |bytes| limits.check_request(bytes));
    let first = timeout(limits.head_timeout(), items.next()).await.map_err(|_| stalled(&limits))?;
    match first {
        Some(Ok(arguments)) => Ok((arguments.body, items)),
        Some(Err(error)) => Err(error.with_outcome(Outcome::NotRun)),
        None => Err(malformed("the request has no record of arguments".into())),
    }
}

fn poll_chunk<B>(body: &mut B, cx: &mut task::Context<'_>) -> Poll<Option<Result<Bytes, Error>>>
where
    B: http_body::Body + Unpin,
{
    poll_data(Pin::new(body), cx)
        .map_err(|_| Error::new(Code::Cancelled, "the request was cut short"))
}

/// Reads a refused body for a while. Closing on a client that is still writing would bring a reset,
/// and it would never see why it was refused.
fn discard<B>(mut body: B, limits: &Limits, caller: &Caller)
where
    B: http_body::Body + Send + Unpin + 'static,
{
    let open = caller.requests.take();
    tokio::spawn(timeout(limits.head_timeout(), async move {
        while let Some(Ok(_)) = poll_fn(|cx| poll_chunk(&mut body, cx)).await {}
        drop(open);
    }));
}

fn malformed(message: String) -> Error {
    Error::not_run(Code::Malformed, message)
}

fn stalled(limits: &Limits) -> Error {
    let waited = limits.head_timeout();
    let message = format!("the request stalled for {waited:?} (Limits::with_head_timeout)");
    Error::not_run(Code::DeadlineExceeded, message)
}
