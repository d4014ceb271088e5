//! From XML-RPC's values to serde's data model.

use std::any::type_name;

use farcall_core::codec::{Message, Part};
use farcall_core::schema::{Text, Type};
use farcall_core::value::marker;
use serde::de::value::{CowStrDeserializer, MapAccessDeserializer, MapDeserializer};
use serde::de::{Deserializer, Error as _, Expected, Unexpected, Visitor};

use super::access::{Array, Struct};
use super::date::DateTime;
use super::guide::Guide;
use super::parser::{Head, Members, Parser};
use super::scalar::{Scalar, Tag};
use crate::xml::{self, Error, Result};

/// One value, whose start has been read.
pub(super) struct Node<'p, 'de> {
    parser: &'p mut Parser<'de>,
    head: Head<'de>,
    guide: Guide<'p>,
    /// A call's arguments are a struct to serde, and come by position.
    are_params: bool,
}

impl<'p, 'de> Node<'p, 'de> {
    pub(super) fn new(parser: &'p mut Parser<'de>, head: Head<'de>, of: &Message<'p>) -> Self {
        Self { parser, head, guide: Guide::of(of), are_params: of.part == Part::Params }
    }

    /// A value inside another. Unless it has been `taken` whole, the parser is just inside it.
    #[inline]
    pub(super) fn child(
        parser: &'p mut Parser<'de>,
        taken: Option<Scalar<'de>>,
        guide: Guide<'p>,
    ) -> Result<Self> {
        let head = match taken {
            Some(scalar) => Head::Scalar(scalar),
            None => parser.head()?,
        };
        Ok(Self { parser, head, guide, are_params: false })
    }

    #[inline]
    fn scalar(&self, tag: Tag) -> Option<&Scalar<'de>> {
        if let Head::Scalar(scalar) = &self.head {
            (scalar.tag == tag).then_some(scalar)
        } else {
            None
        }
    }

    /// Odoo, among others, sends `false` for no value. A type that can be `false` keeps it.
    fn is_none(&self) -> Result<bool> {
        if let Some(nil) = self.scalar(Tag::Nil) {
            return nil.nil().map(|()| true);
        }
        match self.scalar(Tag::Boolean) {
            Some(flag) if !matches!(self.guide.ty, Type::Bool | Type::Any) => Ok(!flag.boolean()?),
            _ => Ok(false),
        }
    }

    fn into_array(self, expected: &dyn Expected) -> Result<Array<'p, 'de>> {
        let Head::Array(items) = self.head else { return Err(mismatch(&self.head, expected)) };
        Ok(Array::new(self.parser, items, self.guide))
    }

    fn into_struct(mut self, expected: &dyn Expected) -> Result<Struct<'p, 'de>> {
        // PHP has one type for both, and writes it as an array when it is empty.
        if let Head::Array(items) = &mut self.head
            && !self.parser.next_item(items)?
        {
            self.head = Head::Struct(Members::Ended);
        }
        let Head::Struct(members) = self.head else { return Err(mismatch(&self.head, expected)) };
        Ok(Struct::new(self.parser, members, self.guide))
    }

    /// `kind` is what the visitor's type makes of a date.
    fn visit<V: Visitor<'de>>(self, kind: Text, visitor: V) -> Result<V::Value> {
        let scalar = match self.head {
            Head::Scalar(scalar) => scalar,
            Head::Array(_) => return self.deserialize_seq(visitor),
            Head::Struct(_) => return self.deserialize_map(visitor),
        };
        match scalar.tag {
            Tag::Nil => scalar.nil().and_then(|()| visitor.visit_unit()),
            Tag::Boolean => visitor.visit_bool(scalar.boolean()?),
            Tag::Int => visit_integer(&scalar, visitor),
            Tag::Double => visitor.visit_f64(scalar.float()?),
            Tag::String => CowStrDeserializer::new(scalar.text).deserialize_any(visitor),
            Tag::DateTime => visitor.visit_string(DateTime::parse(&scalar.text)?.to_text(kind)?),
            Tag::Base64 => visitor.visit_byte_buf(xml::read_base64(&scalar.text)?),
        }
    }
}

#[inline]
fn visit_integer<'de, V: Visitor<'de>>(scalar: &Scalar<'_>, visitor: V) -> Result<V::Value> {
    if let Some(number) = scalar.integer() {
        visitor.visit_i64(number)
    } else if let Some(number) = scalar.integer() {
        visitor.visit_u64(number)
    } else if let Some(number) = scalar.integer() {
        visitor.visit_i128(number)
    } else {
        visitor.visit_u128(scalar.integer().ok_or_else(|| scalar.invalid("an integer"))?)
    }
}

