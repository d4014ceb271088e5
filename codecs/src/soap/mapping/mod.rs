//! How a service's types look in XML. The SOAP codec and the WSDL writer both work from it, so
//! the two cannot disagree.

mod build;
mod imported;
mod name;
mod simple;

use std::ops::Index;
use std::sync::Arc;

use farcall_core::schema::{Method, QName, Schema, XmlPlace};
pub(super) use name::split_expanded;
pub use name::{escape_name, unescape_name};
pub use simple::Simple;

/// The namespace of the types that mark a self-describing value.
pub const ANY_NAMESPACE: &str = "urn:farcall:any";
/// The `xsi:type` of a self-describing list, whose children are `item`s.
pub const ANY_LIST: &str = "anyList";
/// The `xsi:type` of a self-describing struct or map, whose children are named by its keys.
pub const ANY_STRUCT: &str = "anyStruct";

/// The elements and types of one service.
#[derive(Debug)]
#[non_exhaustive]
pub struct Mapping {
    /// Every type, indexed by [`ShapeId`].
    pub shapes: Vec<Shape>,
    /// One for each method of the schema.
    pub operations: Vec<Operation>,
    /// The header blocks of requests.
    pub headers: Vec<Member>,
    /// The header blocks of replies.
    pub reply_headers: Vec<Member>,
    /// The namespaces in use, the service's first.
    pub namespaces: Vec<String>,
    pub(super) roles: Vec<String>,
    /// The schema was read from a WSDL. A message then declares only the namespaces that it uses.
    pub(super) is_imported: bool,
}

impl Mapping {
    /// The mapping of `schema`, which is worked out once.
    #[inline]
    pub fn of(schema: &Schema) -> &Arc<Self> {
        schema.derived(|schema| {
            let build = if schema.xml.imported { imported::mapping } else { build::mapping };
            Arc::new(build(schema))
        })
    }

    /// The prefix that stands for one of the [`namespaces`](Self::namespaces).
    pub fn prefix(&self, namespace: &str) -> String {
        prefix_among(&self.namespaces, namespace)
    }

    #[inline]
    pub(super) fn operation(&self, schema: &Schema, method: &Method) -> &Operation {
        let by_name = || schema.methods.iter().position(|known| known.name == method.name);
        let index = schema.methods.element_offset(method).or_else(by_name);
        &self.operations[index.expect("the method is one of the schema's")]
    }

    pub(super) fn header(&self, namespace: &str, local: &str) -> Option<&Member> {
        let mut declared = self.headers.iter().chain(&self.reply_headers);
        declared.find(|header| header.name.local == local && header.name.namespace == namespace)
    }
}

fn prefix_among(namespaces: &[String], namespace: &str) -> String {
    prefix_at(namespaces.iter().position(|known| known == namespace).unwrap_or(0))
}

/// The prefix of the namespace at `index` of [`Mapping::namespaces`].
pub(super) fn prefix_at(index: usize) -> String {
    if index == 0 { "tns".into() } else { format!("ns{index}") }
}

impl Index<ShapeId> for Mapping {
    type Output = Shape;

    #[inline]
    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0]
    }
}

/// The elements of one method.
#[derive(Debug)]
#[non_exhaustive]
pub struct Operation {
    /// The element in the request's Body.
    pub request: Member,
    /// The element in the reply's Body.
    pub response: Member,
    /// The element in a fault's detail that holds the method's own error.
    pub fault: Option<Member>,
    /// The one child of `response`, unless the result is `()` or is that element itself.
    pub(super) result: Option<Member>,
    /// It is called by its expanded name and with no schema, so the service is not ours.
    pub(super) is_foreign: bool,
}

/// The place of a type in [`Mapping::shapes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(usize);

impl ShapeId {
    const ANY: Self = Self(0);
}

/// What an element or an attribute holds.
#[derive(Debug)]
pub enum Shape {
    /// Text of a built-in type.
    Simple(Simple),
    /// One of these texts.
    Enumeration(QName, Vec<String>),
    /// Elements and attributes.
    Complex(Complex),
    /// Anything, with `xsi:type` to say what.
    Any,
}

impl Shape {
    pub(super) fn complex(&self, kind: Kind) -> Option<&Complex> {
        match self {
            Self::Complex(complex) if complex.kind == kind => Some(complex),
            _ => None,
        }
    }

    /// What it is, for an error message.
    pub(super) fn describe(&self) -> &str {
        match self {
            Self::Simple(simple) => simple.xsd_name(),
            Self::Enumeration(name, _) | Self::Complex(Complex { name, .. }) => &name.local,
            Self::Any => "anyType",
        }
    }
}

