//! The calls of a client's connection, shared between their callers and its task.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::{fmt, io};

use farcall_core::client::Transport;
use farcall_core::{BoxService, Code, Error, Limits, Outcome, Request, Response};
use rustc_hash::FxHashMap;
use tokio::time::Instant;

use super::KeepAlive;
use super::client::Driver;
use super::link::Link;
use super::mailbox::lock;
use crate::socket::Io;

/// A client's connection. Clones share it, and it closes when they and their calls are gone.
///
/// It ends each call by its deadline. It does not connect again.
#[derive(Clone)]
pub struct Connection(Arc<Handle>);

struct Handle(Arc<Shared>);

#[derive(Default)]
pub(super) struct Shared {
    pub(super) calls: Mutex<Calls>,
    /// Set, under the lock, once no new call is taken.
    pub(super) is_closing: AtomicBool,
}

#[derive(Default)]
pub(super) struct Calls {
    by_id: FxHashMap<u64, Call>,
    /// In the order of their ids.
    pub(super) unsent: VecDeque<(u64, Request)>,
    /// Calls that were sent and have been given up, of which the server is yet to be told.
    pub(super) cancelled: Vec<u64>,
    /// How many calls have been sent and are not over.
    pub(super) in_flight: usize,
    last_id: u64,
    /// No waiting call has an earlier deadline.
    pub(super) earliest: Option<Instant>,
    pub(super) has_no_users: bool,
    pub(super) driver: Option<Waker>,
    /// Callers to wake once the lock is released.
    pub(super) woken: Vec<Waker>,
}

enum Call {
    Waiting { caller: Waker, deadline: Option<Instant>, is_sent: bool },
    Over(Result<Response, Error>),
}

impl Connection {
    /// Shakes hands on `io`, and spawns the task that drives it.
    ///
    /// # Errors
    ///
    /// If the stream fails, or the peer does not speak Farcall's frames.
    pub async fn open(io: impl Io, limits: Limits, keep_alive: KeepAlive) -> io::Result<Self> {
        let (link, servers_limits) = Link::open(Box::new(io), &limits, keep_alive).await?;
        let shared = Arc::<Shared>::default();
        tokio::spawn(Driver::new(link, Arc::clone(&shared), limits, servers_limits).run());
        Ok(Self(Arc::new(Handle(shared))))
    }

    /// Whether it takes new calls: it is not lost, and the server is not closing it.
    #[inline]
    pub fn is_open(&self) -> bool {
        !self.0.0.is_closing.load(Ordering::Relaxed)
    }

    /// Makes a call, when the reply is first polled. Dropping that cancels the call.
    #[inline]
    pub fn send(self, request: Request) -> PendingReply {
        PendingReply { connection: self, request: Some(request), id: None }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let mut calls = lock(&self.0.calls);
        calls.has_no_users = true;
        wake_driver(calls);
    }
}

#[inline]
fn wake_driver(mut calls: std::sync::MutexGuard<'_, Calls>) {
    let driver = calls.driver.take();
    drop(calls);
    driver.into_iter().for_each(Waker::wake);
}

impl tower::Service<Request> for Connection {
    type Response = Response;
    type Error = Error;
    type Future = PendingReply;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> PendingReply {
        self.clone().send(request)
    }
}

impl From<Connection> for Transport {
    fn from(connection: Connection) -> Self {
        Self::punctual(BoxService::from_fn(move |request| {
            Box::pin(connection.clone().send(request))
        }))
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("is_open", &self.is_open()).finish()
    }
}

/// The reply to a call on a [`Connection`].
#[derive(Debug)]
#[must_use = "dropping it cancels the call"]
pub struct PendingReply {
    connection: Connection,
    request: Option<Request>,
    /// Set while the call is in the table.
    id: Option<u64>,
}

impl Future for PendingReply {
    type Output = Result<Response, Error>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { connection, request, id } = self.get_mut();
        let mut calls = lock(&connection.0.0.calls);
        if let Some(request) = request.take() {
            if !connection.is_open() {
                drop(calls);
                return Poll::Ready(Err(closed_before_sending()));
            }
            *id = Some(calls.enqueue(request, cx.waker().clone()));
            wake_driver(calls);
            return Poll::Pending;
        }
        let entry = id.map(|id| calls.by_id.entry(id));
        let Some(Entry::Occupied(mut call)) = entry else {
            panic!("a reply is not polled after its end")
        };
        if let Call::Waiting { caller, .. } = call.get_mut() {
            caller.clone_from(cx.waker());
            return Poll::Pending;
        }
        *id = None;
        let Call::Over(reply) = call.remove() else { unreachable!("it is not waiting") };
        Poll::Ready(reply)
    }
}

