//! Sending a call again, when that is safe.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;
use std::time::Duration;

use farcall_core::{Record, Verdict};
use tokio::time::{Instant, sleep};

use super::backoff;
use super::pool::Pool;
use crate::{BoxService, Code, Error, Outcome, Request, Response, Side, Stream, Transport};

/// A retry costs this many calls' earnings, so retries add at most a fifth to the load.
const RETRY_COST: u32 = 5;
/// The budget holds this many retries: enough for a full connection that is lost.
const SAVED_RETRIES: u32 = 2048;

/// Sends calls to the members of a pool.
pub(super) struct Retrier {
    pool: Arc<Pool>,
    budget: AtomicU32,
    /// Whether a server is expected. Until one has answered, a refused connection is more likely a
    /// wrong address than a restart, and is reported at once.
    is_patient: AtomicBool,
}

impl Retrier {
    pub(super) fn transport(pool: Arc<Pool>, is_patient: bool) -> Transport {
        let budget = AtomicU32::new(SAVED_RETRIES * RETRY_COST);
        let retrier = Arc::new(Self { pool, budget, is_patient: is_patient.into() });
        Transport::punctual(BoxService::from_fn(move |request| {
            Box::pin(Arc::clone(&retrier).call(request))
        }))
    }

    async fn call(self: Arc<Self>, mut request: Request) -> Result<Response, Error> {
        self.earn();
        let mut items = request.stream.take().map(Unread::new);
        let mut history = History::default();
        loop {
            let (channel, _load) = match self.pool.choose() {
                Some(chosen) => chosen,
                None => {
                    let (patience, deadline) = self.limits_of_waiting(&request, &mut history);
                    let chosen = Box::pin(self.pool.wait(patience, deadline)).await;
                    chosen.map_err(|error| history.qualify(error))?
                }
            };
            let mut attempt = request.with_body(request.body.clone());
            attempt.stream = items.as_ref().map(Unread::lend);
            let reply = channel.send(attempt).await;
            let mut can_repeat = || items.as_mut().is_none_or(Unread::take_back);
            let Some(verdict) = failure_of(&reply).filter(|_| can_repeat()) else {
                if !self.is_patient.load(Relaxed) && reply.is_ok() {
                    self.is_patient.store(true, Relaxed);
                }
                return history.conclude(reply);
            };
            match self.pause_before_retry(&request, &reply, verdict, &mut history) {
                Some(Duration::ZERO) => {}
                Some(pause) => Box::pin(sleep(pause)).await,
                None => return history.conclude(reply),
            }
            request.renew();
            history.may_have_run |= verdict.outcome != Outcome::NotRun;
        }
    }

    /// `None` if the call is not to be sent again.
    fn pause_before_retry(
        &self,
        request: &Request,
        reply: &Result<Response, Error>,
        verdict: Verdict,
        history: &mut History,
    ) -> Option<Duration> {
        // The time that the call spent with a server was no wait for one.
        if history.failures == 0 || !reply.as_ref().is_err_and(never_arrived) {
            history.troubled_since = None;
        }
        history.failures += 1;
        let pause = backoff::pause(history.failures);
        let (patience, deadline) = self.limits_of_waiting(request, history);
        let resume = Instant::now() + pause;
        if reply.as_ref().is_err_and(never_arrived) {
            // It put no load on any server, so only time limits it. Each member gets one try.
            let has_time = resume < patience || history.failures < self.pool.len();
            return has_time.then(|| pause.min(deadline.saturating_duration_since(Instant::now())));
        }
        let is_idempotent = request.method().is_some_and(|method| method.idempotent);
        let is_safe = verdict.outcome == Outcome::NotRun || is_idempotent;
        history.retries += 1;
        let is_allowed = history.retries <= self.pool.connector.retries && resume < deadline;
        (is_safe && is_allowed && self.spend()).then_some(pause)
    }

