//! The part of Farcall that knows no socket and no wire format.
//!
//! Applications depend on `farcall`, which re-exports what they need. A codec or a transport written
//! elsewhere needs only this crate: a codec implements [`codec::Codec`], and a transport is a
//! `tower::Service` from [`Request`] to [`Response`].

pub mod client;
pub mod codec;
mod context;
mod error;
mod guard;
mod header;
mod limits;
mod metadata;
pub mod params;
pub mod payload;
mod peer;
mod progress;
mod request;
mod response;
pub mod router;
pub mod schema;
mod service;
mod slots;
mod stream;
mod stream_sender;
pub mod value;

pub use context::Context;
pub use error::{
    BoxError, CallError, Code, Error, ErrorDetails, Fault, FaultCode, Outcome, Side, Verdict,
};
pub use header::{IntoHeader, SoapHeader};
pub use limits::Limits;
pub use metadata::Metadata;
pub use peer::Peer;
pub use request::{Renewal, Request, Route};
pub use response::Response;
pub use service::{BoxFuture, BoxService, CallLayer, CallService};
pub use slots::{Slot, Slots};
pub use stream::{Record, Stream};
pub use stream_sender::StreamSender;
