//! Feeding a stream from another task or thread.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Poll, ready};

use tokio::sync::mpsc;

use crate::{Code, Error, Stream};

/// The feeding end of [`Stream::channel`].
///
/// Only [`finish`](Self::finish) ends the stream well. Dropped without it, as by a panic or an early
/// return, it ends the stream with an error, so that what was cut short does not look complete.
pub struct StreamSender<T> {
    items: mpsc::Sender<Result<T, Error>>,
    is_finished: Arc<AtomicBool>,
}

impl<T: Send + 'static> Stream<T> {
    /// A stream that holds up to `capacity` unread items, and the sender that feeds it.
    ///
    /// # Panics
    ///
    /// If `capacity` is zero.
    pub fn channel(capacity: usize) -> (StreamSender<T>, Self) {
        let ((items, mut receiver), is_finished) = (mpsc::channel(capacity), Arc::default());
        let sender = StreamSender { items, is_finished: Arc::clone(&is_finished) };
        let stream = Self::from_poll(move |cx| {
            let unfinished =
                || Error::new(Code::Aborted, "the stream's sender was dropped before `finish`");
            let ending = || (!is_finished.load(Ordering::Acquire)).then(|| Err(unfinished()));
            Poll::Ready(ready!(receiver.poll_recv(cx)).or_else(ending))
        });
        (sender, stream)
    }
}

impl<T> StreamSender<T> {
    /// Sends an item, or the error that ends the stream. It waits while the reader is behind.
    ///
    /// # Errors
    ///
    /// Once the reader has gone.
    pub async fn send(&self, item: Result<T, Error>) -> Result<(), Error> {
        self.items.send(item).await.map_err(reader_is_gone)
    }

    /// As [`send`](Self::send), for a thread outside the runtime.
    pub fn blocking_send(&self, item: Result<T, Error>) -> Result<(), Error> {
        self.items.blocking_send(item).map_err(reader_is_gone)
    }

    /// Waits until the reader has gone.
    pub async fn closed(&self) {
        self.items.closed().await;
    }

    /// Says that every item has been sent.
    pub fn finish(self) {
        self.is_finished.store(true, Ordering::Release);
    }
}

fn reader_is_gone<T>(_: mpsc::error::SendError<T>) -> Error {
    Error::new(Code::Cancelled, "the stream's reader has gone")
}

impl<T> fmt::Debug for StreamSender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamSender").finish_non_exhaustive()
    }
}
