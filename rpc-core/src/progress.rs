//! What the server and a running handler tell each other.

use std::pin::pin;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use http::Extensions;
use tokio::sync::Notify;

use crate::router::Detachable;
use crate::{Metadata, Outcome};

const STARTED: u8 = 1;
const ENDED: u8 = 2;
const CANCELLED: u8 = 4;
const HAS_EXTRAS: u8 = 8;

/// How far one call has come. One word holds it all, so that a start and a cancellation that race
/// have one winner, and "did not run" is never said of a call that then runs.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    state: AtomicU8,
    on_cancel: Notify,
    extras: Mutex<Extras>,
    /// Set only under layers.
    handler: Mutex<Weak<Detachable>>,
}

/// What a handler adds to its reply.
#[derive(Debug, Default)]
pub(crate) struct Extras {
    pub(crate) metadata: Metadata,
    pub(crate) extensions: Extensions,
}

impl Progress {
    /// Claims the right to run the handler, which a cancellation has taken if this is false.
    pub(crate) fn start(&self) -> bool {
        let start = |state| (state & CANCELLED == 0).then_some(state & !ENDED | STARTED);
        self.state.fetch_update(Ordering::AcqRel, Ordering::Acquire, start).is_ok()
    }

    pub(crate) fn has_started(&self) -> bool {
        self.state.load(Ordering::Acquire) & STARTED != 0
    }

    pub(crate) fn is_running(&self) -> bool {
        self.state.load(Ordering::Acquire) & (STARTED | ENDED) == STARTED
    }

    pub(crate) fn set_handler(&self, handler: &Arc<Detachable>) {
        *self.handler.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(handler);
    }

    pub(crate) fn handler(&self) -> Option<Arc<Detachable>> {
        self.handler.lock().unwrap_or_else(PoisonError::into_inner).upgrade()
    }

    /// Waits until a cancelled handler has returned or panicked.
    pub(crate) async fn released(&self) {
        loop {
            let notified = pin!(self.on_cancel.notified());
            if !self.is_running() {
                return;
            }
            notified.await;
        }
    }

    /// Ends [`released`](Self::released). It follows a cancellation, so nothing else is waiting.
    pub(crate) fn release(&self) {
        self.end();
        self.on_cancel.notify_waiters();
    }

    /// Notes that the handler has returned, and takes what it added to the reply.
    pub(crate) fn end(&self) -> Extras {
        if self.state.fetch_or(ENDED, Ordering::AcqRel) & HAS_EXTRAS == 0 {
            return Extras::default();
        }
        self.with_extras(std::mem::take)
    }

    /// Keeps the handler from starting, tells it if it has, and says which it was.
    pub(crate) fn cancel(&self) -> Outcome {
        let before = self.state.fetch_or(CANCELLED, Ordering::AcqRel);
        self.on_cancel.notify_waiters();
        match before & (STARTED | ENDED) {
            0 => Outcome::NotRun,
            STARTED => Outcome::Unknown,
            _ => Outcome::Ran,
        }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.state.load(Ordering::Acquire) & CANCELLED != 0
    }

    pub(crate) async fn cancelled(&self) {
        let notified = pin!(self.on_cancel.notified());
        if !self.is_cancelled() {
            notified.await;
        }
    }

    pub(crate) fn with_extras<T>(&self, change: impl FnOnce(&mut Extras) -> T) -> T {
        self.state.fetch_or(HAS_EXTRAS, Ordering::AcqRel);
        change(&mut self.extras.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
