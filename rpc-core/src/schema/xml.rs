//! The facts about a service that only XML has, and that a trace cannot know.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::TypeId;

/// An XML name with its namespace. It displays as `{namespace}local`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct QName {
    /// The namespace, or empty for none.
    pub namespace: String,
    /// The name within the namespace.
    pub local: String,
}

impl QName {
    /// The name `local` in `namespace`.
    pub fn new(namespace: impl Into<String>, local: impl Into<String>) -> Self {
        Self { namespace: namespace.into(), local: local.into() }
    }
}

impl fmt::Display for QName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.namespace.is_empty() {
            write!(f, "{{{}}}", self.namespace)?;
        }
        f.write_str(&self.local)
    }
}

/// The XML facts of a service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct XmlService {
    /// The target namespace.
    pub namespace: String,
    /// Whether local elements are in the namespace, as in .NET, or in none, as in JAX-WS.
    pub qualified: bool,
    /// The header blocks that the service understands.
    pub headers: Vec<Header>,
}

/// A SOAP header block that a service declares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The block's element.
    pub name: QName,
    /// The block's content.
    pub ty: TypeId,
}

/// The XML facts of a method.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct XmlOperation {
    /// The SOAP action.
    pub action: String,
}

/// The XML facts of a field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct XmlField {
    /// Whether the field is an attribute, not an element.
    pub attribute: bool,
}
