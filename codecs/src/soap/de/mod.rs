//! Reading values from the elements that a mapping gives them.

mod array;
mod content;
mod items;
mod members;
mod node;
mod particles;
mod repeats;
mod reply;
mod seen;
mod variant;

use std::borrow::Cow;

use farcall_core::Limits;
use farcall_core::schema::Text;
use serde::de::DeserializeSeed;

use self::array::Array;
use self::node::Node;
use self::particles::Particle;
use self::repeats::Repeats;
pub(super) use self::reply::Located;
use super::encoding::{APACHE, ENCODINGS};
use super::mapping::{
    ANY_LIST, ANY_NAMESPACE, ANY_STRUCT, Kind, Mapping, Member, Occurs, Shape, Simple,
};
use super::{Soap, lexical};
use crate::xml::{Error, Reader, Result, quoted};

pub(super) struct Decoder<'a> {
    pub(super) reader: Reader<'a>,
    mapping: &'a Mapping,
    /// The step that the reader has taken too early, as only that could tell that a list had ended.
    peeked: Option<Option<&'a str>>,
    /// The text of a [`Source::Held`].
    held: String,
    repeats: Repeats,
    /// The message is known not to be in SOAP encoding.
    pub(super) is_literal: bool,
    /// How many bytes may yet be added for what the message implies, and does not spell out.
    pub(super) room: usize,
    /// What a [`Source::Group`] or a [`Source::Particles`] is.
    around: Option<Particle<'a>>,
    /// The text of mixed content that stands before what was peeked at.
    loose: Option<Cow<'a, str>>,
    /// The names and values for an `xs:anyAttribute`.
    wild_attributes: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    /// The arrays that the reader is in.
    arrays: Vec<Array<'a>>,
}

/// A value that is ready to be read.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    shape: &'a Shape,
    source: Source<'a>,
}

/// Where a value is. For those that are elements, the reader has just entered the first.
#[derive(Clone, Copy, PartialEq)]
enum Source<'a> {
    Element,
    /// An element that no schema describes, and so may be the one item of a list.
    Lone,
    /// Elements of one name, each of the shape, that make a list.
    Run,
    /// An element that says that it is a list.
    AnyList,
    /// An element that says that it is a struct.
    AnyStruct,
    /// An element that is nil or not there.
    Null,
    /// A repeated element that is not there.
    NoItems,
    /// A name, an attribute's value, or the text of an element that the reader has passed.
    Text(&'a str),
    /// Such a text that is not in the input as it is.
    Held,
    /// The occurrences of an imported member, from the child that was peeked at on.
    Particles,
    /// A group, from the child that was peeked at on.
    Group,
    /// A group or a wildcard that has no elements.
    Empty,
    /// An element that says that it is an array of SOAP encoding.
    Array,
    /// A run along this dimension of the innermost array.
    Row(u8),
    /// An element that says that it is an Apache map.
    Pairs,
}

impl<'a> Found<'a> {
    /// What stands for the content of an element that is not there.
    pub(super) const NOTHING: Self = Self { shape: &Shape::Any, source: Source::Null };

    #[inline]
    fn name(name: &'a str) -> Self {
        Self { shape: &Shape::Any, source: Source::Text(name) }
    }
}

impl<'a> Decoder<'a> {
    pub(super) fn new(reader: Reader<'a>, mapping: &'a Mapping) -> Self {
        Self {
            reader,
            mapping,
            peeked: None,
            held: String::new(),
            repeats: Repeats::default(),
            is_literal: mapping.is_imported,
            room: Limits::default().request_bytes(),
            around: None,
            loose: None,
            wild_attributes: Vec::new(),
            arrays: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn read<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
        found: Found<'a>,
    ) -> Result<S::Value> {
        seed.deserialize(Node { decoder: self, found })
    }

    /// The value of `member`, of which the reader has entered the first occurrence.
    #[inline]
    pub(super) fn member(&mut self, member: &Member) -> Result<Found<'a>> {
        let shape = &self.mapping[member.shape];
        if member.occurs == Occurs::Repeated {
            return Ok(Found { shape, source: Source::Run });
        }
        self.element(shape)
    }

