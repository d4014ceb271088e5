//! Attributes that no schema describes.

use std::collections::BTreeMap;

use farcall_core::schema::QName;
use serde::{Deserialize, Serialize};

use crate::soap::mapping::split_expanded;

/// The namespace of the attributes that declare prefixes.
pub(in crate::soap) const XMLNS: &str = "http://www.w3.org/2000/xmlns/";

/// The attributes of an [`Element`](super::Element), or those that an `xs:anyAttribute` admits.
///
/// To serde it is a map from `{namespace}local` to text. A prefix that a value uses is declared by
/// an entry in the namespace `http://www.w3.org/2000/xmlns/`, which only serde shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Attributes(BTreeMap<String, String>);

impl Attributes {
    /// No attributes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sets the attribute `{namespace}local`, or `local` in no namespace.
    pub fn insert(&mut self, name: &str, value: impl Into<String>) {
        self.set(name_from(name), value.into());
    }

    /// The value of `{namespace}local`, or of `local` in no namespace or else in any.
    pub fn get(&self, name: &str) -> Option<&str> {
        let by_search = || self.iter().find(|(found, _)| is_called(found, name));
        self.0.get(name).map(String::as_str).or_else(|| by_search().map(|(_, value)| value))
    }

    /// The names and the values.
    pub fn iter(&self) -> impl Iterator<Item = (QName, &str)> {
        self.entries().filter(|(name, _)| name.namespace != XMLNS)
    }

    /// The name that `prefix:local` in one of the values stands for.
    pub fn resolve(&self, name: &str) -> Option<QName> {
        match name.trim_ascii().split_once(':') {
            Some((prefix, local)) => Some(QName::new(self.exactly(XMLNS, prefix)?, local)),
            None => Some(QName::new("", name.trim_ascii())),
        }
    }

    /// With the declarations of prefixes.
    pub(super) fn entries(&self) -> impl Iterator<Item = (QName, &str)> {
        self.0.iter().map(|(name, value)| (name_from(name), &**value))
    }

    pub(super) fn exactly(&self, namespace: &str, local: &str) -> Option<&str> {
        self.0.get(&QName::new(namespace, local).to_string()).map(String::as_str)
    }

    pub(super) fn set(&mut self, name: QName, value: String) {
        self.0.insert(name.to_string(), value);
    }

    /// Gives `namespace` the prefix `wanted`, with a number if another namespace has that.
    pub(super) fn declare(&mut self, wanted: &str, namespace: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        let is_free = |it: &String| self.exactly(XMLNS, it).is_none_or(|bound| bound == namespace);
        let prefix = [wanted.to_owned()].into_iter().chain(numbered).find(is_free);
        let prefix = prefix.expect("the numbers never end");
        self.set(QName::new(XMLNS, &prefix), namespace.into());
        prefix
    }
}

/// `{namespace}local`, or `local` in no namespace.
pub(in crate::soap) fn name_from(name: &str) -> QName {
    let (namespace, local) = split_expanded(name).unwrap_or(("", name));
    QName::new(namespace, local)
}

/// Whether `name` is `{namespace}local`, or `local` in any namespace.
pub(super) fn is_called(name: &QName, wanted: &str) -> bool {
    match split_expanded(wanted) {
        Some((namespace, local)) => name.local == local && name.namespace == namespace,
        None => name.local == wanted,
    }
}
