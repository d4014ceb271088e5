//! A sequence of values that arrive over time.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::{Error, Outcome};

type Items<T> = Pin<Box<dyn futures_core::Stream<Item = Result<T, Error>> + Send>>;

/// A parameter or a result that arrives item by item.
///
/// It yields `Result<T, Error>`, and an error is its last item. A stream that was cut short ends
/// with an error, so `None` after no error means that every item came. Items are produced only as
/// fast as the other end reads them, and dropping a result cancels its call.
pub struct Stream<T>(
    /// `None` once it has ended. The mutex is never locked: it makes the stream `Sync`.
    Mutex<Option<Items<T>>>,
);

/// One encoded item of a stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The item, in the call's codec.
    pub body: Bytes,
    /// The item did not fit the call's codec, and is in that codec's fallback.
    pub fallback: bool,
}

impl<T: 'static> Stream<T> {
    /// Sends the items of any stream, until its first error.
    pub fn new(items: impl futures_core::Stream<Item = Result<T, Error>> + Send + 'static) -> Self {
        Self(Mutex::new(Some(Box::pin(items))))
    }

    /// Sends the items of an iterator, which may be endless.
    pub fn iter(items: impl IntoIterator<Item = T, IntoIter: Send + 'static>) -> Self {
        let mut items = items.into_iter();
        Self::from_poll(move |_| Poll::Ready(items.next().map(Ok)))
    }

    /// A stream that calls `poll` for each item.
    pub fn from_poll(
        poll: impl FnMut(&mut Context<'_>) -> Poll<Option<Result<T, Error>>> + Send + 'static,
    ) -> Self {
        Self::new(FromPoll(poll))
    }

    /// Converts each item or error.
    pub(crate) fn convert<U: 'static>(
        mut self,
        mut convert: impl FnMut(Result<T, Error>) -> Result<U, Error> + Send + 'static,
    ) -> Stream<U> {
        Stream::from_poll(move |cx| self.poll_item(cx).map(|item| item.map(&mut convert)))
    }

    /// Ends with an error at `deadline`, and drops its source then even if nobody is reading.
    pub(crate) fn until(self, deadline: Option<Instant>) -> Self {
        let Some(deadline) = deadline else { return self };
        let source = Arc::new(Mutex::new(Some(self)));
        let (expiring, (in_use, dropped)) = (Arc::downgrade(&source), oneshot::channel::<()>());
        tokio::spawn(async move {
            let _ = timeout_at(deadline, dropped).await;
            if let Some(source) = expiring.upgrade() {
                source.lock().unwrap_or_else(PoisonError::into_inner).take();
            }
        });
        let mut timer = Box::pin(sleep_until(deadline));
        Self::from_poll(move |cx| {
            let _held = &in_use;
            match &mut *source.lock().unwrap_or_else(PoisonError::into_inner) {
                Some(items) if timer.as_mut().poll(cx).is_pending() => items.poll_item(cx),
                _ => Poll::Ready(Some(Err(Error::deadline_exceeded(Outcome::Ran)))),
            }
        })
    }
}

impl<T> Stream<T> {
    /// The next item, or `None` at the end. Cancel safe.
    pub async fn next(&mut self) -> Option<Result<T, Error>> {
        poll_fn(|cx| self.poll_item(cx)).await
    }

    /// Reads to the end.
    pub async fn into_vec(mut self) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while let Some(item) = self.next().await {
            items.push(item?);
        }
        Ok(items)
    }

    /// Polls for the next item, without pinning.
    pub fn poll_item(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<T, Error>>> {
        let source = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        let Some(items) = source else { return Poll::Ready(None) };
        let item = ready!(items.as_mut().poll_next(cx));
        if !matches!(item, Some(Ok(_))) {
            *source = None;
        }
        Poll::Ready(item)
    }
}

impl<T> futures_core::Stream for Stream<T> {
    type Item = Result<T, Error>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.get_mut().poll_item(cx)
    }
}

impl<T> fmt::Debug for Stream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").finish_non_exhaustive()
    }
}

struct FromPoll<F>(F);

impl<F> Unpin for FromPoll<F> {}

impl<T, F: FnMut(&mut Context<'_>) -> Poll<Option<T>>> futures_core::Stream for FromPoll<F> {
    type Item = T;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        (self.get_mut().0)(cx)
    }
}
