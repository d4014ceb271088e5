//! The prefixes and the type names that are known to be needed only as a value is written.

use farcall_core::schema::{QName, XmlPlace};

use super::slot::Role;
use super::{Encoder, FOR_NIL, FOR_TYPES};
use crate::soap::encoding::{APACHE, ENCODINGS, RPC};
use crate::soap::mapping::{Kind, Member, Shape, declaration, prefix_at, split_expanded};
use crate::xml::{self, Result, XML, XSD, XSI};

const USUAL_PREFIXES: [(&str, &str); 5] = [
    (XSD, "xs"),
    (ENCODINGS[0], "soapenc"),
    (ENCODINGS[1], "enc"),
    (RPC, "rpc"),
    (APACHE, "apache"),
];

/// Whether a message of ours may declare `prefix`.
pub(in crate::soap) fn is_own_prefix(prefix: &str) -> bool {
    let stem = prefix.trim_end_matches(|character: char| character.is_ascii_digit());
    matches!(stem, "tns" | "ns" | "q" | "soap" | "xsi" | "any" | "own")
        || USUAL_PREFIXES.iter().any(|(_, usual)| *usual == prefix)
}

/// The namespaces that the top element is yet to declare.
#[derive(Default)]
pub(super) struct Needed {
    /// By their places in the mapping.
    mapped: Vec<usize>,
    others: Vec<String>,
}

fn other_prefix(index: usize, namespace: &str) -> String {
    let usual = USUAL_PREFIXES.iter().find(|(known, _)| *known == namespace);
    usual.map_or_else(|| format!("q{index}"), |(_, prefix)| (*prefix).into())
}

fn place_in<T: PartialEq<K> + From<K>, K>(known: &mut Vec<T>, key: K) -> usize {
    known.iter().position(|it| *it == key).unwrap_or_else(|| {
        known.push(key.into());
        known.len() - 1
    })
}

impl<'a> Encoder<'a> {
    pub(super) fn need(&mut self, member: &Member) {
        member.declared.map(|index| place_in(&mut self.needed.mapped, index));
    }

    /// The prefix of `namespace`, which is empty for none.
    pub(super) fn prefix(&mut self, namespace: &str) -> String {
        let mapped = self.mapping.namespaces.iter().position(|known| known == namespace);
        match (namespace, mapped.filter(|_| self.mapping.is_imported)) {
            ("", _) => String::new(),
            (XML, _) => "xml".into(),
            (XSI, _) => {
                self.need_xsi();
                "xsi".into()
            }
            (_, Some(index)) => {
                place_in(&mut self.needed.mapped, index);
                prefix_at(index)
            }
            _ => other_prefix(place_in(&mut self.needed.others, namespace), namespace),
        }
    }

    pub(super) fn need_xsi(&mut self) {
        if self.declarations.is_empty() {
            self.declarations = FOR_NIL;
        }
    }

    /// `prefix:local`. Our messages have no default namespace, so a bare name is in none.
    pub(super) fn prefixed(&mut self, namespace: &str, local: &str) -> String {
        match &*self.prefix(namespace) {
            "" => local.into(),
            prefix => format!("{prefix}:{local}"),
        }
    }

    /// `{namespace}local` as the value of an `xs:QName`.
    pub(super) fn qname(&mut self, name: &str) -> Result<String> {
        let (namespace, local) = split_expanded(name).unwrap_or(("", name));
        Ok(self.prefixed(namespace, xml::checked_name(local)?))
    }

    pub(super) fn attribute(&mut self, namespace: &str, local: &str, value: &str) -> Result<()> {
        let prefix = self.prefix(namespace);
        xml::write_named_attribute(self.out, &prefix, local, value)
    }

    pub(super) fn name_type(&mut self, namespace: &str, local: &str) -> Result<()> {
        let name = self.prefixed(namespace, local);
        self.attribute(XSI, "type", &name)
    }

    /// Writes a start tag less its `>`, with `xsi:type` if the type is derived or encoded.
    pub(super) fn start_typed(&mut self, member: &Member, shape: &Shape, role: Role) -> Result<()> {
        self.start(member);
        let is_named = role == Role::Derived || self.encoding.is_some() && role != Role::Arguments;
        let declared = member.xsd_type.as_ref().filter(|_| role != Role::Derived);
        match type_of(shape, declared).filter(|_| is_named && member.place == XmlPlace::Element) {
            Some((namespace, local)) => self.name_type(namespace, local),
            None => Ok(()),
        }
    }

    /// Gives the top element that starts at `start` what was needed within it, at `end_of_tag`.
    pub(super) fn declare(&mut self, start: usize, end_of_tag: Option<usize>) {
        let (Needed { mapped, others }, written) =
            (std::mem::take(&mut self.needed), self.out.len());
        let is_after_name = |byte: &u8| matches!(byte, b' ' | b'/' | b'>');
        let after_name = || self.out[start..].iter().position(is_after_name).map(|at| start + at);
        let Some(end_of_tag) = end_of_tag.or_else(after_name) else { return };
        for index in mapped {
            self.push(&declaration(&prefix_at(index), &self.mapping.namespaces[index]));
        }
        for (index, namespace) in others.iter().enumerate() {
            if namespace != XSD || self.declarations != FOR_TYPES {
                self.push(&declaration(&other_prefix(index, namespace), namespace));
            }
        }
        let fixed = std::mem::take(&mut self.declarations);
        self.push(fixed);
        if let Some(version) = self.encoding {
            self.push(&format!(" soap:encodingStyle=\"{}\"", version.encoding_namespace()));
        }
        self.move_back(written, end_of_tag);
    }
}

/// The name of a value's type, if it has one.
pub(super) fn type_of<'s>(
    shape: &'s Shape,
    declared: Option<&'s QName>,
) -> Option<(&'s str, &'s str)> {
    let name = match (shape, declared) {
        (_, Some(declared)) => declared,
        (Shape::Simple(simple), _) => return Some((XSD, simple.xsd_name())),
        (Shape::Complex(record), _) if record.kind == Kind::Record && !record.is_anonymous => {
            &record.name
        }
        _ => return None,
    };
    Some((&name.namespace, &name.local))
}
