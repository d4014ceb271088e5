//! What the two ends of a connection do alike: reading, writing, the handshake, pings and streams.

use std::future::poll_fn;
use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use farcall_core::Limits;
use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::{Instant, Sleep, sleep_until, timeout};

use super::flows::Flows;
use super::frame::{Frame, Header, PREFACE, kind, violation};
use super::inbox::Inbox;
use super::keep_alive::{KeepAlive, Liveness};
use super::mailbox::Mailbox;
use super::outbox::Outbox;
use crate::socket::Io;

/// A write is worth making at this size, so that the peer can start on it while we go on.
pub(super) const EAGER_WRITE_BYTES: usize = 32 << 10;
/// How long the peer has to close its half after we have closed ours.
pub(super) const LINGER: Duration = Duration::from_secs(1);

pub(super) struct Link {
    io: Box<dyn Io>,
    pub(super) inbox: Inbox,
    pub(super) outbox: Outbox,
    pub(super) flows: Flows,
    pub(super) mailbox: Mailbox,
    pub(super) liveness: Liveness,
    /// The one timer of the connection.
    timer: Pin<Box<Sleep>>,
    /// A stream with a buffer of its own, such as TLS, may still hold bytes that it took.
    needs_flush: bool,
    /// Where in the outgoing bytes our last `PONG` ends.
    pong_end: u64,
}

impl Link {
    /// Exchanges prefaces and `HELLO`s, and gives the limits that the peer keeps.
    pub(super) async fn open(
        io: Box<dyn Io>,
        limits: &Limits,
        keep_alive: KeepAlive,
    ) -> io::Result<(Self, Limits)> {
        let liveness = Liveness::new(keep_alive, Instant::now());
        let mut link = Self {
            io,
            inbox: Inbox::default(),
            outbox: Outbox::default(),
            flows: Flows::default(),
            mailbox: Mailbox::default(),
            timer: Box::pin(sleep_until(liveness.next_tick())),
            liveness,
            needs_flush: false,
            pong_end: 0,
        };
        let narrow = |number: u128| u32::try_from(number).unwrap_or(u32::MAX).to_le_bytes();
        let hello = [
            &narrow(limits.calls_in_flight() as u128)[..],
            &narrow(keep_alive.interval().as_millis()),
            &(limits.request_bytes() as u64).to_le_bytes(),
        ];
        link.outbox.push_bytes(&PREFACE);
        link.outbox.push(Header::new(kind::HELLO, 0), &hello.concat(), Bytes::new());
        let silent = |_| io::Error::new(io::ErrorKind::TimedOut, "the peer sent no handshake");
        let theirs = timeout(limits.head_timeout(), link.read_hello()).await.map_err(silent)??;
        Ok((link, theirs))
    }

    async fn read_hello(&mut self) -> io::Result<Limits> {
        poll_fn(|cx| self.poll_write(cx)).await?;
        let preface = loop {
            match self.inbox.take_bytes() {
                Some(preface) => break preface,
                None => poll_fn(|cx| self.poll_read(cx)).await?,
            }
        };
        match preface {
            PREFACE => {}
            [.., version] if preface[..3] == PREFACE[..3] => {
                return Err(violation(format_args!(
                    "version {version} of the frames, not {}",
                    PREFACE[3]
                )));
            }
            _ => {
                let start = preface.escape_ascii();
                return Err(violation(format_args!(
                    "\"{start}\", which is not the start of Farcall's frames"
                )));
            }
        }
        while self.inbox.peek()?.is_none() {
            poll_fn(|cx| self.poll_read(cx)).await?;
        }
        let mut hello = self.inbox.take();
        if hello.header.kind != kind::HELLO {
            return Err(violation("no HELLO"));
        }
        let limits = Limits::default().with_calls_in_flight(hello.u32()?.max(1) as usize);
        self.liveness.honour(Duration::from_millis(hello.u32()?.into()), Instant::now());
        Ok(limits.with_request_bytes(hello.u64()?.try_into().unwrap_or(usize::MAX)))
    }

