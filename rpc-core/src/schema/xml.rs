//! The facts about a service that only XML has, and that a trace cannot know.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{EnumKind, Port, Schema, Style, Type, TypeId, is_default};

/// An XML name with its namespace. It displays as `{namespace}local`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct QName {
    /// The namespace, or empty for none.
    pub namespace: String,
    /// The name within the namespace.
    pub local: String,
}

impl QName {
    /// The name `local` in `namespace`.
    pub fn new(namespace: impl Into<String>, local: impl Into<String>) -> Self {
        Self { namespace: namespace.into(), local: local.into() }
    }
}

impl fmt::Display for QName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.namespace.is_empty() {
            write!(f, "{{{}}}", self.namespace)?;
        }
        f.write_str(&self.local)
    }
}

/// The XML facts of a service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct XmlService {
    /// The target namespace.
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: String,
    /// The namespace of the structs and enums, if it is not the target namespace.
    #[serde(skip_serializing_if = "is_default")]
    pub types_namespace: Option<String>,
    /// Whether local elements are in the namespace, as in .NET, or in none, as in JAX-WS.
    #[serde(skip_serializing_if = "is_default")]
    pub qualified: bool,
    /// Whether a list is one element around its items, as in .NET, or a repeated element.
    #[serde(skip_serializing_if = "is_default")]
    pub wrapped_lists: bool,
    /// The header blocks of requests that the service understands.
    #[serde(skip_serializing_if = "is_default")]
    pub headers: Vec<Header>,
    /// The header blocks of replies that its clients understand.
    #[serde(skip_serializing_if = "is_default")]
    pub reply_headers: Vec<Header>,
    /// The actors or roles that the service plays besides the final receiver.
    #[serde(skip_serializing_if = "is_default")]
    pub roles: Vec<String>,
    /// Whether the schema was read from a WSDL, and so names every element and namespace itself.
    #[serde(skip_serializing_if = "is_default")]
    pub imported: bool,
    /// Where that WSDL says that the service is.
    #[serde(skip_serializing_if = "is_default")]
    pub ports: Vec<Port>,
}

/// A SOAP header block that a service declares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The block's element.
    pub name: QName,
    /// The block's content.
    pub ty: TypeId,
}

impl Header {
    /// The block `name`, with content of the type `ty`.
    pub fn new(name: QName, ty: TypeId) -> Self {
        Self { name, ty }
    }
}

/// The XML facts of a method.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct XmlOperation {
    /// The SOAP action.
    #[serde(skip_serializing_if = "is_default")]
    pub action: String,
    /// The WS-Addressing action of the request, if a WSDL gives one beside the SOAP action.
    #[serde(skip_serializing_if = "is_default")]
    pub request_action: Option<String>,
    /// The WS-Addressing action of the reply, if a WSDL gives one.
    #[serde(skip_serializing_if = "is_default")]
    pub reply_action: Option<String>,
    /// The element in the reply's Body, if it is not the method's name and `Response`.
    #[serde(skip_serializing_if = "is_default")]
    pub response: Option<String>,
    /// The result within that element. Its name is `return` unless set.
    #[serde(skip_serializing_if = "is_default")]
    pub result: XmlField,
    /// Whether the fields of the result, a struct, stand directly in that element.
    #[serde(skip_serializing_if = "is_default")]
    pub inline_result: bool,
    /// How the parameters and the result stand in the Body.
    #[serde(skip_serializing_if = "is_default")]
    pub style: Style,
    /// Whether the messages follow SOAP's own encoding, and not a schema literally.
    #[serde(skip_serializing_if = "is_default")]
    pub encoded: bool,
    /// The element around the parameters, if it is not the method's name in the target namespace.
    #[serde(skip_serializing_if = "is_default")]
    pub request: Option<QName>,
    /// The namespace of the element in the reply's Body, if it is not that of the request's.
    #[serde(skip_serializing_if = "is_default")]
    pub response_namespace: Option<String>,
}

/// The XML facts of a struct or an enum.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct XmlType {
    /// Its namespace, if it is not that of the service's types.
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
    /// Whether its elements are in that namespace, if that differs from the service's.
    #[serde(skip_serializing_if = "is_default")]
    pub qualified: Option<bool>,
    /// Whether XML Schema has no name for the type, which is then called after its element.
    #[serde(skip_serializing_if = "is_default")]
    pub anonymous: bool,
    /// For an enum, what its variants stand for.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: EnumKind,
}

impl XmlType {
    /// Puts the type in `namespace`.
    pub fn namespace(&mut self, namespace: &str) -> &mut Self {
        self.namespace = Some(namespace.into());
        self
    }

    /// Says whether the type's elements are in its namespace or in none.
    pub fn qualified(&mut self, qualified: bool) -> &mut Self {
        self.qualified = Some(qualified);
        self
    }
}

