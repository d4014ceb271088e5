//! Farcall's transports. Each is a `tower::Service` of calls on a client, and feeds a
//! [`Router`](farcall_core::router::Router) on a server. None knows a codec.

pub mod frames;
mod health;
#[cfg(feature = "http")]
pub mod http;
mod listener;
mod peek;
mod records;
pub mod socket;
#[cfg(feature = "tls")]
pub mod tls;

pub use health::Health;
pub use listener::Listener;
pub use peek::peek;
