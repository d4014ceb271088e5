//! The frame protocol, against a peer that is scripted from `docs/frames.md` alone.

mod client;
mod peer;
mod server;
mod sockets;
