//! The items of an array and the members of a struct, as serde reads them.

use std::borrow::Cow;

use serde::de::value::{BorrowedStrDeserializer, StrDeserializer};
use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::de::Node;
use super::guide::Guide;
use super::parser::{Items, Members, Parser};
use super::scalar::Scalar;
use crate::xml::{self, Error, Result};

pub(super) struct Array<'p, 'de> {
    parser: &'p mut Parser<'de>,
    items: Items,
    guide: Guide<'p>,
    index: usize,
}

impl<'p, 'de> Array<'p, 'de> {
    pub(super) fn new(parser: &'p mut Parser<'de>, items: Items, guide: Guide<'p>) -> Self {
        Self { parser, items, guide, index: 0 }
    }

    #[inline]
    pub(super) fn visit<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        let value = visitor.visit_seq(&mut self)?;
        self.end().map(|()| value)
    }

    fn next(&mut self) -> Result<Option<Node<'_, 'de>>> {
        let taken = self.parser.plain_item(&self.items);
        if taken.is_none() && !self.parser.next_item(&mut self.items)? {
            return Ok(None);
        }
        self.index += 1;
        Node::child(self.parser, taken, self.guide.item(self.index - 1)).map(Some)
    }

    fn end(mut self) -> Result<()> {
        if self.parser.next_item(&mut self.items)? {
            return Err(Error::new(format_args!("the array has more than {} items", self.index)));
        }
        Ok(())
    }
}

impl<'de> SeqAccess<'de> for Array<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next()?.map(|item| seed.deserialize(item)).transpose()
    }
}

pub(super) struct Struct<'p, 'de> {
    parser: &'p mut Parser<'de>,
    members: Members,
    guide: Guide<'p>,
    /// The guide for the member whose name was read last.
    value: Guide<'p>,
    /// That member's value, if it has been read with the name.
    taken: Option<Scalar<'de>>,
    index: usize,
}

impl<'p, 'de> Struct<'p, 'de> {
    pub(super) fn new(parser: &'p mut Parser<'de>, members: Members, guide: Guide<'p>) -> Self {
        Self { parser, members, guide, value: guide, taken: None, index: 0 }
    }

    fn next_name(&mut self) -> Result<Option<Cow<'de, str>>> {
        let name;
        (name, self.taken) = match self.parser.plain_member(&mut self.members)? {
            Some((name, value)) => (Some(name.into()), Some(value)),
            None => (self.parser.next_member(&mut self.members)?, None),
        };
        if let Some(name) = &name {
            self.value = self.guide.member(name, self.index).0;
            self.index += 1;
        }
        Ok(name)
    }

    pub(super) fn end(mut self) -> Result<()> {
        match self.parser.next_member(&mut self.members)? {
            Some(name) => Err(Error::new(format_args!("unexpected member {}", xml::quoted(&name)))),
            None => Ok(()),
        }
    }
}

impl<'de> MapAccess<'de> for Struct<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        match self.next_name()? {
            Some(Cow::Borrowed(name)) => {
                seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some)
            }
            Some(Cow::Owned(name)) => seed.deserialize(StrDeserializer::new(&name)).map(Some),
            None => Ok(None),
        }
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(Node::child(self.parser, self.taken.take(), self.value)?)
    }
}
