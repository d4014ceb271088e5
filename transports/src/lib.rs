//! Farcall's transports. Each is a `tower::Service` of calls on a client, and feeds a
//! [`Router`](farcall_core::router::Router) on a server. None knows a codec.

mod health;
mod records;
pub mod socket;

pub use health::Health;
