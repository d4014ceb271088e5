//! A tree of elements, and its text.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

pub(super) struct Element {
    name: String,
    attributes: Vec<(String, String)>,
    children: Vec<Element>,
    text: String,
}

impl Element {
    pub(super) fn new(name: impl Into<String>) -> Self {
        let (attributes, children) = (Vec::new(), Vec::new());
        Self { name: name.into(), attributes, children, text: String::new() }
    }

    pub(super) fn with(mut self, name: &str, value: impl AsRef<str>) -> Self {
        self.attributes.push((name.into(), writable(value.as_ref())));
        self
    }

    pub(super) fn with_if(self, condition: bool, name: &str, value: &str) -> Self {
        if condition { self.with(name, value) } else { self }
    }

    pub(super) fn child(self, child: Self) -> Self {
        self.children([child])
    }

    pub(super) fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    /// Adds `wsdl:documentation`, unless there is none.
    pub(super) fn documented(self, doc: &str) -> Self {
        let element = Self { text: writable(doc), ..Self::new("wsdl:documentation") };
        self.children((!doc.is_empty()).then_some(element))
    }

    pub(super) fn into_document(self) -> String {
        let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
        let declaration = Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None));
        let written = writer.write_event(declaration).and_then(|()| self.write(&mut writer));
        written.expect("a vector takes any write");
        String::from_utf8(writer.into_inner()).expect("only text was written") + "\n"
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let attributes = self.attributes.iter().map(|(name, value)| (&**name, &**value));
        let element = writer.create_element(&self.name).with_attributes(attributes);
        match (&self.children[..], &*self.text) {
            ([], "") => element.write_empty(),
            ([], text) => element.write_text_content(BytesText::new(text)),
            (children, _) => element
                .write_inner_content(|writer| children.iter().try_for_each(|it| it.write(writer))),
        }
        .map(drop)
    }
}

/// `text` with U+FFFD for each character that XML cannot carry, as a doc comment may have.
fn writable(text: &str) -> String {
    let is_unwritable = |character| {
        matches!(character, ..' ' | '\u{FFFE}' | '\u{FFFF}')
            && !matches!(character, '\t' | '\n' | '\r')
    };
    text.replace(is_unwritable, "\u{FFFD}")
}
