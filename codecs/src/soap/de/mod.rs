//! Reading values from the elements that a mapping gives them.

mod items;
mod members;
mod node;
mod repeats;
mod reply;
mod variant;

use std::borrow::Cow;

use serde::de::DeserializeSeed;

use self::node::Node;
use self::repeats::Repeats;
pub(super) use self::reply::Located;
use super::lexical;
use super::mapping::{ANY_LIST, ANY_NAMESPACE, ANY_STRUCT, Mapping, Member, Occurs, Shape, Simple};
use crate::xml::{Error, Reader, Result, quoted};

/// The namespaces of SOAP encoding, in 1.1 and in 1.2.
const ENCODINGS: [&str; 2] =
    ["http://schemas.xmlsoap.org/soap/encoding/", "http://www.w3.org/2003/05/soap-encoding"];

pub(super) struct Decoder<'a> {
    pub(super) reader: Reader<'a>,
    mapping: &'a Mapping,
    /// The step that the reader has taken too early, as only that could tell that a list had ended.
    peeked: Option<Option<&'a str>>,
    /// The text of a [`Source::Held`].
    held: String,
    repeats: Repeats,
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
    /// A name or an attribute's value.
    Text(&'a str),
    /// Such a text that is not in the input as it is.
    Held,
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
        Self { reader, mapping, peeked: None, held: String::new(), repeats: Repeats::default() }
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
        for attribute in self.reader.attributes() {
            let namespace = self.reader.namespace_of_attribute(attribute).unwrap_or_default();
            match attribute.local {
                "type" if is_xsi(namespace) => found = self.typed(shape, &attribute.value),
                // The drafts that early toolkits follow say `null`.
                "nil" | "null" if is_xsi(namespace) => {
                    is_nil = lexical::read_bool(&attribute.value)?
                }
                "href" if attribute.value.starts_with('#') && !has_member(shape, "href") => {
                    return Err(encoded("a reference"));
                }
                "ref" if ENCODINGS.contains(&namespace) => return Err(encoded("a reference")),
                "arrayType" | "itemType" | "arraySize" if ENCODINGS.contains(&namespace) => {
                    return Err(encoded("an array"));
                }
                _ => {}
            }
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
        let (shape, source) = match (shape, local) {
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

#[cold]
fn encoded(what: &str) -> Error {
    Error::new(format_args!("this is {what} of SOAP encoding, and only literal messages are read"))
}
