//! The deserializer of one value.
//!
//! A type that says what it wants gets its text read as that. The mapping, or failing that
//! `xsi:type`, decides for one that takes anything.

use std::borrow::Cow;

use farcall_core::schema::Text;
use farcall_core::value::marker;
use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::de::{Deserializer, IgnoredAny, Visitor};

use super::items::Items;
use super::members::{Asker, Members, find_member};
use super::variant::Variant;
use super::{Decoder, Found, Source};
use crate::soap::lexical;
use crate::soap::mapping::{Kind, Shape, Simple};
use crate::xml::{self, Content, Error, Result};

pub(super) struct Node<'d, 'a> {
    pub(super) decoder: &'d mut Decoder<'a>,
    pub(super) found: Found<'a>,
}

/// What a node turns out to be.
enum Dynamic<'d, 'a> {
    Null,
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    Float(f64),
    Text(Cow<'a, str>),
    Bytes(Vec<u8>),
    List(Items<'d, 'a>),
    Struct(Members<'d, 'a>),
}

impl<'d, 'a> Node<'d, 'a> {
    #[inline]
    pub(super) fn text(&mut self, expected: &str) -> Result<Cow<'a, str>> {
        match self.found.source {
            Source::Text(text) => Ok(text.into()),
            _ => self.unread_text(expected),
        }
    }

