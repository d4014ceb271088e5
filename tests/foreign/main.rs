//! Tests against other people's software, and against messages that it has sent.
//!
//! They need more than Rust, so `cargo test` leaves them out. `.ci/peers` installs what they need
//! and prints the variables that lead to it; then `cargo test --test foreign` runs them. A missing
//! peer fails its tests.

mod applications;
mod binary_messages;
mod conformance;
mod generated;
mod http;
mod interop;
mod recorded;
mod rpc_messages;
mod rpc_peers;
mod soap_extensions;
mod soap_live;
mod soap_messages;
mod soap_validation;
mod support;
mod toolchains;
