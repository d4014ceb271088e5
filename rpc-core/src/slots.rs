//! Counting the calls that a connection has running.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll};

use atomic_waker::AtomicWaker;

/// Counts running calls for the one task that owns a connection.
///
/// A handler can outlive the future of its call: it may be one-way, or finishing after a
/// cancellation. A [`Slot`] put in the request is held until the handler has really ended, so
/// back-pressure and shutdown can rely on this count.
#[derive(Debug, Default)]
pub struct Slots(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    taken: AtomicUsize,
    /// The owner waits for `taken` to fall below this. Zero if it is not waiting.
    awaited: AtomicUsize,
    owner: AtomicWaker,
}

/// One running call, counted until this is dropped. A clone counts as another.
#[derive(Debug)]
pub struct Slot(Arc<Shared>);

impl Slots {
    /// Counts one more call.
    pub fn take(&self) -> Slot {
        Slot::new(&self.0)
    }

    /// Ready when fewer than `limit` calls are running. Only the last task to ask is woken.
    pub fn poll_below(&self, limit: usize, cx: &mut Context<'_>) -> Poll<()> {
        let below = || self.0.taken.load(Ordering::SeqCst) < limit;
        if below() {
            return Poll::Ready(());
        }
        self.0.owner.register(cx.waker());
        self.0.awaited.store(limit, Ordering::SeqCst);
        if below() { Poll::Ready(()) } else { Poll::Pending }
    }
}

impl Slot {
    fn new(shared: &Arc<Shared>) -> Self {
        shared.taken.fetch_add(1, Ordering::SeqCst);
        Self(Arc::clone(shared))
    }
}

impl Clone for Slot {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let left = self.0.taken.fetch_sub(1, Ordering::SeqCst) - 1;
        if left < self.0.awaited.load(Ordering::SeqCst) {
            self.0.awaited.store(0, Ordering::SeqCst);
            self.0.owner.wake();
        }
    }
}