    /// The value of `member` when it is not there, if it has one.
    fn absent(&self, member: &Member) -> Option<Found<'a>> {
        let source = match member.occurs {
            Occurs::Repeated => Source::NoItems,
            _ if member.is_option => Source::Null,
            _ => return None,
        };
        Some(Found { shape: &self.mapping[member.shape], source })
    }

    /// The value of the element that the reader has entered.
    #[inline]
    pub(super) fn element(&mut self, shape: &'a Shape) -> Result<Found<'a>> {
        if self.reader.attributes().is_empty() {
            return Ok(Found { shape, source: Source::Element });
        }
        self.element_with_attributes(shape)
    }

    fn element_with_attributes(&mut self, shape: &'a Shape) -> Result<Found<'a>> {
        let (mut found, mut is_nil) = (Found { shape, source: Source::Element }, false);
        let mut is_array = false;
        for attribute in self.reader.attributes() {
            let namespace = self.reader.namespace_of_attribute(attribute).unwrap_or_default();
            match attribute.local {
                "type" if is_xsi(namespace) => found = self.typed(shape, &attribute.value),
                // The drafts that early toolkits follow say `null`.
                "nil" | "null" if is_xsi(namespace) => {
                    is_nil = lexical::read_bool(&attribute.value)?
                }
                "href"
                    if !self.is_literal
                        && attribute.value.starts_with('#')
                        && !has_member(shape, "href") =>
                {
                    return Err(unresolved(&attribute.value));
                }
                "ref" if ENCODINGS.contains(&namespace) => {
                    return Err(unresolved(&attribute.value));
                }
                "arrayType" | "itemType" | "arraySize" if ENCODINGS.contains(&namespace) => {
                    is_array = true;
                }
                _ => {}
            }
        }
        if is_array && !is_imported(shape) {
            found = Found { shape, source: Source::Array };
        }
        if is_nil {
            self.reader.leave().map_err(|_| Error::new("the element is nil, yet has content"))?;
            found.source = Source::Null;
        }
        Ok(found)
    }

    /// What an element of `shape` is, given its `xsi:type`.
    fn typed(&self, shape: &'a Shape, ty: &str) -> Found<'a> {
        let (namespace, local) = self.reader.resolve(ty.trim_ascii());
        let is_encoding = namespace.is_some_and(|namespace| ENCODINGS.contains(&namespace));
        let (shape, source) = match (shape, local) {
            _ if is_imported(shape) => (shape, Source::Element),
            (_, "Array") if is_encoding => (shape, Source::Array),
            (Shape::Any, "Struct") if is_encoding => (shape, Source::AnyStruct),
            (_, "Map") if namespace == Some(APACHE) && shape.complex(Kind::Map).is_none() => {
                (shape, Source::Pairs)
            }
            (_, ANY_LIST) if namespace == Some(ANY_NAMESPACE) => (&Shape::Any, Source::AnyList),
            (_, ANY_STRUCT) if namespace == Some(ANY_NAMESPACE) => (shape, Source::AnyStruct),
            (Shape::Any, _) | (Shape::Simple(Simple::Base64), "hexBinary")
                if namespace.is_none_or(is_built_in) =>
            {
                (Shape::of_built_in(local), Source::Element)
            }
            _ => (shape, Source::Element),
        };
        Found { shape, source }
    }

    /// The value of the element that the reader has entered, when nothing says if it is repeated.
    fn undescribed(&mut self) -> Result<Found<'a>> {
        if self.repeats.is_repeated(&self.reader)? {
            return Ok(Found { shape: &Shape::Any, source: Source::Run });
        }
        let found = self.element(&Shape::Any)?;
        Ok(if found.source == Source::Element {
            Found { source: Source::Lone, ..found }
        } else {
            found
        })
    }

    /// The value of `member`, which if it is there is the next child.
    fn next_in_order(&mut self, member: &Member) -> Result<Found<'a>> {
        match self.child()? {
            // .NET writes `Key` and `Value`.
            Some(local) if local.eq_ignore_ascii_case(&member.name.local) => self.member(member),
            other => {
                self.peeked = Some(other);
                let missing = || Error::new(format_args!("expected <{}>", member.name.local));
                self.absent(member).ok_or_else(missing)
            }
        }
    }

    fn text(&mut self, text: Cow<'a, str>, shape: &'a Shape) -> Found<'a> {
        let source = match text {
            Cow::Borrowed(text) => Source::Text(text),
            Cow::Owned(text) => {
                self.held = text;
                Source::Held
            }
        };
        Found { shape, source }
    }

    /// As [`Reader::enter`].
    #[inline]
    fn enter(&mut self, predicted: &str) -> bool {
        match self.peeked {
            None => self.reader.enter(predicted),
            Some(_) => self.peeked.take_if(|peeked| *peeked == Some(predicted)).is_some(),
        }
    }

    /// The value of the next child, if it is `predicted` and is plainly a simple value of `shape`.
    #[inline]
    fn leaf(&mut self, predicted: &str, shape: &'a Shape) -> Option<Found<'a>> {
        let is_simple = match shape {
            // Its prefix is resolved while the reader is in the element.
            Shape::Simple(Simple::Text(Text::QName)) => false,
            _ => matches!(shape, Shape::Simple(_) | Shape::Enumeration(..)),
        };
        if self.peeked.is_some() || !is_simple {
            return None;
        }
        self.reader.leaf(predicted).map(|text| Found { shape, source: Source::Text(text) })
    }

    /// As [`Reader::child`].
    #[inline]
    fn child(&mut self) -> Result<Option<&'a str>> {
        self.peeked.take().map_or_else(|| self.reader.child(), Ok)
    }

    /// As [`Reader::leave`].
    fn leave(&mut self) -> Result<()> {
        match self.child()? {
            None => Ok(()),
            Some(local) => Err(Error::new(format_args!("unexpected element {}", quoted(local)))),
        }
    }
}

fn is_xsi(namespace: &str) -> bool {
    namespace.ends_with("/XMLSchema-instance")
}

fn is_built_in(namespace: &str) -> bool {
    namespace.ends_with("/XMLSchema") || ENCODINGS.contains(&namespace)
}

fn has_member(shape: &Shape, local: &str) -> bool {
    matches!(shape, Shape::Complex(complex) if complex.members.iter().any(|m| m.name.local == local))
}

/// Whether attributes in `namespace` speak of the message, and are no part of a value.
fn is_protocol(namespace: &str) -> bool {
    is_xsi(namespace) || Soap::of_namespace(namespace).is_some() || ENCODINGS.contains(&namespace)
}

/// Such a type is read as its schema has it, whatever the element says that it is.
fn is_imported(shape: &Shape) -> bool {
    matches!(shape, Shape::Complex(complex) if complex.is_imported)
}

#[cold]
fn unresolved(id: &str) -> Error {
    let id = quoted(id);
    Error::new(format_args!("this is a reference of SOAP encoding, to {id}, with no encodingStyle"))
}