#[cold]
fn mismatch(head: &Head<'_>, expected: &dyn Expected) -> Error {
    let found = match head {
        Head::Array(_) => "array",
        Head::Struct(_) => "struct",
        Head::Scalar(scalar) => match scalar.tag {
            Tag::Nil => "nil",
            Tag::Boolean => "boolean",
            Tag::Int => "integer",
            Tag::Double => "double",
            Tag::String => "string",
            Tag::DateTime => "date",
            Tag::Base64 => "base64",
        },
    };
    Error::invalid_type(Unexpected::Other(found), expected)
}

macro_rules! wide_integers {
    ($($method:ident),*) => {$(
        /// What is beyond `<int>` may come as text, the one form that every peer can send.
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let is_wide = |text: &&Scalar<'_>| text.integer::<i32>().is_none();
            match self.scalar(Tag::String).filter(is_wide) {
                Some(text) => visit_integer(text, visitor),
                None => self.visit(Text::Plain, visitor),
            }
        }
    )*};
}

macro_rules! same_as {
    ($($other:ident: $($method:ident($($ty:ty),*)),*;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $ty,)* visitor: V) -> Result<V::Value> {
            self.$other(visitor)
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Node<'_, 'de> {
    type Error = Error;

    wide_integers! {
        deserialize_i64, deserialize_i128, deserialize_u32, deserialize_u64, deserialize_u128
    }

    same_as! {
        deserialize_any: deserialize_i8(), deserialize_i16(), deserialize_i32(), deserialize_u8(),
            deserialize_u16(), deserialize_f64(), deserialize_char(), deserialize_unit(),
            deserialize_unit_struct(&'static str), deserialize_str(), deserialize_string(),
            deserialize_identifier();
        deserialize_seq: deserialize_bytes(), deserialize_byte_buf(), deserialize_tuple(usize),
            deserialize_tuple_struct(&'static str, usize);
    }

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        // Serde buffers a value for `flatten` before it knows the type. With an offset, a date
        // suits all but chrono's `NaiveDateTime`, which is why that is written as a string there.
        let is_buffer = || type_name::<V::Value>().contains("::content::Content");
        let kind = match self.scalar(Tag::DateTime) {
            Some(_) if is_buffer() => Text::Timestamp,
            Some(_) => self.guide.text(type_name::<V::Value>()),
            None => Text::Plain,
        };
        self.visit(kind, visitor)
    }

    /// Perl and PHP programs often have only numbers for booleans.
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.scalar(Tag::Boolean).or(self.scalar(Tag::Int)) {
            Some(flag) => visitor.visit_bool(flag.boolean()?),
            None => Err(mismatch(&self.head, &visitor)),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.scalar(Tag::Double) {
            Some(number) => visitor.visit_f32(number.float()?),
            None => self.visit(Text::Plain, visitor),
        }
    }

    /// Bytes and a list of numbers stand for each other. A string does not: it could be meant as
    /// its own bytes or as base64.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.scalar(Tag::Base64) {
            Some(bytes) => visitor.visit_byte_buf(xml::read_base64(&bytes.text)?),
            None => self.into_array(&visitor)?.visit(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.is_none()? { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        if name != marker::VALUE {
            return visitor.visit_newtype_struct(self);
        }
        let Some(date) = self.scalar(Tag::DateTime) else {
            return self.visit(Text::Plain, visitor);
        };
        let variant = [("date", DateTime::parse(&date.text)?.to_text(Text::Plain)?)];
        visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(variant.into_iter())))
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut members = self.into_struct(&visitor)?;
        let value = visitor.visit_map(&mut members)?;
        members.end().map(|()| value)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if self.are_params {
            return self.into_array(&visitor)?.visit(visitor);
        }
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if let Head::Scalar(Scalar { tag: Tag::String, text }) = self.head {
            return visitor.visit_enum(CowStrDeserializer::new(text));
        }
        let mut members = self.into_struct(&visitor)?;
        let value = visitor.visit_enum(MapAccessDeserializer::new(&mut members))?;
        members.end().map(|()| value)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.parser.skip(self.head)?;
        visitor.visit_unit()
    }
}
