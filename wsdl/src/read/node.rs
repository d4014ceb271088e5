//! An element of a WSDL or a schema, which knows where it stands.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use farcall_core::schema::QName;

use super::{ImportError, Result, text};

pub(super) const WSDL: &str = "http://schemas.xmlsoap.org/wsdl/";
pub(super) const XSD: &str = "http://www.w3.org/2001/XMLSchema";
pub(super) const XML: &str = "http://www.w3.org/XML/1998/namespace";
pub(super) const ENCODING_11: &str = "http://schemas.xmlsoap.org/soap/encoding/";
pub(super) const ENCODING_12: &str = "http://www.w3.org/2003/05/soap-encoding";

/// The namespace of XML Schema for those of its drafts, which early SOAP toolkits still write.
fn current(namespace: &str) -> &str {
    match namespace {
        "http://www.w3.org/1999/XMLSchema" | "http://www.w3.org/2000/10/XMLSchema" => XSD,
        _ => namespace,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Name<'a> {
    pub(super) namespace: &'a str,
    pub(super) local: &'a str,
}

impl Name<'_> {
    pub(super) const ANY_TYPE: Self = Self { namespace: XSD, local: "anyType" };

    pub(super) fn is_encoding(self) -> bool {
        matches!(self.namespace, ENCODING_11 | ENCODING_12)
    }
}

impl From<Name<'_>> for QName {
    fn from(name: Name<'_>) -> Self {
        Self::new(name.namespace, name.local)
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        QName::from(*self).fmt(f)
    }
}

/// What the elements of one `schema` or `definitions` share.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub(super) location: &'a str,
    pub(super) text: &'a str,
    /// The target namespace, which a schema without one takes from the schema that includes it.
    pub(super) namespace: &'a str,
    pub(super) is_chameleon: bool,
    pub(super) qualifies_elements: bool,
    pub(super) qualifies_attributes: bool,
}

/// Equal only to itself. A schema that is included into two namespaces has two of each node.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) xml: roxmltree::Node<'a, 'a>,
    pub(super) scope: &'a Scope<'a>,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.scope, other.scope) && self.xml.id() == other.xml.id()
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.scope), self.xml.id()).hash(state);
    }
}