    /// Until when to wait for a server that is down, and for one that is slow to connect.
    fn limits_of_waiting(&self, request: &Request, history: &mut History) -> (Instant, Instant) {
        let connector = &self.pool.connector;
        let since = *history.troubled_since.get_or_insert_with(Instant::now);
        let patience =
            since + if self.is_patient.load(Relaxed) { connector.patience } else { Duration::ZERO };
        // A call without a deadline still has its dials end, each by the head timeout.
        let deadline =
            request.context.deadline().unwrap_or(patience + connector.limits.head_timeout());
        (patience, deadline)
    }

    #[inline]
    fn earn(&self) {
        let _ = self.budget.fetch_update(Relaxed, Relaxed, |saved| {
            (saved < SAVED_RETRIES * RETRY_COST).then_some(saved + 1)
        });
    }

    fn spend(&self) -> bool {
        self.budget.fetch_update(Relaxed, Relaxed, |saved| saved.checked_sub(RETRY_COST)).is_ok()
    }
}

/// What earlier attempts at a call came to.
#[derive(Default)]
struct History {
    failures: u32,
    retries: u32,
    troubled_since: Option<Instant>,
    may_have_run: bool,
}

impl History {
    /// That the last attempt did not run says nothing of an earlier one.
    fn qualify(&self, error: Error) -> Error {
        let is_in_doubt = self.may_have_run && error.outcome() == Outcome::NotRun;
        if is_in_doubt { error.with_outcome(Outcome::Unknown) } else { error }
    }

    #[inline]
    fn conclude(&self, mut reply: Result<Response, Error>) -> Result<Response, Error> {
        if !self.may_have_run {
            return reply;
        }
        if let Ok(Response {
            failure: Some(Verdict { outcome: outcome @ Outcome::NotRun, .. }),
            ..
        }) = &mut reply
        {
            *outcome = Outcome::Unknown;
        }
        reply.map_err(|error| self.qualify(error))
    }
}

/// The failure in `reply`, if it is of a kind that may pass.
#[inline]
fn failure_of(reply: &Result<Response, Error>) -> Option<Verdict> {
    let verdict = match reply {
        Err(error) => error.verdict(),
        Ok(Response { failure: Some(verdict), .. }) => *verdict,
        // A proxy in front of a server that is down.
        Ok(Response { http_status: Some(502 | 503), .. }) => {
            Verdict { code: Code::Unavailable, outcome: Outcome::Unknown }
        }
        Ok(_) => return None,
    };
    let is_shed = verdict == Verdict { code: Code::ResourceExhausted, outcome: Outcome::NotRun };
    (verdict.code == Code::Unavailable || is_shed).then_some(verdict)
}

/// Whether the transport says that no server took the call.
pub(super) fn never_arrived(error: &Error) -> bool {
    (error.code(), error.outcome(), error.side())
        == (Code::Unavailable, Outcome::NotRun, Side::Local)
}

/// A stream parameter, which can go to another attempt until one has begun to read it.
struct Unread(Arc<Mutex<Option<Stream<Record>>>>);

impl Unread {
    fn new(items: Stream<Record>) -> Self {
        Self(Arc::new(Mutex::new(Some(items))))
    }

    /// Ends the loan, which its attempt may not have dropped yet, and says whether it was unread.
    fn take_back(&mut self) -> bool {
        let items = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        items.map(|items| *self = Self::new(items)).is_some()
    }

    fn lend(&self) -> Stream<Record> {
        let (shared, mut taken) = (Arc::clone(&self.0), None);
        Stream::from_poll(move |cx| {
            let take = || shared.lock().unwrap_or_else(PoisonError::into_inner).take();
            taken = taken.take().or_else(take);
            let over =
                || Poll::Ready(Some(Err(Error::new(Code::Cancelled, "the attempt is over"))));
            taken.as_mut().map_or_else(over, |items| items.poll_item(cx))
        })
    }
}
