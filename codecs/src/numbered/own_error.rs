//! A method's own error as a fault. It has only serde, so it crosses as its JSON.

use std::borrow::Cow;
use std::collections::BTreeMap;

use farcall_core::codec::{Codec, Message, Seed};
use farcall_core::schema::{Type, Variant};
use farcall_core::{BoxError, Code, FaultCode};
use serde::de::IgnoredAny;

use super::{fault, on_the_wire};
use crate::Json;

/// The variant of the method's error type that `json` is a value of.
pub(crate) fn variant_in<'a>(message: &Message<'a>, json: &str) -> Option<&'a Variant> {
    let name = serde_json::from_str::<String>(json).ok().or_else(|| {
        let mut members: BTreeMap<String, IgnoredAny> = serde_json::from_str(json).ok()?;
        members.pop_first().filter(|_| members.is_empty()).map(|(name, _)| name)
    })?;
    variants(message).iter().find(|variant| variant.name == name)
}

/// The number that the service gives `variant`.
pub(crate) fn number_of(message: &Message<'_>, variant: &Variant) -> Option<i64> {
    let (_, number) = message.schema.fault_codes.iter().find(|(name, _)| *name == variant.name)?;
    Some((*number).into())
}

fn variants<'a>(message: &Message<'a>) -> &'a [Variant] {
    match on_the_wire(message.schema, message.ty()) {
        Type::Enum(error) => &error.variants,
        _ => &[],
    }
}

/// A fault that may stand for the method's own error.
pub(crate) struct Candidate<'a> {
    pub(crate) code: &'a FaultCode,
    pub(crate) text: &'a str,
    /// The JSON that came with it.
    pub(crate) data: Option<&'a str>,
    /// Whether `data` is meant as a whole error, even if it names no variant.
    pub(crate) data_is_whole: bool,
}

impl Candidate<'_> {
    pub(crate) fn decode<T>(
        &self,
        seed: impl Seed<T>,
        message: &Message<'_>,
    ) -> Result<T, BoxError> {
        let json = self.json(message).ok_or("the fault is none of the method's own errors")?;
        Json.decode(seed, message, json.as_bytes())
    }

    fn json(&self, message: &Message<'_>) -> Option<Cow<'_, str>> {
        let has_the_code = |variant: &&Variant| {
            number_of(message, variant).map(FaultCode::Number).as_ref() == Some(self.code)
        };
        let numbered = variants(message).iter().find(has_the_code);
        if numbered.is_none() && fault::verdict(self.code).code != Code::Application {
            return None;
        }
        if self.data.is_some_and(|data| variant_in(message, data).is_some()) {
            return self.data.map(Cow::Borrowed);
        }
        let Some(Variant { name, content, .. }) = numbered else {
            return self.data.filter(|_| self.data_is_whole).map(Cow::Borrowed);
        };
        let name = quoted(name);
        Some(Cow::Owned(match content.map(|content| on_the_wire(message.schema, content)) {
            None => name,
            Some(Type::Text(_)) => format!("{{{name}:{}}}", quoted(self.text)),
            Some(_) => format!("{{{name}:{}}}", self.data.unwrap_or("null")),
        }))
    }
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
