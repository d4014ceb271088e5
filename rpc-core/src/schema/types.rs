//! The types of a schema, in the terms of serde's data model.

use serde::{Deserialize, Serialize};

use super::{XmlField, XmlType, XmlValue, is_default};

/// The place of a type in [`Schema::types`](super::Schema::types).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TypeId(u32);

impl TypeId {
    /// The id of the type at `index`.
    pub fn new(index: usize) -> Self {
        Self(u32::try_from(index).expect("a schema has fewer than 2^32 types"))
    }

    /// The index into [`Schema::types`](super::Schema::types).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A type, as a human-readable format sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    /// `()` or a unit struct.
    Unit,
    /// `bool`.
    Bool,
    /// An integer.
    Integer(Integer),
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `char`.
    Char,
    /// A string, and what it stands for.
    Text(Text),
    /// `Bytes`, or a standard collection of `u8`.
    Bytes,
    /// `Option<T>`.
    Option(TypeId),
    /// A list or a set.
    List(TypeId),
    /// A tuple, a tuple struct or an array.
    Tuple(Vec<TypeId>),
    /// A map with keys of the first type and values of the second.
    Map(TypeId, TypeId),
    /// A struct of one unnamed field, which travels as that field.
    Newtype(String, TypeId),
    /// A struct with named fields.
    Struct(Struct),
    /// An enum in serde's default, externally tagged, form.
    Enum(Enum),
    /// A type that decides by what it finds: a dynamic value, a struct with `flatten`, an untagged
    /// or internally tagged enum. Only a self-describing format can carry it.
    Any,
    /// What only an imported XML schema has.
    Xml(XmlValue),
}

/// The width and sign of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the Rust type of its name")]
pub enum Integer {
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
}

/// What a string stands for, where XML-RPC or XML Schema has a type for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Text {
    /// Any text.
    Plain,
    /// A date and time with an offset, in RFC 3339.
    Timestamp,
    /// A date and time with no offset.
    LocalDateTime,
    /// A calendar date.
    Date,
    /// A time of day.
    Time,
    /// A duration in ISO 8601.
    Duration,
    /// A decimal number.
    Decimal,
    /// A UUID.
    Uuid,
    /// An XML name with its namespace: `{namespace}local`.
    QName,
}

/// A struct, a struct variant, or the parameters of a method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Struct {
    /// Serde's name for it. `Page<A>` and `Page<B>` share theirs.
    pub name: String,
    /// Its documentation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: String,
    /// The fields, in order.
    pub fields: Vec<Field>,
    /// What SOAP needs to know.
    #[serde(default, skip_serializing_if = "is_default")]
    pub xml: XmlType,
}

impl Struct {
    /// A struct with these fields.
    pub fn new(name: impl Into<String>, fields: Vec<Field>) -> Self {
        Self { name: name.into(), doc: String::new(), fields, xml: XmlType::default() }
    }
}

/// A field or a parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// The name on the wire.
    pub name: String,
    /// Its documentation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: String,
    /// Other names that are read as this field.
    #[serde(default, skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    /// The field's type.
    pub ty: TypeId,
    /// False for an `Option`, and for a field with a default.
    pub required: bool,
    /// Whether its absence is known to be read as `None`. An `Option` may have another default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub defaults_to_none: bool,
    /// What SOAP needs to know.
    #[serde(default, skip_serializing_if = "is_default")]
    pub xml: XmlField,
}

impl Field {
    /// A required field.
    pub fn new(name: impl Into<String>, ty: TypeId) -> Self {
        Self {
            name: name.into(),
            doc: String::new(),
            aliases: Vec::new(),
            ty,
            required: true,
            defaults_to_none: false,
            xml: XmlField::default(),
        }
    }
}

/// An enum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Enum {
    /// Serde's name for it.
    pub name: String,
    /// Its documentation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: String,
    /// The variants, in order.
    pub variants: Vec<Variant>,
    /// What SOAP needs to know.
    #[serde(default, skip_serializing_if = "is_default")]
    pub xml: XmlType,
}

impl Enum {
    /// An enum with these variants.
    pub fn new(name: impl Into<String>, variants: Vec<Variant>) -> Self {
        Self { name: name.into(), doc: String::new(), variants, xml: XmlType::default() }
    }
}

/// A variant of an enum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variant {
    /// The name on the wire.
    pub name: String,
    /// Its documentation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doc: String,
    /// Other names that are read as this variant.
    #[serde(default, skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    /// Nothing for a unit variant, the inner type of a newtype variant, a [`Type::Tuple`] for a
    /// tuple variant, and a [`Type::Struct`] with the variant's name for a struct variant.
    pub content: Option<TypeId>,
    /// What SOAP needs to know.
    #[serde(default, skip_serializing_if = "is_default")]
    pub xml: XmlField,
}

impl Variant {
    /// A variant with this content.
    pub fn new(name: impl Into<String>, content: Option<TypeId>) -> Self {
        Self {
            name: name.into(),
            doc: String::new(),
            aliases: Vec::new(),
            content,
            xml: XmlField::default(),
        }
    }
}
