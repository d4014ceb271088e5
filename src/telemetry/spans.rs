//! A `tracing` span for each call.

use tracing::Span;
use tracing::field::Empty;

use super::observe::observe;
use super::{Name, OTHER, Role, SYSTEM, status};
use crate::{BoxService, CallService, Code, Request};

/// A layer that makes a `tracing` span of each call, at level `INFO`.
///
/// The span lasts until the reply, the end of its stream, or the call's being dropped. With the
/// feature `opentelemetry`, it also passes the W3C trace context of `tracing-opentelemetry` from
/// client to server.
///
/// ```
/// use farcall::telemetry::Spans;
///
/// let server = farcall::Server::new().layer(Spans::server());
/// let connector = farcall::Connector::new().layer(Spans::client());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Spans(Role);

impl Spans {
    /// For the calls that a client makes.
    pub fn client() -> Self {
        Self(Role::Client)
    }

    /// For the calls that a server takes.
    pub fn server() -> Self {
        Self(Role::Server)
    }
}

impl<S: CallService> tower::Layer<S> for Spans {
    type Service = BoxService;

    fn layer(&self, inner: S) -> BoxService {
        let (role, inner) = (self.0, BoxService::new(inner));
        BoxService::from_fn(move |request| {
            let span = open(role, &request);
            if span.is_disabled() {
                return inner.send(request);
            }
            #[cfg(feature = "opentelemetry")]
            let request = super::propagation::join(role, &span, request);
            observe(role, span, request, &inner, close)
        })
    }
}

fn open(role: Role, request: &Request) -> Span {
    let method = || Name::of(&request.route).map(|name| &*name.method);
    let peer = || request.context.peer().and_then(|peer| peer.address);
    tracing::info_span!(
        target: "farcall::call",
        "rpc",
        otel.name = method().unwrap_or(SYSTEM),
        otel.kind = if role == Role::Client { "client" } else { "server" },
        otel.status_code = Empty,
        rpc.system.name = SYSTEM,
        rpc.method = method().unwrap_or(OTHER),
        rpc.status_code = Empty,
        "error.type" = Empty,
        network.peer.address = peer().map(|peer| tracing::field::display(peer.ip().to_canonical())),
        network.peer.port = peer().map(|peer| i64::from(peer.port())),
    )
}

fn close(span: &Span, failure: Option<Code>) {
    span.record("rpc.status_code", status(failure));
    if let Some(code) = failure {
        span.record("error.type", code.name()).record("otel.status_code", "error");
    }
}
