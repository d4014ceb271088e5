//! From addresses to clients that reconnect, balance and retry.

mod backoff;
mod connector;
mod discovery;
mod member;
mod pool;
mod retry;
mod stub;

pub use connector::Connector;
pub use stub::Stub;
