//! An element as XML that relies on no declaration around it.

use farcall_core::schema::QName;

use super::{Element, Node, XMLNS};
use crate::xml::{self, Result, XML, XSI};

impl Element {
    /// Writes it as `name`, with `markup` in its start tag, where there is no default namespace.
    pub(in crate::soap) fn write(
        &self,
        out: &mut Vec<u8>,
        name: &QName,
        markup: &str,
    ) -> Result<()> {
        self.write_within(out, name, markup, "")
    }

    fn write_within(
        &self,
        out: &mut Vec<u8>,
        name: &QName,
        markup: &str,
        outer: &str,
    ) -> Result<()> {
        let mut attributes = self.attributes.clone();
        let mut tag = xml::checked_name(&name.local)?.to_owned();
        let mut default = &*name.namespace;
        // A type in no namespace can be named only where there is no default one.
        let has_bare_type = attributes.exactly(XSI, "type").is_some_and(|it| !it.contains(':'));
        if has_bare_type && !default.is_empty() {
            tag = format!("{}:{tag}", attributes.declare("own", std::mem::take(&mut default)));
        }
        out.extend(["<", &tag, markup].map(str::as_bytes).concat());
        if default != outer {
            xml::write_named_attribute(out, "", "xmlns", default)?;
        }
        for (QName { namespace, local }, value) in self.attributes.iter() {
            let prefix = match &*namespace {
                "" if local == "xmlns" => {
                    return Err(xml::Error::new(
                        "`xmlns` is no attribute: name the namespace in braces",
                    ));
                }
                "" => String::new(),
                XML => "xml".into(),
                XSI => attributes.declare("xsi", XSI),
                other => attributes.declare("a", other),
            };
            xml::write_named_attribute(out, &prefix, &local, value)?;
        }
        for (name, namespace) in attributes.entries().filter(|(it, _)| it.namespace == XMLNS) {
            xml::write_named_attribute(out, "xmlns", &name.local, namespace)?;
        }
        if self.content.is_empty() {
            out.extend_from_slice(b"/>");
            return Ok(());
        }
        out.push(b'>');
        for node in &self.content {
            match node {
                Node::Element(child) => child.write_within(out, &child.name, "", default)?,
                Node::Text(text) => xml::write_text(out, text)?,
            }
        }
        out.extend(["</", &tag, ">"].map(str::as_bytes).concat());
        Ok(())
    }
}
