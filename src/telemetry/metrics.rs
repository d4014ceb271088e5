//! Counts and latencies, through the `metrics` crate.

use std::sync::Arc;

use metrics::{Label, SharedString, Unit};
use tokio::time::Instant;
use tracing::Span;

use super::observe::observe;
use super::{Name, OTHER, Role, SYSTEM, status};
use crate::{BoxService, CallService, Code, Route};

/// A layer that counts and times calls by service, method and code.
///
/// Make it after installing the recorder, which is told the metrics' units then.
///
/// ```
/// let server = farcall::Server::new().layer(farcall::telemetry::Metrics::server());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Metrics {
    role: Role,
    count: &'static str,
    duration: &'static str,
}

impl Metrics {
    /// Records `rpc.client.calls` and `rpc.client.call.duration`.
    pub fn client() -> Self {
        Self::new(Role::Client, "rpc.client.calls", "rpc.client.call.duration")
    }

    /// Records `rpc.server.calls` and `rpc.server.call.duration`.
    pub fn server() -> Self {
        Self::new(Role::Server, "rpc.server.calls", "rpc.server.call.duration")
    }

    fn new(role: Role, count: &'static str, duration: &'static str) -> Self {
        metrics::describe_counter!(count, Unit::Count, "Calls that have ended.");
        metrics::describe_histogram!(duration, Unit::Seconds, "How long calls took.");
        Self { role, count, duration }
    }

    fn record(self, route: &Route, began: Instant, failure: Option<Code>) {
        let labels = labels(route, failure);
        metrics::histogram!(self.duration, labels.clone()).record(began.elapsed());
        metrics::counter!(self.count, labels).increment(1);
    }
}

impl<S: CallService> tower::Layer<S> for Metrics {
    type Service = BoxService;

    fn layer(&self, inner: S) -> BoxService {
        let (metrics, inner) = (*self, BoxService::new(inner));
        BoxService::from_fn(move |request| {
            let (route, began) = (Arc::clone(&request.route), Instant::now());
            let record = move |_: &Span, failure| metrics.record(&route, began, failure);
            observe(metrics.role, Span::none(), request, &inner, record)
        })
    }
}

fn labels(route: &Route, failure: Option<Code>) -> Vec<Label> {
    // The name of a call without a trait can come from anywhere, and each would be a new series.
    let is_declared = route.schema().zip(route.method()).and_then(|(s, m)| s.params(m)).is_some();
    let [service, method] = match is_declared.then(|| Name::of(route)).flatten() {
        Some(name) => [&name.service, &name.method].map(|text| Arc::clone(text).into()),
        None => [OTHER; 2].map(SharedString::from),
    };
    let mut labels = vec![
        Label::new("rpc.system.name", SYSTEM),
        Label::new("rpc.service", service),
        Label::new("rpc.method", method),
        Label::new("rpc.status_code", status(failure)),
    ];
    labels.extend(failure.map(|code| Label::new("error.type", code.name())));
    labels
}
