//! The general case, with quick-xml as the tokenizer.

use std::borrow::Cow;

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesRef, BytesStart, Event};

use super::reader::{MOST_ATTRIBUTES, Reader};
use super::scope::split_name;
use super::{Error, Result, quoted};

/// The markup that ends a run of text.
pub(super) enum Stop<'a> {
    /// The reader has entered the child of this local name.
    Child(&'a str),
    /// The reader has left the current element, or is at the end of the document.
    End,
}

impl<'a> Reader<'a> {
    /// Joins the text up to the next tag, and passes that tag.
    pub(super) fn read_to_tag(&mut self) -> Result<(Cow<'a, str>, Stop<'a>)> {
        let mut text = Cow::Borrowed("");
        if self.is_self_closed {
            self.pop();
            return Ok((text, Stop::End));
        }
        // quick-xml would take this character at the start of its input for a byte order mark.
        let rest = self.text[self.at..].trim_start_matches('\u{FEFF}');
        let start = self.text.len() - rest.len();
        text += &self.text[std::mem::replace(&mut self.at, start)..start];
        let mut tokens = quick_xml::Reader::from_str(rest);
        // It has not seen the start tags.
        tokens.config_mut().allow_unmatched_ends = true;
        loop {
            let event = tokens.read_event();
            let before = std::mem::replace(&mut self.at, start + tokens.buffer_position() as usize);
            let stop = match event.map_err(|cause| self.ill_formed(cause))? {
                Event::Start(tag) => self.start(&tag, before, false)?,
                Event::Empty(tag) => self.start(&tag, before, true)?,
                Event::End(tag) => self.end(tag.name().as_ref())?,
                Event::Eof => self.end_of_input()?,
                Event::DocType(_) => return Err(Error::new("a message must not have a DTD")),
                other => {
                    self.append(other, &mut text)?;
                    continue;
                }
            };
            return Ok((text, stop));
        }
    }

    fn append(&self, event: Event<'a>, text: &mut Cow<'a, str>) -> Result<()> {
        match event {
            Event::Text(part) => *text += part.xml10_content(),
            Event::CData(part) => *text += part.xml10_content(),
            Event::GeneralRef(reference) => self.append_reference(&reference, text.to_mut())?,
            _ => {}
        }
        Ok(())
    }

    fn append_reference(&self, reference: &BytesRef<'_>, text: &mut String) -> Result<()> {
        let unknown = || self.ill_formed(format_args!("unknown entity {}", quoted(reference)));
        match reference.resolve_char_ref().map_err(|cause| self.ill_formed(cause))? {
            Some(character) => text.push(character),
            None => text.push_str(resolve_xml_entity(reference).ok_or_else(unknown)?),
        }
        Ok(())
    }

    /// Enters the element whose tag has its `<` at `at`.
    fn start(&mut self, tag: &BytesStart<'_>, at: usize, is_self_closed: bool) -> Result<Stop<'a>> {
        // The tag lends its parts only for its own life, and the input does for longer.
        let content = &self.text[at + 1..][..tag.len()];
        let name = &content[..tag.name().as_ref().len()];
        if split_name(name).1.is_empty() {
            return Err(self.ill_formed("a tag has no name"));
        }
        self.check_room()?;
        self.attributes.clear();
        let outer_scope = self.scope.len();
        for (index, attribute) in
            Attributes::new(content, name.len()).with_checks(false).enumerate()
        {
            if index == MOST_ATTRIBUTES {
                let message = format_args!("an element has over {MOST_ATTRIBUTES} attributes");
                return Err(Error::over_a_limit(message));
            }
            let attribute = attribute.map_err(|cause| self.ill_formed(cause))?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            let value = value.map_err(|cause| self.ill_formed(cause))?;
            self.add_attribute(attribute.key.into_inner(), value)?;
        }
        self.push(name, outer_scope, self.at, is_self_closed);
        Ok(Stop::Child(split_name(name).1))
    }

    fn end(&mut self, name: &str) -> Result<Stop<'a>> {
        if name != self.current.name || name.is_empty() {
            let (found, open) = (quoted(name), quoted(self.current.name));
            return Err(self.ill_formed(format_args!("the end tag {found} does not close {open}")));
        }
        self.pop();
        Ok(Stop::End)
    }

    fn end_of_input(&self) -> Result<Stop<'a>> {
        match self.current.name {
            "" => Ok(Stop::End),
            open => Err(self.ill_formed(format_args!("{} is never closed", quoted(open)))),
        }
    }

    #[cold]
    pub(super) fn ill_formed(&self, cause: impl std::fmt::Display) -> Error {
        let read = &self.text.as_bytes()[..self.at.min(self.text.len())];
        let line = memchr::memchr_iter(b'\n', read).count() + 1;
        Error::new(format_args!("ill-formed XML on line {line}: {:.200}", cause.to_string()))
    }
}
