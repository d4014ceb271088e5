//! JSON-RPC 2.0, as a server and as a client.

mod client;
mod server;
mod service;
mod specification;
