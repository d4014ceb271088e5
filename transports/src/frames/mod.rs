//! Farcall's own multiplexed frames, over any byte stream. `docs/frames.md` specifies them.
//!
//! Each connection has one task, which owns the stream. It writes everything that is ready at
//! once, and keeps one timer for all of its calls.

mod assembly;
mod calls;
mod client;
mod flows;
mod frame;
mod inbox;
mod keep_alive;
mod link;
mod mailbox;
mod message;
mod outbox;
mod pace;
mod server;

pub use calls::{Connection, PendingReply};
pub use keep_alive::KeepAlive;
pub use server::serve;

/// The first byte that each end sends. No HTTP request and no TLS record starts with it.
pub const FIRST_BYTE: u8 = frame::PREFACE[0];