    fn unread_text(&mut self, expected: &str) -> Result<Cow<'a, str>> {
        match self.found.source {
            Source::Element | Source::Lone => self.decoder.reader.text(),
            Source::Held => Ok(std::mem::take(&mut self.decoder.held).into()),
            _ => Err(self.misfit(expected)),
        }
    }

    /// The text, with the prefix of a QName resolved.
    pub(super) fn resolved_text(&mut self, expected: &str) -> Result<Cow<'a, str>> {
        match self.found.source {
            Source::Element => self.decoder.element_text(self.found.shape),
            _ => self.text(expected),
        }
    }

    #[inline]
    fn string(&mut self) -> Result<Cow<'a, str>> {
        match *self.found.shape {
            Shape::Simple(Simple::Text(kind)) if kind != Text::Plain => {
                let text = self.meaning(kind)?;
                if self.decoder.mapping.is_imported {
                    Ok(text)
                } else {
                    lexical::without_zone(kind, text)
                }
            }
            _ => self.text("text"),
        }
    }

    /// The types of an import take the spelling of XML Schema, and Rust's own that of ISO 8601.
    fn meaning(&mut self, kind: Text) -> Result<Cow<'a, str>> {
        let text = self.resolved_text("text")?;
        Ok(match self.decoder.mapping.is_imported {
            true => lexical::without_hour_24(kind, text),
            false => lexical::to_iso(kind, text),
        })
    }

    fn bytes(&mut self) -> Result<Vec<u8>> {
        match self.found.shape {
            Shape::Simple(Simple::Hex) => lexical::read_hex(&self.text("bytes")?),
            _ => xml::read_base64(&self.text("bytes")?),
        }
    }

    fn is_list(&self) -> bool {
        match (self.found.source, self.found.shape) {
            (Source::Run | Source::NoItems | Source::AnyList | Source::Particles, _)
            | (Source::Array | Source::Row(_), _) => true,
            (Source::Element | Source::Text(_) | Source::Held, Shape::Complex(list)) => {
                matches!(list.kind, Kind::List | Kind::Tuple | Kind::Words | Kind::Array(_))
            }
            _ => false,
        }
    }

    fn is_bytes(&self) -> bool {
        matches!(self.found.shape, Shape::Simple(Simple::Base64 | Simple::Hex)) && !self.is_list()
    }

    pub(super) fn unit(self) -> Result<()> {
        match self.found.source {
            Source::Null => Ok(()),
            Source::Element | Source::Lone => self.decoder.leave(),
            _ => Err(self.misfit("nothing")),
        }
    }

    pub(super) fn skip(self) -> Result<()> {
        match self.found.source {
            Source::Run | Source::Particles | Source::Row(_) => {
                self.deserialize_seq(IgnoredAny).map(drop)
            }
            Source::Group => self.deserialize_map(IgnoredAny).map(drop),
            Source::Null | Source::NoItems | Source::Empty | Source::Text(_) | Source::Held => {
                Ok(())
            }
            _ => self.decoder.reader.skip(),
        }
    }

    fn dynamic(mut self) -> Result<Dynamic<'d, 'a>> {
        Ok(match (self.found.source, self.found.shape) {
            (Source::Null, _) => Dynamic::Null,
            _ if self.is_list() => Dynamic::List(Items::of(self)?),
            (Source::AnyStruct | Source::Pairs, _) => {
                Dynamic::Struct(Members::of(self, Asker::Map)?)
            }
            (_, Shape::Simple(simple)) => self.simple(*simple)?,
            (Source::Text(_) | Source::Held, shape) | (_, shape @ Shape::Enumeration(..)) => {
                Dynamic::Text(Variant::name_in(self.text("text")?, shape))
            }
            (_, Shape::Complex(unit)) if unit.kind == Kind::Unit => {
                self.unit().map(|()| Dynamic::Null)?
            }
            (_, Shape::Complex(complex)) if complex.is_imported => {
                Dynamic::Struct(Members::of(self, Asker::Map)?)
            }
            _ => self.compound()?,
        })
    }

    fn simple(&mut self, simple: Simple) -> Result<Dynamic<'d, 'a>> {
        if matches!(simple, Simple::Base64 | Simple::Hex) {
            return self.bytes().map(Dynamic::Bytes);
        }
        if let Simple::Text(kind) = simple
            && kind != Text::Plain
        {
            return self.meaning(kind).map(Dynamic::Text);
        }
        let text = self.text(simple.xsd_name())?;
        Ok(match simple {
            Simple::Bool => Dynamic::Bool(lexical::read_bool(&text)?),
            Simple::Integer(_) => match lexical::read_integer(&text) {
                Ok(number) => Dynamic::Signed(number),
                Err(error) => Dynamic::Unsigned(lexical::read_integer(&text).or(Err(error))?),
            },
            Simple::F32 | Simple::F64 => Dynamic::Float(lexical::read_float(&text)?),
            _ => Dynamic::Text(text),
        })
    }

    /// A struct or a map, unless only its content shows that it is text or a unit variant.
    fn compound(self) -> Result<Dynamic<'d, 'a>> {
        let (shape, derived) = (self.found.shape, Members::derived_type(&self));
        let mut members = Members::of(self, Asker::Map)?;
        let choice = shape.complex(Kind::Choice);
        if choice.is_some() || matches!(shape, Shape::Any) {
            let has_attributes = members.has_attributes();
            let decoder = members.decoder();
            match decoder.reader.content()? {
                Content::Text(text) if !has_attributes => return Ok(Dynamic::Text(text)),
                Content::Text(text) => {
                    decoder.peeked = Some(None);
                    if !text.is_empty() {
                        members.add("$text", text);
                    }
                }
                Content::Child(local) => {
                    if let Some((_, variant)) = choice.and_then(|it| find_member(it, local, None))
                        && decoder.mapping[variant.shape].complex(Kind::Unit).is_some()
                    {
                        decoder.leave().and_then(|()| decoder.leave())?;
                        return Ok(Dynamic::Text((&variant.field).into()));
                    }
                    decoder.peeked = Some(Some(local));
                }
            }
        }
        if let Some(derived) = derived {
            members.add("$type", derived.into());
        }
        Ok(Dynamic::Struct(members))
    }

    #[cold]
    pub(super) fn misfit(&self, expected: &str) -> Error {
        let found = match self.found.source {
            Source::Null => "nil",
            Source::Run | Source::NoItems | Source::AnyList => "a list",
            Source::Particles | Source::Array | Source::Row(_) => "a list",
            Source::AnyStruct | Source::Pairs | Source::Group | Source::Empty => "a struct",
            Source::Text(_) | Source::Held => "text",
            Source::Element | Source::Lone => self.found.shape.describe(),
        };
        Error::new(format_args!("expected {expected}, found {found}"))
    }
}

#[inline]
fn visit_text<'a, V: Visitor<'a>>(text: Cow<'a, str>, visitor: V) -> Result<V::Value> {
    match text {
        Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
        Cow::Owned(text) => visitor.visit_string(text),
    }
}

#[inline]
fn visit_items<'a, V: Visitor<'a>>(mut items: Items<'_, 'a>, visitor: V) -> Result<V::Value> {
    let value = visitor.visit_seq(&mut items)?;
    items.end().map(|()| value)
}

#[inline]
fn visit_members<'a, V: Visitor<'a>>(
    members: &mut Members<'_, 'a>,
    visitor: V,
) -> Result<V::Value> {
    let value = visitor.visit_map(&mut *members)?;
    members.end().map(|()| value)
}

macro_rules! parsed {
    ($($read:ident, $expected:literal: $($method:ident => $visit:ident),*;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'a>>(mut self, visitor: V) -> Result<V::Value> {
            visitor.$visit(lexical::$read(&self.text($expected)?)?)
        }
    )*)*};
}

