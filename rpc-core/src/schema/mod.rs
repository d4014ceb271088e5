//! The description of a service that codecs, fingerprints and WSDL all work from.

mod builder;
mod derived;
mod example;
mod imported;
mod layout;
mod references;
mod spelling;
mod trace;
mod types;
mod xml;

use std::ops::Index;

pub use builder::{MethodBuilder, SchemaBuilder};
pub use example::{example, example_result};
pub use imported::{EnumKind, Port, Style, XmlValue};
use serde::{Deserialize, Serialize};
pub use spelling::did_you_mean;
pub use types::{Enum, Field, Integer, Struct, Text, Type, TypeId, Variant};
pub use xml::{Header, QName, XmlField, XmlOperation, XmlPlace, XmlService, XmlType};

/// A service: its methods, and the graph of the types that they use.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The service's name on the wire.
    pub name: String,
    /// The trait's documentation.
    pub doc: String,
    /// The methods, in the order of the trait.
    pub methods: Vec<Method>,
    /// Every type, indexed by [`TypeId`].
    pub types: Vec<Type>,
    /// The XML-RPC and JSON-RPC fault code of each error variant that has one of its own.
    pub fault_codes: Vec<(String, i32)>,
    /// Whether a JSON-RPC client gives the arguments by position, and not by name.
    pub positional: bool,
    /// What SOAP needs to know.
    pub xml: XmlService,
    #[serde(skip)]
    derived: derived::Derived,
}

/// One method of a service.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Method {
    /// The method's own name on the wire: `add`.
    pub name: String,
    /// The name in XML-RPC and JSON-RPC: `Shop.add`.
    pub full_name: String,
    /// The method's documentation.
    pub doc: String,
    /// A [`Type::Struct`] with a field for each parameter but a stream. In a call by name, whose
    /// arguments are any list or struct, [`Type::Any`].
    pub params: TypeId,
    /// The items of the stream parameter.
    pub stream_param: Option<TypeId>,
    /// The result, or with `stream_result` its items.
    pub result: TypeId,
    /// Whether the result is a stream.
    pub stream_result: bool,
    /// The method's own error type.
    pub error: Option<TypeId>,
    /// Whether running it twice, or stopping it halfway, does no harm.
    pub idempotent: bool,
    /// Whether the caller waits for no reply.
    pub oneway: bool,
    /// A hash of the layout of parameters, result and error, where a codec without field names is
    /// proved to carry them. Otherwise why it is not, naming the type.
    pub fingerprint: Result<u64, String>,
    /// What SOAP needs to know.
    pub xml: XmlOperation,
}

impl Schema {
    /// A service with no methods yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The method with this [`name`](Method::name).
    pub fn method(&self, name: &str) -> Option<&Method> {
        self.methods.iter().find(|method| method.name == name)
    }

    /// The parameters of `method`, or `None` if they can be anything.
    pub fn params(&self, method: &Method) -> Option<&[Field]> {
        match &self[method.params] {
            Type::Struct(params) => Some(&params.fields),
            _ => None,
        }
    }

    /// Where `method` is reached in a codec of bare values: `Shop/add`.
    pub fn target(&self, method: &Method) -> String {
        format!("{}/{}", self.name, method.name)
    }

    /// What `derive` makes of this schema, worked out on first use: a codec's tables, say.
    pub fn derived<T: Send + Sync + 'static>(&self, derive: impl FnOnce(&Self) -> T) -> &T {
        self.derived.get_or_init(|| derive(self))
    }
}

impl Index<TypeId> for Schema {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }
}

impl Method {
    /// A unary method with no error of its own, which only self-describing codecs can carry.
    pub fn new(name: impl Into<String>, params: TypeId, result: TypeId) -> Self {
        let name = name.into();
        Self {
            full_name: name.clone(),
            name,
            doc: String::new(),
            params,
            stream_param: None,
            result,
            stream_result: false,
            error: None,
            idempotent: false,
            oneway: false,
            fingerprint: Err("its types are described, and not traced from Rust".into()),
            xml: XmlOperation::default(),
        }
    }

    /// Whether a parameter or the result is a stream.
    pub fn is_streaming(&self) -> bool {
        self.stream_result || self.stream_param.is_some()
    }

    /// Whether a cancellation drops its handler.
    pub(crate) fn can_be_torn(&self) -> bool {
        self.idempotent || self.is_streaming()
    }

    /// Whether it takes one message and answers with one.
    pub fn is_unary(&self) -> bool {
        !self.oneway && !self.is_streaming()
    }
}

/// What is left out of a written schema, to keep it small.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