    /// Reads once. The end of the stream is an error.
    pub(super) fn poll_read(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        match pin!(self.io.read_buf(self.inbox.space())).poll(cx)? {
            Poll::Ready(0) => {
                Poll::Ready(Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the peer closed it")))
            }
            Poll::Ready(_) => {
                self.liveness.note_heard();
                Poll::Ready(Ok(()))
            }
            Poll::Pending => {
                self.inbox.rest();
                Poll::Pending
            }
        }
    }

    /// Writes until the outbox is empty.
    pub(super) fn poll_write(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.outbox.is_empty() {
            ready!(self.poll_write_once(cx))?;
        }
        if self.needs_flush {
            ready!(Pin::new(&mut self.io).poll_flush(cx))?;
            self.needs_flush = false;
        }
        Poll::Ready(Ok(()))
    }

    /// Writes what is in line and one turn of bulk, so that reading goes on beside a large body.
    /// The task is woken when more can be written.
    pub(super) fn write_some(&mut self, cx: &mut Context<'_>) -> io::Result<()> {
        if !self.outbox.is_empty() && self.poll_write_once(cx)?.is_pending() {
            return Ok(());
        }
        if self.outbox.is_empty() {
            let _ = self.poll_write(cx)?;
        } else {
            cx.waker().wake_by_ref();
        }
        Ok(())
    }

    /// Whether everything has left the process.
    pub(super) fn is_flushed(&self) -> bool {
        self.outbox.is_empty() && !self.needs_flush
    }

    fn poll_write_once(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut slices = [IoSlice::new(&[]); 32];
        let written = ready!(match self.outbox.slices(&mut slices) {
            1 => Pin::new(&mut self.io).poll_write(cx, &slices[0]),
            count => Pin::new(&mut self.io).poll_write_vectored(cx, &slices[..count]),
        })?;
        if written == 0 {
            return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
        }
        self.outbox.advance(written);
        self.liveness.note_spoke();
        self.needs_flush = true;
        Poll::Ready(Ok(()))
    }

    /// Handles a frame that means the same at both ends. Kinds from a later release are ignored.
    pub(super) fn on_common_frame(&mut self, frame: Frame) -> io::Result<()> {
        match frame.header.kind {
            kind::DATA => self.flows.on_data(&frame)?,
            kind::WINDOW => self.flows.on_window(frame, &self.outbox)?,
            // One answer on its way serves for every ping until then, so a flood takes no memory.
            kind::PING if self.outbox.written() >= self.pong_end => {
                self.outbox.signal(kind::PONG, frame.header.id);
                self.pong_end = self.outbox.lined_up();
            }
            _ => {}
        }
        Ok(())
    }

    /// Keeps the connection alive, and is ready with the time once `alarm` has passed.
    pub(super) fn poll_clock(
        &mut self,
        alarm: Option<Instant>,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<Instant>> {
        loop {
            let next = alarm
                .map_or(self.liveness.next_tick(), |alarm| alarm.min(self.liveness.next_tick()));
            if self.timer.deadline() != next {
                self.timer.as_mut().reset(next);
            }
            ready!(self.timer.as_mut().poll(cx));
            let now = Instant::now();
            if self.liveness.next_tick() <= now && self.liveness.tick(now)? {
                self.outbox.signal(kind::PING, 0);
            }
            if alarm.is_some_and(|alarm| alarm <= now) {
                return Poll::Ready(Ok(now));
            }
        }
    }

    /// Closes our half, and waits for the peer's unless it is silent for `patience`. Closing with
    /// bytes unread would reset the connection, and the peer could lose what we last wrote.
    pub(super) async fn close(&mut self, patience: Duration) {
        let close = async {
            timeout(patience, poll_fn(|cx| self.poll_write(cx))).await??;
            timeout(patience, self.io.shutdown()).await??;
            while timeout(patience, self.io.read(&mut [0; 4096])).await?? > 0 {}
            io::Result::Ok(())
        };
        let _ = Box::pin(close).await;
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.mailbox.close();
    }
}
