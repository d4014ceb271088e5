//! The server's end of a connection.

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use farcall_core::router::Router;
use farcall_core::{Error, Peer, Request, Response, Route, Slots};
use rustc_hash::FxHashMap;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::time::{Instant, timeout};

use super::KeepAlive;
use super::assembly::Assembly;
use super::flows::Flows;
use super::frame::{Frame, Header, flag, kind, violation};
use super::link::{EAGER_WRITE_BYTES, LINGER, Link};
use super::mailbox::{Event, OwnedTask};
use super::message::{self, Body};
use super::pace::{Pace, Start};
use crate::socket::Io;

/// No call is started while this much waits for a peer that is not reading.
const BACKLOG_BYTES: usize = 1 << 20;
const BULK_BACKLOG_BYTES: usize = 64 << 20;
/// How long a client has to confirm that it will start no more calls.
const CLOSING_WAIT: Duration = Duration::from_secs(5);

/// Serves calls on `io` until the client closes it, or `closing` has ended and the last call with it.
///
/// It returns only when every handler that it started has ended. Dropping it cancels them.
///
/// # Errors
///
/// If the stream fails, the client breaks the protocol, or it stops answering pings.
pub async fn serve(
    io: impl Io,
    router: Router,
    peer: Option<Arc<Peer>>,
    keep_alive: KeepAlive,
    closing: impl Future<Output = ()>,
) -> io::Result<()> {
    let slots = Slots::default();
    let served = {
        // The handshake is boxed, so that its state is no part of an idle connection.
        let (link, _) = Box::pin(Link::open(Box::new(io), router.limits(), keep_alive)).await?;
        let mut session = Session::new(link, router, peer, &slots);
        let mut closing = pin!(closing);
        let served = poll_fn(|cx| session.poll(closing.as_mut(), cx)).await;
        match served.as_ref().map_err(io::Error::kind) {
            Ok(()) => session.link.close(LINGER).await,
            Err(io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset) => {
                let _ = Box::pin(session.start_calls_left_behind()).await;
            }
            Err(_) => {}
        }
        served
    };
    poll_fn(|cx| slots.poll_below(1, cx)).await;
    served.or_else(
        |error| if error.kind() == io::ErrorKind::UnexpectedEof { Ok(()) } else { Err(error) },
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Open,
    /// `CLOSING` is sent. Calls are still taken until the client confirms, or until this time.
    Closing(Instant),
    /// `LAST_CALL` is sent.
    Finishing,
}

struct Session<'a> {
    link: Link,
    router: Router,
    peer: Option<Arc<Peer>>,
    slots: &'a Slots,
    routes: Vec<(Arc<Route>, Pace)>,
    assembly: Assembly<(Header, Request)>,
    /// The calls that were not done in their first poll. Removing one cancels it.
    running: FxHashMap<u64, OwnedTask>,
    last_id: u64,
    phase: Phase,
    /// When the bytes in the inbox came. One look at the clock serves all of their calls.
    read_at: Instant,
    has_other_cores: bool,
    has_yielded: bool,
}

impl<'a> Session<'a> {
    fn new(link: Link, router: Router, peer: Option<Arc<Peer>>, slots: &'a Slots) -> Self {
        Self {
            link,
            router,
            peer,
            slots,
            routes: Vec::new(),
            assembly: Assembly::default(),
            running: FxHashMap::default(),
            last_id: 0,
            phase: Phase::Open,
            read_at: Instant::now(),
            has_other_cores: Handle::current().runtime_flavor() != RuntimeFlavor::CurrentThread,
            has_yielded: false,
        }
    }

