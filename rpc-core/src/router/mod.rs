//! From a request to the handler of its method: envelope, layers, handler.

mod answer;
mod builder;
mod directory;
mod incoming;
mod layered;
mod mount;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Context, Poll};

pub use answer::Answer;
pub use builder::RouterBuilder;
pub use directory::{Endpoint, Scope};
use http::Extensions;
pub use incoming::{Incoming, Replier};
pub(crate) use layered::Detachable;
pub(crate) use mount::Handler;
pub use mount::{Mount, Mounting, Unchecked};
use tokio::time::Instant;

use crate::codec::Envelope;
use crate::progress::Progress;
use crate::schema::Method;
use crate::{BoxService, Code, Error, Limits, Outcome, Request, Response};

/// Serves the requests of any transport. Clones share everything.
///
/// Dropping an [`Answer`] cancels its call, by the rules of the call's method.
#[derive(Clone)]
pub struct Router(Arc<Routes>);

struct Routes {
    envelopes: Vec<&'static dyn Envelope>,
    directory: directory::Directory,
    /// The handlers under the user's layers, if there are any.
    layered: Option<BoxService>,
    /// What stands for a request for a description while it passes the layers.
    describe: Arc<crate::Route>,
    limits: Limits,
}

impl Router {
    /// A router with no services.
    pub fn builder() -> RouterBuilder {
        RouterBuilder::default()
    }

    /// The limits that transports and envelopes must keep.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Whether any service answers in the codec of this name.
    pub fn has_codec(&self, name: &str) -> bool {
        self.0.envelopes.iter().any(|envelope| envelope.name() == name)
    }

    /// For transports: hands `request` to the envelope that recognises it.
    pub fn serve(&self, request: Request) -> Answer {
        let serve = || match self.0.envelopes.iter().find(|codec| codec.recognises(&request, self))
        {
            Some(envelope) => envelope.serve(request, self),
            None => Answer::ready(Err(self.unrecognised(&request))),
        };
        catch_unwind(AssertUnwindSafe(serve))
            .unwrap_or_else(|panic| Answer::ready(Err(answer::panicked(&*panic))))
    }

    /// For envelopes: the method at a target such as `Shop/add`.
    pub fn find_target(&self, target: &str) -> Result<&Endpoint, Error> {
        self.0.directory.find_target(target)
    }

    /// For envelopes: the services that a document sent to `target` can reach. That is all of
    /// them at the root and at `RPC2`, and one at its own name or the path that it is mounted at.
    pub fn scope(&self, target: &str) -> Option<&Scope> {
        self.0.directory.scope(target)
    }

    /// For envelopes: runs one call in the codec named `codec`, through the layers.
    ///
    /// A one-way call is answered, with an empty body, as soon as its handler has started.
    pub fn call(&self, endpoint: &Endpoint, codec: &str, request: Request) -> Answer {
        self.call_in(endpoint, codec, request, Arc::default())
    }

    /// For envelopes: as [`call`](Self::call), and the reply starts with these extensions.
    pub fn call_with(
        &self,
        endpoint: &Endpoint,
        codec: &str,
        request: Request,
        of_reply: Extensions,
    ) -> Answer {
        let progress = Arc::<Progress>::default();
        progress.with_extras(|extras| extras.extensions = of_reply);
        self.call_in(endpoint, codec, request, progress)
    }

    #[inline]
    fn call_in(
        &self,
        endpoint: &Endpoint,
        codec: &str,
        mut request: Request,
        progress: Arc<Progress>,
    ) -> Answer {
        match endpoint.route_for(codec, &request) {
            Ok(route) => request.route = route,
            Err(error) => return Answer::ready(Err(error)),
        }
        self.run(endpoint.method(), request, progress)
    }

    /// For envelopes: asks the layers whether this caller may have a description of the services,
    /// such as a WSDL. They see a call of `farcall.describe`, and an `Ok` lets it through.
    pub fn permit_description(&self, mut request: Request) -> Answer {
        request.route = Arc::clone(&self.0.describe);
        let method = self.0.describe.method().expect("it was built with its method");
        self.run(method, request, Arc::default())
    }

    fn run(&self, method: &Method, mut request: Request, progress: Arc<Progress>) -> Answer {
        if request.context.deadline().is_none() && method.is_unary() {
            request.context.limit_timeout(Instant::now(), self.0.limits.unary_timeout());
        }
        request.context.progress = Some(progress);
        Answer::of_call(request, |request| match &self.0.layered {
            Some(layered) => layered.send(request),
            None => mount::dispatch(request),
        })
    }

    fn unrecognised(&self, request: &Request) -> Error {
        let mut known: Vec<_> = self.0.envelopes.iter().map(|codec| codec.content_type()).collect();
        known.retain(|content_type| !content_type.is_empty());
        known.dedup();
        let (found, known) = (request.route.media_type(), known.join(", "));
        let message = format!("no codec here reads this request as {found:?}; there are {known}");
        Error::new(Code::Incompatible, message).with_outcome(Outcome::NotRun)
    }
}

impl tower::Service<Request> for Router {
    type Response = Response;
    type Error = Error;
    type Future = Answer;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Answer {
        self.serve(request)
    }
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router").field("limits", &self.0.limits).finish_non_exhaustive()
    }
}
