//! HTTP/1 connections, each of which carries one call at a time.

use std::collections::VecDeque;
use std::error::Error as _;
use std::io;
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, ready};
use std::time::Duration;

use farcall_core::{BoxError, Stream};
use http::HeaderMap;
use http::header::{CONNECTION, CONTENT_LENGTH, TRANSFER_ENCODING};
use hyper::body::Incoming;
use hyper::client::conn::http1::{Builder, SendRequest};
use hyper_util::rt::TokioIo;
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout_at};

use super::{Received, lost, notice_closes};
use crate::http::body::poll_data;
use crate::http::{Body, headers};
use crate::socket::Io;

/// How long an idle connection is used again, unless the server names a shorter time.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// Some servers close after each reply without saying so, and a request that crosses the close has
/// an unknown outcome. So until a server has promised or shown that it keeps connections, one is
/// used again only after it has stayed open this long.
const PROBATION: Duration = Duration::from_millis(50);

pub(super) fn builder() -> Builder {
    let mut builder = Builder::new();
    builder
        .title_case_headers(true)
        .allow_spaces_after_header_name_in_responses(true)
        .allow_obsolete_multiline_headers_in_responses(true);
    builder
}

pub(super) struct Connection {
    pub(super) sender: SendRequest<Body>,
    task: JoinHandle<hyper::Result<()>>,
    idle_timeout: Duration,
}

impl Connection {
    pub(super) async fn open(io: Box<dyn Io>) -> Result<Self, BoxError> {
        let (sender, connection) = builder().handshake(TokioIo::new(io)).await?;
        Ok(Self { sender, task: tokio::spawn(connection), idle_timeout: IDLE_TIMEOUT })
    }
}

/// The connections that wait for a call, the most recently used last.
#[derive(Default)]
pub(super) struct Idle {
    connections: Mutex<VecDeque<(Connection, Instant)>>,
    server_keeps_alive: AtomicBool,
}

impl Idle {
    /// A connection that is open, as far as can be known.
    pub(super) async fn take(&self) -> Option<Connection> {
        loop {
            let (mut connection, since) = self.connections().pop_back()?;
            let idle = since.elapsed();
            if idle >= connection.idle_timeout {
                continue;
            }
            notice_closes(idle).await;
            if !self.server_keeps_alive.load(Relaxed) {
                if timeout_at(since + PROBATION, &mut connection.task).await.is_ok() {
                    continue;
                }
                self.server_keeps_alive.store(true, Relaxed);
            }
            // A server that answered early may never read the rest of the last request.
            if connection.sender.is_ready()
                || matches!(
                    timeout_at(since + PROBATION, connection.sender.ready()).await,
                    Ok(Ok(()))
                )
            {
                return Some(connection);
            }
        }
    }

    fn put(&self, connection: Connection) {
        let (mut connections, now) = (self.connections(), Instant::now());
        while connections.pop_front_if(|(old, since)| now - *since >= old.idle_timeout).is_some() {}
        connections.push_back((connection, now));
    }

    /// Reads `response`, after which its connection waits here for another call.
    pub(super) fn receive(
        self: &Arc<Self>,
        response: http::Response<Incoming>,
        mut connection: Connection,
        permit: OwnedSemaphorePermit,
    ) -> Received {
        let head = response.headers();
        let announced = announced_timeout(head);
        if let Some(timeout) = announced {
            connection.idle_timeout = IDLE_TIMEOUT.min(timeout / 2);
        }
        let promises = |option: &str| option.eq_ignore_ascii_case("keep-alive");
        if announced.is_some() || headers::list(head, CONNECTION).any(promises) {
            self.server_keeps_alive.store(true, Relaxed);
        }
        let ends_by_close =
            !head.contains_key(CONTENT_LENGTH) && !head.contains_key(TRANSFER_ENCODING);
        let mut held = Some((Arc::clone(self), connection, permit));
        response.map(|mut body| {
            Stream::from_poll(move |cx| {
                Poll::Ready(match ready!(poll_data(Pin::new(&mut body), cx)) {
                    Some(Err(error)) if ends_by_close && is_bare_close(&error) => None,
                    Some(chunk) => Some(chunk.map_err(lost)),
                    None => {
                        if let Some((idle, connection, _permit)) = held.take() {
                            idle.put(connection);
                        }
                        None
                    }
                })
            })
        })
    }

    fn connections(&self) -> MutexGuard<'_, VecDeque<(Connection, Instant)>> {
        self.connections.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The time in `Keep-Alive: timeout=5, max=100`.
fn announced_timeout(head: &HeaderMap) -> Option<Duration> {
    headers::list(head, headers::KEEP_ALIVE)
        .find_map(|parameter| parameter.strip_prefix("timeout=")?.parse().ok())
        .map(Duration::from_secs)
}

/// Whether a TLS server closed without `close_notify`, as many that speak HTTP/1.0 do.
fn is_bare_close(error: &hyper::Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::UnexpectedEof)
}
