//! Closing connections that are idle or slow, with one timer that is rarely touched.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use farcall_core::Slots;
use http::Version;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep};

use super::seldom::Seldom;
use crate::socket::Io;

/// Longer than our client keeps an idle connection, and than the 60 s of common proxies. So it is
/// the client that closes, and no request crosses a close.
pub(super) const IDLE_TIMEOUT: Duration = Duration::from_secs(75);
/// How long a closing HTTP/2 connection waits for the client to close too.
const LINGER: Duration = Duration::from_millis(500);

/// What has happened on a connection. Only its own task touches this.
#[derive(Default)]
pub(super) struct Activity {
    http2: AtomicBool,
    had_request: AtomicBool,
    /// Since the watchdog last looked: bytes came.
    read: AtomicBool,
    /// Since the watchdog last looked: a request began, or bytes of a reply left.
    served: AtomicBool,
}

impl Activity {
    /// Returns whether the request is the connection's first.
    pub(super) fn note_request(&self, version: Version) -> bool {
        self.http2.store(version == Version::HTTP_2, Relaxed);
        self.served.store(true, Relaxed);
        let is_first = !self.had_request.load(Relaxed);
        self.had_request.store(true, Relaxed);
        is_first
    }
}

fn take(flag: &AtomicBool) -> bool {
    let was_set = flag.load(Relaxed);
    flag.store(false, Relaxed);
    was_set
}

#[derive(PartialEq)]
enum Phase {
    Head,
    Busy,
    Idle,
}

pub(super) struct Watchdog {
    head_timeout: Duration,
    phase: Phase,
    deadline: Instant,
    /// Never later than `deadline`, and moved on only when it fires.
    timer: Seldom<Sleep>,
}

impl Watchdog {
    pub(super) fn new(head_timeout: Duration) -> Self {
        let timer = Seldom::new(sleep(head_timeout));
        Self { head_timeout, phase: Phase::Head, deadline: timer.get().deadline(), timer }
    }

    /// Ready when the connection should be dropped. It is polled after each poll of the connection.
    pub(super) fn poll_expired(
        &mut self,
        activity: &Activity,
        requests: &Slots,
        cx: &mut Context<'_>,
    ) -> Poll<()> {
        // After its first request, HTTP/2 is watched by pings.
        if activity.http2.load(Relaxed) {
            return Poll::Pending;
        }
        let (read, served) = (take(&activity.read), take(&activity.served));
        if requests.poll_below(1, cx).is_pending() {
            self.phase = Phase::Busy;
            return Poll::Pending;
        }
        if self.phase == Phase::Busy || (served && activity.had_request.load(Relaxed)) {
            self.enter(Phase::Idle, IDLE_TIMEOUT);
        } else if self.phase == Phase::Idle && read {
            self.enter(Phase::Head, self.head_timeout.min(IDLE_TIMEOUT));
        }
        loop {
            ready!(self.timer.poll(cx));
            if self.timer.get().deadline() >= self.deadline {
                return Poll::Ready(());
            }
            self.timer.get_mut().reset(self.deadline);
        }
    }

    fn enter(&mut self, phase: Phase, timeout: Duration) {
        (self.phase, self.deadline) = (phase, Instant::now() + timeout);
        if self.deadline < self.timer.get().deadline() {
            self.timer.get_mut().reset(self.deadline);
        }
    }
}

/// A stream that reports its traffic.
pub(super) struct Watched<T> {
    io: T,
    activity: Arc<Activity>,
    lingering: Option<Pin<Box<Sleep>>>,
    has_seen_the_end: bool,
}

impl<T> Watched<T> {
    pub(super) fn new(io: T, activity: Arc<Activity>) -> Self {
        Self { io, activity, lingering: None, has_seen_the_end: false }
    }

    fn note_write(&self, written: Poll<io::Result<usize>>) -> Poll<io::Result<usize>> {
        if written.is_ready() {
            self.activity.served.store(true, Relaxed);
        }
        written
    }
}

impl<T: Io> AsyncRead for Watched<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let filled = buffer.filled().len();
        ready!(Pin::new(&mut self.io).poll_read(cx, buffer))?;
        // PHP closes right after a one-way call. hyper would see that before it first polls the
        // request's future, and drop the call, so the end waits one turn.
        if buffer.filled().len() == filled && !std::mem::replace(&mut self.has_seen_the_end, true) {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        self.activity.read.store(true, Relaxed);
        Poll::Ready(Ok(()))
    }
}

impl<T: Io> AsyncWrite for Watched<T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.io).poll_write(cx, bytes);
        self.note_write(written)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.io).poll_write_vectored(cx, slices);
        self.note_write(written)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    /// An HTTP/2 client sends window updates while it reads. One that met a closed socket would
    /// bring a reset, which destroys the last replies, so they are read until the client closes.
    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { io, activity, lingering, .. } = self.get_mut();
        if lingering.is_none() {
            ready!(Pin::new(&mut *io).poll_shutdown(cx))?;
            if !activity.http2.load(Relaxed) {
                return Poll::Ready(Ok(()));
            }
        }
        let timer = lingering.get_or_insert_with(|| Box::pin(sleep(LINGER)));
        let mut ignored = [0; 1024];
        while timer.as_mut().poll(cx).is_pending() {
            let mut buffer = ReadBuf::new(&mut ignored);
            let read = ready!(Pin::new(&mut *io).poll_read(cx, &mut buffer));
            if read.is_err() || buffer.filled().is_empty() {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}
