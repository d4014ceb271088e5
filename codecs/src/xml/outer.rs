//! Elements as the text that they came in.

use super::{Reader, Result, attribute_lossy};

impl Reader<'_> {
    /// Leaves the element that was just entered, and gives it as XML that stands alone: it declares
    /// those of its ancestors' namespaces that it may use. Its start tag also gets `attributes`.
    pub(crate) fn outer_xml(&mut self, attributes: &str) -> Result<String> {
        let (open, scope) = (self.current, self.scope.clone());
        let name_end = open.name.as_ptr().addr() - self.text.as_ptr().addr() + open.name.len();
        self.skip()?;
        let (name, rest) = (open.name, &self.text[name_end..self.at]);
        let mut xml = format!("<{name}");
        for (prefix, namespace) in scope.inherited(open.outer_scope) {
            // A prefix can stand in any text too, as in `xsi:type`.
            let mention = format!("{prefix}:");
            if prefix.is_empty() {
                xml.extend([" xmlns=\"", &attribute_lossy(namespace), "\""]);
            } else if name.starts_with(&mention) || rest.contains(&mention) {
                xml.extend([" xmlns:", prefix, "=\"", &attribute_lossy(namespace), "\""]);
            }
        }
        Ok(xml + attributes + rest)
    }
}
