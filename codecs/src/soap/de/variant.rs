//! An enum: the text of a unit variant, or one child that is named after the variant.

use std::borrow::Cow;

use farcall_core::schema::EnumKind;
use serde::de::{DeserializeSeed, Deserializer, EnumAccess, VariantAccess, Visitor};

use super::members::find_member;
use super::node::Node;
use super::{Decoder, Found, Source};
use crate::soap::mapping::{Kind, Shape, unescape_name};
use crate::xml::{Content, Error, Result};

pub(super) struct Variant<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    name: Cow<'a, str>,
    data: Data<'a>,
}

/// Where the content of a variant is.
#[derive(Clone, Copy)]
enum Data<'a> {
    None,
    /// In the child that the reader has entered, after which the enum's element is left.
    Child(&'a Shape),
    /// The enum has no element of its own.
    Found(Found<'a>),
}

impl<'d, 'a> Variant<'d, 'a> {
    pub(super) fn of(mut node: Node<'d, 'a>) -> Result<Self> {
        let Found { shape, source } = node.found;
        let imported = match (source, shape) {
            (Source::Group, Shape::Complex(choice)) => Some(node.decoder.alternative(choice)?),
            (Source::Element, Shape::Complex(derived)) if derived.kind == Kind::Derived => {
                let variant = node.decoder.derived_variant(derived)?;
                Some((variant, Found { shape: &node.decoder.mapping[variant.shape], source }))
            }
            _ => None,
        };
        if let Some((variant, found)) = imported {
            let (name, data) = ((&variant.field).into(), Data::Found(found));
            return Ok(Self { decoder: node.decoder, name, data });
        }
        let content = match source {
            Source::Element | Source::Lone | Source::AnyStruct => node.decoder.reader.content()?,
            _ => Content::Text(node.text("an enum")?),
        };
        let decoder = node.decoder;
        let (name, data) = match content {
            Content::Text(text) => match (Self::name_in(text, shape), shape) {
                (text, Shape::Enumeration(_, values))
                    if decoder.mapping.is_imported && values.iter().all(|value| *value != text) =>
                {
                    (EnumKind::OTHER.into(), Data::Found(decoder.text(text, &Shape::Any)))
                }
                (name, _) => (name, Data::None),
            },
            Content::Child(local) => {
                let choice = shape.complex(Kind::Choice).filter(|_| source != Source::AnyStruct);
                match choice.and_then(|choice| find_member(choice, local, None)) {
                    Some((_, member)) => {
                        ((&member.field).into(), Data::Child(&decoder.mapping[member.shape]))
                    }
                    None => (unescape_name(local), Data::Child(&Shape::Any)),
                }
            }
        };
        Ok(Self { decoder, name, data })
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
        let shape = match self.data {
            Data::None => return Err(Error::new("the variant has data, but none is given")),
            Data::Found(found) => return read(Node { decoder: self.decoder, found }),
            Data::Child(shape) => shape,
        };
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
        match self.data {
            Data::None => Ok(()),
            // `#[serde(other)]` stands for a variant that we do not know, whatever it holds.
            Data::Child(Shape::Any) | Data::Found(_) => self.content(|node| node.skip()),
            Data::Child(_) => self.content(|node| node.unit()),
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
