//! The typed ends of a call on a server: reading its arguments and writing its reply.

use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

use http::Extensions;
use serde::Serialize;
use tokio::time::Instant;

use super::Handler;
use crate::codec::{Codec, Message, Part, Seed};
use crate::params::{Names, ReadParams, Reader};
use crate::payload::{Data, Failure, Output};
use crate::progress::{Extras, Progress};
use crate::schema::Method;
use crate::value::Value;
use crate::value::described::{self, Described};
use crate::{
    CallError, Code, Context, Error, Outcome, Record, Request, Response, Route, Slot, Stream,
    Verdict,
};

/// A call that has reached its handler. The code of the service macro takes it apart.
#[derive(Debug)]
pub struct Incoming<C> {
    request: Request,
    codec: C,
}

impl<C: Codec> Incoming<C> {
    pub(super) fn new(request: Request, codec: C) -> Self {
        Self { request, codec }
    }

    /// Decodes the arguments, and claims the right to run the handler.
    #[inline]
    pub fn start<P: ReadParams>(&mut self, names: Names) -> Result<P, Error> {
        self.start_with(Reader::new(names))
    }

    /// As [`start`](Self::start), for a struct whose fields are the arguments.
    pub fn start_inline<P: Data>(&mut self) -> Result<P, Error> {
        self.start_with(PhantomData)
    }

    #[inline]
    fn start_with<P>(&mut self, seed: impl Seed<P>) -> Result<P, Error> {
        let Request { route, context, body, .. } = &mut self.request;
        let message = message(route, Part::Params, context.extensions());
        let params = message.decode(self.codec, seed, &std::mem::take(body))?;
        claim(context).map(|()| params)
    }

    /// The stream parameter.
    pub fn stream<T: Data>(&mut self) -> Stream<T> {
        let (route, codec) = (Arc::clone(&self.request.route), self.codec);
        let records = self.request.stream.take().unwrap_or_else(|| Stream::iter([]));
        records.convert(move |record| {
            let extensions = Extensions::new();
            message(&route, Part::ParamItem, &extensions).decode(codec, PhantomData, &record?.body)
        })
    }

    /// What a `&Context` parameter gets.
    pub fn context(&self) -> &Context {
        &self.request.context
    }

    /// Makes the reply from what the handler returned.
    #[inline]
    pub fn reply<T: Output, E: Failure>(self, returned: Result<T, E>) -> Result<Response, Error> {
        let replier = self.replier();
        match returned {
            Ok(output) => output.send(replier),
            Err(failure) => failure.send(replier),
        }
    }

    #[inline]
    fn replier(self) -> Replier<C> {
        let Request { route, mut context, slot, .. } = self.request;
        let extras = context.progress.as_ref().map(|progress| progress.end()).unwrap_or_default();
        Replier {
            route,
            codec: self.codec,
            extras,
            deadline: context.deadline(),
            progress: context.progress.take(),
            slot,
        }
    }

    /// Runs the call with dynamic values.
    pub(super) async fn run_dynamic<F: Future<Output = Result<Value, CallError<Value>>>>(
        mut self,
        handle: &impl Fn(&Method, Value) -> F,
    ) -> Result<Response, Error> {
        let route = Arc::clone(&self.request.route);
        let (schema, index) = route.method.as_ref().expect("a route with a handler has a method");
        let method = &schema.methods[*index];
        if method.is_streaming() {
            return Err(Error::not_run(Code::Unimplemented, "a dynamic service has no streams"));
        }
        let Request { context, body, .. } = &mut self.request;
        let params = message(&route, Part::Params, context.extensions());
        let arguments = params.decode(self.codec, PhantomData, &std::mem::take(body))?;
        let mut arguments = described::by_name(schema.params(method), arguments)
            .map_err(|why| Error::not_run(Code::InvalidArgument, why))?;
        described::restore(schema, method.params, &mut arguments);
        claim(context)?;
        let returned = handle(method, arguments).await;
        let replier = self.replier();
        match (returned, method.error) {
            (Ok(value), _) => {
                replier.value(Part::Result, &Described::new(schema, method.result, &value))
            }
            (Err(CallError::Service(own)), Some(ty)) => {
                replier.value(Part::Error, &Described::new(schema, ty, &own))
            }
            (Err(error), _) => Err(replier.error(error.into())),
        }
    }
}

