//! The objects of the protocol, with their values left as text.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use farcall_core::FaultCode;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::numbered::own_error::Candidate;

/// A request or a response. Any object fits, so that a wrong one still gives its id.
#[derive(Deserialize)]
pub(super) struct Object<'a> {
    #[serde(borrow)]
    pub(super) jsonrpc: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    pub(super) id: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(super) method: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(super) params: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    pub(super) result: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(super) error: Option<&'a RawValue>,
}

fn even_if_null<'de, D: Deserializer<'de>>(member: D) -> Result<Option<&'de RawValue>, D::Error> {
    <&RawValue>::deserialize(member).map(Some)
}

impl<'a> Object<'a> {
    pub(super) fn parse(text: &'a str) -> serde_json::Result<Self> {
        // Serde would take the items of an array as the members.
        if !text.starts_with('{') {
            serde_json::from_str::<de::IgnoredAny>(text)?;
            return Err(de::Error::custom("it is not an object"));
        }
        serde_json::from_str(text)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct ErrorObject<'a> {
    pub(super) code: i64,
    #[serde(borrow, default)]
    pub(super) message: Cow<'a, str>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) data: Option<&'a RawValue>,
}

impl ErrorObject<'_> {
    pub(super) fn as_candidate<'a>(&'a self, code: &'a FaultCode) -> Candidate<'a> {
        let data = self.data.map(RawValue::get);
        Candidate { code, text: &self.message, data, data_is_whole: true }
    }
}

/// The text of `body`, from its first token on.
pub(super) fn text_of(body: &[u8]) -> Result<&str, std::str::Utf8Error> {
    let text = str::from_utf8(body)?;
    Ok(text.strip_prefix('\u{FEFF}').unwrap_or(text).trim_start_matches([' ', '\t', '\r', '\n']))
}

/// The text of a JSON string.
pub(super) fn string_of(value: &RawValue) -> Option<Cow<'_, str>> {
    let inside = value.get().strip_prefix('"')?.strip_suffix('"')?;
    if inside.contains('\\') { serde_json::from_str(value.get()).ok() } else { Some(inside.into()) }
}

/// The items of an array. Reading stops at the first one beyond `most`.
pub(super) fn items_of(text: &str, most: usize) -> serde_json::Result<Vec<&RawValue>> {
    struct Items<'a, 'de>(usize, &'a Cell<Vec<&'de RawValue>>);

    impl<'de> Visitor<'de> for Items<'_, 'de> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a batch")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
            let items = std::iter::from_fn(|| list.next_element().transpose());
            self.1.set(items.take(self.0.saturating_add(1)).collect::<Result<_, _>>()?);
            Ok(())
        }
    }

    let (items, mut json) = (Cell::default(), serde_json::Deserializer::from_str(text));
    let whole = json.deserialize_seq(Items(most, &items)).and_then(|()| json.end());
    let items = items.into_inner();
    if items.len() > most { Ok(items) } else { whole.map(|()| items) }
}
