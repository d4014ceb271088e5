//! A call on its way to a handler.

use std::fmt;
use std::sync::Arc;

use bytes::Bytes;

use crate::router::Handler;
use crate::schema::{Method, Schema};
use crate::{Context, Record, Slot, Stream};

/// A call with its arguments encoded: what layers and transports pass along.
///
/// `Debug` leaves out the body.
#[non_exhaustive]
pub struct Request {
    /// Where the call goes, and in which codec.
    pub route: Arc<Route>,
    /// The deadline, metadata, peer and extensions.
    pub context: Context,
    /// The encoded arguments.
    pub body: Bytes,
    /// The items of a stream parameter.
    pub stream: Option<Stream<Record>>,
    /// Held until the handler has ended.
    pub slot: Option<Slot>,
}

impl Request {
    /// A request with an empty context and no stream.
    pub fn new(route: Arc<Route>, body: Bytes) -> Self {
        Self { route, context: Context::new(), body, stream: None, slot: None }
    }

    /// The method that will run. Layers always have it; a server's transport does not yet.
    pub fn method(&self) -> Option<&Method> {
        self.route.method()
    }

    /// A copy to send again. A stream parameter can be read only once, so it has none.
    pub fn try_clone(&self) -> Option<Self> {
        let mut copy = self.stream.is_none().then(|| self.with_body(self.body.clone()))?;
        copy.renew();
        Some(copy)
    }

    /// Readies a request that has been sent to be sent again, by its [`Renewal`] if it has one.
    pub fn renew(&mut self) {
        if let Some(Renewal(renew)) = self.context.extensions().get() {
            self.body = renew(&self.body);
        }
    }

    /// A request like this one with another body and no stream, as for each call of a batch.
    pub fn with_body(&self, body: Bytes) -> Self {
        Self {
            route: Arc::clone(&self.route),
            context: self.context.clone(),
            body,
            stream: None,
            slot: self.slot.clone(),
        }
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("route", &self.route)
            .field("context", &self.context)
            .field("body_bytes", &self.body.len())
            .finish_non_exhaustive()
    }
}

type Renew = dyn Fn(&Bytes) -> Bytes + Send + Sync;

/// An extension of a request whose body is good for only one attempt, as one with a nonce is.
#[derive(Clone)]
pub struct Renewal(Arc<Renew>);

impl Renewal {
    /// `renew` makes the body of the next attempt from that of the last.
    pub fn new(renew: impl Fn(&Bytes) -> Bytes + Send + Sync + 'static) -> Self {
        Self(Arc::new(renew))
    }
}

impl fmt::Debug for Renewal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renewal").finish_non_exhaustive()
    }
}

/// What all calls of one method in one codec share. A transport carries the four public fields,
/// and may do so once for a connection.
#[derive(Default)]
pub struct Route {
    /// `Shop/add` for a codec of bare values. An envelope names the method itself, so for those it
    /// is empty, or on a server the HTTP path without its first slash.
    pub target: String,
    /// The media type of the body, with any parameters.
    pub content_type: String,
    /// The `SOAPAction`, without quotes.
    pub action: Option<String>,
    /// The caller's fingerprint of the method, in a codec that carries no field names.
    pub fingerprint: Option<u64>,
    pub(crate) method: Option<(Arc<Schema>, usize)>,
    pub(crate) handler: Option<Handler>,
}

impl Route {
    /// A route as a server's transport reads it.
    pub fn new(target: impl Into<String>, content_type: impl Into<String>) -> Self {
        Self { target: target.into(), content_type: content_type.into(), ..Self::default() }
    }

    /// On a client: a route to the same method, for a message with other labels.
    pub fn relabelled(&self, content_type: String, action: Option<String>) -> Self {
        let (target, method) = (self.target.clone(), self.method.clone());
        Self { target, content_type, action, fingerprint: self.fingerprint, method, handler: None }
    }

    /// The content type without its parameters.
    pub fn media_type(&self) -> &str {
        crate::codec::media_type(&self.content_type)
    }

    /// The service, once it is known.
    pub fn schema(&self) -> Option<&Schema> {
        self.method.as_ref().map(|(schema, _)| &**schema)
    }

    /// The method, once it is known.
    pub fn method(&self) -> Option<&Method> {
        self.method.as_ref().map(|(schema, index)| &schema.methods[*index])
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Route")
            .field("target", &self.target)
            .field("content_type", &self.content_type)
            .field("method", &self.method().map(|method| &method.full_name))
            .finish_non_exhaustive()
    }
}