/// An expired or cancelled call never starts.
fn claim(context: &Context) -> Result<(), Error> {
    if context.deadline().is_some_and(|deadline| deadline <= Instant::now()) {
        return Err(Error::deadline_exceeded(Outcome::NotRun));
    }
    if context.progress.as_ref().is_some_and(|progress| !progress.start()) {
        return Err(Error::not_run(Code::Cancelled, "the call was cancelled"));
    }
    Ok(())
}

fn handler(route: &Route) -> &Handler {
    route.handler.as_ref().expect("the request came through this route's handler")
}

#[inline]
fn message<'a>(route: &'a Route, part: Part, extensions: &'a Extensions) -> Message<'a> {
    let (schema, index) = route.method.as_ref().expect("a route with a handler has a method");
    let limits = &handler(route).limits;
    Message { part, schema, method: &schema.methods[*index], extensions, limits }
}

/// Writes the reply to one call.
#[derive(Debug)]
pub struct Replier<C> {
    route: Arc<Route>,
    codec: C,
    extras: Extras,
    deadline: Option<Instant>,
    progress: Option<Arc<Progress>>,
    slot: Option<Slot>,
}

impl<C: Codec> Replier<C> {
    #[inline]
    pub(crate) fn value<T: Serialize>(self, part: Part, value: &T) -> Result<Response, Error> {
        if self.route.method().is_some_and(|method| method.oneway) {
            return Ok(Response::default());
        }
        let Record { body, fallback } = self.encode(part, value)?;
        let fallback = self.codec.fallback().filter(|_| fallback);
        Ok(Response {
            content_type: fallback.map(|codec| codec.envelope().content_type().into()),
            failure: (part == Part::Error).then_some(Verdict::APPLICATION),
            metadata: self.extras.metadata,
            extensions: self.extras.extensions,
            ..Response::new(body)
        })
    }

    pub(crate) fn error(self, error: Error) -> Error {
        let method = self.route.method().map_or("", |method| &method.full_name);
        error.for_caller(method).with_metadata(self.extras.metadata)
    }

    pub(crate) fn stream<T: Data>(mut self, mut items: Stream<T>) -> Response {
        let Extras { metadata, extensions } = std::mem::take(&mut self.extras);
        let deadline = self.deadline;
        let cancellation = CancelOnDrop(self.progress.take());
        let records = Stream::from_poll(move |cx| {
            // The call counts as running for as long as its stream is.
            let _held = (&self.slot, &cancellation);
            let next = || {
                let encode = |item: Result<T, Error>| self.encode(Part::Result, &item?);
                items.poll_item(cx).map(|item| item.map(encode))
            };
            let polled = catch_unwind(AssertUnwindSafe(next))
                .unwrap_or_else(|panic| Poll::Ready(Some(Err(super::answer::panicked(&*panic)))));
            let method = self.route.method().map_or("", |method| &method.full_name);
            polled.map_err(|error| error.for_caller(method).with_outcome(Outcome::Ran))
        });
        Response {
            metadata,
            extensions,
            stream: Some(records.until(deadline)),
            ..Response::default()
        }
    }

    /// The handler has run, so a value that does not fit the codec is encoded again, not refused.
    #[inline]
    fn encode<T: Serialize>(&self, part: Part, value: &T) -> Result<Record, Error> {
        let message = message(&self.route, part, &self.extras.extensions);
        let size_hint = &handler(&self.route).size_hint;
        let (mut codec, mut fallback) = (self.codec, false);
        let expected = size_hint.load(Relaxed);
        loop {
            match (message.encode(codec, value, expected), codec.fallback()) {
                (Ok(body), _) => {
                    // Only a change is stored, so that cores can share the cache line.
                    if body.len() != expected {
                        size_hint.store(body.len(), Relaxed);
                    }
                    return Ok(Record { body, fallback });
                }
                (Err(error), Some(next)) if error.code() == Code::Unencodable => {
                    (codec, fallback) = (next, true);
                }
                (Err(error), _) => return Err(error),
            }
        }
    }
}

/// Tells a task that feeds a stream, through its clone of the context, that the stream is over.
struct CancelOnDrop(Option<Arc<Progress>>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(progress) = &self.0 {
            progress.cancel();
        }
    }
}
