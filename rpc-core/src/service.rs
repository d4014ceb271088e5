//! A tower service of calls, with its type erased.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use tower::Service;

use crate::{BoxError, Error, Request, Response};

/// The reply to a call, yet to come.
pub type BoxFuture = Pin<Box<dyn Future<Output = Result<Response, Error>> + Send>>;

/// Any service of calls. It is what layers wrap, on a client and on a server.
///
/// It is always ready: each call waits for the readiness of its own clone of the inner service, so
/// an idle connection holds no permit of a limit.
#[derive(Clone)]
pub struct BoxService(Arc<dyn Fn(Request) -> BoxFuture + Send + Sync>);

impl BoxService {
    /// Erases a tower service.
    pub fn new<S>(service: S) -> Self
    where
        S: Service<Request, Response = Response, Error: Into<BoxError>, Future: Send>,
        S: Clone + Send + Sync + 'static,
    {
        Self::from_fn(move |request| {
            let mut service = service.clone();
            Box::pin(async move {
                let recover = |error: S::Error| Error::from_boxed(error.into());
                poll_fn(|cx| service.poll_ready(cx).map_err(recover)).await?;
                service.call(request).await.map_err(recover)
            })
        })
    }

    /// A service that calls `send`.
    pub fn from_fn(send: impl Fn(Request) -> BoxFuture + Send + Sync + 'static) -> Self {
        Self(Arc::new(send))
    }

    /// Makes a call, through a shared reference.
    pub fn send(&self, request: Request) -> BoxFuture {
        (self.0)(request)
    }
}

impl Service<Request> for BoxService {
    type Response = Response;
    type Error = Error;
    type Future = BoxFuture;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> BoxFuture {
        self.send(request)
    }
}

impl fmt::Debug for BoxService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoxService").finish_non_exhaustive()
    }
}

/// Any `tower::Layer` that can wrap calls: the stock ones, and your own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot wrap Farcall's calls",
    note = "its service must take a `farcall::Request`, give a `farcall::Response`, and be `Clone + Send + Sync`",
    note = "put `tower::buffer::BufferLayer` in front of a service that is not `Clone`, such as `RateLimit`"
)]
pub trait CallLayer: Send + Sync + 'static {
    /// Wraps `inner`.
    fn wrap(&self, inner: BoxService) -> BoxService;
}

impl<L> CallLayer for L
where
    L: tower::Layer<BoxService> + Send + Sync + 'static,
    L::Service: Service<Request, Response = Response, Error: Into<BoxError>, Future: Send>,
    L::Service: Clone + Send + Sync + 'static,
{
    fn wrap(&self, inner: BoxService) -> BoxService {
        BoxService::new(self.layer(inner))
    }
}
