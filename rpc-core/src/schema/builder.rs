//! Building the schema of a trait from its serde types.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Field, Header, Method, QName, Schema, Struct, Type, TypeId, XmlOperation};
use crate::SoapHeader;

/// Collects the methods of a service, tracing their types. The service macro drives it.
#[derive(Debug)]
pub struct SchemaBuilder {
    schema: Schema,
}

impl SchemaBuilder {
    /// Starts a service, in the namespace `urn:` and its name.
    pub fn new(name: &str, doc: &str) -> Self {
        let mut schema = Schema { name: name.into(), doc: doc.into(), ..Schema::default() };
        schema.xml.namespace = format!("urn:{name}");
        Self { schema }
    }

    /// Starts a method that takes nothing and returns `()`.
    pub fn method(&mut self, name: &str, full_name: &str, doc: &str) -> MethodBuilder<'_> {
        let unit = self.trace::<()>();
        let method = Method {
            name: name.into(),
            full_name: full_name.into(),
            doc: doc.into(),
            params: unit,
            stream_param: None,
            result: unit,
            stream_result: false,
            error: None,
            idempotent: false,
            oneway: false,
            fingerprint: Err("its types are not traced".into()),
            xml: XmlOperation::default(),
        };
        MethodBuilder { service: self, method, params: Some(Vec::new()) }
    }

    /// Declares a SOAP header block that the service understands.
    pub fn header<H: SoapHeader>(&mut self) {
        let header = Header { name: QName::new(H::NAMESPACE, H::NAME), ty: self.trace::<H>() };
        self.schema.xml.headers.push(header);
    }

    /// Adds `T`, and every type in it, to the schema.
    pub fn trace<T: DeserializeOwned>(&mut self) -> TypeId {
        self.add(Type::Any)
    }

    /// The schema of the methods added.
    pub fn finish(self) -> Schema {
        self.schema
    }

    fn add(&mut self, ty: Type) -> TypeId {
        self.schema.types.push(ty);
        TypeId::new(self.schema.types.len() - 1)
    }
}

/// A method that is being described.
#[derive(Debug)]
#[must_use = "the method is added by `finish`"]
pub struct MethodBuilder<'a> {
    service: &'a mut SchemaBuilder,
    method: Method,
    params: Option<Vec<Field>>,
}

impl MethodBuilder<'_> {
    /// Adds a parameter.
    pub fn param<T: Serialize + DeserializeOwned>(mut self, name: &str) -> Self {
        let field = Field::new(name, self.service.trace::<T>());
        self.params.get_or_insert_default().push(field);
        self
    }

    /// Lets the arguments be any list or struct, for a call by name.
    pub fn any_params(mut self) -> Self {
        self.params = None;
        self
    }

    /// Adds the stream parameter, with items of `T`.
    pub fn stream_param<T: Serialize + DeserializeOwned>(mut self) -> Self {
        self.method.stream_param = Some(self.service.trace::<T>());
        self
    }

    /// Sets the result.
    pub fn result<T: Serialize + DeserializeOwned>(self) -> Self {
        self.unproved_result::<T>()
    }

    /// Sets a result that is only ever read, so that no codec without names can be proved for it.
    pub fn unproved_result<T: DeserializeOwned>(mut self) -> Self {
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
        self.method.error = Some(self.service.trace::<E>());
        self
    }

    /// Adds the method to the service, and gives it back for its flags and XML facts to be set.
    pub fn finish<'a>(mut self) -> &'a mut Method
    where
        Self: 'a,
    {
        let params = |fields| Type::Struct(Struct::new(&self.method.name, fields));
        self.method.params = self.service.add(self.params.map_or(Type::Any, params));
        self.service.schema.methods.push_mut(self.method)
    }
}
