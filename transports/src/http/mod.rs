//! Calls over HTTP/1.1 and HTTP/2.

mod body;
mod client;
mod failure;
mod gzip;
mod headers;
mod server;

pub use body::Body;
pub use client::{Client, Options, masked_body};
pub use server::{Handler, serve};

/// How much of one HTTP/2 stream a receiver holds unread before its sender has to wait.
const STREAM_WINDOW: u32 = 256 << 10;
/// The most that HTTP/2 allows, so that unread streams cannot use it up and stall the others.
/// Memory is bounded by the window of each stream and their number.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;
/// How much of one HTTP/2 stream a sender queues before it asks for more items.
const SEND_BUFFER: usize = 64 << 10;
/// The largest HTTP/2 head. Tokens and cookies outgrow hyper's 16 KiB.
const HEAD_BYTES: u32 = 64 << 10;
