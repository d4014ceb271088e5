//! The client that every generated stub wraps.

mod by_name;
mod call;
mod dynamic;
mod exchange;
mod received;
mod transport;

use std::fmt;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use call::{Call, Reply, WithReply};
use exchange::Exchange;
pub use received::Received;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use transport::Transport;

use crate::codec::{Codec, Part};
use crate::header::HasHeader;
use crate::payload::{Data, Failure, Output};
use crate::schema::Schema;
use crate::{CallLayer, Context, Error, IntoHeader, Limits, Route, Stream};

/// A codec, a transport and the settings of calls. Clones share the transport.
///
/// A generated client is one of these with a schema. By itself it calls methods by name.
#[derive(Clone)]
pub struct Client<C>(Arc<Shared<C>>);

#[derive(Clone)]
struct Shared<C> {
    transport: Transport,
    codec: C,
    /// The codec was named outright, so its fallback may not stand in.
    strict: bool,
    schema: Arc<Schema>,
    /// One for each method of the schema.
    methods: Arc<[MethodState]>,
    /// The metadata and extensions that every call starts with.
    context: Context,
    timeout: Option<Duration>,
    limits: Limits,
}

/// What the calls of one method learn from each other.
#[derive(Default)]
struct MethodState {
    /// In the client's codec, then in its fallback.
    routes: [OnceLock<Arc<Route>>; 2],
    /// The size of the last request, which the next is likely to have too.
    size_hint: AtomicUsize,
    /// How many more calls start in the fallback, since a server refused the fingerprint.
    wary_calls: AtomicU32,
}

impl MethodState {
    fn for_each_of(schema: &Schema) -> Arc<[Self]> {
        schema.methods.iter().map(|_| Self::default()).collect()
    }
}

impl<C: Codec> Client<C> {
    /// A client in the first codec of `C`, or in its fallback for a method that it does not fit.
    ///
    /// # Panics
    ///
    /// If `C` has no codecs.
    pub fn new(transport: Transport) -> Self {
        Self(Arc::new(Shared {
            transport,
            codec: *C::ALL.first().expect("a codec is enabled"),
            strict: false,
            schema: Arc::default(),
            methods: Arc::default(),
            context: Context::new(),
            timeout: None,
            limits: Limits::default(),
        }))
    }

    /// The codec that calls start in.
    pub fn codec(&self) -> C {
        self.0.codec
    }

    /// The way to the server.
    pub fn transport(&self) -> &Transport {
        &self.0.transport
    }

    /// The service that this client calls. It is empty until [`with_schema`](Self::with_schema).
    pub fn schema(&self) -> &Arc<Schema> {
        &self.0.schema
    }

    /// The metadata and extensions that every call starts with.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The limits that this client keeps.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// A client that uses exactly this codec.
    pub fn with_codec(&self, codec: C) -> Self {
        self.changed(|shared| {
            (shared.codec, shared.strict) = (codec, true);
            shared.methods = MethodState::for_each_of(&shared.schema);
        })
    }

    /// A client that starts in the codec of this name, if `C` has it and none was chosen outright.
    pub fn preferring(&self, name: &str) -> Self {
        let named = C::ALL.iter().find(|codec| codec.envelope().name() == name);
        match named.filter(|_| !self.0.strict && self.0.codec.envelope().name() != name) {
            None => self.clone(),
            Some(&codec) => self.changed(|shared| {
                shared.codec = codec;
                shared.methods = MethodState::for_each_of(&shared.schema);
            }),
        }
    }

    /// A client for this service, on the same connection.
    pub fn with_schema(&self, schema: Arc<Schema>) -> Self {
        if Arc::ptr_eq(&schema, &self.0.schema) {
            return self.clone();
        }
        self.changed(|shared| {
            shared.methods = MethodState::for_each_of(&schema);
            shared.schema = schema;
        })
    }

    /// A client with the same settings on another transport.
    pub fn with_transport(&self, transport: Transport) -> Self {
        self.changed(|shared| shared.transport = transport)
    }

    /// A client whose calls pass through `layer` before those that it already has.
    pub fn with_layer(&self, layer: impl CallLayer) -> Self {
        self.with_transport(self.0.transport.clone().layer(Arc::new(layer)))
    }

    /// A client whose calls, streams and one-way calls included, have this timeout.
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        self.changed(|shared| shared.timeout = Some(timeout))
    }

    /// A client that keeps these limits. Its transport has limits of its own.
    pub fn with_limits(&self, limits: Limits) -> Self {
        self.changed(|shared| shared.limits = limits)
    }

    /// A client that sends this metadata with every call.
    ///
    /// # Errors
    ///
    /// As [`Metadata::insert`](crate::Metadata::insert).
    pub fn with_metadata(&self, name: &str, value: &str) -> Result<Self, Error> {
        let mut shared = Shared::clone(&self.0);
        shared.context.metadata_mut().insert(name, value)?;
        Ok(Self(Arc::new(shared)))
    }

    /// A client that sends this SOAP header block with every call.
    pub fn with_header(&self, header: impl IntoHeader) -> Self {
        self.changed(|shared| HasHeader::add(shared.context.extensions_mut(), header))
    }

    /// A client whose codec and layers find this value in every call's extensions.
    pub fn with_extension(&self, value: impl Clone + Send + Sync + 'static) -> Self {
        self.changed(|shared| drop(shared.context.extensions_mut().insert(value)))
    }

    /// Calls the method with this full name, such as `Shop.add`, without a trait.
    ///
    /// `args` is a tuple or a list for arguments by position, or a struct or a map for arguments
    /// by name.
    pub fn call<'a, T>(&self, method: &str, args: impl Serialize + Send + 'a) -> Call<'a, T>
    where
        T: DeserializeOwned + 'static,
    {
        let client = self.with_schema(by_name::schema::<T>(method));
        let receive = |received: Received<'_, C>| received.value(Part::Result);
        Call::new(Exchange::new(client, 0, args, None, receive, |fault, _| fault))
    }

    /// For the service macro: calls the schema's method at `index`.
    #[inline]
    pub fn invoke<'a, T: Output, E: Failure>(
        &self,
        index: usize,
        args: impl Serialize + Send + 'a,
    ) -> Call<'a, T, E::Seen> {
        Call::new(Exchange::new(self.clone(), index, args, None, T::receive, E::receive))
    }

    /// For the service macro: calls a method that has a stream parameter.
    pub fn invoke_with_stream<'a, T: Output, E: Failure, I: Data>(
        &self,
        index: usize,
        args: impl Serialize + Send + 'a,
        items: Stream<I>,
    ) -> Call<'a, T, E::Seen> {
        let records = exchange::encode_items(self.clone(), index, items);
        Call::new(Exchange::new(self.clone(), index, args, Some(records), T::receive, E::receive))
    }

    fn changed(&self, change: impl FnOnce(&mut Shared<C>)) -> Self {
        let mut shared = Shared::clone(&self.0);
        change(&mut shared);
        Self(Arc::new(shared))
    }
}

impl<C: Codec> fmt::Debug for Client<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("service", &self.0.schema.name)
            .field("codec", &self.0.codec.envelope().name())
            .finish_non_exhaustive()
    }
}