impl Drop for PendingReply {
    #[inline]
    fn drop(&mut self) {
        let Some(id) = self.id else { return };
        let mut calls = lock(&self.connection.0.0.calls);
        // These are dropped after the lock is released: a stream's destructor is the user's code.
        let (call, mut _request) = (calls.by_id.remove(&id), None);
        match call {
            Some(Call::Waiting { is_sent: true, .. }) => {
                calls.in_flight -= 1;
                calls.cancelled.push(id);
            }
            Some(Call::Waiting { .. }) => _request = calls.take_unsent(id),
            _ => {}
        }
        wake_driver(calls);
    }
}

impl Calls {
    #[inline]
    fn enqueue(&mut self, request: Request, caller: Waker) -> u64 {
        let deadline = request.context.deadline();
        self.note_deadline(deadline);
        self.last_id += 1;
        self.by_id.insert(self.last_id, Call::Waiting { caller, deadline, is_sent: false });
        self.unsent.push_back((self.last_id, request));
        self.last_id
    }

    #[inline]
    fn note_deadline(&mut self, deadline: Option<Instant>) {
        if deadline.is_some_and(|deadline| self.earliest.is_none_or(|earliest| deadline < earliest))
        {
            self.earliest = deadline;
        }
    }

    fn take_unsent(&mut self, id: u64) -> Option<Request> {
        let place = self.unsent.binary_search_by_key(&id, |(id, _)| *id).ok()?;
        self.unsent.remove(place).map(|(_, request)| request)
    }

    /// Takes the next call to send, which from now on may have run.
    #[inline]
    pub(super) fn next_to_send(&mut self) -> Option<(u64, Request)> {
        let (id, request) = self.unsent.pop_front()?;
        if let Some(Call::Waiting { is_sent, .. }) = self.by_id.get_mut(&id) {
            *is_sent = true;
            self.in_flight += 1;
        }
        Some((id, request))
    }

    pub(super) fn awaits_reply(&self, id: u64) -> bool {
        matches!(self.by_id.get(&id), Some(Call::Waiting { is_sent: true, .. }))
    }

    /// Ends a call that was sent. A reply that comes late or twice is given back.
    #[inline]
    pub(super) fn end(
        &mut self,
        id: u64,
        reply: Result<Response, Error>,
    ) -> Option<Result<Response, Error>> {
        let Some(call @ Call::Waiting { is_sent: true, .. }) = self.by_id.get_mut(&id) else {
            return Some(reply);
        };
        if let Call::Waiting { caller, .. } = std::mem::replace(call, Call::Over(reply)) {
            self.woken.push(caller);
        }
        self.in_flight -= 1;
        None
    }

    /// Fails each waiting call for which `fail`, given its id, its deadline and whether it was
    /// sent, has an error. Gives the requests that were never sent, to be dropped after the lock.
    #[must_use]
    pub(super) fn fail_where(
        &mut self,
        fail: impl Fn(u64, Option<Instant>, bool) -> Option<Error>,
    ) -> Vec<(u64, Request)> {
        let mut earliest = None::<Instant>;
        for (&id, call) in &mut self.by_id {
            let Call::Waiting { deadline, is_sent, ref caller } = *call else { continue };
            let Some(error) = fail(id, deadline, is_sent) else {
                earliest = earliest.into_iter().chain(deadline).min();
                continue;
            };
            self.woken.push(caller.clone());
            *call = Call::Over(Err(error));
            if is_sent {
                self.in_flight -= 1;
                self.cancelled.push(id);
            }
        }
        self.earliest = earliest;
        let is_over = |(id, _): &(u64, Request)| matches!(self.by_id.get(id), Some(Call::Over(_)));
        let (failed, waiting): (Vec<_>, Vec<_>) = self.unsent.drain(..).partition(is_over);
        self.unsent.extend(waiting);
        failed
    }
}

pub(super) fn closed_before_sending() -> Error {
    Error::new(Code::Unavailable, "the connection closed before the server took the call")
        .with_outcome(Outcome::NotRun)
}
