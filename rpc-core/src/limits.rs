//! Bounds on what a peer can make us hold or do.

use std::time::Duration;

use crate::{Code, Error, Outcome};

/// Bounds on messages and calls, for a client or a server.
///
/// ```
/// let limits = farcall_core::Limits::default().with_request_bytes(64 << 20);
/// assert_eq!(limits.nesting(), 128);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    request_bytes: usize,
    reply_bytes: usize,
    nesting: u16,
    calls_in_flight: usize,
    batch: usize,
    unary_timeout: Duration,
    head_timeout: Duration,
}

macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident, $setter:ident: $ty:ty = $default:expr;)*) => {
        impl Default for Limits {
            fn default() -> Self {
                Self { $($name: $default),* }
            }
        }

        impl Limits {$(
            $(#[$doc])*
            pub fn $name(&self) -> $ty {
                self.$name
            }

            #[doc = concat!("Sets [`", stringify!($name), "`](Self::", stringify!($name), ").")]
            pub fn $setter(mut self, $name: $ty) -> Self {
                self.$name = $name;
                self
            }
        )*}
    };
}

settings! {
    /// The largest request, or item of a stream parameter, after decompression: 16 MiB.
    request_bytes, with_request_bytes: usize = 16 << 20;
    /// The largest reply, or item of a stream result, after decompression: 256 MiB.
    reply_bytes, with_reply_bytes: usize = 256 << 20;
    /// How deep lists, maps, structs and enums may nest in one value: 128. Each level takes stack.
    nesting, with_nesting: u16 = 128;
    /// How many calls one connection may have running before further ones wait: 1,024.
    calls_in_flight, with_calls_in_flight: usize = 1024;
    /// How many calls a JSON-RPC batch or an XML-RPC multicall may hold: 1,000.
    batch, with_batch: usize = 1000;
    /// The time for a call that was given none, streams and one-way calls excepted: 30 s.
    unary_timeout, with_unary_timeout: Duration = Duration::from_secs(30);
    /// The time that a peer has to send a handshake or the head of a request: 10 s.
    head_timeout, with_head_timeout: Duration = Duration::from_secs(10);
}

impl Limits {
    /// Refuses a request of this many bytes if it is over the limit.
    pub fn check_request(&self, bytes: usize) -> Result<(), Error> {
        check("request", bytes, self.request_bytes, Outcome::NotRun)
    }

    /// Refuses a reply of this many bytes if it is over the limit.
    pub fn check_reply(&self, bytes: usize) -> Result<(), Error> {
        check("reply", bytes, self.reply_bytes, Outcome::Ran)
    }

    /// Refuses a batch of this many calls if it is over the limit.
    pub fn check_batch(&self, calls: usize) -> Result<(), Error> {
        if calls <= self.batch {
            return Ok(());
        }
        let message =
            format!("the batch is over the limit of {} calls (Limits::with_batch)", self.batch);
        Err(Error::not_run(Code::TooLarge, message))
    }
}

fn check(what: &str, bytes: usize, limit: usize, outcome: Outcome) -> Result<(), Error> {
    if bytes <= limit {
        return Ok(());
    }
    let message =
        format!("the {what} is over the limit of {limit} bytes (Limits::with_{what}_bytes)");
    Err(Error::new(Code::TooLarge, message).with_outcome(outcome))
}
