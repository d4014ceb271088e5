//! Polling a future that is seldom woken, from a task that is woken for every request.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

/// Polls its future only when that has been woken.
pub(super) struct Seldom<F> {
    future: Pin<Box<F>>,
    alarm: Option<Arc<Alarm>>,
}

struct Alarm {
    rang: AtomicBool,
    task: Waker,
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.rang.store(true, Ordering::Release);
        self.task.wake_by_ref();
    }
}

impl<F: Future> Seldom<F> {
    pub(super) fn new(future: F) -> Self {
        Self { future: Box::pin(future), alarm: None }
    }

    pub(super) fn get(&self) -> &F {
        &self.future
    }

    /// The future, to be changed. The next poll reaches it.
    pub(super) fn get_mut(&mut self) -> Pin<&mut F> {
        self.alarm = None;
        self.future.as_mut()
    }

    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<F::Output> {
        if let Some(alarm) = &self.alarm
            && !alarm.rang.load(Ordering::Acquire)
            && alarm.task.will_wake(cx.waker())
        {
            return Poll::Pending;
        }
        let alarm = Arc::new(Alarm { rang: AtomicBool::new(false), task: cx.waker().clone() });
        let waker = Waker::from(Arc::clone(self.alarm.insert(alarm)));
        self.future.as_mut().poll(&mut Context::from_waker(&waker))
    }
}