/// A named type with members.
#[derive(Debug)]
#[non_exhaustive]
pub struct Complex {
    /// No other type has it, even if case is ignored.
    pub name: QName,
    /// What it stands for.
    pub kind: Kind,
    /// In the order in which they are written. Each is in the type's namespace or in none.
    pub members: Vec<Member>,
    pub(super) is_imported: bool,
    /// XML Schema does not know its name.
    pub(super) is_anonymous: bool,
    /// There may be text between its children.
    pub(super) is_mixed: bool,
    /// Its members are the parts of an rpc request, so no other element may be passed over.
    pub(super) are_parts: bool,
}

impl Complex {
    fn new(name: QName, kind: Kind, members: Vec<Member>) -> Self {
        Self {
            name,
            kind,
            members,
            is_imported: false,
            is_anonymous: false,
            is_mixed: false,
            are_parts: false,
        }
    }
}

/// What a [`Complex`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `()`, with no members.
    Unit,
    /// A struct, or the arguments of a call.
    Record,
    /// A tuple, or the key and the value of a map's entry.
    Tuple,
    /// A list inside an element of its own. The one member is the item.
    List,
    /// A map. The one member is the entry.
    Map,
    /// An enum with data. Exactly one member is there.
    Choice,
    /// A type with others derived from it. Each member has the name and the shape of one type.
    Derived,
    /// An `xs:list`. The one member is the item.
    Words,
    /// An array of SOAP encoding with this many dimensions. The one member is the item.
    Array(u8),
    /// An `xs:any` or an `xs:anyType`.
    Xml,
    /// An `xs:anyAttribute`.
    Attributes,
}

/// An element or an attribute.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// Its name in XML.
    pub name: QName,
    /// What it holds.
    pub shape: ShapeId,
    /// Where it stands in its parent.
    pub place: XmlPlace,
    /// How often it is there.
    pub occurs: Occurs,
    /// Whether a null is written with `xsi:nil`.
    pub nillable: bool,
    /// Its name in serde, and the other names that are read as it.
    pub(super) field: String,
    pub(super) aliases: Vec<String>,
    /// It is `None` when it is not there.
    pub(super) is_option: bool,
    /// No other element of its parent has its local name.
    pub(super) is_predictable: bool,
    /// The start tag without its `>`, or for an attribute all up to the value.
    pub(super) open: String,
    pub(super) close: String,
    /// In an import: the place of its namespace in the mapping, if that needs declaring.
    pub(super) declared: Option<usize>,
    /// In an import: a group that it is in cannot go on without it.
    pub(super) is_required: bool,
    /// It is the group of mixed content.
    pub(super) holds_text: bool,
    /// The text that an empty element or a missing attribute stands for.
    pub(super) default: Option<String>,
    /// Its declared type, for SOAP encoding.
    pub(super) xsd_type: Option<QName>,
}

/// How often a [`Member`] is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occurs {
    /// Exactly once.
    Once,
    /// Once or not at all.
    Optional,
    /// Once for each item of a list.
    Repeated,
}

impl Member {
    /// An unqualified element that no schema describes.
    pub(super) fn any(local: &str) -> Self {
        let (open, close) = (format!("<{local}"), format!("</{local}>"));
        Self { name: QName::new("", local), nillable: true, open, close, ..Self::blank() }
    }

    /// An element with no name and no tags yet.
    pub(super) fn blank() -> Self {
        Self {
            name: QName::default(),
            shape: ShapeId::ANY,
            place: XmlPlace::Element,
            occurs: Occurs::Once,
            nillable: false,
            field: String::new(),
            aliases: Vec::new(),
            is_option: false,
            is_predictable: true,
            open: String::new(),
            close: String::new(),
            declared: None,
            is_required: true,
            holds_text: false,
            default: None,
            xsd_type: None,
        }
    }

    pub(super) fn make_attribute(&mut self) {
        self.place = XmlPlace::Attribute;
        self.name.namespace.clear();
        (self.open, self.close) = (format!(" {}=\"", self.name.local), "\"".into());
        if std::mem::take(&mut self.nillable) {
            // An attribute has no other way to say `None`.
            (self.occurs, self.is_option) = (Occurs::Optional, true);
        }
    }

    pub(super) fn make_text(&mut self) {
        (self.place, self.open, self.close) = (XmlPlace::Text, String::new(), String::new());
        (self.occurs, self.nillable) = (Occurs::Once, false);
    }

    /// Makes the tags those of `local` in `namespace`, which the start tag then declares.
    pub(super) fn retag(&mut self, namespace: &str, local: &str) {
        let prefix = if namespace.is_empty() { "" } else { "own:" };
        self.open.clear();
        self.open.extend(["<", prefix, local]);
        self.close.clear();
        self.close.extend(["</", prefix, local, ">"]);
        if !namespace.is_empty() {
            self.open += &declaration("own", namespace);
        }
    }
}

/// ` xmlns:prefix="namespace"`.
pub(super) fn declaration(prefix: &str, namespace: &str) -> String {
    format!(" xmlns:{prefix}=\"{}\"", crate::xml::attribute_lossy(namespace))
}
