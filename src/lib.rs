//! Annotate a trait, get a fast remote service.

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod address;
pub mod auth;
pub mod blocking;
mod client;
#[cfg(doctest)]
mod manual;
mod server;
pub mod telemetry;

pub use bytes::Bytes;
pub use client::{Connector, Stub};
pub use farcall_codecs::Builtin;
pub use farcall_core::client::{Call, Reply, Transport, WithReply};
pub use farcall_core::payload::ErrorOf;
pub use farcall_core::router::{Mount, Router};
pub use farcall_core::value::{self, Value};
pub use farcall_core::{
    BoxError, BoxFuture, BoxService, CallError, CallLayer, CallService, Code, Context, Error,
    ErrorDetails, Fault, FaultCode, Limits, Metadata, Outcome, Peer, Request, Response, Route,
    Side, SoapHeader, Stream, Verdict, schema,
};
pub use farcall_macros::service;
pub use farcall_transports::Health;
pub use farcall_transports::frames::KeepAlive;
#[cfg(feature = "http")]
pub use farcall_transports::http;
#[cfg(feature = "tls")]
pub use farcall_transports::tls;
#[cfg(feature = "soap")]
pub use farcall_wsdl as wsdl;
pub use server::{Listening, Protocols, Server, termination};

/// A client without a trait, which calls methods by name.
pub type Client<C = Builtin> = farcall_core::client::Client<C>;

/// The built-in codecs, and the traits for writing another.
pub mod codec {
    pub use farcall_codecs::*;
    pub use farcall_core::codec::*;
    pub use farcall_core::router::{Answer, Endpoint, Scope};
}
