//! What other tasks hand to the task of a connection.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;

use bytes::Bytes;
use farcall_core::{Error, Response};
use tokio::task::AbortHandle;

pub(super) enum Event {
    /// A handler that was not done at once has ended.
    Answered(u64, Result<Response, Error>),
    /// The next bytes of a stream that we send.
    Produced { id: u64, chunk: Bytes, is_last: bool },
    /// The reader of a stream that we receive has taken this many bytes.
    Consumed(u64, usize),
    /// That reader is gone.
    Abandoned(u64),
}

/// A queue that takes no memory while it is empty. Windows and the limit on calls bound it.
#[derive(Clone, Default)]
pub(super) struct Mailbox(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    events: Vec<Event>,
    owner: Option<Waker>,
    is_closed: bool,
}

impl Mailbox {
    pub(super) fn post(&self, event: Event) {
        let mut contents = lock(&self.0);
        if contents.is_closed {
            // Dropping an event can post another.
            return drop(contents);
        }
        contents.events.push(event);
        let owner = contents.owner.take();
        drop(contents);
        owner.into_iter().for_each(Waker::wake);
    }

    /// Takes the events, and has `owner` woken by the next.
    pub(super) fn collect(&self, owner: &Waker) -> Vec<Event> {
        let mut contents = lock(&self.0);
        contents.owner.get_or_insert_with(|| owner.clone());
        std::mem::take(&mut contents.events)
    }

    /// An event can hold a clone of its mailbox, so those left must be dropped by hand.
    pub(super) fn close(&self) {
        let closed = Contents { is_closed: true, ..Contents::default() };
        let left = std::mem::replace(&mut *lock(&self.0), closed);
        drop(left);
    }
}

/// No lock here is held over code that can panic halfway through a change.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A task that ends with its owner.
pub(super) struct OwnedTask(AbortHandle);

impl OwnedTask {
    pub(super) fn spawn(task: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(tokio::spawn(task).abort_handle())
    }
}

impl Drop for OwnedTask {
    fn drop(&mut self) {
        self.0.abort();
    }
}
