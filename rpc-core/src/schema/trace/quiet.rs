//! Running a user's code on made-up values, which it may well meet with a panic.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static HUSHED: Cell<bool> = const { Cell::new(false) };
}

/// What `run` returns, or nothing if it panics. That panic is not reported; any other still is.
pub(super) fn catch<T>(run: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    // A panic that ends the process must be seen, and a thread that unwinds cannot set a hook.
    if cfg!(panic = "unwind") && !std::thread::panicking() {
        HOOK.call_once(|| {
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                if !HUSHED.get() {
                    report(panic);
                }
            }));
        });
    }
    let before = HUSHED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    HUSHED.set(before);
    result.ok()
}
