//! A call as its caller sees it: a future with setters.

use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll};
use std::time::Duration;

use http::Extensions;

use super::exchange::{Drive, Options};
use crate::codec::ReceivedHeaders;
use crate::header::HasHeader;
use crate::{Code, Context, Error, IntoHeader, Metadata, Outcome, SoapHeader};

/// The metadata that follows a request from service to service, by W3C Trace Context and Baggage.
const INHERITED_METADATA: [&str; 3] = ["traceparent", "tracestate", "baggage"];

/// A call, which is made when it is first polled. Dropping it cancels the call.
///
/// It borrows only its borrowed arguments, so with owned ones it can be spawned.
#[must_use = "a call does nothing until it is awaited"]
pub struct Call<'a, T, E = Error>(Box<dyn Drive<T, E> + Send + 'a>);

impl<'a, T, E> Call<'a, T, E> {
    #[inline]
    pub(super) fn new(exchange: impl Drive<T, E> + Send + 'a) -> Self {
        Self(Box::new(exchange))
    }

    /// Gives the call this long, in place of the client's timeout. It covers connecting, queueing,
    /// retries, and for a stream all of its items.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.with(|options| options.timeout = Some(timeout))
    }

    /// Makes this call on behalf of the one that `cx` belongs to: it ends by that call's deadline
    /// and continues its trace. Credentials and other metadata are not handed on.
    pub fn context(mut self, cx: &Context) -> Self {
        for name in INHERITED_METADATA {
            if let Some(value) = cx.metadata().get(name) {
                self = self.metadata(name, value);
            }
        }
        self.with(|options| {
            if let Some(deadline) = cx.deadline() {
                options.context.limit_deadline(deadline);
            }
        })
    }

    /// Sends `value` beside the arguments. One that HTTP could not carry fails the call.
    pub fn metadata(self, name: &str, value: &str) -> Self {
        self.with(|options| {
            if let Err(invalid) = options.context.metadata_mut().insert(name, value) {
                options.invalid = Some(invalid);
            }
        })
    }

    /// Sends a SOAP header block. In any other codec it fails the call.
    pub fn header(self, header: impl IntoHeader) -> Self {
        self.with(|options| HasHeader::add(options.context.extensions_mut(), header))
    }

    /// Gives the codec and the client's layers a typed value.
    pub fn extension(self, value: impl Clone + Send + Sync + 'static) -> Self {
        self.with(|options| drop(options.context.extensions_mut().insert(value)))
    }

    /// Gives back the reply's metadata and headers with its value.
    pub fn with_reply(self) -> WithReply<'a, T, E> {
        WithReply(self)
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(self.0.options());
        self
    }
}

impl<T, E> Future for Call<'_, T, E> {
    type Output = Result<T, E>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        self.0.poll(cx).map_ok(|reply| reply.value)
    }
}

impl<T, E> fmt::Debug for Call<'_, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").finish_non_exhaustive()
    }
}

/// A call that gives a whole [`Reply`].
#[derive(Debug)]
#[must_use = "a call does nothing until it is awaited"]
pub struct WithReply<'a, T, E = Error>(Call<'a, T, E>);

impl<T, E> Future for WithReply<'_, T, E> {
    type Output = Result<Reply<T>, E>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        self.0.0.poll(cx)
    }
}

/// A result, and what came beside it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reply<T> {
    /// What the method returned.
    pub value: T,
    /// The reply's metadata.
    pub metadata: Metadata,
    /// Typed values that the codec or a layer left.
    pub extensions: Extensions,
}

impl<T> Reply<T> {
    /// The SOAP header block `H`, if the reply has one.
    ///
    /// # Errors
    ///
    /// If the block does not fit `H`, or is there twice.
    pub fn header<H: SoapHeader>(&self) -> Result<Option<H>, Error> {
        ReceivedHeaders::get(&self.extensions, Code::InvalidReply)
            .map_err(|error| error.with_outcome(Outcome::Ran).ending_a_call())
    }
}
