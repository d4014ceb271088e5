//! Writing values as the elements that a mapping gives them.

mod compound;
mod names;
mod open;
mod slot;

use farcall_core::schema::XmlPlace;
use serde::Serialize;

use self::names::Needed;
pub(super) use self::names::is_own_prefix;
use self::slot::{Role, Slot};
use super::Soap;
use super::encoding::RPC;
use super::extensions::Parts;
use super::mapping::{Mapping, Member};
use crate::xml::Result;

const FOR_NIL: &str = r#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance""#;
const FOR_TYPES: &str = concat!(
    r#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance""#,
    r#" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:any="urn:farcall:any""#,
);

/// How to write a value that the mapping does not describe.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// With `xsi:type` throughout, so that it is read back as it was.
    Described,
    /// As a foreign schema most likely has it: a list is a repeated element, and a null is none.
    Literal,
    /// The same with nil for a null, and `xsi:type` on what is not text.
    Annotated,
    /// As `Literal`, with `xsi:type` on every simple value, as the `xs:anyType` of an import needs.
    Typed,
}

/// Writes one top element: that of a Body, a header block or a fault's detail.
pub(super) struct Encoder<'a> {
    out: &'a mut Vec<u8>,
    mapping: &'a Mapping,
    style: Style,
    /// The namespace declarations that what was written turned out to need.
    declarations: &'static str,
    /// A map's key that was text, and so was not written.
    key: Option<String>,
    /// Where bytes go in a message that is sent as MTOM.
    parts: Option<&'a Parts>,
    /// The version whose SOAP encoding is written, if the message is not literal.
    encoding: Option<Soap>,
    /// The tags of the mapping are all that is written: nothing is imported or encoded.
    is_plain: bool,
    needed: Needed,
    /// The sizes of the row of an array that was written last.
    row: Vec<usize>,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(out: &'a mut Vec<u8>, mapping: &'a Mapping, style: Style) -> Self {
        Self {
            out,
            mapping,
            style: if mapping.is_imported && style == Style::Described {
                Style::Typed
            } else {
                style
            },
            declarations: "",
            key: None,
            parts: None,
            encoding: None,
            is_plain: !mapping.is_imported,
            needed: Needed::default(),
            row: Vec::new(),
        }
    }

    /// Has it write the SOAP encoding of this version, if there is one.
    #[inline]
    pub(super) fn encoded(self, encoding: Option<Soap>) -> Self {
        match encoding {
            Some(_) => Self { encoding, style: Style::Described, is_plain: false, ..self },
            None => self,
        }
    }

    #[inline]
    pub(super) fn attaching(self, parts: Option<&'a Parts>) -> Self {
        Self { parts, ..self }
    }

    /// Writes `value` as `element`.
    pub(super) fn element<T: Serialize + ?Sized>(self, element: &Member, value: &T) -> Result<()> {
        self.top(element, |encoder| value.serialize(Slot::new(encoder, element, Role::Single)))
    }

    /// Writes the arguments of a call, which may be by position, as `element`.
    pub(super) fn arguments<T: Serialize + ?Sized>(
        mut self,
        element: &Member,
        value: &T,
    ) -> Result<()> {
        let write =
            |encoder: &mut Self| value.serialize(Slot::new(encoder, element, Role::Arguments));
        // In the bare style each argument is a top element.
        if element.place == XmlPlace::Group { write(&mut self) } else { self.top(element, write) }
    }

    /// Writes `element` with `value` as its one `child`.
    pub(super) fn wrapped<T: Serialize + ?Sized>(
        self,
        element: &Member,
        child: &Member,
        value: &T,
    ) -> Result<()> {
        if element.place == XmlPlace::Group {
            return self.top(child, |encoder| value.serialize(Slot::of_member(encoder, child)));
        }
        self.top(element, |encoder| {
            encoder.open(element);
            if encoder.encoding == Some(Soap::V12) {
                let tag = encoder.prefixed(RPC, "result");
                let name = encoder.prefixed(&child.name.namespace, &child.name.local);
                encoder.push(&format!("<{tag}>{name}</{tag}>"));
            }
            value.serialize(Slot::of_member(encoder, child))?;
            encoder.push(&element.close);
            Ok(())
        })
    }

    fn top(mut self, element: &Member, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.out.len();
        write(&mut self)?;
        if !self.is_plain || !self.declarations.is_empty() {
            self.declare(start, (!self.mapping.is_imported).then_some(start + element.open.len()));
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, markup: &str) {
        self.out.extend_from_slice(markup.as_bytes());
    }

    /// Writes a start tag less its `>`, or an attribute up to its value.
    #[inline]
    fn start(&mut self, member: &Member) {
        self.push(&member.open);
        if !self.is_plain {
            self.need(member);
        }
    }

    #[inline]
    fn open(&mut self, element: &Member) {
        self.start(element);
        self.out.push(b'>');
    }

    /// Opens `element` with an `xsi:type`.
    fn open_as(&mut self, element: &Member, prefix: &str, ty: &str) {
        self.declarations = FOR_TYPES;
        self.start(element);
        for part in [" xsi:type=\"", prefix, ":", ty, "\">"] {
            self.push(part);
        }
    }

    fn nil(&mut self, element: &Member) {
        self.need_xsi();
        self.start(element);
        self.push(" xsi:nil=\"true\"/>");
    }

    /// Moves all that was written from `from` on back to `to`, and gives its length.
    fn move_back(&mut self, from: usize, to: usize) -> usize {
        let moved = self.out.len() - from;
        self.out[to..].rotate_right(moved);
        moved
    }
}
