//! The task that drives a client's connection.

use std::future::poll_fn;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll, Waker};

use farcall_core::{Code, Error, Limits, Outcome, Request, Response, Route};
use rustc_hash::FxHashMap;
use tokio::time::Instant;

use super::assembly::Assembly;
use super::calls::{Calls, Shared, closed_before_sending};
use super::frame::{Frame, Header, flag, kind};
use super::link::{LINGER, Link};
use super::mailbox::{Event, lock};
use super::message::{self, Body, MAX_ROUTES};

/// Replies are handed over in rounds of half the calls in flight, and the calls that follow from
/// one round are written before the next. So the server works on one half while we work on the
/// other. A round smaller than this would cost more in writes than it gains.
const SMALLEST_ROUND: usize = 16;
/// Calls stay unsent, and so safe to send elsewhere, while this much waits for the socket.
const BACKLOG_BYTES: usize = 1 << 20;

pub(super) struct Driver {
    link: Link,
    shared: Arc<Shared>,
    limits: Limits,
    servers_limits: Limits,
    /// By the address of the route, which holding it keeps from being used again.
    routes: FxHashMap<usize, (Arc<Route>, u16)>,
    assembly: Assembly<Response>,
    /// One-way calls, which end once they are written, with the place where that is once known.
    oneway: Vec<(u64, Option<u64>)>,
    /// Kept between rounds for their memory.
    sending: Vec<(u64, Request)>,
    replies: Vec<(u64, Result<Response, Error>)>,
    woken: Vec<Waker>,
    round: usize,
    /// Calls wait only for the backlog to be written.
    is_holding_back: bool,
    has_said_closing: bool,
    has_sent_oneway: bool,
    failure: Option<Arc<io::Error>>,
}

impl Driver {
    pub(super) fn new(
        link: Link,
        shared: Arc<Shared>,
        limits: Limits,
        servers_limits: Limits,
    ) -> Self {
        Self {
            link,
            shared,
            limits,
            servers_limits,
            routes: FxHashMap::default(),
            assembly: Assembly::default(),
            oneway: Vec::new(),
            sending: Vec::new(),
            replies: Vec::new(),
            woken: Vec::new(),
            round: SMALLEST_ROUND,
            is_holding_back: false,
            has_said_closing: false,
            has_sent_oneway: false,
            failure: None,
        }
    }

