//! What every client can do, whatever its service.

use std::time::Duration;

use crate::codec::Codec;
use crate::{CallLayer, Client, Error, IntoHeader, Mount, Router, Transport};

/// The constructors and settings of every generated client, and of [`Client`].
///
/// They are in a trait so that a service's own methods can have any names. Each `with_` method
/// gives a cheap clone that shares the connection.
pub trait Stub: Sized {
    /// [`Builtin`](crate::Builtin), unless the client was made for a codec from elsewhere.
    type Codec: Codec;

    /// A client for this service on the connection, and with the settings, of `client`.
    fn from_client(client: &Client<Self::Codec>) -> Self;

    /// The client underneath, which calls by name and can be shared with other services.
    fn as_client(&self) -> &Client<Self::Codec>;

    /// A client on any transport.
    fn over(transport: Transport) -> Self {
        Self::from_client(&Client::new(transport))
    }

    /// A client that calls `server` in this process.
    ///
    /// # Panics
    ///
    /// If two of the service's methods have one wire name, which `#[cfg]` can hide from the macro.
    fn local(server: impl Into<Mount>) -> Self {
        let router = Router::builder().service(server).build().expect("one service is valid alone");
        Self::over(Transport::local(router))
    }

    /// The same client, with its codec, settings and layers, at another address. It connects on
    /// its first call.
    ///
    /// # Errors
    ///
    /// If the address is not valid or names another codec, or this client was not made from one.
    fn at(&self, address: &str) -> Result<Self, Error> {
        let client = self.as_client();
        Ok(Self::from_client(&client.with_transport(client.transport().dial(address)?)))
    }

    /// Uses exactly this codec, as if the address named it.
    fn with_codec(&self, codec: Self::Codec) -> Self {
        Self::from_client(&self.as_client().with_codec(codec))
    }

    /// Gives every call this timeout, streams and one-way calls included.
    fn with_timeout(&self, timeout: Duration) -> Self {
        Self::from_client(&self.as_client().with_timeout(timeout))
    }

    /// Sends this metadata with every call.
    ///
    /// # Errors
    ///
    /// If HTTP could not carry it: a name with a blank, or a value with a line break.
    fn with_metadata(&self, name: &str, value: &str) -> Result<Self, Error> {
        Ok(Self::from_client(&self.as_client().with_metadata(name, value)?))
    }

    /// Sends this SOAP header block with every call.
    fn with_header(&self, header: impl IntoHeader) -> Self {
        Self::from_client(&self.as_client().with_header(header))
    }

    /// Gives the codec and the layers this value with every call.
    fn with_extension(&self, value: impl Clone + Send + Sync + 'static) -> Self {
        Self::from_client(&self.as_client().with_extension(value))
    }

    /// Passes every call through a tower layer, before those that the client already has.
    fn with_layer(&self, layer: impl CallLayer) -> Self {
        Self::from_client(&self.as_client().with_layer(layer))
    }
}

impl<C: Codec> Stub for Client<C> {
    type Codec = C;

    fn from_client(client: &Self) -> Self {
        client.clone()
    }

    fn as_client(&self) -> &Self {
        self
    }
}
