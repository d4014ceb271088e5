//! How a [`Value`] passes through serde, whose data model has no dates.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::{self, Deserialize, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess};
use serde::{Serialize, Serializer};

use super::{Members, Value};

/// The names by which a format recognises a [`Value`]. One that ignores them gets the JSON spelling.
pub mod marker {
    /// A value is read through a newtype struct of this name. A format with dates may answer with
    /// a newtype variant, of any name, that holds the date's text.
    pub const VALUE: &str = "$farcall::Value";
    /// A date is written as a newtype struct of this name, around a struct whose one field is the
    /// date's text.
    pub const DATE_TIME: &str = "$farcall::DateTime";
    /// Bytes are written as a newtype struct of this name, around bytes if the format is not
    /// human-readable and the JSON spelling if it is.
    pub const BYTES: &str = "$farcall::Bytes";
    /// Around a value that JSON spells as it does another: an integer beyond 64 bits, or a struct
    /// that looks like a date or like bytes. Only the guard heeds it.
    pub(crate) const LOOKALIKE: &str = "$farcall::Lookalike";
    /// Around a map with a key that is not text.
    pub const MAP: &str = "$farcall::Map";
}

const DATE_TIME_KEY: &str = "$dateTime";
const BYTES_KEY: &str = "$base64";

#[derive(Serialize)]
struct DateTime<'a> {
    #[serde(rename = "$dateTime")]
    text: &'a str,
}

struct Binary<'a>(&'a [u8]);

impl Serialize for Binary<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_map([(BYTES_KEY, STANDARD.encode(self.0))])
        } else {
            serializer.serialize_bytes(self.0)
        }
    }
}

struct Entries<'a>(&'a [(Value, Value)]);

impl Serialize for Entries<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// The key and the text of a struct that is how JSON spells a date or bytes.
fn json_spelling(members: &Members) -> Option<(&str, &str)> {
    let (key, text) = members.first().filter(|_| members.len() == 1)?;
    Some((key.as_str(), text.as_str()?)).filter(|(key, _)| [DATE_TIME_KEY, BYTES_KEY].contains(key))
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(number) => match (i64::try_from(*number), u64::try_from(*number)) {
                (Ok(number), _) => serializer.serialize_i64(number),
                (_, Ok(number)) => serializer.serialize_u64(number),
                _ => serializer.serialize_newtype_struct(marker::LOOKALIKE, number),
            },
            Self::Float(number) => serializer.serialize_f64(*number),
            Self::String(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => {
                serializer.serialize_newtype_struct(marker::BYTES, &Binary(bytes))
            }
            Self::DateTime(text) => {
                serializer.serialize_newtype_struct(marker::DATE_TIME, &DateTime { text })
            }
            Self::List(items) => serializer.collect_seq(items),
            Self::Struct(members) if json_spelling(members).is_some() => {
                serializer.serialize_newtype_struct(marker::LOOKALIKE, members)
            }
            Self::Struct(members) => serializer.collect_map(members),
            Self::Map(entries) => {
                serializer.serialize_newtype_struct(marker::MAP, &Entries(entries))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(marker::VALUE, AnyValue { json_spellings: false })
    }
}

struct AnyValue {
    /// The format did not recognise the marker, so it spells dates and bytes as structs.
    json_spellings: bool,
}

macro_rules! visit {
    ($($method:ident($ty:ty)),*) => {$(
        fn $method<E>(self, value: $ty) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> de::Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    visit! {
        visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_f64(f64),
        visit_str(&str), visit_string(String), visit_byte_buf(Vec<u8>)
    }

    fn visit_u128<E: de::Error>(self, number: u128) -> Result<Value, E> {
        let too_large = |_| E::custom(format_args!("{number} is too large for a Value"));
        number.try_into().map(Value::Int).map_err(too_large)
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Value, E> {
        Ok(bytes.to_vec().into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        Value::deserialize(deserializer)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Value, D::Error> {
        if self.json_spellings {
            // Past the marker, only a format's own type comes so. Its parts would pass for a list.
            return Err(de::Error::custom("a Value cannot hold an extension type"));
        }
        inner.deserialize_any(Self { json_spellings: true })
    }

    fn visit_enum<A: EnumAccess<'de>>(self, date: A) -> Result<Value, A::Error> {
        date.variant::<de::IgnoredAny>()?.1.newtype_variant().map(Value::DateTime)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Value, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut members = Members::new();
        while let Some((key, value)) = map.next_entry()? {
            let Value::String(name) = key else {
                let named = members.into_iter().map(|(name, value)| (name.into(), value));
                let mut entries: Vec<_> = named.chain([(key, value)]).collect();
                while let Some(entry) = map.next_entry()? {
                    entries.push(entry);
                }
                return Ok(Value::Map(entries));
            };
            if let (index, Some(_)) = members.insert_full(name, value) {
                let name = members.keys().nth(index).expect("it was just inserted");
                return Err(de::Error::custom(format_args!("duplicate member {name:?}")));
            }
        }
        match json_spelling(&members).filter(|_| self.json_spellings) {
            Some((DATE_TIME_KEY, text)) => Ok(Value::DateTime(text.into())),
            Some((_, text)) => STANDARD.decode(text).map(Value::from).map_err(de::Error::custom),
            None => Ok(Value::Struct(members)),
        }
    }
}
