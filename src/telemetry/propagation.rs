//! The W3C trace context, between a call's metadata and `tracing-opentelemetry`.

use opentelemetry::Context;
use opentelemetry::propagation::{Extractor, Injector, TextMapPropagator};
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::Role;
use crate::{Metadata, Request};

/// Makes `span` continue the trace that `request` names, and has `request` name `span` instead.
///
/// On a server too, so that [`Call::context`](crate::Call::context) hands on the server's span.
pub(super) fn join(role: Role, span: &Span, mut request: Request) -> Request {
    let propagator = TraceContextPropagator::new();
    let mut carrier = Carrier(request.context.metadata_mut());
    let named = propagator.extract_with_context(&Context::new(), &carrier);
    let trace = |context: &Context| context.span().span_context().trace_id();
    // A client's current span, if it is of that trace, is the nearer parent.
    let is_parent = || role == Role::Server || trace(&Span::current().context()) != trace(&named);
    if named.has_active_span() && is_parent() {
        // It fails only where no OpenTelemetry layer wants this span.
        let _ = span.set_parent(named);
    }
    let own = span.context();
    if own.span().span_context().is_valid() {
        carrier.0.remove("tracestate");
        propagator.inject_context(&own, &mut carrier);
    }
    request
}

struct Carrier<'a>(&'a mut Metadata);

impl Extractor for Carrier<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name)
    }

    fn get_all(&self, name: &str) -> Option<Vec<&str>> {
        Some(self.0.get_all(name).collect::<Vec<_>>()).filter(|values| !values.is_empty())
    }

    fn keys(&self) -> Vec<&str> {
        self.0.iter().map(|(name, _)| name).collect()
    }
}

impl Injector for Carrier<'_> {
    fn set(&mut self, name: &str, value: String) {
        if !value.is_empty() {
            // A trace state that cannot be sent is no reason to fail a call.
            let _ = self.0.insert(name, &value);
        }
    }
}
