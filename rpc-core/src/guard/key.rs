//! Map keys of any type, in formats whose keys are text.
//!
//! Text, and a unit variant's name, stand for themselves. Any other key is its JSON: `7`, `[1,2]`,
//! `{"Named":3}`. Reading follows the key's type, so the two cannot be confused.

use std::borrow::Cow;
use std::fmt::Display;
use std::marker::PhantomData;

use serde::de::value::CowStrDeserializer;
use serde::de::{self, Deserializer, Visitor};
use serde::ser::{self, Impossible, Serialize, Serializer};

use super::Watch;

/// The text that stands for `key` where keys must be text.
pub fn key_to_text<T: Serialize + ?Sized>(key: &T) -> Result<String, serde_json::Error> {
    match TextKey(key).serialize(serde_json::value::Serializer)? {
        serde_json::Value::String(text) => Ok(text),
        other => Ok(other.to_string()),
    }
}

/// Serializes as a string.
pub(super) struct TextKey<'a, T: ?Sized>(pub(super) &'a T);

impl<T: Serialize + ?Sized> Serialize for TextKey<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut unused = Some(serializer);
        let written = self.0.serialize(OnlyText(&mut unused));
        let Some(serializer) = unused else { return written };
        let watch = Watch::for_json_key();
        let json = serde_json::to_string(&watch.value(self.0)).map_err(ser::Error::custom)?;
        serializer.serialize_str(&json)
    }
}

/// Takes the serializer and writes to it if the value is text, and otherwise leaves it.
struct OnlyText<'a, S>(&'a mut Option<S>);

impl<S> OnlyText<'_, S> {
    fn take(self) -> S {
        self.0.take().expect("a value is serialized once")
    }
}

macro_rules! not_text {
    ($($method:ident $(<$generic:ident>)? ($($argument:ty),*) $(-> $compound:ident)?;)*) => {$(
        fn $method $(<$generic: Serialize + ?Sized>)? (self, $(_: $argument),*)
            -> Result<not_text!(@ok $($compound)?), S::Error>
        {
            Err(ser::Error::custom(""))
        }
        $(type $compound = Impossible<S::Ok, S::Error>;)?
    )*};
    (@ok) => { S::Ok };
    (@ok $compound:ident) => { Self::$compound };
}

macro_rules! displayed {
    ($($method:ident($ty:ty)),*) => {$(
        fn $method(self, value: $ty) -> Result<S::Ok, S::Error> {
            self.collect_str(&value)
        }
    )*};
}

impl<S: Serializer> Serializer for OnlyText<'_, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_str(self, text: &str) -> Result<S::Ok, S::Error> {
        self.take().serialize_str(text)
    }

    fn collect_str<T: Display + ?Sized>(self, text: &T) -> Result<S::Ok, S::Error> {
        self.take().collect_str(text)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &str) -> Result<S::Ok, S::Error> {
        self.serialize_str(name)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        inner: &T,
    ) -> Result<S::Ok, S::Error> {
        inner.serialize(self)
    }

    displayed! {
        serialize_char(char), serialize_bool(bool),
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64)
    }

    not_text! {
        serialize_f32(f32); serialize_f64(f64); serialize_bytes(&[u8]);
        serialize_none(); serialize_some<T>(&T); serialize_unit(); serialize_unit_struct(&str);
        serialize_newtype_variant<T>(&str, u32, &str, &T);
        serialize_seq(Option<usize>) -> SerializeSeq;
        serialize_tuple(usize) -> SerializeTuple;
        serialize_tuple_struct(&str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&str, u32, &str, usize) -> SerializeTupleVariant;
        serialize_map(Option<usize>) -> SerializeMap;
        serialize_struct(&str, usize) -> SerializeStruct;
        serialize_struct_variant(&str, u32, &str, usize) -> SerializeStructVariant;
    }
}

/// Reads a key of any type from its text.
#[derive(Debug)]
pub struct KeyFromText<'a, 'de, E>(&'a Cow<'de, str>, PhantomData<E>);

impl<'a, 'de, E: de::Error> KeyFromText<'a, 'de, E> {
    /// Reads from `text`, as [`key_to_text`] wrote it.
    pub fn new(text: &'a Cow<'de, str>) -> Self {
        Self(text, PhantomData)
    }

    fn parse<T>(self, read: impl FnOnce(&mut Json<'_>) -> serde_json::Result<T>) -> Result<T, E> {
        let mut json = serde_json::Deserializer::from_reader(self.0.as_bytes());
        let key = read(&mut json).and_then(|key| json.end().map(|()| key));
        key.map_err(|error| E::custom(format_args!("invalid map key: {error}")))
    }
}

type Json<'a> = serde_json::Deserializer<serde_json::de::IoRead<&'a [u8]>>;

macro_rules! parsed {
    ($($method:ident($($argument:ident: $ty:ty),*);)*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $ty,)* visitor: V) -> Result<V::Value, E> {
            self.parse(|json| json.$method($($argument,)* visitor))
        }
    )*};
}

impl<'de, E: de::Error> Deserializer<'de> for KeyFromText<'_, 'de, E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.0 {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_str(text),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, E> {
        if self.0.starts_with('{') && !variants.contains(&self.0.as_ref()) {
            return self.parse(|json| json.deserialize_enum(name, variants, visitor));
        }
        visitor.visit_enum(CowStrDeserializer::new(self.0.clone()))
    }

    parsed! {
        deserialize_bool(); deserialize_f32(); deserialize_f64();
        deserialize_i8(); deserialize_i16(); deserialize_i32(); deserialize_i64(); deserialize_i128();
        deserialize_u8(); deserialize_u16(); deserialize_u32(); deserialize_u64(); deserialize_u128();
        deserialize_bytes(); deserialize_byte_buf(); deserialize_option(); deserialize_unit();
        deserialize_seq(); deserialize_map(); deserialize_tuple(len: usize);
        deserialize_unit_struct(name: &'static str);
        deserialize_tuple_struct(name: &'static str, len: usize);
        deserialize_struct(name: &'static str, fields: &'static [&'static str]);
    }

    serde::forward_to_deserialize_any!(char str string identifier ignored_any);
}
