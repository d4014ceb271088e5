//! From serde's data model to XML-RPC's values.

use std::any::type_name;
use std::fmt::Display;

use farcall_core::codec::{Message, Part};
use farcall_core::schema::Text;
use farcall_core::value::marker;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::compound::{Compound, Layout};
use super::date::DateTime;
use super::guide::Guide;
use super::scalar;
use crate::xml::{Error, Result};

/// Writes one value.
pub(super) struct Writer<'w> {
    pub(super) out: &'w mut Vec<u8>,
    pub(super) guide: Guide<'w>,
    pub(super) place: Place,
    /// The arguments of a call by name have no schema, though the server's types may.
    pub(super) by_name: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Value,
    /// The arguments of a call, as a whole.
    Params,
    /// Inside the marker of a dynamic value's date.
    Date,
}

/// What has been written, for a container that may take it back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Written {
    /// The nil of a `None`.
    None,
    /// The nil of `()`, or of a dynamic value.
    Unit,
    Params,
    Other,
}

impl<'w> Writer<'w> {
    pub(super) fn new(message: &Message<'w>, out: &'w mut Vec<u8>) -> Self {
        let guide = Guide::of(message);
        let place = if message.part == Part::Params { Place::Params } else { Place::Value };
        Self { out, guide, place, by_name: place == Place::Params && guide.is_unknown() }
    }

    /// Only a type that is known to be an integer can be read back from text.
    #[inline]
    fn wide_integer(self, number: impl TryInto<i64> + Display + Copy) -> Result<Written> {
        match number.try_into() {
            Ok(number) => self.serialize_i64(number),
            Err(_) if self.guide.is_unknown() => {
                Err(Error::new(format_args!("{number} is beyond XML-RPC's integers")))
            }
            Err(_) => self.text(&number.to_string(), Text::Plain),
        }
    }

    fn text(self, text: &str, kind: Text) -> Result<Written> {
        let date = match kind {
            // A year beyond four digits stays a string, which its type reads as well.
            Text::Timestamp => DateTime::parse(text).ok().map(DateTime::with_utc_implied),
            Text::LocalDateTime => DateTime::parse(text).ok(),
            _ if self.place == Place::Date => Some(DateTime::parse(text)?),
            _ => None,
        };
        match date {
            Some(date) => scalar::write_date(self.out, &date),
            None => scalar::write_string(self.out, text)?,
        }
        Ok(Written::Other)
    }

    fn displayed(self, text: &str, rust_type: &str) -> Result<Written> {
        let kind = self.guide.text(rust_type);
        // Behind `flatten` a date is read with an offset, which `NaiveDateTime` refuses.
        let is_buffered = self.guide.is_unknown() && !self.by_name;
        let is_naive = kind == Text::LocalDateTime && rust_type.starts_with("chrono::");
        self.text(text, if is_buffered && is_naive { Text::Plain } else { kind })
    }

    fn nil(self, written: Written) -> Result<Written> {
        self.out.extend_from_slice(scalar::NIL.as_bytes());
        Ok(written)
    }

    #[inline]
    fn begin_list(self) -> Result<Compound<'w>> {
        let layout = if self.place == Place::Params { Layout::Params } else { Layout::Array };
        Ok(Compound::begin(self, layout))
    }

    #[inline]
    fn begin_members(self) -> Result<Compound<'w>> {
        let layout = match self.place {
            Place::Value => Layout::Struct,
            Place::Params if self.by_name => Layout::OnlyParam,
            Place::Params => Layout::Params,
            Place::Date => Layout::Date,
        };
        Ok(Compound::begin(self, layout))
    }
}

macro_rules! scalars {
    ($($write:ident: $($method:ident($ty:ty)),*;)*) => {$($(
        #[inline]
        fn $method(self, value: $ty) -> Result<Written> {
            scalar::$write(self.out, value.into());
            Ok(Written::Other)
        }
    )*)*};
}

macro_rules! compounds {
    ($($method:ident($($ty:ty),*) -> $compound:ident: $begin:ident;)*) => {$(
        type $compound = Compound<'w>;

        #[inline]
        fn $method(self, $(_: $ty),*) -> Result<Compound<'w>> {
            self.$begin()
        }
    )*};
}

impl<'w> Serializer for Writer<'w> {
    type Ok = Written;
    type Error = Error;
    type SerializeTupleVariant = Compound<'w>;
    type SerializeStructVariant = Compound<'w>;

    scalars! {
        write_boolean: serialize_bool(bool);
        write_bytes: serialize_bytes(&[u8]);
        write_integer: serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
            serialize_u8(u8), serialize_u16(u16), serialize_u32(u32);
    }

    compounds! {
        serialize_seq(Option<usize>) -> SerializeSeq: begin_list;
        serialize_tuple(usize) -> SerializeTuple: begin_list;
        serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct: begin_list;
        serialize_map(Option<usize>) -> SerializeMap: begin_members;
        serialize_struct(&'static str, usize) -> SerializeStruct: begin_members;
    }

    fn serialize_u64(self, number: u64) -> Result<Written> {
        self.wide_integer(number)
    }

    fn serialize_i128(self, number: i128) -> Result<Written> {
        self.wide_integer(number)
    }

    fn serialize_u128(self, number: u128) -> Result<Written> {
        self.wide_integer(number)
    }

    fn serialize_f32(self, number: f32) -> Result<Written> {
        scalar::write_double(self.out, number);
        Ok(Written::Other)
    }

    fn serialize_f64(self, number: f64) -> Result<Written> {
        scalar::write_double(self.out, number);
        Ok(Written::Other)
    }

    fn serialize_char(self, character: char) -> Result<Written> {
        self.text(character.encode_utf8(&mut [0; 4]), Text::Plain)
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<Written> {
        let kind = self.guide.text("");
        self.text(text, kind)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<Written> {
        self.displayed(&value.to_string(), type_name::<T>())
    }

    fn serialize_none(self) -> Result<Written> {
        self.nil(Written::None)
    }

    fn serialize_unit(self) -> Result<Written> {
        self.nil(Written::Unit)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Written> {
        self.nil(Written::Unit)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Written> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<Written> {
        let place = if name == marker::DATE_TIME { Place::Date } else { self.place };
        // A newtype is not optional, whatever it holds.
        let kept = |written| if written == Written::None { Written::Unit } else { written };
        value.serialize(Self { place, ..self }).map(kept)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Result<Written> {
        self.text(variant, Text::Plain)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Written> {
        let mut only_member = Compound::begin(self, Layout::Struct);
        only_member.serialize_field(variant, value)?;
        only_member.end()
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'w>> {
        Compound::begin_variant(self, variant, Layout::Array)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'w>> {
        Compound::begin_variant(self, variant, Layout::Struct)
    }
}
