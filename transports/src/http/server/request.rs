//! From an HTTP request to a call.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll};

use bytes::Bytes;
use farcall_core::{Code, Context, Error, Limits, Outcome, Record, Request, Stream};
use http::header::HOST;
use http::request::Parts;
use tokio::time::{Instant, sleep, timeout};

use super::Caller;
use super::head::Known;
use super::reply::Wanted;
use crate::http::body::{Joined, poll_data};
use crate::http::gzip;
use crate::records;

/// A body has stalled if fewer bytes than this come within the head timeout.
const LEAST_PROGRESS: usize = 1024;

/// Reads a POST, once the connection has room for another call.
pub(super) async fn read<B>(
    head: &mut Parts,
    mut body: B,
    limits: &Limits,
    caller: &Caller,
) -> Result<(Request, Wanted), Error>
where
    B: http_body::Body + Send + Unpin + 'static,
{
    let known = Known::find(&head.headers);
    let routed = caller.last_route.update(head, &known)?;
    let mut request = Request::new(Arc::clone(&routed.route), Bytes::new());
    if let Some(timeout) = known.timeout()? {
        request.context.limit_timeout(Instant::now(), timeout);
    }
    request.slot = Some(caller.admit(limits).await);
    if known.has_records() {
        let (arguments, items) = Box::pin(read_records(body, *limits)).await?;
        (request.body, request.stream) = (arguments, Some(items));
    } else {
        let coded = match read_whole(&mut body, limits).await {
            Err(error) if error.code() == Code::TooLarge && !known.expects_continue => {
                discard(body, limits, caller);
                return Err(error);
            }
            coded => coded?,
        };
        request.body =
            gzip::decode(known.content_encoding, coded, |n| limits.check_request(n), malformed)?;
    }
    let wanted = Wanted::new(routed, &known, caller);
    describe_caller(&mut request.context, head, caller);
    Ok((request, wanted))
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
