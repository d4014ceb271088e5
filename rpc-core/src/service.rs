//! A tower service of calls, with its type erased.

use std::any::Any;
use std::fmt;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::task::unconstrained;
use tower::Service;

use crate::{BoxError, Error, Request, Response};

/// The reply to a call, yet to come.
pub type BoxFuture = Pin<Box<dyn Future<Output = Result<Response, Error>> + Send>>;

/// Any service of calls. It is what layers wrap, on a client and on a server.
///
/// Each call waits for the readiness of its own clone of the inner service, so an idle connection
/// holds no permit of a limit.
pub struct BoxService {
    shared: Arc<dyn Shared>,
    /// The clone that `poll_ready` has asked, and that the next `call` must go to.
    asked: Option<Box<dyn Asked>>,
}

trait Shared: Send + Sync {
    fn send(&self, request: Request) -> BoxFuture;

    /// A clone to ask for readiness, unless the service is always ready.
    fn to_ask(&self) -> Option<Box<dyn Asked>> {
        None
    }
}

trait Asked: Send + Sync {
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Error>>;
    fn call(&mut self, request: Request) -> BoxFuture;
}

impl<F: Fn(Request) -> BoxFuture + Send + Sync> Shared for F {
    fn send(&self, request: Request) -> BoxFuture {
        self(request)
    }
}

#[derive(Clone)]
struct Tower<S>(S);

impl<S: CallService> Shared for Tower<S> {
    fn send(&self, request: Request) -> BoxFuture {
        let mut service = self.clone();
        Box::pin(async move {
            poll_fn(|cx| service.poll_ready(cx)).await?;
            service.0.call(request).await.map_err(recover)
        })
    }

    fn to_ask(&self) -> Option<Box<dyn Asked>> {
        Some(Box::new(self.clone()))
    }
}

impl<S: CallService> Asked for Tower<S> {
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Error>> {
        // `LoadShed` would take a task that has used up its turn for a service that is full.
        pin!(unconstrained(poll_fn(|cx| self.0.poll_ready(cx)))).poll(cx).map_err(recover)
    }

    fn call(&mut self, request: Request) -> BoxFuture {
        // Unlike `await`, this keeps the future after its end, with any permit that it holds.
        let mut reply = Box::pin(self.0.call(request));
        Box::pin(poll_fn(move |cx| reply.as_mut().poll(cx).map_err(recover)))
    }
}

fn recover(error: impl Into<BoxError>) -> Error {
    Error::from_boxed(error.into())
}

impl BoxService {
    /// Erases a tower service.
    pub fn new(service: impl CallService) -> Self {
        match (&service as &dyn Any).downcast_ref::<Self>() {
            Some(erased) => erased.clone(),
            None => Self { shared: Arc::new(Tower(service)), asked: None },
        }
    }

    /// A service that calls `send`, and is always ready.
    pub fn from_fn(send: impl Fn(Request) -> BoxFuture + Send + Sync + 'static) -> Self {
        Self { shared: Arc::new(send), asked: None }
    }

    /// Waits until the service is ready and makes a call, through a shared reference.
    pub fn send(&self, request: Request) -> BoxFuture {
        self.shared.send(request)
    }
}

impl Clone for BoxService {
    fn clone(&self) -> Self {
        Self { shared: Arc::clone(&self.shared), asked: None }
    }
}

impl Service<Request> for BoxService {
    type Response = Response;
    type Error = Error;
    type Future = BoxFuture;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Error>> {
        self.asked = self.asked.take().or_else(|| self.shared.to_ask());
        self.asked.as_mut().map_or(Poll::Ready(Ok(())), |asked| asked.poll_ready(cx))
    }

    fn call(&mut self, request: Request) -> BoxFuture {
        match self.asked.take() {
            Some(mut asked) => asked.call(request),
            None => self.send(request),
        }
    }
}

impl fmt::Debug for BoxService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoxService").finish_non_exhaustive()
    }
}

/// Any `tower::Service` of calls that can be shared.
pub trait CallService:
    Service<Request, Response = Response, Error: Into<BoxError>, Future: Send + 'static>
    + Clone
    + Send
    + Sync
    + 'static
{
}

impl<S> CallService for S
where
    S: Service<Request, Response = Response, Error: Into<BoxError>, Future: Send + 'static>,
    S: Clone + Send + Sync + 'static,
{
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
    L: tower::Layer<BoxService, Service: CallService> + Send + Sync + 'static,
{
    fn wrap(&self, inner: BoxService) -> BoxService {
        BoxService::new(self.layer(inner))
    }
}
