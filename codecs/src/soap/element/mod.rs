//! XML that a schema leaves open: `xs:any`, `xs:anyType` and `xs:anyAttribute`.

mod attributes;
mod read;
mod write;

use std::borrow::Cow;
use std::marker::PhantomData;
use std::str::FromStr;
use std::sync::LazyLock;

pub use attributes::Attributes;
pub(super) use attributes::{XMLNS, name_from};
use farcall_core::schema::{QName, Schema};
use farcall_core::{Code, Error, Limits};
pub(super) use read::prefixes_in;
use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::attributes::is_called;
use super::de::Decoder;
use super::mapping::{Mapping, Shape};
use crate::xml::{self, Reader, XSI};

/// The one member of the struct that an element is to serde. It holds the element's XML.
pub(super) const XML_KEY: &str = "$xml";

/// An element with all that it holds, and with the namespaces that it and its values use.
///
/// A name is `{namespace}local`. A bare `local` builds a name in no namespace, and finds one in
/// any. To serde, and so in a dynamic value, an element is `{"$xml": "<its XML/>"}`. As the value of
/// an `xs:anyType` it is written under the name that the schema gives it.
///
/// ```
/// # use farcall_codecs::Element;
/// #[derive(serde::Deserialize)]
/// #[serde(rename_all = "PascalCase")]
/// struct Account { name: String, employees: u32 }
///
/// let record = Element::new("{urn:crm}Account")
///     .with_child(Element::new("{urn:crm}Name").with_text("Smith & Sons"))
///     .with_child(Element::new("{urn:crm}Employees").with_text("12"));
/// assert_eq!(record.child("Name").unwrap().text(), "Smith & Sons");
/// assert_eq!(record.decode::<Account>()?.employees, 12);
/// # Ok::<(), farcall_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    name: QName,
    attributes: Attributes,
    content: Vec<Node>,
}

/// A part of the content of an [`Element`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// A child.
    Element(Element),
    /// Text, white space included.
    Text(String),
}

impl Element {
    /// An empty element.
    pub fn new(name: &str) -> Self {
        Self { name: name_from(name), attributes: Attributes::new(), content: Vec::new() }
    }

    /// Sets an attribute.
    pub fn with_attribute(mut self, name: &str, value: impl Into<String>) -> Self {
        self.attributes.insert(name, value);
        self
    }

    /// Declares a prefix that an attribute's value or the text uses, as a QName or a path does.
    pub fn with_prefix(mut self, prefix: &str, namespace: &str) -> Self {
        self.attributes.set(QName::new(XMLNS, prefix), namespace.into());
        self
    }

    /// Sets `xsi:type`.
    pub fn with_type(mut self, name: &str) -> Self {
        self.set_type(&name_from(name));
        self
    }

    /// Makes it `xsi:nil`.
    pub fn with_nil(mut self) -> Self {
        self.attributes.set(QName::new(XSI, "nil"), "true".into());
        self
    }

    /// Appends text.
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        match (text.into(), self.content.last_mut()) {
            (text, Some(Node::Text(last))) => last.push_str(&text),
            (text, _) if text.is_empty() => {}
            (text, _) => self.content.push(Node::Text(text)),
        }
        self
    }

    /// Appends a child.
    pub fn with_child(self, child: Self) -> Self {
        self.with_children([child])
    }

    /// Appends children, such as the wildcard elements of a record that is to be decoded as one.
    pub fn with_children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.content.extend(children.into_iter().map(Node::Element));
        self
    }

    /// The element's name.
    pub fn name(&self) -> &QName {
        &self.name
    }

    /// Whether it has this name.
    pub fn is(&self, name: &str) -> bool {
        is_called(&self.name, name)
    }

    /// Its attributes.
    pub fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    /// The value of an attribute.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name)
    }

    /// The name that `prefix:local` in its text or in an attribute's value stands for.
    pub fn resolve(&self, name: &str) -> Option<QName> {
        self.attributes.resolve(name)
    }

    /// The type that its `xsi:type` names.
    pub fn xsi_type(&self) -> Option<QName> {
        self.resolve(self.attributes.exactly(XSI, "type")?)
    }

    /// Whether it is `xsi:nil`.
    pub fn is_nil(&self) -> bool {
        matches!(self.attributes.exactly(XSI, "nil").map(str::trim), Some("true" | "1"))
    }

    /// Its children and its text, in order.
    pub fn content(&self) -> &[Node] {
        &self.content
    }

    /// Its own text, without that of its children.
    pub fn text(&self) -> Cow<'_, str> {
        self.content.iter().fold(Cow::Borrowed(""), |all, node| match node {
            Node::Text(text) => all + text.as_str(),
            Node::Element(_) => all,
        })
    }

    /// Its children.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.content.iter().filter_map(|node| match node {
            Node::Element(child) => Some(child),
            Node::Text(_) => None,
        })
    }

    /// Its first child of this name.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children().find(|child| child.is(name))
    }

    /// The elements of this name at any depth, itself included, in the order of the document.
    pub fn find_all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        let mut pending = vec![self];
        let all = std::iter::from_fn(move || {
            pending.pop().inspect(|element| pending.extend(element.children().rev()))
        });
        all.filter(move |element| element.is(name))
    }

    /// Reads it as `T`, whose fields are its children and attributes by their local names.
    ///
    /// # Errors
    ///
    /// If it does not fit `T`.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Error> {
        static NO_SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::default);
        let text = self.to_xml()?;
        let mut reader = Reader::new(&text, &Limits::default());
        reader.root().map_err(invalid)?;
        let mut decoder = Decoder::new(reader, Mapping::of(&NO_SCHEMA));
        decoder.is_literal = true;
        let found = decoder.element(&Shape::Any).map_err(invalid)?;
        decoder.read(PhantomData, found).map_err(invalid)
    }

    /// Its XML, which declares every namespace that it needs. [`str::parse`] reads that back.
    ///
    /// # Errors
    ///
    /// If it has a name or a character that XML cannot carry.
    pub fn to_xml(&self) -> Result<String, Error> {
        self.text_of_xml().map_err(invalid)
    }

    pub(super) fn text_of_xml(&self) -> xml::Result<String> {
        let mut out = Vec::new();
        self.write(&mut out, &self.name, "")?;
        Ok(String::from_utf8(out).expect("only text was written"))
    }

    fn set_type(&mut self, QName { namespace, local }: &QName) {
        let mut name = local.clone();
        if !namespace.is_empty() {
            name = format!("{}:{local}", self.attributes.declare("type", namespace));
        }
        self.attributes.set(QName::new(XSI, "type"), name);
    }
}

fn invalid(cause: xml::Error) -> Error {
    Error::new(Code::InvalidArgument, cause.to_string())
}

/// An empty `<value/>`, for an `xs:anyType` that holds nothing.
impl Default for Element {
    fn default() -> Self {
        Self::new("value")
    }
}

impl FromStr for Element {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text).map_err(invalid)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Element")]
struct Spelled {
    #[serde(rename = "$xml")]
    xml: String,
}

impl Serialize for Element {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Spelled { xml: self.text_of_xml().map_err(S::Error::custom)? }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Element {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&Spelled::deserialize(deserializer)?.xml).map_err(D::Error::custom)
    }
}