macro_rules! same_as {
    ($($other:ident: $($method:ident($($ty:ty),*)),*;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'a>>(self, $(_: $ty,)* visitor: V) -> Result<V::Value> {
            self.$other(visitor)
        }
    )*)*};
}

impl<'a> Deserializer<'a> for Node<'_, 'a> {
    type Error = Error;

    parsed! {
        read_bool, "a boolean": deserialize_bool => visit_bool;
        read_float, "a number": deserialize_f32 => visit_f32, deserialize_f64 => visit_f64;
        read_integer, "an integer":
            deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
            deserialize_i64 => visit_i64, deserialize_i128 => visit_i128,
            deserialize_u8 => visit_u8, deserialize_u16 => visit_u16, deserialize_u32 => visit_u32,
            deserialize_u64 => visit_u64, deserialize_u128 => visit_u128;
    }

    same_as! {
        deserialize_str: deserialize_char(), deserialize_string();
        deserialize_bytes: deserialize_byte_buf();
        deserialize_unit: deserialize_unit_struct(&'static str);
        deserialize_seq: deserialize_tuple(usize), deserialize_tuple_struct(&'static str, usize);
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.dynamic()? {
            Dynamic::Null => visitor.visit_unit(),
            Dynamic::Bool(flag) => visitor.visit_bool(flag),
            // Serde's own buffer, behind `flatten`, takes no 128-bit integer however small.
            Dynamic::Signed(number) => match (number.try_into(), number.try_into()) {
                (Ok(number), _) => visitor.visit_u64(number),
                (_, Ok(number)) => visitor.visit_i64(number),
                _ => visitor.visit_i128(number),
            },
            Dynamic::Unsigned(number) => visitor.visit_u128(number),
            Dynamic::Float(number) => visitor.visit_f64(number),
            Dynamic::Text(text) => visit_text(text, visitor),
            Dynamic::Bytes(bytes) => visitor.visit_byte_buf(bytes),
            Dynamic::List(items) => visit_items(items, visitor),
            Dynamic::Struct(mut members) => visit_members(&mut members, visitor),
        }
    }

    #[inline]
    fn deserialize_str<V: Visitor<'a>>(mut self, visitor: V) -> Result<V::Value> {
        visit_text(self.string()?, visitor)
    }

    #[inline]
    fn deserialize_identifier<V: Visitor<'a>>(mut self, visitor: V) -> Result<V::Value> {
        match self.found.source {
            Source::Text(name) => visitor.visit_borrowed_str(name),
            _ => visitor.visit_str(&self.text("a name")?),
        }
    }

    fn deserialize_bytes<V: Visitor<'a>>(mut self, visitor: V) -> Result<V::Value> {
        if self.is_list() {
            return visit_items(Items::of(self)?, visitor);
        }
        visitor.visit_byte_buf(self.bytes()?)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.found.source {
            Source::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.unit().and_then(|()| visitor.visit_unit())
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'a>>(
        mut self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        if name != marker::VALUE {
            return visitor.visit_newtype_struct(self);
        }
        let is_any_type = self.found.shape.complex(Kind::Xml).is_some();
        if is_any_type && self.found.source == Source::Element && self.decoder.is_plain_value()? {
            self.found = self.decoder.element(&Shape::Any)?;
        }
        let Shape::Simple(Simple::Text(Text::Timestamp | Text::LocalDateTime)) = self.found.shape
        else {
            return self.deserialize_any(visitor);
        };
        match self.dynamic()? {
            // node-soap writes an empty element for a date that it cannot spell.
            Dynamic::Text(text) if text.is_empty() => visitor.visit_str(""),
            Dynamic::Text(text) => {
                let date = MapDeserializer::new([("dateTime", &*text)].into_iter());
                visitor.visit_enum(MapAccessDeserializer::new(date))
            }
            Dynamic::List(items) => visit_items(items, visitor),
            Dynamic::Null => visitor.visit_unit(),
            _ => Err(Error::new("expected dateTime, found a struct")),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(mut self, visitor: V) -> Result<V::Value> {
        if self.is_bytes() {
            return visitor.visit_byte_buf(self.bytes()?);
        }
        visit_items(Items::of(self)?, visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visit_members(&mut Members::of(self, Asker::Map)?, visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        visit_members(&mut Members::of(self, Asker::Struct)?, visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(Variant::of(self)?)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.skip().and_then(|()| visitor.visit_unit())
    }
}
