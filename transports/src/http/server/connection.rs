//! The life of one connection.

use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use farcall_core::{Limits, Peer, Slot, Slots};
use http::Version;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;

use super::Handler;
use super::head::LastRoute;
use super::seldom::Seldom;
use super::watchdog::{Activity, IDLE_TIMEOUT, Watchdog, Watched};
use crate::http::headers::KEEP_ALIVE;
use crate::http::{CONNECTION_WINDOW, HEAD_BYTES, SEND_BUFFER, STREAM_WINDOW};
use crate::socket::Io;

/// An HTTP/2 client that is silent this long is pinged, and has as long again to answer.
const PING_AFTER: Duration = Duration::from_secs(30);

/// What the requests of one connection share.
#[derive(Default)]
pub(super) struct Caller {
    pub(super) peer: Option<Arc<Peer>>,
    pub(super) last_route: LastRoute,
    /// Requests that are being read or answered.
    pub(super) requests: Slots,
    /// Handlers, which can outlive their requests.
    calls: Slots,
    /// `Slots` wakes one task, so HTTP/2's streams wait for room in turn.
    queue: tokio::sync::Mutex<()>,
}

impl Caller {
    pub(super) fn new(peer: Option<Arc<Peer>>) -> Self {
        Self { peer, ..Self::default() }
    }

    /// Waits until the connection may start another call.
    pub(super) async fn admit(&self, limits: &Limits) -> Slot {
        let _turn = match self.queue.try_lock() {
            Ok(turn) => turn,
            Err(_) => self.queue.lock().await,
        };
        poll_fn(|cx| self.calls.poll_below(limits.calls_in_flight(), cx)).await;
        self.calls.take()
    }
}

/// Serves one connection, in HTTP/1.1 or HTTP/2 by its first bytes.
///
/// When `closing` ends, the client is told to make no more calls here, and those in flight finish.
/// This returns once the connection has closed and all its handlers have ended, one-way ones too.
pub async fn serve(
    io: impl Io,
    handler: Handler,
    peer: Arc<Peer>,
    closing: impl Future<Output = ()> + Send,
) {
    let limits = *handler.router.limits();
    let activity = Arc::new(Activity::default());
    let shared = Arc::new((handler, Caller::new(Some(peer))));
    let service = service_fn(|request: http::Request<_>| {
        let is_first = activity.note_request(request.version());
        let announces = is_first && request.version() == Version::HTTP_11;
        let (shared, open) = (Arc::clone(&shared), shared.1.requests.take());
        let (mut head, body) = request.into_parts();
        async move {
            let mut response = shared.0.respond(&mut head, body, &shared.1).await;
            if announces {
                let timeout = format!("timeout={}", IDLE_TIMEOUT.as_secs());
                response.headers_mut().extend(timeout.try_into().map(|value| (KEEP_ALIVE, value)));
            }
            Ok::<_, Infallible>(response.map(|body| body.holding(open)))
        }
    });
    let caller = &shared.1;
    {
        let (builder, io) = (builder(&limits), Watched::new(io, Arc::clone(&activity)));
        let mut connection = pin!(builder.serve_connection(TokioIo::new(io), service));
        let mut watchdog = Watchdog::new(limits.head_timeout());
        let mut closing = Some(Seldom::new(closing));
        poll_fn(|cx| {
            // The connection goes first, so that a request which has arrived is still taken.
            while connection.as_mut().poll(cx).map_err(log).is_pending() {
                if closing.as_mut().is_none_or(|signal| signal.poll(cx).is_pending()) {
                    return watchdog.poll_expired(&activity, &caller.requests, cx);
                }
                closing = None;
                connection.as_mut().graceful_shutdown();
            }
            Poll::Ready(())
        })
        .await;
    }
    // Only a request can start a handler, so they are awaited in this order.
    poll_fn(|cx| caller.requests.poll_below(1, cx)).await;
    poll_fn(|cx| caller.calls.poll_below(1, cx)).await;
}

fn log(error: farcall_core::BoxError) {
    tracing::debug!(error, "an HTTP connection failed");
}

fn builder(limits: &Limits) -> Builder<TokioExecutor> {
    let calls = limits.calls_in_flight();
    let mut builder = Builder::new(TokioExecutor::new());
    // hyper's own head timeout cannot tell an idle connection from a slow head.
    builder.http1().header_read_timeout(None);
    builder
        .http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(PING_AFTER)
        .keep_alive_timeout(PING_AFTER)
        .max_concurrent_streams(u32::try_from(calls).unwrap_or(u32::MAX))
        // A client may cancel all its calls at once without losing the connection.
        .max_pending_accept_reset_streams(calls)
        // h2 counts the frames that were on their way when a handler stopped reading its stream.
        .max_local_error_reset_streams(calls.saturating_mul(64))
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_send_buf_size(SEND_BUFFER)
        .max_header_list_size(HEAD_BYTES);
    builder
}
