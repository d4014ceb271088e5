//! Building the schema of a trait from its serde types.

use std::{any, fmt};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::layout::Layout;
use super::trace::{Catalog, Prover, Root};
use super::{Field, Header, Method, QName, Schema, Struct, Type, TypeId};
use crate::SoapHeader;

/// Collects the methods of a service, tracing their types. The service macro drives it.
pub struct SchemaBuilder {
    schema: Schema,
    catalog: Catalog,
    prover: Prover,
    layouts: FxHashMap<any::TypeId, Result<Layout, String>>,
}

impl SchemaBuilder {
    /// Starts a service, in the namespace `urn:` and its name.
    pub fn new(name: &str, doc: &str) -> Self {
        let mut schema = Schema { name: name.into(), doc: doc.into(), ..Schema::default() };
        schema.xml.namespace = format!("urn:{name}");
        let (catalog, prover, layouts) = Default::default();
        Self { schema, catalog, prover, layouts }
    }

    /// Starts a method that takes nothing and returns `()`.
    pub fn method(&mut self, name: &str, full_name: &str, doc: &str) -> MethodBuilder<'_> {
        let unit = self.catalog.leaf(Type::Unit);
        let method = Method {
            full_name: full_name.into(),
            doc: doc.into(),
            ..Method::new(name, unit, unit)
        };
        let roots =
            Roots { params: Vec::new(), items: None, result: Some(Root::of::<()>()), error: None };
        MethodBuilder { service: self, method, params: Some(Vec::new()), roots }
    }

    /// Declares a SOAP header block that the service understands.
    pub fn header<H: SoapHeader>(&mut self) {
        let header = Header {
            name: QName::new(H::NAMESPACE, H::NAME),
            ty: self.catalog.trace(Root::of::<H>()),
        };
        self.schema.xml.headers.push(header);
    }

    /// Adds `T`, and every type in it, to the schema.
    pub fn trace<T: DeserializeOwned>(&mut self) -> TypeId {
        self.catalog.trace(Root::read_only::<T>())
    }

    /// The schema of the methods added.
    pub fn finish(self) -> Schema {
        Schema { types: self.catalog.types, ..self.schema }
    }

    fn layout(&mut self, root: Root) -> Result<&Layout, String> {
        self.layouts
            .entry(root.id)
            .or_insert_with(|| self.prover.prove(root))
            .as_ref()
            .map_err(Clone::clone)
    }
}

impl fmt::Debug for SchemaBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SchemaBuilder").field("service", &self.schema.name).finish_non_exhaustive()
    }
}

/// The types that a method's fingerprint covers.
#[derive(Debug)]
struct Roots {
    params: Vec<Root>,
    items: Option<Root>,
    /// Nothing for a type that is only read.
    result: Option<Root>,
    error: Option<Root>,
}

/// A method that is being described.
#[derive(Debug)]
#[must_use = "the method is added by `finish`"]
pub struct MethodBuilder<'a> {
    service: &'a mut SchemaBuilder,
    method: Method,
    params: Option<Vec<Field>>,
    roots: Roots,
}

impl MethodBuilder<'_> {
    /// Adds a parameter.
    pub fn param<T: Serialize + DeserializeOwned>(self, name: &str) -> Self {
        self.with_param(name, Root::of::<T>())
    }

    /// Lets the arguments be any list or struct, for a call by name.
    pub fn any_params(mut self) -> Self {
        self.params = None;
        self
    }

    /// Adds the stream parameter, with items of `T`.
    pub fn stream_param<T: Serialize + DeserializeOwned>(mut self) -> Self {
        let root = *self.roots.items.insert(Root::of::<T>());
        self.method.stream_param = Some(self.service.catalog.trace(root));
        self
    }

    /// Sets the result.
    pub fn result<T: Serialize + DeserializeOwned>(mut self) -> Self {
        let root = *self.roots.result.insert(Root::of::<T>());
        self.method.result = self.service.catalog.trace(root);
        self
    }

    /// Sets a result that is only ever read, so that no codec without names can be proved for it.
    pub fn unproved_result<T: DeserializeOwned>(mut self) -> Self {
        self.roots.result = None;
        self.method.result = self.service.trace::<T>();
        self
    }

    /// Sets the result to a stream with items of `T`.
    pub fn stream_result<T: Serialize + DeserializeOwned>(mut self) -> Self {
        self.method.stream_result = true;
        self.result::<T>()
    }

    /// Sets the error type.
    pub fn error<E: Serialize + DeserializeOwned>(mut self) -> Self {
        let root = *self.roots.error.insert(Root::of::<E>());
        self.method.error = Some(self.service.catalog.trace(root));
        self
    }

    /// Adds the method to the service, and gives it back for its flags and XML facts to be set.
    pub fn finish<'a>(mut self) -> &'a mut Method
    where
        Self: 'a,
    {
        self.method.fingerprint = self.layout().map(|layout| layout.fingerprint());
        let catalog = &mut self.service.catalog;
        self.method.params = match self.params {
            Some(fields) => catalog.add(Type::Struct(Struct::new(&self.method.name, fields))),
            None => catalog.leaf(Type::Any),
        };
        self.service.schema.methods.push_mut(self.method)
    }

    fn with_param(mut self, name: &str, root: Root) -> Self {
        let ty = self.service.catalog.trace(root);
        let required = !matches!(self.service.catalog.types[ty.index()], Type::Option(_));
        let field = Field { required, defaults_to_none: !required, ..Field::new(name, ty) };
        self.params.get_or_insert_default().push(field);
        self.roots.params.push(root);
        self
    }

    fn layout(&mut self) -> Result<Layout, String> {
        let (Some(fields), Some(result)) = (&self.params, self.roots.result) else {
            return Err("a call by name does not know the method's types".into());
        };
        let mut params = Layout::new("struct");
        for (field, root) in fields.iter().zip(&self.roots.params) {
            params.push(&field.name, self.service.layout(*root)?);
        }
        let mut method = Layout::new("method");
        method.push("params", &params);
        let reply = if self.method.stream_result { "results" } else { "result" };
        let rest =
            [("items", self.roots.items), (reply, Some(result)), ("error", self.roots.error)];
        for (name, root) in rest {
            if let Some(root) = root {
                method.push(name, self.service.layout(root)?);
            }
        }
        Ok(method)
    }
}
