//! The namespace declarations that are in force.

use std::borrow::Cow;

use farcall_core::schema::QName;

use super::{Error, Result, XML, XSI, quoted};

/// Looking a prefix up takes time in proportion to them.
const MOST_BINDINGS: usize = 256;
/// A value gets a copy of the namespace for each name that is in it.
const LONGEST_NAMESPACE: usize = 1024;

/// Prefixes and their namespaces, innermost last. The default namespace has the empty prefix.
#[derive(Clone, Default)]
pub(crate) struct Scope<'a>(Vec<(&'a str, Cow<'a, str>)>);

impl<'a> Scope<'a> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        if self.0.len() > len {
            self.0.truncate(len);
        }
    }

    pub(crate) fn bind(&mut self, prefix: &'a str, namespace: Cow<'a, str>) -> Result<()> {
        if namespace.len() > LONGEST_NAMESPACE {
            let message = format_args!("a namespace is over {LONGEST_NAMESPACE} bytes long");
            return Err(Error::over_a_limit(message));
        }
        if self.0.len() >= MOST_BINDINGS {
            // Some stacks declare the same prefix again on every element.
            if self.namespace_of(prefix) == Some(&namespace) {
                return Ok(());
            }
            let message = format_args!("over {MOST_BINDINGS} namespaces are declared at once");
            return Err(Error::over_a_limit(message));
        }
        self.0.push((prefix, namespace));
        Ok(())
    }

    /// The declarations among the first `len` that no later one hides.
    pub(super) fn inherited(&self, len: usize) -> impl Iterator<Item = (&'a str, &str)> {
        let bindings = self.0[..len].iter().enumerate();
        bindings
            .filter(|(at, (prefix, _))| self.since(at + 1).iter().all(|(later, _)| later != prefix))
            .map(|(_, (prefix, namespace))| (*prefix, &**namespace))
    }

    /// The declarations after the first `len`.
    pub(super) fn since(&self, len: usize) -> &[(&'a str, Cow<'a, str>)] {
        &self.0[len..]
    }

    #[inline]
    pub(crate) fn namespaces(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, namespace)| &**namespace)
    }

    /// A QName, or a list of them, with each as `{namespace}local`.
    pub(crate) fn expand(&self, names: &str) -> Result<String> {
        let expanded = names.split_ascii_whitespace().map(|name| {
            let (prefix, local) = split_name(name);
            let undeclared =
                || Error::new(format_args!("{} has an undeclared prefix", quoted(name)));
            Ok(QName::new(self.namespace_of(prefix).ok_or_else(undeclared)?, local).to_string())
        });
        expanded.collect::<Result<Vec<_>>>().map(|names| names.join(" "))
    }

    #[inline]
    pub(crate) fn namespace_of(&self, prefix: &str) -> Option<&str> {
        match self.0.iter().rfind(|(bound, _)| *bound == prefix) {
            Some((_, namespace)) => Some(namespace),
            None => match prefix {
                "" => Some(""),
                "xml" => Some(XML),
                // node-soap uses it without declaring it.
                "xsi" => Some(XSI),
                _ => None,
            },
        }
    }
}

/// The prefix, which may be empty, and the local part of a name.
#[inline]
pub(super) fn split_name(name: &str) -> (&str, &str) {
    match name.bytes().position(|byte| byte == b':') {
        Some(colon) => (&name[..colon], &name[colon + 1..]),
        None => ("", name),
    }
}
