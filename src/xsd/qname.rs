//! `xs:QName`.

use super::text::lexical;

/// An `xs:QName`: a name with its namespace, spelled `{namespace}local`, or `local` if it has none.
///
/// The codec resolves and declares the prefixes.
#[derive(Clone)]
pub struct QName(Box<str>);

lexical!(QName, "a name, such as {urn:shop}order");

/// The namespace and the local name.
fn split(text: &str) -> (&str, &str) {
    text.strip_prefix('{').and_then(|rest| rest.rsplit_once('}')).unwrap_or(("", text))
}

impl QName {
    /// The name `local` in `namespace`, which is empty for none.
    pub fn new(namespace: &str, local: &str) -> Self {
        Self(crate::schema::QName::new(namespace, local).to_string().into())
    }

    fn read(text: &str) -> Option<Self> {
        let (namespace, local) = split(text);
        let is_name = |it: char| !it.is_ascii() || it.is_alphanumeric() || "_-.".contains(it);
        (!local.is_empty() && local.chars().all(is_name)).then(|| Self::new(namespace, local))
    }

    fn key(&self) -> &str {
        &self.0
    }

    /// The namespace, or empty for none.
    pub fn namespace(&self) -> &str {
        split(&self.0).0
    }

    /// The name within the namespace.
    pub fn local(&self) -> &str {
        split(&self.0).1
    }
}

impl From<&crate::schema::QName> for QName {
    fn from(name: &crate::schema::QName) -> Self {
        Self::new(&name.namespace, &name.local)
    }
}
