//! The types that XML Schema and SOAP encoding define themselves.

use farcall_core::schema::Integer::{I8, I16, I32, I64, I128, U8, U16, U32, U64, U128};
use farcall_core::schema::{Text, Type, XmlValue};

use super::Definition;
use crate::read::node::{Name, XSD};

pub(super) struct BuiltIn {
    names: &'static [&'static str],
    pub(super) ty: Type,
    /// A valid text, where not every value of `ty` is one.
    pub(super) sample: Option<&'static str>,
}

const fn any(names: &'static [&'static str], ty: Type) -> BuiltIn {
    BuiltIn { names, ty, sample: None }
}

const fn like(sample: &'static str, names: &'static [&'static str], ty: Type) -> BuiltIn {
    BuiltIn { names, ty, sample: Some(sample) }
}

const TEXT: Type = Type::Text(Text::Plain);

pub(super) static STRING: BuiltIn = any(&["string", "anySimpleType", "anyAtomicType"], TEXT);

pub(super) static ID: BuiltIn = like("id", &["ID"], TEXT);

static OTHERS: [BuiltIn; 35] = [
    any(&["boolean"], Type::Bool),
    any(&["int"], Type::Integer(I32)),
    any(&["long"], Type::Integer(I64)),
    any(&["short"], Type::Integer(I16)),
    any(&["byte"], Type::Integer(I8)),
    any(&["unsignedInt"], Type::Integer(U32)),
    any(&["unsignedLong"], Type::Integer(U64)),
    any(&["unsignedShort"], Type::Integer(U16)),
    any(&["unsignedByte"], Type::Integer(U8)),
    any(&["integer"], Type::Integer(I128)),
    any(&["nonNegativeInteger"], Type::Integer(U128)),
    like("1", &["positiveInteger"], Type::Integer(U128)),
    like("-1", &["negativeInteger", "nonPositiveInteger"], Type::Integer(I128)),
    any(&["float"], Type::F32),
    any(&["double"], Type::F64),
    any(&["decimal"], Type::Text(Text::Decimal)),
    any(&["dateTime", "dateTimeStamp", "timeInstant"], Type::Text(Text::Timestamp)),
    any(&["date"], Type::Text(Text::Date)),
    any(&["time"], Type::Text(Text::Time)),
    any(&["duration", "timeDuration"], Type::Text(Text::Duration)),
    like("P1D", &["dayTimeDuration"], Type::Text(Text::Duration)),
    like("P1Y", &["yearMonthDuration"], Type::Text(Text::Duration)),
    any(&["QName", "NOTATION"], Type::Text(Text::QName)),
    any(&["base64Binary", "base64"], Type::Bytes),
    any(&["hexBinary"], Type::Xml(XmlValue::Hex)),
    like("text", &["normalizedString", "token"], TEXT),
    like("name", &["Name", "NCName", "NMTOKEN", "NMTOKENS", "ENTITY", "ENTITIES"], TEXT),
    like("id", &["IDREF", "IDREFS"], TEXT),
    like("urn:example", &["anyURI", "uriReference"], TEXT),
    like("en", &["language"], TEXT),
    like("2024", &["gYear"], TEXT),
    like("2024-02", &["gYearMonth"], TEXT),
    like("--02", &["gMonth"], TEXT),
    like("--02-29", &["gMonthDay"], TEXT),
    like("---29", &["gDay"], TEXT),
];

impl BuiltIn {
    pub(super) fn obvious_text(&self) -> &'static str {
        self.sample.unwrap_or(match self.ty {
            Type::Bool => "true",
            Type::Text(Text::Plain | Text::QName) | Type::Bytes => "text",
            Type::Text(Text::Timestamp) => "2024-02-29T12:00:00Z",
            Type::Text(Text::Date) => "2024-02-29",
            Type::Text(Text::Time) => "12:00:00",
            Type::Text(Text::Duration) => "P1D",
            _ => "10",
        })
    }
}

/// SOAP encoding has a type for each one of XML Schema, which adds only `id` and `href`.
pub(super) fn find(name: Name<'_>) -> Option<Definition<'static>> {
    match name.local {
        _ if name.namespace != XSD && !name.is_encoding() => None,
        "anyType" | "ur-type" | "Struct" => Some(Definition::Any),
        "Array" => Some(Definition::Array),
        local => {
            let mut all = [&STRING, &ID].into_iter().chain(&OTHERS);
            all.find(|built_in| built_in.names.contains(&local)).map(Definition::BuiltIn)
        }
    }
}
