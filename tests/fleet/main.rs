//! Clients whose servers come and go: reconnecting, retrying, balancing and restarts.

mod balancing;
mod node;
mod reconnecting;
#[cfg(unix)]
mod restarts;
