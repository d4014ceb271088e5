//! An enum: the text of a unit variant, or one child that is named after the variant.

use std::borrow::Cow;

use serde::de::{DeserializeSeed, Deserializer, EnumAccess, VariantAccess, Visitor};

use super::members::find_member;
use super::node::Node;
use super::{Decoder, Found, Source};
use crate::soap::mapping::{Kind, Shape, unescape_name};
use crate::xml::{Content, Error, Result};

pub(super) struct Variant<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    name: Cow<'a, str>,
    /// That of the child which the reader has entered, if there is one.
    shape: Option<&'a Shape>,
}

impl<'d, 'a> Variant<'d, 'a> {
    pub(super) fn of(mut node: Node<'d, 'a>) -> Result<Self> {
        let Found { shape, source } = node.found;
        let content = match source {
            Source::Element | Source::Lone | Source::AnyStruct => node.decoder.reader.content()?,
            _ => Content::Text(node.text("an enum")?),
        };
        let decoder = node.decoder;
        let (name, shape) = match content {
            Content::Text(text) => (Self::name_in(text, shape), None),
            Content::Child(local) => {
                let choice = shape.complex(Kind::Choice).filter(|_| source != Source::AnyStruct);
                match choice.and_then(|choice| find_member(choice, local, None)) {
                    Some((_, member)) => {
                        ((&member.field).into(), Some(&decoder.mapping[member.shape]))
                    }
                    None => (unescape_name(local), Some(&Shape::Any)),
                }
            }
        };
        Ok(Self { decoder, name, shape })
    }

    /// Blanks around a name are indentation, unless a variant has them.
    pub(super) fn name_in(text: Cow<'a, str>, shape: &Shape) -> Cow<'a, str> {
        match shape {
            _ if text.trim_ascii().len() == text.len() => text,
            Shape::Enumeration(_, values) if values.iter().any(|value| *value == text) => text,
            Shape::Enumeration(..) | Shape::Complex(_) => text.trim_ascii().to_owned().into(),
            _ => text,
        }
    }

    /// Reads the content with `read`, and leaves the enum's element.
    fn content<T>(self, read: impl FnOnce(Node<'_, 'a>) -> Result<T>) -> Result<T> {
        let shape =
            self.shape.ok_or_else(|| Error::new("the variant has data, but none is given"))?;
        let found = self.decoder.element(shape)?;
        let value = read(Node { decoder: self.decoder, found })?;
        self.decoder.leave().map(|()| value)
    }
}

impl<'a> EnumAccess<'a> for Variant<'_, 'a> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(mut self, seed: S) -> Result<(S::Value, Self)> {
        let name = self.decoder.text(std::mem::take(&mut self.name), &Shape::Any);
        Ok((self.decoder.read(seed, name)?, self))
    }
}

impl<'a> VariantAccess<'a> for Variant<'_, 'a> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        match self.shape {
            None => Ok(()),
            // `#[serde(other)]` stands for a variant that we do not know, whatever it holds.
            Some(Shape::Any) => self.content(|node| node.skip()),
            Some(_) => self.content(|node| node.unit()),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value> {
        self.content(|node| seed.deserialize(node))
    }

    fn tuple_variant<V: Visitor<'a>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.content(|node| node.deserialize_tuple(len, visitor))
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.content(|node| node.deserialize_struct("", fields, visitor))
    }
}
