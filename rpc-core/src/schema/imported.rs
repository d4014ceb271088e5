//! What a WSDL can say, and a Rust trait cannot.

use serde::{Deserialize, Serialize};

use super::{Method, QName, Schema, Type, TypeId, XmlField, XmlPlace};

impl Schema {
    /// The elements that may come first in the Body of a SOAP request for `method`. An empty Body
    /// has the empty name.
    pub fn request_elements(&self, method: &Method) -> Vec<QName> {
        let own = || QName::new(&self.xml.namespace, &method.name);
        let element = |name: &String, facts: &XmlField| {
            let namespace = facts.namespace.as_deref().unwrap_or_default();
            QName::new(namespace, facts.name.as_ref().unwrap_or(name))
        };
        match (method.xml.style, self.params(method).and_then(<[_]>::first)) {
            _ if !self.xml.imported => vec![own()],
            (Style::Wrapped | Style::Rpc, _) => {
                vec![method.xml.request.clone().unwrap_or_else(own)]
            }
            (Style::Bare, None) => vec![QName::default()],
            (Style::Bare, Some(first)) => match (first.xml.place, &self[first.ty]) {
                (XmlPlace::Group, Type::Enum(choice)) => {
                    choice.variants.iter().map(|it| element(&it.name, &it.xml)).collect()
                }
                _ => vec![element(&first.name, &first.xml)],
            },
        }
    }
}

/// An endpoint that a WSDL names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Port {
    /// The port's name.
    pub name: String,
    /// Whether it speaks SOAP 1.2, and not 1.1.
    pub soap12: bool,
    /// Its address, which may be any text.
    pub address: String,
}

impl Port {
    /// The port `name` at `address`.
    pub fn new(name: impl Into<String>, soap12: bool, address: impl Into<String>) -> Self {
        Self { name: name.into(), soap12, address: address.into() }
    }
}

/// How the parameters and the result of a method stand in the Body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    /// As the children of one element that the schema declares.
    #[default]
    Wrapped,
    /// Each as an element of the Body.
    Bare,
    /// As the children of one element that is named after the operation.
    Rpc,
}

/// What the variants of an enum stand for in XML.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EnumKind {
    /// Those of a Rust enum.
    #[default]
    Plain,
    /// The values of a simple type. Any other text is the newtype variant [`OTHER`](Self::OTHER),
    /// and in a dynamic value just the text.
    Enumeration,
    /// One element each, or a run of them: a choice, a substitution group, or a method's faults.
    Choice,
    /// The structs that may stand for a declared type, told apart by `xsi:type`. The enum has the
    /// declared type's name and namespace, and that type comes first unless it is abstract. A
    /// dynamic value is the struct, with the member [`TYPE`](Self::TYPE).
    Derived,
}

impl EnumKind {
    /// Serde's name for the variant of an enumeration that holds a value the schema does not list.
    pub const OTHER: &str = "$other";
    /// The member of a dynamic value that names its derived type, as `{namespace}local` or `local`.
    pub const TYPE: &str = "$type";
}

/// A type of XML Schema that serde's data model does not tell from another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum XmlValue {
    /// `xs:hexBinary`, which is bytes.
    Hex,
    /// `xs:list`, which is a sequence of this simple type.
    Words(TypeId),
    /// An array of SOAP encoding, which is a sequence nested once for each dimension.
    Array {
        /// The type of the innermost items.
        item: TypeId,
        /// That type's name.
        item_type: QName,
        /// How many indices an item has.
        dimensions: u8,
    },
    /// Any element: `xs:any` in the place of a group, or else the content of an `xs:anyType`.
    Element,
    /// `xs:anyAttribute`.
    Attributes,
}
