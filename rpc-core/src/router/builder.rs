//! Putting services, codecs and layers together.

use std::fmt;
use std::sync::Arc;

use super::directory::Directory;
use super::layered::wrap_handlers;
use super::{Endpoint, Handler, Mount, Router, Routes};
use crate::codec::Envelope;
use crate::schema::SchemaBuilder;
use crate::{CallLayer, Code, Error, Limits, Response, Route};

/// Builds a [`Router`].
#[derive(Default)]
pub struct RouterBuilder {
    mounts: Vec<(Option<String>, Mount)>,
    /// Envelopes that belong to no codec.
    extra_envelopes: Vec<&'static dyn Envelope>,
    only_codecs: Option<Vec<String>>,
    layers: Vec<Box<dyn CallLayer>>,
    limits: Limits,
}

impl RouterBuilder {
    /// Serves `service` under its name.
    pub fn service(mut self, service: impl Into<Mount>) -> Self {
        self.mounts.push((None, service.into()));
        self
    }

    /// Serves `service` at the HTTP path `path`, and nowhere else.
    pub fn service_at(mut self, path: &str, service: impl Into<Mount>) -> Self {
        self.mounts.push((Some(path.to_owned()), service.into()));
        self
    }

    /// Answers requests that are not calls, such as that for a WSDL. It is asked after the codecs.
    pub fn envelope(mut self, envelope: &'static dyn Envelope) -> Self {
        self.extra_envelopes.push(envelope);
        self
    }

    /// Turns off every codec but those named.
    pub fn only_codecs(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.only_codecs = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Wraps every call in `layer`. The layer added first sees a request first.
    pub fn layer(mut self, layer: impl CallLayer) -> Self {
        self.layers.push(Box::new(layer));
        self
    }

    /// Replaces the default limits.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Makes the router.
    ///
    /// # Errors
    ///
    /// If two services or methods have one name, or a codec was named that no service has.
    pub fn build(self) -> Result<Router, Error> {
        let Self { mounts, extra_envelopes, only_codecs, layers, limits } = self;
        let mut envelopes = Vec::<&dyn Envelope>::new();
        let mut directory = Directory::default();
        for (path, Mount { schema, handlers }) in mounts {
            let mut endpoints = Vec::new();
            for (index, mut handlers) in handlers.into_iter().enumerate() {
                if let Some(names) = &only_codecs {
                    handlers.retain(|(codec, _)| names.iter().any(|name| name == codec.name()));
                }
                for (envelope, handler) in &mut handlers {
                    handler.limits = limits;
                    if envelopes.iter().all(|known| known.name() != envelope.name()) {
                        envelopes.push(*envelope);
                    }
                }
                endpoints.push(Endpoint::new(&schema, index, handlers.into_iter()));
            }
            directory.add(path.as_deref(), &schema, &endpoints)?;
        }
        let is_unknown = |name: &&String| envelopes.iter().all(|known| known.name() != *name);
        if let Some(name) = only_codecs.iter().flatten().find(is_unknown) {
            let message = format!("no service has a codec named {name:?}");
            return Err(Error::not_run(Code::InvalidArgument, message));
        }
        envelopes.extend(extra_envelopes);
        let (layered, describe) = (wrap_handlers(&layers), describe_route());
        Ok(Router(Arc::new(Routes { envelopes, directory, layered, describe, limits })))
    }
}

fn describe_route() -> Arc<Route> {
    let mut schema = SchemaBuilder::new("farcall", "");
    schema.method("describe", "farcall.describe", "").finish().idempotent = true;
    let permit = Handler::new(Box::new(|_| Box::pin(std::future::ready(Ok(Response::default())))));
    let mut route = Route::new("farcall/describe", "");
    route.method = Some((Arc::new(schema.finish()), 0));
    route.handler = Some(permit);
    Arc::new(route)
}

impl fmt::Debug for RouterBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RouterBuilder").field("services", &self.mounts).finish_non_exhaustive()
    }
}