    fn poll(
        &mut self,
        closing: Pin<&mut impl Future<Output = ()>>,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        // A task that is woken runs next, ahead of other handlers that are about to end. Going to
        // the back of the queue once gathers their replies into one write.
        self.has_yielded = self.has_other_cores && self.running.len() > 1 && !self.has_yielded;
        if self.has_yielded {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        if self.phase == Phase::Open && closing.poll(cx).is_ready() {
            self.phase = Phase::Closing(Instant::now() + CLOSING_WAIT);
            self.link.outbox.signal(kind::CLOSING, 0);
        }
        // Handlers end before they post, so with no slots taken all that remains is in `running`.
        let handlers_have_ended =
            self.phase == Phase::Finishing && self.slots.poll_below(1, cx).is_ready();
        for event in self.link.mailbox.collect(cx.waker()) {
            self.on_event(event);
        }
        self.exchange(cx)?;
        let alarm = if let Phase::Closing(until) = self.phase { Some(until) } else { None };
        if self.link.poll_clock(alarm, cx)?.is_ready() {
            self.name_last_call(cx);
        }
        self.link.write_some(cx)?;
        let is_idle = self.running.is_empty() && self.link.flows.outgoing_count() == 0;
        if handlers_have_ended && is_idle && self.link.is_flushed() {
            Poll::Ready(Ok(()))
        } else {
            Poll::Pending
        }
    }

    /// Handles frames for as long as they come, and there is room for their calls.
    fn exchange(&mut self, cx: &mut Context<'_>) -> io::Result<()> {
        loop {
            while let Some(header) = self.link.inbox.peek()? {
                if header.kind == kind::CALL && !self.has_room(cx)? {
                    // The client's confirmation may be behind this call, and so may one-way calls.
                    if let Phase::Closing(until) = &mut self.phase {
                        *until = Instant::now() + CLOSING_WAIT;
                    }
                    return Ok(());
                }
                let frame = self.link.inbox.take();
                self.on_frame(frame, cx)?;
            }
            self.link.write_some(cx)?;
            if self.link.poll_read(cx)?.is_pending() {
                return Ok(());
            }
            self.read_at = Instant::now();
        }
    }

    /// If not, the task is woken when that may have changed. Until then nothing is read.
    #[inline]
    fn has_room(&mut self, cx: &mut Context<'_>) -> io::Result<bool> {
        let is_clogged = |link: &Link| {
            link.outbox.line_bytes() > BACKLOG_BYTES
                || link.outbox.waiting_bulk_bytes() > BULK_BACKLOG_BYTES
        };
        if self.link.outbox.line_bytes() >= EAGER_WRITE_BYTES || is_clogged(&self.link) {
            let written = self.link.outbox.written();
            self.link.write_some(cx)?;
            // We are not reading, so that the peer takes our bytes is its only sign of life.
            if self.link.outbox.written() > written {
                self.link.liveness.note_heard();
            }
            if is_clogged(&self.link) {
                return Ok(false);
            }
        }
        let has_slot =
            self.slots.poll_below(self.router.limits().calls_in_flight().max(1), cx).is_ready();
        if !has_slot {
            self.link.liveness.note_heard();
        }
        Ok(has_slot)
    }

    #[inline]
    fn on_frame(&mut self, frame: Frame, cx: &mut Context<'_>) -> io::Result<()> {
        match frame.header.kind {
            kind::CALL => self.on_call(frame)?,
            kind::BIND => self.on_bind(frame)?,
            kind::PART => {
                if let Some(((header, mut request), body)) = self.assembly.add(&frame)? {
                    request.body = body;
                    self.start(header, request, Start::Spawned);
                }
            }
            kind::CANCEL => {
                self.running.remove(&frame.header.id);
                self.assembly.forget(frame.header.id);
                self.link.flows.forget(frame.header.id);
                self.link.outbox.forget(frame.header.id);
            }
            kind::CLOSING => self.name_last_call(cx),
            _ => self.link.on_common_frame(frame)?,
        }
        Ok(())
    }

    fn on_bind(&mut self, frame: Frame) -> io::Result<()> {
        let slot = usize::from(frame.header.route);
        let bound = (Arc::new(message::read_bind(frame)?), Pace::default());
        match slot.cmp(&self.routes.len()) {
            std::cmp::Ordering::Less => self.routes[slot] = bound,
            std::cmp::Ordering::Equal => self.routes.push(bound),
            std::cmp::Ordering::Greater => return Err(violation("a route out of order")),
        }
        Ok(())
    }

    #[inline]
    fn on_call(&mut self, frame: Frame) -> io::Result<()> {
        let header = frame.header;
        if self.phase == Phase::Finishing {
            return Ok(());
        }
        if header.id <= std::mem::replace(&mut self.last_id, header.id) {
            return Err(violation("a call whose id is not above the last"));
        }
        let unbound = || violation("a call on a route that it has not bound");
        let (route, pace) = self.routes.get_mut(usize::from(header.route)).ok_or_else(unbound)?;
        let start = if self.has_other_cores { pace.next() } else { Start::Inline };
        let (mut request, body) = message::read_call(frame, Arc::clone(route), self.read_at)?;
        let limits = *self.router.limits();
        if let Err(too_large) = limits.check_request(body.len()) {
            self.reply(header, Err(too_large));
            return Ok(());
        }
        request.slot = Some(self.slots.take());
        if let Some(peer) = &self.peer {
            request.context.set_peer(Arc::clone(peer));
        }
        if header.has(flag::STREAM) {
            let check_size = move |bytes| limits.check_request(bytes);
            request.stream =
                Some(self.link.flows.receive(header.id, &self.link.mailbox, check_size));
        }
        match body {
            Body::Here(body) => {
                request.body = body;
                self.start(header, request, start);
            }
            Body::Follows(bytes) => self.assembly.expect(header.id, (header, request), bytes),
        }
        Ok(())
    }

    #[inline]
    fn start(&mut self, header: Header, request: Request, start: Start) {
        if start == Start::Spawned {
            let router = self.router.clone();
            return self.spawn(header, async move { router.serve(request).await });
        }
        let began = (start == Start::InlineTimed).then(std::time::Instant::now);
        let mut answer = self.router.serve(request);
        // One that is not done is polled again by its own task, so it needs no waker here.
        let first_poll = Pin::new(&mut answer).poll(&mut Context::from_waker(Waker::noop()));
        if let Some(began) = began {
            self.routes[usize::from(header.route)].1.note(began.elapsed());
        }
        match first_poll {
            Poll::Ready(reply) => self.reply(header, reply),
            Poll::Pending => self.spawn(header, answer),
        }
    }

    fn spawn(
        &mut self,
        header: Header,
        answer: impl Future<Output = Result<Response, Error>> + Send + 'static,
    ) {
        if header.has(flag::ONEWAY) {
            // Its caller may be long gone, and that is no reason to cancel it.
            tokio::spawn(async { log_if_failed(answer.await) });
            return;
        }
        let mailbox = self.link.mailbox.clone();
        let task =
            OwnedTask::spawn(async move { mailbox.post(Event::Answered(header.id, answer.await)) });
        self.running.insert(header.id, task);
    }

    fn on_event(&mut self, event: Event) {
        let Link { flows, outbox, .. } = &mut self.link;
        match event {
            Event::Answered(id, reply) => {
                if self.running.remove(&id).is_some() {
                    self.reply(Header::new(kind::CALL, id), reply);
                }
            }
            Event::Produced { id, chunk, is_last } => {
                flows.on_produced(id, chunk, is_last, outbox);
                if is_last {
                    flows.forget(id);
                }
            }
            Event::Consumed(id, bytes) => flows.on_consumed(id, bytes, outbox),
            // The caller gets no more window, and stops when the call ends.
            Event::Abandoned(_) => {}
        }
    }

    #[inline]
    fn reply(&mut self, call: Header, reply: Result<Response, Error>) {
        if call.has(flag::ONEWAY) {
            self.link.flows.forget(call.id);
            return log_if_failed(reply);
        }
        let Link { flows, outbox, mailbox, .. } = &mut self.link;
        let stream = reply.and_then(|mut response| {
            message::write_reply(outbox, call.id, &mut response).map(|()| response.stream)
        });
        match stream {
            Ok(Some(items)) => return flows.send(call.id, mailbox, items),
            Ok(None) => {}
            Err(error) => message::write_error(outbox, call.id, &error),
        }
        flows.forget(call.id);
    }

    /// A client that can no longer be written to may have sent one-way calls that are still unread.
    /// Its other calls are cancelled. This ends with the error that ends the reading.
    async fn start_calls_left_behind(&mut self) -> io::Result<()> {
        self.running.clear();
        self.link.flows = Flows::default();
        self.link.mailbox.close();
        loop {
            while let Some(header) = self.link.inbox.peek()? {
                let frame = self.link.inbox.take();
                match header.kind {
                    kind::CALL if header.has(flag::ONEWAY) => {
                        // Bodies that will never be whole must not hold it up.
                        let limit = self.router.limits().calls_in_flight().max(1);
                        let limit = limit.saturating_add(self.assembly.waiting_count());
                        poll_fn(|cx| self.slots.poll_below(limit, cx)).await;
                        self.on_call(frame)?;
                    }
                    kind::BIND | kind::PART | kind::CANCEL => {
                        self.on_frame(frame, &mut Context::from_waker(Waker::noop()))?;
                    }
                    _ => {}
                }
            }
            timeout(LINGER, poll_fn(|cx| self.link.poll_read(cx))).await??;
        }
    }

    fn name_last_call(&mut self, cx: &mut Context<'_>) {
        if self.phase != Phase::Finishing {
            self.phase = Phase::Finishing;
            self.link.outbox.signal(kind::LAST_CALL, self.last_id);
            cx.waker().wake_by_ref();
        }
    }
}

fn log_if_failed(reply: Result<Response, Error>) {
    match reply.map(|response| response.failure) {
        Ok(None) => {}
        Ok(Some(verdict)) => tracing::warn!(code = %verdict.code, "a one-way call failed"),
        Err(error) => {
            let (code, error) = (error.code(), error.message_for_log());
            tracing::warn!(%code, error, "a one-way call failed");
        }
    }
}
