//! A pull reader that is always inside one element.

use std::borrow::Cow;

use farcall_core::Limits;
use farcall_core::schema::QName;

use super::general::Stop;
use super::scope::{Scope, split_name};
use super::{Error, Result, is_space, quoted};

/// Telling that none is given twice takes time in proportion to their square.
pub(super) const MOST_ATTRIBUTES: usize = 256;

/// No format takes more elements for one level of a value than XML-RPC for a struct variant.
const ELEMENTS_TO_A_LEVEL: usize = 6;
/// Room for the elements around the values.
const ENVELOPE_LEVELS: usize = 4;

/// Reads a document from the root down. It starts outside the root.
///
/// A method that finds a child enters it, and one that reaches the end tag of the current element
/// leaves it. Names are local names.
#[derive(Clone)]
pub(crate) struct Reader<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    pub(super) current: Open<'a>,
    /// The current element is `<a/>`, so its end takes no input.
    pub(super) is_self_closed: bool,
    pub(super) scope: Scope<'a>,
    /// Those of the start tag that was read last, less its namespace declarations.
    pub(super) attributes: Vec<Attribute<'a>>,
    ancestors: Vec<Open<'a>>,
    most_depth: usize,
    #[cfg(test)]
    pub(super) only_general: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Open<'a> {
    /// With its prefix. It is empty outside the root.
    pub(super) name: &'a str,
    /// How many namespace declarations are those of its ancestors.
    pub(super) outer_scope: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute<'a> {
    pub(crate) prefix: &'a str,
    pub(crate) local: &'a str,
    pub(crate) value: Cow<'a, str>,
}

