//! Declarations of elements and attributes, and the wildcards that stand for them.

use std::rc::Rc;

use farcall_core::schema::{Field, Type, TypeId, XmlField, XmlPlace, XmlValue};

use super::simple::Simple;
use super::{Definition, Occurs, Types, field_bytes};
use crate::read::Result;
use crate::read::definitions::Kind;
use crate::read::node::{Name, Node, XSD};

/// An element or an attribute, apart from how often it occurs.
#[derive(Clone)]
pub(in crate::read) struct Element<'a> {
    pub(in crate::read) name: Name<'a>,
    pub(in crate::read) ty: TypeId,
    pub(in crate::read) xml: XmlField,
    pub(super) doc: String,
}

impl<'a> Types<'a> {
    /// The global element that `user` names in `attribute`.
    pub(in crate::read) fn element_ref(
        &mut self,
        user: Node<'a>,
        attribute: &str,
    ) -> Result<Element<'a>> {
        let name = user.reference(attribute)?;
        // .NET's data sets begin with `xs:schema`, and SOAP encoding has an element for each type.
        if name.namespace == XSD || name.is_encoding() {
            let definition = super::built_in::find(name).unwrap_or(Definition::Any);
            return self.declare(name, definition, user);
        }
        self.element(self.definitions.find(Kind::Element, name, user)?)
    }

    pub(in crate::read) fn element(&mut self, node: Node<'a>) -> Result<Element<'a>> {
        self.element_named(declared_name(node, node.scope.qualifies_elements)?, node)
    }

    /// The element `name`, with the type that the declaration or the part `node` gives it.
    pub(in crate::read) fn element_named(
        &mut self,
        name: Name<'a>,
        node: Node<'a>,
    ) -> Result<Element<'a>> {
        let (definition, typed) = self.element_type(node)?;
        let mut element = self.declare(name, definition, node)?;
        element.xml.nillable = node.flag("nillable");
        if self.is_encoded && typed.get("type").is_some() {
            element.xml.xsd_type = Some(match definition {
                Definition::Simple(named) | Definition::Complex(named) => named.name()?.into(),
                _ => typed.reference("type")?.into(),
            });
        }
        Ok(element)
    }

    /// A substitute with no type of its own has that of its head.
    fn element_type(&mut self, node: Node<'a>) -> Result<(Definition<'a>, Node<'a>)> {
        if let Some(alternative) = node.child("alternative") {
            return Err(alternative.unsupported());
        }
        let head = node.get("substitutionGroup").and_then(|names| names.split_whitespace().next());
        match (self.definition_in(node, "type")?, head) {
            (Some(definition), _) => Ok((definition, node)),
            (None, None) => Ok((Definition::Any, node)),
            (None, Some(head)) => {
                let head = self.definitions.find(Kind::Element, node.resolve(head)?, node)?;
                self.within(node, |types| types.element_type(head))
            }
        }
    }

    /// The attribute that `usage` declares or refers to.
    pub(super) fn attribute(&mut self, usage: Node<'a>) -> Result<(Name<'a>, Field)> {
        let node = match usage.get("ref") {
            Some(_) => self.definitions.follow(usage, "ref", Kind::Attribute)?,
            None => usage,
        };
        let name = declared_name(node, node.scope.qualifies_attributes)?;
        let definition = match self.definition_in(node, "type")? {
            None | Some(Definition::Any) => Definition::BuiltIn(&super::built_in::STRING),
            Some(definition) => definition,
        };
        let simple = self.simple(definition, node)?;
        let mut attribute = self.declare(name, definition, node)?;
        attribute.xml.place = XmlPlace::Attribute;
        set_default(&mut attribute.xml, usage, Some(&simple))?;
        let attribute = self.documented(attribute, usage)?;
        let occurs =
            if usage.get("use") == Some("required") { Occurs::ONCE } else { Occurs::OPTIONAL };
        Ok((name, self.element_field(&attribute, occurs)))
    }

    fn declare(
        &mut self,
        name: Name<'a>,
        definition: Definition<'a>,
        node: Node<'a>,
    ) -> Result<Element<'a>> {
        let (ty, simple) = self.declared_type(definition, node)?;
        let mut xml = XmlField::default();
        xml.namespace = Some(name.namespace.into());
        xml.sample = simple.as_ref().and_then(|simple| simple.field_sample());
        xml.is_id = simple.as_deref().is_some_and(Simple::is_id);
        set_default(&mut xml, node, simple.as_deref())?;
        self.documented(Element { name, ty, xml, doc: String::new() }, node)
    }

    /// The type of a field that is declared with `definition`, and its facets if it is simple.
    pub(super) fn declared_type(
        &mut self,
        definition: Definition<'a>,
        user: Node<'a>,
    ) -> Result<(TypeId, Option<Rc<Simple<'a>>>)> {
        Ok(match definition {
            Definition::Any => (self.leaf(Type::Xml(XmlValue::Element)), None),
            Definition::Array => (self.untyped_array(user)?, None),
            Definition::Complex(node) => (self.complex_type(node)?, None),
            Definition::BuiltIn(_) | Definition::Simple(_) => {
                let simple = self.simple(definition, user)?;
                (self.simple_type(&simple)?, Some(simple))
            }
        })
    }

    /// `xs:any` or `xs:anyAttribute`. Its sample is a name that it admits, or that it would if
    /// that were declared.
    pub(super) fn wildcard(&mut self, node: Node<'a>) -> Result<Element<'a>> {
        let (local, value, place) = match node.tag() {
            "any" => ("any", XmlValue::Element, XmlPlace::Group),
            _ => ("anyAttributes", XmlValue::Attributes, XmlPlace::Attribute),
        };
        let namespace = match node.get("namespace").map(|list| list.split_whitespace().next()) {
            None | Some(Some("##any" | "##other")) => "urn:example",
            Some(Some("##targetNamespace")) => node.scope.namespace,
            Some(None | Some("##local")) => "",
            Some(Some(listed)) => listed,
        };
        let mut xml = XmlField::default();
        (xml.place, xml.namespace) = (place, Some(String::new()));
        let is_strict = matches!(node.get("processContents"), None | Some("strict"));
        if !is_strict || (node.tag() == "any" && node.get("minOccurs") != Some("0")) {
            xml.sample = Some(Name { namespace, local: "extension" }.to_string());
        }
        let name = Name { namespace: "", local };
        let ty = self.leaf(Type::Xml(value));
        self.documented(Element { name, ty, xml, doc: String::new() }, node)
    }

    /// Gives `element` the documentation of `node`, if that has any, and counts its size.
    pub(super) fn documented(
        &mut self,
        mut element: Element<'a>,
        node: Node<'a>,
    ) -> Result<Element<'a>> {
        let doc = node.doc();
        if !doc.is_empty() {
            element.doc = doc;
        }
        self.spend(field_bytes(element.name.local, &element.doc, &element.xml), node)?;
        Ok(element)
    }
}

fn declared_name(node: Node<'_>, is_qualified_by_default: bool) -> Result<Name<'_>> {
    let form = node.get("form").map_or(is_qualified_by_default, |form| form == "qualified");
    let name = node.name()?;
    Ok(if form || node.is_global() { name } else { Name { namespace: "", ..name } })
}

fn set_default<'a>(xml: &mut XmlField, node: Node<'a>, simple: Option<&Simple<'a>>) -> Result<()> {
    let fixed = node.verbatim("fixed");
    if let Some(text) = fixed.or(node.verbatim("default")) {
        xml.default = Some(simple.map_or(Ok(text.into()), |simple| simple.value(node, text))?);
    }
    if fixed.is_some() {
        xml.sample.clone_from(&xml.default);
    }
    Ok(())
}
