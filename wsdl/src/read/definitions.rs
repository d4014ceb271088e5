//! Everything that the documents of an import define, by name.

use std::fmt;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Result;
use super::node::{Name, Node};

/// Each kind of definition has names of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Type,
    Element,
    Attribute,
    Group,
    AttributeGroup,
    Message,
    PortType,
    Binding,
}

impl Kind {
    fn of(node: Node<'_>) -> Option<Self> {
        Some(match node.tag() {
            "simpleType" | "complexType" => Self::Type,
            "element" => Self::Element,
            "attribute" => Self::Attribute,
            "group" => Self::Group,
            "attributeGroup" => Self::AttributeGroup,
            "message" => Self::Message,
            "portType" => Self::PortType,
            "binding" => Self::Binding,
            _ => return None,
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Type => "type",
            Self::Element => "element",
            Self::Attribute => "attribute",
            Self::Group => "group",
            Self::AttributeGroup => "attribute group",
            Self::Message => "message",
            Self::PortType => "port type",
            Self::Binding => "binding",
        })
    }
}

/// One table for all documents, so a name is found whether or not its namespace was imported.
#[derive(Default)]
pub(super) struct Definitions<'a> {
    named: IndexMap<(Kind, Name<'a>), Node<'a>, FxBuildHasher>,
    /// What each child of a `redefine` replaced.
    originals: FxHashMap<Node<'a>, Node<'a>>,
    pub(super) services: Vec<Node<'a>>,
}

impl<'a> Definitions<'a> {
    /// The first of a name stays: vendors repeat a schema in each WSDL that needs it.
    pub(super) fn define(&mut self, node: Node<'a>) -> Result<()> {
        match Kind::of(node) {
            Some(kind) => _ = self.named.entry((kind, node.name()?)).or_insert(node),
            None if node.tag() == "service" => self.services.push(node),
            None if node.tag() == "notation" => {}
            None => return Err(node.unsupported()),
        }
        Ok(())
    }

    pub(super) fn redefine(&mut self, node: Node<'a>) -> Result<()> {
        let (kind, name) = (Kind::of(node).ok_or_else(|| node.unsupported())?, node.name()?);
        let original = self.named.insert((kind, name), node).ok_or_else(|| {
            node.error(format_args!("the {kind} {name} is redefined, but not defined"))
        })?;
        self.originals.insert(node, original);
        Ok(())
    }

    /// In the order of the documents.
    pub(super) fn all(&self, kind: Kind) -> impl Iterator<Item = Node<'a>> {
        self.named.iter().filter(move |((of, _), _)| *of == kind).map(|(_, node)| *node)
    }

    /// What `name` refers to at `user`.
    pub(super) fn get(&self, kind: Kind, name: Name<'a>, user: Node<'a>) -> Option<Node<'a>> {
        // Within a redefinition its own name means the original, except as the type of a field.
        if !self.originals.is_empty() && !matches!(user.tag(), "element" | "attribute") {
            let redefined = user.ancestors().find_map(|node| self.originals.get(&node));
            if let Some(&original) = redefined
                && Kind::of(original) == Some(kind)
                && original.name() == Ok(name)
            {
                return Some(original);
            }
        }
        let find = |namespace| self.named.get(&(kind, Name { namespace, ..name })).copied();
        // Hand-written WSDLs leave out the prefix of their own namespace.
        let has_no_prefix = || name.namespace == user.xml.default_namespace().unwrap_or_default();
        find(name.namespace).or_else(|| find(user.scope.namespace).filter(|_| has_no_prefix()))
    }

    pub(super) fn find(&self, kind: Kind, name: Name<'a>, user: Node<'a>) -> Result<Node<'a>> {
        let undefined = || user.error(format_args!("the {kind} {name} is not defined"));
        self.get(kind, name, user).ok_or_else(undefined)
    }

    /// What an attribute of `user` refers to.
    pub(super) fn follow(&self, user: Node<'a>, attribute: &str, kind: Kind) -> Result<Node<'a>> {
        self.find(kind, user.reference(attribute)?, user)
    }
}