impl<'a> Node<'a> {
    pub(super) fn tag(self) -> &'a str {
        self.xml.tag_name().name()
    }

    pub(super) fn tag_namespace(self) -> &'a str {
        current(self.xml.tag_name().namespace().unwrap_or_default())
    }

    /// The child elements, in any namespace.
    pub(super) fn elements(self) -> impl Iterator<Item = Self> {
        self.xml.children().filter(|xml| xml.is_element()).map(move |xml| Self { xml, ..self })
    }

    /// The children in this element's own language, but for its documentation.
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        self.elements().filter(move |child| {
            child.tag_namespace() == self.tag_namespace()
                && !matches!(child.tag(), "annotation" | "documentation")
        })
    }

    pub(super) fn all(self, tag: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub(super) fn child(self, tag: &'static str) -> Option<Self> {
        self.all(tag).next()
    }

    /// This element, and then those around it.
    pub(super) fn ancestors(self) -> impl Iterator<Item = Self> {
        self.xml.ancestors().filter(|xml| xml.is_element()).map(move |xml| Self { xml, ..self })
    }

    pub(super) fn is_global(self) -> bool {
        self.ancestors().nth(1).is_some_and(|parent| matches!(parent.tag(), "schema" | "redefine"))
    }

    // `roxmltree::Node::attribute` would take an attribute of that name in any namespace.
    fn attribute(self, name: &str) -> Option<roxmltree::Attribute<'a, 'a>> {
        self.xml.attributes().find(|found| found.name() == name && found.namespace().is_none())
    }

    /// An attribute whose spaces count.
    pub(super) fn verbatim(self, attribute: &str) -> Option<&'a str> {
        self.attribute(attribute).map(|found| found.value())
    }

    pub(super) fn get(self, attribute: &str) -> Option<&'a str> {
        self.verbatim(attribute).map(str::trim)
    }

    /// An attribute in a namespace, by its local name.
    pub(super) fn extension_attribute(self, local: &str) -> Option<&'a str> {
        let mut attributes = self.xml.attributes();
        let found = attributes.find(|found| found.name() == local && found.namespace().is_some());
        found.map(|found| found.value().trim())
    }

    pub(super) fn require(self, attribute: &str) -> Result<&'a str> {
        let missing = || self.error(format_args!("<{}> lacks `{attribute}`", self.tag()));
        self.get(attribute).ok_or_else(missing)
    }

    pub(super) fn flag(self, attribute: &str) -> bool {
        matches!(self.get(attribute), Some("true" | "1"))
    }

    /// Where the value of `attribute` stands in the text of the document.
    pub(super) fn range_of(self, attribute: &str) -> Option<Range<usize>> {
        let range = self.attribute(attribute)?.range_value();
        Some(self.offset(range.start)..self.offset(range.end))
    }

    /// Where the element's content stands in the text of the document, if it is plain text.
    pub(super) fn range_of_text(self) -> Option<Range<usize>> {
        let text = self.xml.first_child().filter(|text| text.is_text() && !text.has_siblings())?;
        Some(self.offset(text.range().start)..self.offset(text.range().end))
    }

    fn offset(self, parsed: usize) -> usize {
        parsed + self.scope.text.len() - self.xml.document().input_text().len()
    }

    /// The name that this element defines.
    pub(super) fn name(self) -> Result<Name<'a>> {
        Ok(Name { namespace: self.scope.namespace, local: self.require("name")? })
    }

    /// Its name, or that of the nearest element around it that has one.
    pub(super) fn nearest_name(self) -> &'a str {
        self.ancestors().find_map(|node| node.get("name")).unwrap_or_default()
    }

    /// What `prefix:local` means here.
    pub(super) fn resolve(self, text: &'a str) -> Result<Name<'a>> {
        let (namespace, local) = match text.split_once(':') {
            Some(("xml", local)) => (XML, local),
            Some((prefix, local)) => match self.xml.lookup_namespace_uri(Some(prefix)) {
                Some(namespace) => (namespace, local),
                None => return Err(self.error(format_args!("`{text}` has an undeclared prefix"))),
            },
            None => (self.xml.default_namespace().unwrap_or_default(), text),
        };
        let adopted = namespace.is_empty() && self.scope.is_chameleon;
        let namespace = if adopted { self.scope.namespace } else { current(namespace.trim()) };
        Ok(Name { namespace, local })
    }

    pub(super) fn reference(self, attribute: &str) -> Result<Name<'a>> {
        self.resolve(self.require(attribute)?)
    }

    /// Its documentation as plain text, without the indentation of the file.
    pub(super) fn doc(self) -> String {
        let annotations = self.elements().filter(|child| child.tag() == "annotation");
        let candidates = self.elements().chain(annotations.flat_map(Self::elements));
        let mut doc = String::new();
        for documentation in candidates.filter(|node| node.tag() == "documentation") {
            let texts = documentation.xml.descendants().filter(|xml| xml.is_text());
            let text: String = texts.filter_map(|xml| xml.text()).collect();
            for line in text.lines().map(str::trim).chain([""]) {
                if !(line.is_empty() && (doc.is_empty() || doc.ends_with("\n\n"))) {
                    doc.push_str(line);
                    doc.push('\n');
                }
            }
        }
        doc.truncate(doc.trim_end().len());
        doc
    }

    pub(super) fn error(self, message: impl fmt::Display) -> ImportError {
        let line = text::line_at(self.scope.text, self.offset(self.xml.range().start));
        ImportError::new(self.scope.location, Some(line), message)
    }

    pub(super) fn unsupported(self) -> ImportError {
        self.error(format_args!("<{}> is not supported here", self.tag()))
    }
}
