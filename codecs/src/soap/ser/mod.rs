//! Writing values as the elements that a mapping gives them.

mod compound;
mod slot;

use serde::Serialize;

use self::slot::{Role, Slot};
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
}

impl<'a> Encoder<'a> {
    pub(super) fn new(out: &'a mut Vec<u8>, mapping: &'a Mapping, style: Style) -> Self {
        Self { out, mapping, style, declarations: "", key: None }
    }

    /// Writes `value` as `element`.
    pub(super) fn element<T: Serialize + ?Sized>(self, element: &Member, value: &T) -> Result<()> {
        self.top(element, |encoder| value.serialize(Slot::new(encoder, element, Role::Single)))
    }

    /// Writes the arguments of a call, which may be by position, as `element`.
    pub(super) fn arguments<T: Serialize + ?Sized>(
        self,
        element: &Member,
        value: &T,
    ) -> Result<()> {
        self.top(element, |encoder| value.serialize(Slot::new(encoder, element, Role::Arguments)))
    }

    /// Writes `element` with `value` as its one `child`.
    pub(super) fn wrapped<T: Serialize + ?Sized>(
        self,
        element: &Member,
        child: &Member,
        value: &T,
    ) -> Result<()> {
        self.top(element, |encoder| {
            encoder.open(element);
            value.serialize(Slot::of_member(encoder, child))?;
            encoder.push(&element.close);
            Ok(())
        })
    }

    fn top(mut self, element: &Member, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let end_of_tag = self.out.len() + element.open.len();
        write(&mut self)?;
        if !self.declarations.is_empty() {
            let written = self.out.len();
            self.push(self.declarations);
            self.move_back(written, end_of_tag);
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, markup: &str) {
        self.out.extend_from_slice(markup.as_bytes());
    }

    #[inline]
    fn open(&mut self, element: &Member) {
        self.push(&element.open);
        self.out.push(b'>');
    }

    /// Opens `element` with an `xsi:type`.
    fn open_as(&mut self, element: &Member, prefix: &str, ty: &str) {
        self.declarations = FOR_TYPES;
        for part in [&*element.open, " xsi:type=\"", prefix, ":", ty, "\">"] {
            self.push(part);
        }
    }

    fn nil(&mut self, element: &Member) {
        if self.declarations.is_empty() {
            self.declarations = FOR_NIL;
        }
        self.push(&element.open);
        self.push(" xsi:nil=\"true\"/>");
    }

    /// Moves all that was written from `from` on back to `to`, and gives its length.
    fn move_back(&mut self, from: usize, to: usize) -> usize {
        let moved = self.out.len() - from;
        self.out[to..].rotate_right(moved);
        moved
    }
}
