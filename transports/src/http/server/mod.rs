//! Answering HTTP requests from a router.

mod connection;
mod head;
#[cfg(feature = "axum")]
mod mounted;
mod reply;
mod request;
mod seldom;
mod watchdog;

use std::sync::Arc;

use bytes::Bytes;
use connection::Caller;
pub use connection::serve;
use farcall_core::router::Router;
use farcall_core::{Code, Error, Request, Response, Route};
use head::{Known, Routed, target};
use http::header::ALLOW;
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};
use reply::Wanted;

use super::Body;
use crate::Health;

const HEALTH_PATH: &str = "/healthz";

/// Answers HTTP requests from a [`Router`].
///
/// With the `axum` feature it is a tower service, for `nest_service` or `fallback_service`.
#[derive(Clone, Debug)]
pub struct Handler {
    router: Router,
    health: Health,
}

impl Handler {
    /// Serves the calls of `router`, and `health` at `GET /healthz`.
    pub fn new(router: Router, health: Health) -> Self {
        Self { router, health }
    }

    async fn respond<B>(&self, head: &mut Parts, body: B, caller: &Caller) -> http::Response<Body>
    where
        B: http_body::Body + Send + Unpin + 'static,
    {
        match head.method {
            Method::POST => self.post(head, body, caller).await.unwrap_or_else(reply::error),
            Method::GET => Box::pin(self.get(head, caller)).await,
            Method::HEAD => Box::pin(self.get(head, caller)).await.map(|_| Body::whole("")),
            _ => self.refuse(head),
        }
    }

    async fn post<B>(
        &self,
        head: &mut Parts,
        body: B,
        caller: &Caller,
    ) -> Result<http::Response<Body>, Error>
    where
        B: http_body::Body + Send + Unpin + 'static,
    {
        let (request, wanted) = request::read(head, body, self.router.limits(), caller).await?;
        let mut response = self.router.serve(request).await?;
        if response.http_status.is_none() && self.is_only_accepted(&wanted, &response) {
            response.http_status = Some(StatusCode::ACCEPTED.as_u16());
        }
        Ok(reply::write(response, &wanted))
    }

    /// An empty reply is that of a one-way call, unless it is a bare `()` that takes no bytes.
    fn is_only_accepted(&self, wanted: &Wanted, response: &Response) -> bool {
        let endpoint = || self.router.find_target(&wanted.route().target).ok();
        response.body.is_empty()
            && response.stream.is_none()
            && response.failure.is_none()
            && endpoint().is_none_or(|endpoint| endpoint.method().oneway)
    }

    async fn get(&self, head: &mut Parts, caller: &Caller) -> http::Response<Body> {
        if head.uri.path() == HEALTH_PATH {
            return reply::health(self.health.is_ready());
        }
        // With its `?`, the target names no method and no service, so nothing can run.
        let Some(query) = head.uri.query() else { return self.refuse(head) };
        let routed = Routed::new(Route::new(format!("{}?{query}", target(head)), ""), head);
        let wanted = Wanted::new(routed.into(), &Known::find(&head.headers), caller);
        let mut request = Request::new(Arc::clone(wanted.route()), Bytes::new());
        request::describe_caller(&mut request.context, head, caller);
        match self.router.serve(request).await {
            Ok(response) => reply::write(response, &wanted),
            Err(unrecognised) if unrecognised.code() == Code::Incompatible => self.refuse(head),
            Err(error) => reply::error(error),
        }
    }

    /// The reply to a request that is no call: 405 where a POST would be one, else 404.
    fn refuse(&self, head: &Parts) -> http::Response<Body> {
        let target = target(head);
        if self.router.scope(&target).is_none() && self.router.find_target(&target).is_err() {
            let message = format!("nothing is served at {}", head.uri.path());
            return reply::error(Error::not_run(Code::UnknownMethod, message));
        }
        let message = format!("a call is a POST, not a {}", head.method);
        let mut response = reply::error(Error::not_run(Code::Malformed, message));
        *response.status_mut() = StatusCode::METHOD_NOT_ALLOWED;
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
        response
    }
}
