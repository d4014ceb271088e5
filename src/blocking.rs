//! Calls from a program without an async `main`.
//!
//! The clients are the usual ones, with [`wait()`](Wait::wait) in place of `.await`.
//!
//! ```no_run
//! # #[farcall::service] trait Shop { async fn add(&self, a: i32, b: i32) -> i32; }
//! use farcall::blocking::Wait;
//!
//! let shop = ShopClient::connect("tcp://127.0.0.1:7000").wait()?;
//! assert_eq!(shop.add(2, 3).wait()?, 5);
//! # Ok::<(), farcall::Error>(())
//! ```

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::thread;

use tokio::runtime::{Builder, Handle};

use crate::{Error, Stream};

/// How far [`feed`] reads ahead of the call.
const ITEMS_AHEAD: usize = 16;

/// It has a thread of its own, so that connections answer pings while no call is being made.
static RUNTIME: LazyLock<Handle> = LazyLock::new(|| {
    let runtime =
        Builder::new_current_thread().enable_all().build().expect("cannot make a runtime");
    let handle = runtime.handle().clone();
    spawn("farcall", move || runtime.block_on(std::future::pending()));
    handle
});

/// Waiting for a call, a connection or any other future.
pub trait Wait: Future + Sized {
    /// Blocks this thread until the future has ended. Any number of threads can wait at once.
    ///
    /// # Panics
    ///
    /// In async code, where it would stall other tasks. Under `spawn_blocking` it is allowed.
    #[track_caller]
    fn wait(self) -> Self::Output {
        assert!(
            may_block(),
            "farcall::blocking was used in async code: use `.await`, or move it into `spawn_blocking`"
        );
        RUNTIME.block_on(self)
    }
}

impl<F: Future> Wait for F {}

/// Only by refusing to block does tokio tell a task from a thread of `spawn_blocking`.
fn may_block() -> bool {
    Handle::try_current().is_err()
        || catch_unwind(AssertUnwindSafe(|| RUNTIME.block_on(async {}))).is_ok()
}

/// A stream result as an iterator. Dropping it cancels the call.
pub fn iter<T>(stream: Stream<T>) -> Iter<T> {
    Iter(stream)
}

/// The items of a [`Stream`], of which an error is the last. It blocks and panics as
/// [`Wait::wait`] does.
#[derive(Debug)]
#[must_use = "dropping it cancels the call"]
pub struct Iter<T>(Stream<T>);

impl<T> Iterator for Iter<T> {
    type Item = Result<T, Error>;

    #[track_caller]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().wait()
    }
}

impl<T> std::iter::FusedIterator for Iter<T> {}

/// A stream parameter from an iterator that may block or fail, such as the lines of a file.
///
/// It is read on a thread of its own, until its first error or the end of the call. For items that
/// are at hand there is [`Stream::iter`].
///
/// # Panics
///
/// If the system cannot start a thread.
pub fn feed<T, E>(items: impl IntoIterator<Item = Result<T, E>> + Send + 'static) -> Stream<T>
where
    T: Send + 'static,
    E: Into<Error>,
{
    let (sender, stream) = Stream::channel(ITEMS_AHEAD);
    spawn("farcall-feed", move || {
        for item in items {
            let is_last = item.is_err();
            if sender.blocking_send(item.map_err(Into::into)).is_err() || is_last {
                return;
            }
        }
        sender.finish();
    });
    stream
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    thread::Builder::new().name(name.into()).spawn(work).expect("cannot start a thread");
}
