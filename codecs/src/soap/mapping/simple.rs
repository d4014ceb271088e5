//! The built-in types of XML Schema.

use farcall_core::schema::{Integer, Text, Type};

use super::Shape;

/// A built-in type of XML Schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simple {
    /// `xs:boolean`.
    Bool,
    /// The narrowest integer type that holds this one.
    Integer(Integer),
    /// `xs:float`.
    F32,
    /// `xs:double`.
    F64,
    /// `xs:string`, or the type for what the text stands for.
    Text(Text),
    /// `xs:base64Binary`.
    Base64,
    /// `xs:hexBinary`.
    Hex,
}

impl Simple {
    pub(super) fn of(ty: &Type) -> Option<Self> {
        Some(match ty {
            Type::Bool => Self::Bool,
            Type::Integer(integer) => Self::Integer(*integer),
            Type::F32 => Self::F32,
            Type::F64 => Self::F64,
            Type::Char => Self::Text(Text::Plain),
            Type::Text(text) => Self::Text(*text),
            Type::Bytes => Self::Base64,
            _ => return None,
        })
    }

    /// The type's local name.
    pub fn xsd_name(self) -> &'static str {
        match self {
            Self::Bool => "boolean",
            Self::Integer(Integer::I8) => "byte",
            Self::Integer(Integer::I16) => "short",
            Self::Integer(Integer::I32) => "int",
            Self::Integer(Integer::I64) => "long",
            Self::Integer(Integer::I128) => "integer",
            Self::Integer(Integer::U8) => "unsignedByte",
            Self::Integer(Integer::U16) => "unsignedShort",
            Self::Integer(Integer::U32) => "unsignedInt",
            Self::Integer(Integer::U64) => "unsignedLong",
            Self::Integer(Integer::U128) => "nonNegativeInteger",
            Self::F32 => "float",
            Self::F64 => "double",
            Self::Text(Text::Plain | Text::Uuid) => "string",
            Self::Text(Text::QName) => "QName",
            Self::Text(Text::Timestamp | Text::LocalDateTime) => "dateTime",
            Self::Text(Text::Date) => "date",
            Self::Text(Text::Time) => "time",
            Self::Text(Text::Duration) => "duration",
            Self::Text(Text::Decimal) => "decimal",
            Self::Base64 => "base64Binary",
            Self::Hex => "hexBinary",
        }
    }
}

impl Shape {
    /// How to read an element whose `xsi:type` is the built-in type `local`.
    pub(in crate::soap) fn of_built_in(local: &str) -> &'static Self {
        match local {
            "anyType" | "ur-type" | "Struct" | "Array" => &Self::Any,
            "boolean" => &Self::Simple(Simple::Bool),
            "byte" | "short" | "int" | "long" | "integer" | "unsignedByte" | "unsignedShort"
            | "unsignedInt" | "unsignedLong" | "positiveInteger" | "nonPositiveInteger"
            | "negativeInteger" | "nonNegativeInteger" => {
                &Self::Simple(Simple::Integer(Integer::I128))
            }
            "float" | "double" => &Self::Simple(Simple::F64),
            "decimal" => &Self::Simple(Simple::Text(Text::Decimal)),
            "dateTime" => &Self::Simple(Simple::Text(Text::Timestamp)),
            "base64Binary" | "base64" => &Self::Simple(Simple::Base64),
            "hexBinary" => &Self::Simple(Simple::Hex),
            _ => &Self::Simple(Simple::Text(Text::Plain)),
        }
    }
}
