//! A client's way to its server.

use std::fmt;
use std::sync::Arc;

use tokio::time::{Instant, timeout_at};

use crate::router::Router;
use crate::{BoxFuture, BoxService, CallLayer, CallService, Code, Error, Outcome, Request};

type Dial = dyn Fn(&str) -> Result<Transport, Error> + Send + Sync;

/// Carries a client's calls: any tower service from [`Request`] to [`Response`](crate::Response),
/// under any layers.
#[derive(Clone)]
pub struct Transport {
    service: BoxService,
    /// The service ends each call by its deadline, so a call needs no timer of its own.
    punctual: bool,
    /// Makes a transport like this one, layers included, to another address.
    dial: Option<Arc<Dial>>,
    address: Option<Arc<str>>,
}

impl Transport {
    /// Carries calls by `service`. A call that outlives its deadline is dropped.
    pub fn new(service: impl CallService) -> Self {
        Self { service: BoxService::new(service), punctual: false, dial: None, address: None }
    }

    /// Carries calls by a service that itself ends each one by its deadline.
    pub fn punctual(service: BoxService) -> Self {
        Self { service, punctual: true, dial: None, address: None }
    }

    /// Carries calls to a router in this process. They are encoded, as over a socket.
    pub fn local(router: Router) -> Self {
        Self::punctual(BoxService::from_fn(move |sent| {
            let mut request = Request::new(sent.route, sent.body);
            *request.context.metadata_mut() = sent.context.metadata().clone();
            sent.context.deadline().inspect(|deadline| request.context.limit_deadline(*deadline));
            request.stream =
                sent.stream.map(|records| records.convert(|record| record.map_err(remote)));
            let answer = router.serve(request);
            Box::pin(async move {
                let mut response = answer.await.map_err(remote)?;
                response.extensions.clear();
                response.stream =
                    response.stream.map(|records| records.convert(|record| record.map_err(remote)));
                Ok(response)
            })
        }))
    }

    /// Names where the calls go, for a protocol that says so in its messages. `address` must hold no
    /// user and password.
    pub fn with_address(mut self, address: &str) -> Self {
        self.address = Some(address.into());
        self
    }

    pub(super) fn address(&self) -> Option<&str> {
        self.address.as_deref()
    }

    /// Says how to make a transport like this one to another address.
    pub fn with_dial(
        mut self,
        dial: impl Fn(&str) -> Result<Self, Error> + Send + Sync + 'static,
    ) -> Self {
        self.dial = Some(Arc::new(dial));
        self
    }

    /// A transport with the same settings and layers to `address`. It connects on first use.
    pub fn dial(&self, address: &str) -> Result<Self, Error> {
        let unable =
            || Error::not_run(Code::InvalidArgument, "this client was not made from an address");
        self.dial.as_ref().ok_or_else(unable)?(address)
    }

    /// Wraps the calls in `layer`.
    pub fn layer(self, layer: Arc<dyn CallLayer>) -> Self {
        let (service, address) = (layer.wrap(self.service), self.address);
        let layered = Self { service, punctual: false, dial: None, address };
        match self.dial {
            Some(dial) => {
                layered.with_dial(move |address| Ok(dial(address)?.layer(Arc::clone(&layer))))
            }
            None => layered,
        }
    }

    /// Makes a call, which ends by its deadline.
    #[inline]
    pub fn send(&self, request: Request) -> BoxFuture {
        let Some(deadline) = request.context.deadline().filter(|_| !self.punctual) else {
            return self.service.send(request);
        };
        let service = self.service.clone();
        Box::pin(async move {
            if deadline <= Instant::now() {
                return Err(Error::deadline_exceeded(Outcome::NotRun));
            }
            let late = |_| Err(Error::deadline_exceeded(Outcome::Unknown));
            timeout_at(deadline, service.send(request)).await.unwrap_or_else(late)
        })
    }
}

/// What would be left of `error` after crossing a socket.
fn remote(error: Error) -> Error {
    Error::remote(error.verdict(), error.message().to_owned())
        .with_metadata(error.metadata().clone())
}

impl fmt::Debug for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transport").finish_non_exhaustive()
    }
}
