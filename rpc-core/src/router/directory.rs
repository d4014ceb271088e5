//! Finding a method by the names that the codecs use.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::codec::{Abilities, Envelope};
use crate::schema::{Method, Schema};
use crate::{Code, Error, Request, Route};

/// One method of a mounted service.
#[derive(Clone)]
pub struct Endpoint(Arc<EndpointRoutes>);

struct EndpointRoutes {
    schema: Arc<Schema>,
    index: usize,
    /// By the codec's name.
    routes: Vec<(&'static str, Abilities, Arc<Route>)>,
}

impl Endpoint {
    pub(super) fn new(
        schema: &Arc<Schema>,
        index: usize,
        handlers: impl Iterator<Item = (&'static dyn Envelope, super::Handler)>,
    ) -> Self {
        let routes = handlers.map(|(envelope, handler)| {
            let mut route = envelope.route(schema, &schema.methods[index]);
            route.method = Some((Arc::clone(schema), index));
            route.handler = Some(handler);
            (envelope.name(), envelope.abilities(), Arc::new(route))
        });
        Self(Arc::new(EndpointRoutes {
            schema: Arc::clone(schema),
            index,
            routes: routes.collect(),
        }))
    }

    /// The service that the method belongs to.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.0.schema
    }

    /// The method.
    pub fn method(&self) -> &Method {
        &self.0.schema.methods[self.0.index]
    }

    /// The route that runs `request`, if `codec` can carry this method safely.
    #[inline]
    pub(super) fn route_for(&self, codec: &str, request: &Request) -> Result<Arc<Route>, Error> {
        let method = self.method();
        let incompatible = |why: &dyn fmt::Display| {
            let message = format!("{} is not served in {codec}: {why}", method.full_name);
            Error::not_run(Code::Incompatible, message)
        };
        let Some((_, abilities, route)) = self.0.routes.iter().find(|(name, ..)| *name == codec)
        else {
            return Err(incompatible(&"the service does not have that codec"));
        };
        abilities.check_streams(codec, method)?;
        match &method.fingerprint {
            _ if abilities.names => {}
            Ok(ours) if request.route.fingerprint == Some(*ours) => {}
            Ok(_) => return Err(incompatible(&differing_types(self.schema(), method))),
            Err(unproved) => return Err(incompatible(unproved)),
        }
        Ok(Arc::clone(route))
    }
}

fn differing_types(schema: &Schema, method: &Method) -> String {
    format!("the caller's types differ from the server's `{}`", schema.signature(method))
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Endpoint").field(&self.method().full_name).finish()
    }
}

/// The services that a document can reach at one path.
#[derive(Debug, Default)]
pub struct Scope {
    schemas: Vec<Arc<Schema>>,
    endpoints: Vec<Endpoint>,
    by_name: FxHashMap<String, Endpoint>,
    by_element: FxHashMap<String, Vec<Endpoint>>,
}

impl Scope {
    /// The services, in the order in which they were added.
    pub fn schemas(&self) -> &[Arc<Schema>] {
        &self.schemas
    }

    /// The methods of all the services.
    pub fn endpoints(&self) -> &[Endpoint] {
        &self.endpoints
    }

    /// The method named `Shop.add`, or at the service's own path also plain `add`.
    pub fn find(&self, name: &str) -> Result<&Endpoint, Error> {
        self.by_name.get(name).ok_or_else(|| unknown_method(name))
    }

    /// The methods whose SOAP request is an element of this local name, in any namespace. The
    /// empty name finds those whose Body is empty.
    pub fn find_element(&self, local_name: &str) -> &[Endpoint] {
        self.by_element.get(local_name).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, schema: &Arc<Schema>, endpoints: &[Endpoint]) -> Result<(), Error> {
        self.schemas.push(Arc::clone(schema));
        for endpoint in endpoints {
            let method = endpoint.method();
            if self.by_name.insert(method.full_name.clone(), endpoint.clone()).is_some() {
                return Err(clash("methods are named", &method.full_name));
            }
            let mut names: Vec<_> =
                schema.request_elements(method).into_iter().map(|it| it.local).collect();
            names.sort_unstable();
            names.dedup();
            for name in names {
                self.by_element.entry(name).or_default().push(endpoint.clone());
            }
            self.endpoints.push(endpoint.clone());
        }
        Ok(())
    }
}

/// Every method of a router. The keys are the server's own, so a fast hash is safe.
#[derive(Default)]
pub(super) struct Directory {
    by_target: FxHashMap<String, Endpoint>,
    root: Scope,
    by_path: FxHashMap<String, Scope>,
}

impl Directory {
    /// Adds a service at `path`, or at its name and to the root.
    pub(super) fn add(
        &mut self,
        path: Option<&str>,
        schema: &Arc<Schema>,
        endpoints: &[Endpoint],
    ) -> Result<(), Error> {
        let base = path.map_or(&*schema.name, |path| path.trim_matches('/'));
        let within = |rest: &str| format!("{base}/{rest}").trim_start_matches('/').to_owned();
        let mut own = Scope::default();
        own.add(schema, endpoints)?;
        for endpoint in endpoints {
            let method = endpoint.method();
            own.by_name.entry(method.name.clone()).or_insert_with(|| endpoint.clone());
            self.by_target.insert(within(&method.name), endpoint.clone());
            // A client appends the whole target to the path of its address.
            self.by_target.insert(within(&schema.target(method)), endpoint.clone());
        }
        if self.by_path.insert(base.to_owned(), own).is_some() {
            return Err(clash("services are at the path", base));
        }
        if path.is_none() { self.root.add(schema, endpoints) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn find_target(&self, target: &str) -> Result<&Endpoint, Error> {
        let under_the_root = || self.by_target.get(target.strip_prefix("RPC2/")?);
        self.by_target.get(target).or_else(under_the_root).ok_or_else(|| unknown_method(target))
    }

    pub(super) fn scope(&self, target: &str) -> Option<&Scope> {
        let target = target.trim_end_matches('/');
        self.by_path.get(target).or(matches!(target, "" | "RPC2").then_some(&self.root))
    }
}

fn unknown_method(name: &str) -> Error {
    let shown: String = name.chars().take(200).collect();
    Error::not_run(Code::UnknownMethod, format!("there is no method {shown:?}"))
}

fn clash(what: &str, name: &str) -> Error {
    let remedy = "rename one, or mount it elsewhere with `service_at`";
    Error::not_run(Code::InvalidArgument, format!("two {what} {name:?}: {remedy}"))
}