/// Where a field stands in the element of its struct. Only a simple value can be an attribute or
/// text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum XmlPlace {
    /// A child element.
    #[default]
    Element,
    /// An attribute.
    Attribute,
    /// The element's own text.
    Text,
    /// No element of its own: the elements of a choice, a nested sequence or a wildcard stand
    /// directly in the parent.
    Group,
}

/// The XML facts of a field, a variant, a parameter or a result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct XmlField {
    /// Where it stands.
    #[serde(skip_serializing_if = "is_default")]
    pub place: XmlPlace,
    /// Its name in XML, if that is not its name in serde.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Whether `None` is an element with `xsi:nil`, and not a missing one.
    #[serde(skip_serializing_if = "is_default")]
    pub nillable: bool,
    /// For a list that is one element around its items: their name, or `{namespace}name`.
    #[serde(skip_serializing_if = "is_default")]
    pub items: Option<String>,
    /// Its namespace, empty for none, if that does not follow from its struct.
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
    /// The text that an empty element or a missing attribute stands for.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<String>,
    /// Its declared type, where SOAP encoding needs that for `xsi:type`.
    #[serde(skip_serializing_if = "is_default")]
    pub xsd_type: Option<QName>,
    /// Whether it is an `xs:ID`, whose text no other in the message may have.
    #[serde(skip_serializing_if = "is_default")]
    pub is_id: bool,
    /// How many items a list needs, if more than one.
    #[serde(skip_serializing_if = "is_default")]
    pub min_items: Option<u32>,
    /// A valid text, where facets rule out the obvious one. For a wildcard, a name that it admits.
    /// For mixed content, a valid run of variants by index, with `?` after an optional one.
    #[serde(skip_serializing_if = "is_default")]
    pub sample: Option<String>,
}

impl XmlField {
    /// Makes the field an attribute.
    pub fn attribute(&mut self) -> &mut Self {
        self.place = XmlPlace::Attribute;
        self
    }

    /// Makes the field the text of its struct's element, and so the other fields attributes.
    pub fn text(&mut self) -> &mut Self {
        self.place = XmlPlace::Text;
        self
    }

    /// Gives the field another name in XML alone.
    pub fn rename(&mut self, name: &str) -> &mut Self {
        self.name = Some(name.into());
        self
    }

    /// Writes `None` with `xsi:nil`.
    pub fn nillable(&mut self) -> &mut Self {
        self.nillable = true;
        self
    }

    /// Makes a list one element around items of this name, which may be `{namespace}name`.
    pub fn items(&mut self, name: &str) -> &mut Self {
        self.items = Some(name.into());
        self
    }
}

/// For the function that `#[farcall::service(refine = …)]` names.
impl Schema {
    /// The XML facts of the struct or enum that serde calls `name`.
    ///
    /// # Panics
    ///
    /// Unless exactly one type has that name.
    #[track_caller]
    pub fn xml_type(&mut self, name: &str) -> &mut XmlType {
        let params: Vec<_> = self.methods.iter().map(|method| method.params.index()).collect();
        let found = self.types.iter_mut().enumerate().filter_map(|(index, ty)| match ty {
            _ if params.contains(&index) => None,
            Type::Struct(found) if found.name == name => Some(&mut found.xml),
            Type::Enum(found) if found.name == name => Some(&mut found.xml),
            _ => None,
        });
        only_one(found, format_args!("the type {name}"))
    }

    /// The XML facts of a struct's field or a method's parameter, by their names on the wire.
    ///
    /// # Panics
    ///
    /// Unless there is exactly one such field.
    #[track_caller]
    pub fn xml_field(&mut self, owner: &str, field: &str) -> &mut XmlField {
        let fields = self.types.iter_mut().flat_map(|ty| match ty {
            Type::Struct(found) if found.name == owner => &mut found.fields[..],
            _ => &mut [],
        });
        let found = fields.filter(|found| found.name == field).map(|found| &mut found.xml);
        only_one(found, format_args!("the field {owner}.{field}"))
    }

    /// The XML facts of the result of `method`.
    ///
    /// # Panics
    ///
    /// If no method has that name on the wire.
    #[track_caller]
    pub fn xml_result(&mut self, method: &str) -> &mut XmlField {
        let found = self.methods.iter_mut().filter(|found| found.name == method);
        &mut only_one(found, format_args!("the method {method}")).xml.result
    }
}

#[track_caller]
fn only_one<T>(mut found: impl Iterator<Item = T>, what: fmt::Arguments<'_>) -> T {
    match (found.next(), found.next()) {
        (Some(one), None) => one,
        (None, _) => panic!("{what} is not in the service; names are those on the wire"),
        _ => panic!("{what} is in the service twice; choose one through `Schema::types`"),
    }
}
