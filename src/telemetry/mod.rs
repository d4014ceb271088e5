//! Spans and metrics of calls, named by OpenTelemetry's conventions for RPC.
//!
//! Each is a layer, so a client or a server without it pays nothing. Neither records arguments,
//! results, metadata or the messages of errors.

#[cfg(feature = "metrics")]
mod metrics;
mod observe;
#[cfg(feature = "opentelemetry")]
mod propagation;
mod spans;

use std::sync::Arc;

#[cfg(feature = "metrics")]
pub use metrics::Metrics;
pub use spans::Spans;

use crate::schema::Schema;
use crate::{Code, Route};

/// The value of `rpc.system.name`.
const SYSTEM: &str = "farcall";
/// What the conventions call a name that is unknown, or one of an unbounded set.
const OTHER: &str = "_OTHER";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Client,
    Server,
}

/// The value of `rpc.status_code`.
fn status(failure: Option<Code>) -> &'static str {
    failure.map_or("ok", Code::name)
}

/// What a method is called in telemetry, whatever the codec.
struct Name {
    #[cfg(feature = "metrics")]
    service: Arc<str>,
    /// The value of `rpc.method`: `Shop/add`.
    method: Arc<str>,
}

impl Name {
    /// A request that a layer has made of several calls has no name.
    fn of(route: &Route) -> Option<&Self> {
        let (schema, method) = (route.schema()?, route.method()?);
        schema.derived(Self::all_in).get(schema.methods.element_offset(method)?)
    }

    fn all_in(schema: &Schema) -> Vec<Self> {
        let name = |method| Self {
            #[cfg(feature = "metrics")]
            service: schema.name.as_str().into(),
            method: schema.target(method).trim_start_matches('/').into(),
        };
        schema.methods.iter().map(name).collect()
    }
}
