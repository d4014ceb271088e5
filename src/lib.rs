//! Annotate a trait, get a fast remote service.
//!
//! [`macro@service`] turns a trait into a client and a server. A [`Server`] answers on one port in
//! every codec, and a [`Connector`] makes a client from an address, whose settings are in [`Stub`].
//! Each codec and transport is a cargo feature. The manual is the repository's `docs/` folder.

// The service macro names this crate.
#[cfg(test)]
extern crate self as farcall;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod address;
pub mod auth;
pub mod blocking;
mod client;
#[cfg(feature = "soap")]
pub mod lean;
#[cfg(doctest)]
mod manual;
pub mod reflection;
mod server;
pub mod telemetry;
#[cfg(feature = "soap")]
pub mod xsd;

pub use bytes::Bytes;
pub use client::{Connector, Stub};
pub use farcall_codecs::Builtin;
#[cfg(feature = "soap")]
pub use farcall_codecs::soap_extensions as soap;
pub use farcall_core::client::{Call, Reply, Transport, WithReply};
pub use farcall_core::payload::ErrorOf;
pub use farcall_core::router::{Mount, Router};
pub use farcall_core::value::{self, Value};
pub use farcall_core::{
    BoxError, BoxFuture, BoxService, CallError, CallLayer, CallService, Code, Context, Error,
    ErrorDetails, Fault, FaultCode, IntoHeader, Limits, Metadata, Outcome, Peer, Request, Response,
    Route, Side, SoapHeader, Stream, StreamSender, Verdict, schema,
};
/// A trait `Shop` gives `ShopClient` and `ShopServer`. `docs/services.md` lists the forms that a
/// method can take, and the options.
///
/// ```
/// #[farcall::service]
/// trait Shop {
///     async fn add(&self, a: i32, b: i32) -> i32;
/// }
///
/// struct Store;
///
/// impl Shop for Store {
///     async fn add(&self, a: i32, b: i32) -> i32 {
///         a + b
///     }
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), farcall::Error> {
/// assert_eq!(ShopClient::local(Store).add(2, 3).await?, 5);
/// # Ok(()) }
/// ```
///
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
    pub use farcall_core::router::{Answer, Endpoint, Scope, Unchecked};
}
