//! An element from a reader, with the declarations that its values need from around it.

use farcall_core::Limits;
use farcall_core::schema::QName;

use super::{Attributes, Element, Node, XMLNS};
use crate::xml::{Error, Reader, Result, Scope, XSI, is_name_character, quoted};

/// Each name has a copy of its namespace. What that takes beyond this counts against the limit.
const USUAL_NAMESPACE_BYTES: usize = 128;

impl Element {
    pub(in crate::soap) fn parse(text: &str) -> Result<Self> {
        let limits = Limits::default();
        let mut reader = Reader::new(text, &limits);
        reader.root()?;
        let element = Self::read(&mut reader, &mut limits.reply_bytes())?;
        reader.finish().map(|()| element)
    }

    /// Reads the element that `reader` has just entered, with `room` bytes for long namespaces.
    pub(in crate::soap) fn read(reader: &mut Reader<'_>, room: &mut usize) -> Result<Self> {
        Copier { scope: reader.scope().clone(), reader, room }.element()
    }
}

struct Copier<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// That of the element being copied. The reader's has moved on when it gives a text.
    scope: Scope<'a>,
    room: &'r mut usize,
}

impl Copier<'_, '_> {
    fn element(&mut self) -> Result<Element> {
        let (prefix, local) = self.reader.split_name();
        let name = QName::new(self.namespace(prefix)?, local);
        let mut element = Element { name, attributes: Attributes::new(), content: Vec::new() };
        for attribute in self.reader.attributes().to_vec() {
            let namespace = match attribute.prefix {
                "" => String::new(),
                prefix => self.namespace(prefix)?,
            };
            self.keep_prefixes(&attribute.value, &mut element)?;
            element.attributes.set(QName::new(namespace, attribute.local), attribute.value.into());
        }
        loop {
            let (text, child) = self.reader.step()?;
            self.keep_prefixes(&text, &mut element)?;
            element = element.with_text(text);
            if child.is_none() {
                break;
            }
            let outer = self.scope.len();
            for (prefix, namespace) in self.reader.declared() {
                self.scope.bind(prefix, namespace.clone())?;
            }
            element.content.push(Node::Element(self.element()?));
            self.scope.truncate(outer);
        }
        // The default namespace is not kept, so a type that is in it gets a prefix.
        if let Some(local) = element.attributes.exactly(XSI, "type").filter(|it| !it.contains(':'))
        {
            element.set_type(&QName::new(self.namespace("")?, local.trim_ascii()));
        }
        Ok(element)
    }

    fn keep_prefixes(&mut self, value: &str, element: &mut Element) -> Result<()> {
        for prefix in prefixes_in(value) {
            if self.scope.namespace_of(prefix).is_some() {
                element.attributes.set(QName::new(XMLNS, prefix), self.namespace(prefix)?);
            }
        }
        Ok(())
    }

    fn namespace(&mut self, prefix: &str) -> Result<String> {
        let undeclared =
            || Error::new(format_args!("the prefix {} is not declared", quoted(prefix)));
        let namespace = self.scope.namespace_of(prefix).ok_or_else(undeclared)?;
        let left = self.room.checked_sub(namespace.len().saturating_sub(USUAL_NAMESPACE_BYTES));
        *self.room = left.ok_or_else(|| {
            Error::over_a_limit("with its namespaces spelled out, the message is over its limit")
        })?;
        Ok(namespace.into())
    }
}

/// What may be the prefixes in a value: a QName, a list of them, or a path.
pub(in crate::soap) fn prefixes_in(value: &str) -> impl Iterator<Item = &str> {
    let before_colons = value.split_inclusive(':').filter_map(|part| part.strip_suffix(':'));
    let words = before_colons.map(|part| &part[part.trim_end_matches(is_name_character).len()..]);
    words.filter(|word| !matches!(*word, "" | "xml"))
}