/// What an element holds.
#[derive(Debug, PartialEq)]
pub(crate) enum Content<'a> {
    /// Only this text. The reader has left the element.
    Text(Cow<'a, str>),
    /// Elements, of which the reader has entered the first.
    Child(&'a str),
}

impl<'a> Reader<'a> {
    pub(crate) fn new(text: &'a str, limits: &Limits) -> Self {
        Self {
            text,
            at: 0,
            current: Open { name: "", outer_scope: 0 },
            is_self_closed: false,
            scope: Scope::default(),
            attributes: Vec::new(),
            ancestors: Vec::with_capacity(16),
            most_depth: (usize::from(limits.nesting()) + ENVELOPE_LEVELS) * ELEMENTS_TO_A_LEVEL,
            #[cfg(test)]
            only_general: false,
        }
    }

    /// Passes the prolog and enters the root.
    pub(crate) fn root(&mut self) -> Result<&'a str> {
        self.plain_declaration();
        self.child()?.ok_or_else(|| Error::new("the message has no root element"))
    }

    /// Enters the next child, or leaves the current element. Text in between is an error.
    #[inline]
    pub(crate) fn child(&mut self) -> Result<Option<&'a str>> {
        if let Some(at) = self.plain_markup() {
            if self.plain_end(at) {
                return Ok(None);
            }
            if let Some(local) = self.plain_start(at, None) {
                return Ok(Some(local));
            }
        }
        self.general_child()
    }

    fn general_child(&mut self) -> Result<Option<&'a str>> {
        let (text, stop) = self.read_to_tag()?;
        check_blank(&text)?;
        Ok(match stop {
            Stop::Child(local) => Some(local),
            Stop::End => None,
        })
    }

    /// Enters the next child, which must be `local`.
    #[inline]
    pub(crate) fn expect(&mut self, local: &str) -> Result<()> {
        if self.enter(local) {
            return Ok(());
        }
        match self.child()? {
            Some(found) if found == local => Ok(()),
            found => Err(unexpected(&format!("<{local}>"), found)),
        }
    }

    /// Leaves the current element, which must hold nothing more.
    #[inline]
    pub(crate) fn leave(&mut self) -> Result<()> {
        match self.child()? {
            None => Ok(()),
            found => Err(unexpected("an end tag", found)),
        }
    }

    /// Leaves the current element, which must hold only text, and gives all of that untrimmed.
    #[inline]
    pub(crate) fn text(&mut self) -> Result<Cow<'a, str>> {
        match self.plain_text() {
            Some(text) => Ok(text.into()),
            None => self.general_text(),
        }
    }

    fn general_text(&mut self) -> Result<Cow<'a, str>> {
        match self.read_to_tag()? {
            (text, Stop::End) => Ok(text),
            (_, Stop::Child(local)) => Err(unexpected("text", Some(local))),
        }
    }

    /// Reads the text of the current element or, if it has elements, enters the first.
    #[inline]
    pub(crate) fn content(&mut self) -> Result<Content<'a>> {
        if let Some(local) = self.plain_markup().and_then(|at| self.plain_start(at, None)) {
            return Ok(Content::Child(local));
        }
        if let Some(text) = self.plain_text() {
            return Ok(Content::Text(text.into()));
        }
        match self.read_to_tag()? {
            (text, Stop::End) => Ok(Content::Text(text)),
            (text, Stop::Child(local)) => check_blank(&text).map(|()| Content::Child(local)),
        }
    }

    /// Gives all the text up to the next tag, and enters that child or leaves the current element.
    pub(crate) fn step(&mut self) -> Result<(Cow<'a, str>, Option<&'a str>)> {
        let markup = self.plain_markup().filter(|after| *after == self.at + 1);
        if let Some(local) = markup.and_then(|at| self.plain_start(at, None)) {
            return Ok(("".into(), Some(local)));
        }
        if let Some(text) = self.plain_text() {
            return Ok((text.into(), None));
        }
        Ok(match self.read_to_tag()? {
            (text, Stop::Child(local)) => (text, Some(local)),
            (text, Stop::End) => (text, None),
        })
    }

    /// Goes to a [`position`](Self::position) between the children of the current element.
    pub(crate) fn seek(&mut self, position: usize) {
        self.at = position;
    }

    /// The namespace declarations that are in force.
    #[inline]
    pub(crate) fn scope(&self) -> &Scope<'a> {
        &self.scope
    }

    /// Those of the current element itself.
    pub(crate) fn declared(&self) -> &[(&'a str, Cow<'a, str>)] {
        self.scope.since(self.current.outer_scope)
    }

    /// The name of the current element, as it is written.
    pub(crate) fn tag(&self) -> &'a str {
        self.current.name
    }

    /// The prefix and the local name of the current element.
    pub(crate) fn split_name(&self) -> (&'a str, &'a str) {
        split_name(self.current.name)
    }

    /// Leaves the current element, whatever it still holds.
    pub(crate) fn skip(&mut self) -> Result<()> {
        let depth = self.depth();
        while self.depth() >= depth.max(1) {
            let entered = self.plain_markup().and_then(|at| self.plain_start(at, None));
            if entered.is_none() && self.plain_text().is_none() {
                self.read_to_tag()?;
            }
        }
        Ok(())
    }

    /// Checks that nothing follows the root, which the reader has left.
    pub(crate) fn finish(&mut self) -> Result<()> {
        if self.depth() == 0 && self.text[self.at..].bytes().all(is_space) {
            return Ok(());
        }
        match self.child()? {
            None => Ok(()),
            found => Err(unexpected("the end of the message", found)),
        }
    }

    /// A reader at the same place that goes at most `levels` elements deeper.
    pub(crate) fn within(&self, levels: u16) -> Self {
        Self { most_depth: self.most_depth.min(self.depth() + usize::from(levels)), ..self.clone() }
    }

    /// How many elements the reader is in.
    #[inline]
    pub(crate) fn depth(&self) -> usize {
        self.ancestors.len()
    }

    /// How many bytes of the text have been read.
    pub(crate) fn position(&self) -> usize {
        self.at
    }

    /// The local name of the current element.
    pub(crate) fn local_name(&self) -> &'a str {
        split_name(self.current.name).1
    }

    /// As [`text`](Self::text), for a name whose prefix the element itself may declare. With an
    /// undeclared prefix, the whole text is the local part.
    pub(crate) fn qname(&mut self) -> Result<QName> {
        let (scope, text) = (self.scope.clone(), self.text()?);
        let (prefix, local) = split_name(text.trim_ascii());
        Ok(match scope.namespace_of(prefix) {
            Some(namespace) => QName::new(namespace, local),
            None => QName::new("", text.trim_ascii()),
        })
    }

    /// The namespace of the current element: empty for none, and `None` for an undeclared prefix.
    pub(crate) fn namespace(&self) -> Option<&str> {
        self.resolve(self.current.name).0
    }

    /// The namespace and the local part of a name in the current element, as in `xsi:type`.
    pub(crate) fn resolve<'n>(&self, name: &'n str) -> (Option<&str>, &'n str) {
        let (prefix, local) = split_name(name);
        (self.scope.namespace_of(prefix), local)
    }

    /// The attributes of the element that was just entered, until anything in it is read.
    #[inline]
    pub(crate) fn attributes(&self) -> &[Attribute<'a>] {
        &self.attributes
    }

    /// The value of one of the [`attributes`](Self::attributes).
    pub(crate) fn attribute(&self, namespace: &str, local: &str) -> Option<&str> {
        let is_it = |attribute: &&Attribute<'_>| {
            attribute.local == local && self.namespace_of_attribute(attribute) == Some(namespace)
        };
        self.attributes.iter().find(is_it).map(|attribute| &*attribute.value)
    }

    /// The default namespace does not apply to attributes.
    pub(crate) fn namespace_of_attribute(&self, attribute: &Attribute<'_>) -> Option<&str> {
        if attribute.prefix.is_empty() {
            Some("")
        } else {
            self.scope.namespace_of(attribute.prefix)
        }
    }

    pub(super) fn add_attribute(&mut self, name: &'a str, value: Cow<'a, str>) -> Result<()> {
        match split_name(name) {
            ("", "xmlns") => self.scope.bind("", value),
            ("xmlns", prefix) => self.scope.bind(prefix, value),
            (prefix, local) => {
                if self.attributes.iter().any(|seen| seen.local == local && seen.prefix == prefix) {
                    let message = format_args!("the attribute {} is given twice", quoted(name));
                    return Err(Error::new(message));
                }
                self.attributes.push(Attribute { prefix, local, value });
                Ok(())
            }
        }
    }

    #[inline]
    pub(super) fn has_room(&self) -> bool {
        self.depth() < self.most_depth
    }

    pub(super) fn check_room(&self) -> Result<()> {
        if self.has_room() {
            return Ok(());
        }
        let limit = (self.most_depth / ELEMENTS_TO_A_LEVEL).saturating_sub(ENVELOPE_LEVELS);
        let message =
            format_args!("nested deeper than the limit of {limit} (Limits::with_nesting)");
        Err(Error::over_a_limit(message))
    }

    /// Enters the element `name`, whose start tag ends at `at`.
    #[inline]
    pub(super) fn push(&mut self, name: &'a str, outer_scope: usize, at: usize, closed: bool) {
        self.ancestors.push(std::mem::replace(&mut self.current, Open { name, outer_scope }));
        (self.at, self.is_self_closed) = (at, closed);
    }

    #[inline]
    pub(super) fn pop(&mut self) {
        self.scope.truncate(self.current.outer_scope);
        self.current = self.ancestors.pop().expect("an element is open");
        self.is_self_closed = false;
    }

    /// Tests turn the fast path off, to hold it to the answers of the general one.
    #[inline]
    pub(super) fn is_fast(&self) -> bool {
        #[cfg(test)]
        return !self.only_general;
        #[cfg(not(test))]
        true
    }
}

fn check_blank(text: &str) -> Result<()> {
    if text.bytes().all(is_space) {
        return Ok(());
    }
    Err(Error::new(format_args!("expected an element, found the text {}", quoted(text.trim()))))
}

#[cold]
fn unexpected(expected: &str, found: Option<&str>) -> Error {
    match found {
        Some(local) => {
            Error::new(format_args!("expected {expected}, found the element {}", quoted(local)))
        }
        None => Error::new(format_args!("expected {expected}, found an end tag")),
    }
}
