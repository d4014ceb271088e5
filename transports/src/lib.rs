//! Farcall's transports. Each is a `tower::Service` of calls on a client, and feeds a
//! [`Router`](farcall_core::router::Router) on a server. None knows a codec.

mod health;
#[cfg(feature = "http")]
pub mod http;
mod records;
pub mod socket;
#[cfg(feature = "tls")]
pub mod tls;

pub use health::Health;
