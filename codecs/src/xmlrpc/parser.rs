//! The elements of XML-RPC's values, pulled one at a time. Nothing here is generic.

use std::borrow::Cow;

use farcall_core::Limits;

use super::plain;
use super::scalar::{Scalar, Tag};
use crate::xml::{Content, Error, Reader, Result, quoted};

/// How many times over the text may be read for members whose value comes before their name.
const MOST_PASSES: usize = 8;

pub(super) struct Parser<'a> {
    pub(super) reader: Reader<'a>,
    text: &'a str,
    /// Where the `<value>` that was entered last begins, give or take white space.
    value_start: usize,
    bytes_to_reread: usize,
}

/// The start of a value. A scalar has been read to its end.
pub(super) enum Head<'a> {
    Scalar(Scalar<'a>),
    Array(Items),
    Struct(Members),
}

/// The place in an array, or in a call's `<params>`.
pub(super) enum Items {
    InData,
    BeforeParams,
    InParam,
    Ended,
}

/// The place in a struct.
pub(super) enum Members {
    Between,
    InMember { name_follows: bool },
    Ended,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str, limits: &Limits) -> Self {
        let bytes_to_reread = text.len().saturating_mul(MOST_PASSES);
        Self { reader: Reader::new(text, limits), text, value_start: 0, bytes_to_reread }
    }

    /// Enters the next child, which must be `name`, or leaves the current element.
    #[inline]
    pub(super) fn enter_or_leave(&mut self, name: &str) -> Result<bool> {
        if self.reader.enter(name) {
            return Ok(true);
        }
        match self.reader.child()? {
            Some(found) if found != name => Err(misplaced(name, found)),
            found => Ok(found.is_some()),
        }
    }

    #[inline]
    pub(super) fn enter_value(&mut self) -> Result<()> {
        self.value_start = self.reader.position();
        self.reader.expect("value")
    }

    /// Reads on from just inside a `<value>`.
    pub(super) fn head(&mut self) -> Result<Head<'a>> {
        let name = match self.reader.content()? {
            Content::Text(text) => return Ok(Head::Scalar(Scalar { tag: Tag::String, text })),
            Content::Child(name) => name,
        };
        let head = match name {
            "struct" => return Ok(Head::Struct(Members::Between)),
            "array" if self.enter_or_leave("data")? => return Ok(Head::Array(Items::InData)),
            "array" => Head::Array(Items::Ended),
            _ => Head::Scalar(Scalar { tag: Tag::named(name)?, text: self.reader.text()? }),
        };
        self.reader.leave().map(|()| head)
    }

    /// Enters the `<value>` of the next item. After the last, it leaves the array's own.
    pub(super) fn next_item(&mut self, items: &mut Items) -> Result<bool> {
        match items {
            Items::Ended => return Ok(false),
            Items::InData => {
                self.value_start = self.reader.position();
                if self.enter_or_leave("value")? {
                    return Ok(true);
                }
                self.reader.leave()?;
                self.reader.leave()?;
            }
            Items::BeforeParams | Items::InParam => {
                if matches!(std::mem::replace(items, Items::InParam), Items::InParam) {
                    self.reader.leave()?;
                }
                if self.enter_or_leave("param")? {
                    return self.enter_value().map(|()| true);
                }
            }
        }
        *items = Items::Ended;
        Ok(false)
    }

    /// Enters the `<value>` of the next member. After the last, it leaves the struct's own.
    pub(super) fn next_member(&mut self, members: &mut Members) -> Result<Option<Cow<'a, str>>> {
        if !self.leave_member(members)? {
            return Ok(None);
        }
        if !self.enter_or_leave("member")? {
            *members = Members::Ended;
            return self.reader.leave().map(|()| None);
        }
        self.value_start = self.reader.position();
        let first = if self.reader.enter("name") { Some("name") } else { self.reader.child()? };
        *members = Members::InMember { name_follows: first == Some("value") };
        match first {
            Some("name") => {
                let name = self.reader.text()?;
                self.enter_value().map(|()| Some(name))
            }
            Some("value") => self.name_after_value().map(Some),
            Some(found) => Err(misplaced("name", found)),
            None => Err(Error::new("a member is empty")),
        }
    }

    /// Says whether there may be more.
    #[inline]
    fn leave_member(&mut self, members: &mut Members) -> Result<bool> {
        match *members {
            Members::Ended => return Ok(false),
            Members::Between => {}
            Members::InMember { name_follows: false } => self.reader.leave()?,
            Members::InMember { name_follows: true } => self.reader.skip()?,
        }
        *members = Members::Between;
        Ok(true)
    }

    /// Takes the whole of the next item, if it is a scalar and plainly written.
    #[inline]
    pub(super) fn plain_item(&mut self, items: &Items) -> Option<Scalar<'a>> {
        matches!(items, Items::InData).then(|| self.reader.take_plain(plain::value))?
    }

    /// Takes the whole of the next member, if it holds a scalar and is plainly written.
    #[inline]
    pub(super) fn plain_member(
        &mut self,
        members: &mut Members,
    ) -> Result<Option<(&'a str, Scalar<'a>)>> {
        Ok(if self.leave_member(members)? { self.reader.take_plain(plain::member) } else { None })
    }

    #[cold]
    fn name_after_value(&mut self) -> Result<Cow<'a, str>> {
        let mut ahead = self.reader.clone();
        ahead.skip()?;
        let left = self.bytes_to_reread.checked_sub(ahead.position() - self.reader.position());
        let too_deep = || Error::over_a_limit("members that start with a value nest too deep");
        self.bytes_to_reread = left.ok_or_else(too_deep)?;
        ahead.expect("name")?;
        let name = ahead.text()?;
        ahead.leave().map(|()| name)
    }

    /// Reads the `<value>` that was just entered, which must be a string.
    pub(super) fn string(&mut self) -> Result<Cow<'a, str>> {
        match self.head()? {
            Head::Scalar(Scalar { tag: Tag::String, text }) => Ok(text),
            _ => Err(Error::new("expected a string")),
        }
    }

    /// Leaves the `<value>` that was just entered, and gives the whole element.
    pub(super) fn raw_value(&mut self) -> Result<&'a str> {
        self.reader.skip()?;
        Ok(&self.text[self.value_start..self.reader.position()])
    }

    /// Leaves the value that starts with `head`.
    pub(super) fn skip(&mut self, head: Head<'_>) -> Result<()> {
        match head {
            Head::Scalar(_) => {}
            Head::Array(mut items) => {
                while self.next_item(&mut items)? {
                    self.reader.skip()?;
                }
            }
            Head::Struct(mut members) => {
                while self.next_member(&mut members)?.is_some() {
                    self.reader.skip()?;
                }
            }
        }
        Ok(())
    }

    /// Checks that only end tags are left.
    pub(super) fn finish(&mut self) -> Result<()> {
        while self.reader.depth() > 0 {
            self.reader.leave()?;
        }
        self.reader.finish()
    }
}

#[cold]
pub(super) fn misplaced(expected: &str, found: &str) -> Error {
    Error::new(format_args!("expected <{expected}>, found the element {}", quoted(found)))
}
