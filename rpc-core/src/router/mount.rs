//! A service with its types erased, ready to be served.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::Incoming;
use crate::codec::{Codec, Envelope};
use crate::schema::{Method, Schema};
use crate::value::Value;
use crate::{BoxFuture, CallError, Code, Error, Limits, Request, Response};

type Start = dyn Fn(Request) -> BoxFuture + Send + Sync;

/// Runs one method of one service in one codec.
pub(crate) struct Handler {
    pub(super) start: Box<Start>,
    pub(super) limits: Limits,
    /// The size of the last reply, which the next is likely to have too.
    pub(super) size_hint: AtomicUsize,
}

impl Handler {
    pub(super) fn new(start: Box<Start>) -> Self {
        Self { start, limits: Limits::default(), size_hint: AtomicUsize::new(0) }
    }
}

/// An extension by which an envelope leaves a check to the layers. Unless one of them takes it out,
/// the call fails with this error before its handler starts.
#[derive(Clone, Copy, Debug)]
pub struct Unchecked(pub fn() -> Error);

/// Starts the handler of a routed request.
#[inline]
pub(super) fn dispatch(request: Request) -> BoxFuture {
    if let Some(Unchecked(refusal)) = request.context.extensions().get() {
        return Box::pin(std::future::ready(Err(refusal())));
    }
    match &Arc::clone(&request.route).handler {
        Some(handler) => (handler.start)(request),
        None => Box::pin(std::future::ready(Err(Error::not_run(
            Code::Internal,
            "a layer replaced the request's route",
        )))),
    }
}

/// A service's schema and handlers. Every generated `…Server` converts into one.
pub struct Mount {
    pub(super) schema: Arc<Schema>,
    /// For each method, its handler in each codec.
    pub(super) handlers: Vec<Vec<(&'static dyn Envelope, Handler)>>,
}

impl Mount {
    /// A service that answers in no codec yet.
    pub fn new(schema: Arc<Schema>) -> Self {
        Self { handlers: schema.methods.iter().map(|_| Vec::new()).collect(), schema }
    }

    /// A service in `codecs`, such as `Builtin::ALL`, that answers each call with `handle`.
    ///
    /// The arguments come as a struct. What is returned is checked against the schema, as the
    /// arguments of [`call_dynamic`](crate::client::Client::call_dynamic) are. Codecs without field
    /// names are left out.
    pub fn dynamic<C: Codec, F>(
        schema: Arc<Schema>,
        codecs: &[C],
        handle: impl Fn(&Method, Value) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, CallError<Value>>> + Send + 'static,
    {
        let (mut mount, handle) = (Self::new(schema), Arc::new(handle));
        for handlers in &mut mount.handlers {
            for &codec in codecs.iter().filter(|codec| codec.envelope().abilities().names) {
                let handle = Arc::clone(&handle);
                let start = move |request| -> BoxFuture {
                    let (call, handle) = (Incoming::new(request, codec), Arc::clone(&handle));
                    Box::pin(async move { call.run_dynamic(&*handle).await })
                };
                handlers.push((codec.envelope(), Handler::new(Box::new(start))));
            }
        }
        mount
    }

    /// The service's description.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// Starts adding the handlers of `service` in the codecs of `C`.
    pub fn mounting<'a, T, C>(&'a mut self, service: &'a Arc<T>) -> Mounting<'a, T, C> {
        Mounting { mount: self, service, codec: std::marker::PhantomData }
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mount").field("service", &self.schema.name).finish_non_exhaustive()
    }
}

/// Adds the handlers of a `T`, in the codecs of `C`, to a [`Mount`]. The service macro drives it.
#[derive(Debug)]
pub struct Mounting<'a, T, C> {
    mount: &'a mut Mount,
    service: &'a Arc<T>,
    codec: std::marker::PhantomData<C>,
}

impl<T: Send + Sync + 'static, C: Codec> Mounting<'_, T, C> {
    /// Sets the handler of the schema's method at `index`.
    pub fn method<F>(
        &mut self,
        index: usize,
        handle: impl Fn(Arc<T>, Incoming<C>) -> F + Copy + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Response, Error>> + Send + 'static,
    {
        let handlers = &mut self.mount.handlers[index];
        for &codec in C::ALL {
            let service = Arc::clone(self.service);
            let start = move |request| -> BoxFuture {
                Box::pin(handle(Arc::clone(&service), Incoming::new(request, codec)))
            };
            handlers.retain(|(envelope, _)| envelope.name() != codec.envelope().name());
            handlers.push((codec.envelope(), Handler::new(Box::new(start))));
        }
    }
}