    pub(super) async fn run(mut self) {
        match poll_fn(|cx| self.poll(cx)).await {
            // A server that is full may be long in reading them. It closes when it has.
            Ok(()) if self.has_sent_oneway => {
                self.stop_calling(u64::MAX);
                self.link.close(self.link.liveness.longest_silence()).await;
            }
            Ok(()) => self.link.close(LINGER).await,
            Err(error) => self.failure = Some(Arc::new(error)),
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        for event in self.link.mailbox.collect(cx.waker()) {
            self.on_event(event);
        }
        let (earliest, is_done) = self.send_calls(cx);
        if let Poll::Ready(now) = self.link.poll_clock(earliest, cx)? {
            self.expire(now);
            cx.waker().wake_by_ref();
        }
        // The server may have said why it closed the connection, so reading comes before giving up.
        let written = self.link.write_some(cx);
        if is_done && self.link.is_flushed() {
            return Poll::Ready(Ok(()));
        }
        if self.is_holding_back && self.link.outbox.line_bytes() < BACKLOG_BYTES {
            cx.waker().wake_by_ref();
        }
        self.end_written_oneway_calls();
        let has_read = self.read_round(cx)?;
        if has_read || !self.replies.is_empty() {
            self.hand_over_replies();
            // Run again behind the callers that were just woken, to write what they then ask.
            cx.waker().wake_by_ref();
        } else {
            written?;
        }
        Poll::Pending
    }

    /// Gives the earliest deadline, and whether the connection has no more use.
    fn send_calls(&mut self, cx: &mut Context<'_>) -> (Option<Instant>, bool) {
        let mut calls = lock(&self.shared.calls);
        calls.driver.get_or_insert_with(|| cx.waker().clone());
        let cancelled = std::mem::take(&mut calls.cancelled);
        let streams = self.link.flows.incoming_count();
        let mut backlog = self.link.outbox.line_bytes();
        while calls.in_flight + streams < self.servers_limits.calls_in_flight()
            && backlog < BACKLOG_BYTES
            && let Some((id, request)) = calls.next_to_send()
        {
            backlog += request.body.len().min(super::frame::CHUNK_BYTES);
            self.sending.push((id, request));
        }
        self.is_holding_back = backlog >= BACKLOG_BYTES && !calls.unsent.is_empty();
        self.round = (calls.in_flight / 2).max(SMALLEST_ROUND);
        let takes_no_more = calls.has_no_users || self.has_said_closing;
        let (earliest, is_done) = (calls.earliest, takes_no_more && calls.in_flight + streams == 0);
        drop(calls);

        for id in cancelled {
            self.cancel(id);
        }
        if !self.sending.is_empty() {
            let now = Instant::now();
            let mut sending = std::mem::take(&mut self.sending);
            for (id, request) in sending.drain(..) {
                if let Err(error) = self.send(id, request, now) {
                    self.replies.push((id, Err(error)));
                }
            }
            self.sending = sending;
        }
        (earliest, is_done)
    }

    #[inline]
    fn send(&mut self, id: u64, mut request: Request, now: Instant) -> Result<(), Error> {
        if request.context.deadline().is_some_and(|deadline| deadline <= now) {
            return Err(Error::deadline_exceeded(Outcome::NotRun));
        }
        self.servers_limits.check_request(request.body.len())?;
        let (items, is_oneway) =
            (request.stream.take(), request.method().is_some_and(|method| method.oneway));
        let header = Header { route: self.bind(&request.route)?, ..Header::new(kind::CALL, id) }
            .with_flag(flag::ONEWAY, is_oneway)
            .with_flag(flag::STREAM, items.is_some());
        message::write_call(&mut self.link.outbox, header, request, now)?;
        if let Some(items) = items {
            self.link.flows.send(id, &self.link.mailbox, items);
        }
        if is_oneway {
            self.oneway.push((id, None));
            self.has_sent_oneway = true;
        }
        Ok(())
    }

    #[inline]
    fn bind(&mut self, route: &Arc<Route>) -> Result<u16, Error> {
        let key = Arc::as_ptr(route).addr();
        if let Some((_, slot)) = self.routes.get(&key) {
            return Ok(*slot);
        }
        if self.routes.len() == MAX_ROUTES {
            self.routes.clear();
        }
        let slot = self.routes.len() as u16;
        message::write_bind(&mut self.link.outbox, slot, route)?;
        self.routes.insert(key, (Arc::clone(route), slot));
        Ok(slot)
    }

    fn end_written_oneway_calls(&mut self) {
        let (outbox, is_flushed) = (&self.link.outbox, self.link.is_flushed());
        let is_written = |(id, end): &mut (u64, Option<u64>)| {
            if end.is_none() && !outbox.holds_body(*id) {
                *end = Some(outbox.lined_up());
            }
            // While bulk keeps the link from ever being flushed, later bytes push these out.
            is_flushed || end.is_some_and(|end| end < outbox.written())
        };
        let written = self.oneway.extract_if(.., is_written);
        self.replies.extend(written.map(|(id, _)| (id, Ok(Response::default()))));
    }

    /// Handles frames until a round of replies is together, and says whether there were any.
    fn read_round(&mut self, cx: &mut Context<'_>) -> io::Result<bool> {
        if self.link.inbox.peek()?.is_none() && self.link.poll_read(cx)?.is_pending() {
            return Ok(false);
        }
        while self.replies.len() < self.round && self.link.inbox.peek()?.is_some() {
            let frame = self.link.inbox.take();
            self.on_frame(frame)?;
        }
        Ok(true)
    }

    #[inline]
    fn on_frame(&mut self, frame: Frame) -> io::Result<()> {
        let Header { kind, id, .. } = frame.header;
        match kind {
            kind::REPLY => self.on_reply(frame)?,
            kind::ERROR => {
                self.replies.push((id, Err(message::read_error(frame)?)));
                self.forget(id);
            }
            kind::PART => {
                if let Some((mut response, body)) = self.assembly.add(&frame)? {
                    response.body = body;
                    self.replies.push((id, Ok(response)));
                }
            }
            kind::DATA if frame.header.has(flag::LAST) => {
                self.link.on_common_frame(frame)?;
                self.forget(id);
            }
            kind::CLOSING => self.stop_calling(u64::MAX),
            kind::LAST_CALL => self.stop_calling(id),
            _ => self.link.on_common_frame(frame)?,
        }
        Ok(())
    }

    #[inline]
    fn on_reply(&mut self, frame: Frame) -> io::Result<()> {
        let (header, limits) = (frame.header, self.limits);
        let (mut response, body) = message::read_reply(frame)?;
        // A reply that nobody waits for must not open a stream or take room for a body.
        let leaves_state = header.has(flag::STREAM) || header.has(flag::LARGE);
        if leaves_state && !lock(&self.shared.calls).awaits_reply(header.id) {
            return Ok(());
        }
        if let Err(too_large) = limits.check_reply(body.len()) {
            self.replies.push((header.id, Err(too_large)));
            self.cancel(header.id);
            return Ok(());
        }
        if header.has(flag::STREAM) {
            let check_size = move |bytes| limits.check_reply(bytes);
            response.stream =
                Some(self.link.flows.receive(header.id, &self.link.mailbox, check_size));
        } else {
            self.link.flows.forget(header.id);
        }
        match body {
            Body::Here(body) => {
                response.body = body;
                self.replies.push((header.id, Ok(response)));
            }
            Body::Follows(bytes) => self.assembly.expect(header.id, response, bytes),
        }
        Ok(())
    }

    fn on_event(&mut self, event: Event) {
        let Link { flows, outbox, .. } = &mut self.link;
        match event {
            Event::Produced { id, chunk, is_last } => flows.on_produced(id, chunk, is_last, outbox),
            Event::Consumed(id, bytes) => flows.on_consumed(id, bytes, outbox),
            Event::Abandoned(id) if flows.is_receiving(id) => self.cancel(id),
            Event::Abandoned(_) | Event::Answered(..) => {}
        }
    }

    fn cancel(&mut self, id: u64) {
        self.forget(id);
        self.link.outbox.signal(kind::CANCEL, id);
    }

    fn forget(&mut self, id: u64) {
        self.assembly.forget(id);
        self.link.flows.forget(id);
        self.link.outbox.forget(id);
        self.oneway.retain(|(other, _)| *other != id);
    }

    fn expire(&mut self, now: Instant) {
        self.fail_where(|_, deadline, is_sent| {
            let outcome = if is_sent { Outcome::Unknown } else { Outcome::NotRun };
            deadline.filter(|deadline| *deadline <= now).map(|_| Error::deadline_exceeded(outcome))
        });
    }

    /// The server takes no call that is unsent, and has taken none above `last_taken`.
    fn stop_calling(&mut self, last_taken: u64) {
        self.change_calls(|shared, _| shared.is_closing.store(true, Ordering::Relaxed));
        self.fail_where(|id, _, is_sent| (!is_sent || id > last_taken).then(closed_before_sending));
        if !std::mem::replace(&mut self.has_said_closing, true) {
            self.link.outbox.signal(kind::CLOSING, 0);
        }
    }

    fn hand_over_replies(&mut self) {
        let mut replies = std::mem::take(&mut self.replies);
        let _unwanted: Vec<_> = self.change_calls(|_, calls| {
            replies.drain(..).filter_map(|(id, reply)| calls.end(id, reply)).collect()
        });
        self.replies = replies;
    }

    fn fail_where(&mut self, fail: impl Fn(u64, Option<Instant>, bool) -> Option<Error>) {
        self.hand_over_replies();
        let _unsent = self.change_calls(|_, calls| calls.fail_where(fail));
    }

    /// Wakes callers only after the lock is released, since each goes straight for it.
    fn change_calls<T>(&mut self, change: impl FnOnce(&Shared, &mut Calls) -> T) -> T {
        let mut calls = lock(&self.shared.calls);
        let changed = change(&self.shared, &mut calls);
        std::mem::swap(&mut calls.woken, &mut self.woken);
        drop(calls);
        self.woken.drain(..).for_each(Waker::wake);
        changed
    }
}

/// However the task ends, even with its runtime, every waiting call returns.
impl Drop for Driver {
    fn drop(&mut self) {
        self.change_calls(|shared, _| shared.is_closing.store(true, Ordering::Relaxed));
        let failure = self.failure.take();
        self.fail_where(|_, _, is_sent| {
            let lost = || {
                Error::new(Code::Unavailable, "the connection was lost")
                    .with_outcome(Outcome::Unknown)
            };
            let error = if is_sent { lost() } else { closed_before_sending() };
            Some(failure.iter().cloned().fold(error, Error::with_source))
        });
    }
}
