//! Complex types: what they inherit, and which types may stand for them.

use std::rc::Rc;

use farcall_core::schema::{Enum, EnumKind, Field, Type, TypeId, Variant};
use indexmap::IndexMap;

use super::particle::Particle;
use super::simple::Simple;
use super::{Definition, FIELD_BYTES, Types, UniqueNames, family, xml_type};
use crate::read::Result;
use crate::read::definitions::Kind;
use crate::read::node::{Name, Node};

/// All that a complex type holds, its own and inherited.
#[derive(Clone, Default)]
pub(super) struct Content<'a> {
    /// In sequence: that of each base, and then its own.
    pub(super) particles: Vec<Particle<'a>>,
    pub(super) attributes: IndexMap<Name<'a>, Rc<Field>>,
    pub(super) any_attribute: Option<Node<'a>>,
    pub(super) text: Option<Rc<Simple<'a>>>,
    pub(super) is_mixed: bool,
}

/// The `extension` or `restriction` of a complex type.
pub(super) fn derivation(node: Node<'_>) -> Option<Node<'_>> {
    let content = node.children().next()?;
    matches!(content.tag(), "complexContent" | "simpleContent")
        .then(|| content.children().next())?
}

impl<'a> Types<'a> {
    /// The type of a field that is declared with the complex type `node`.
    pub(super) fn complex_type(&mut self, node: Node<'a>) -> Result<TypeId> {
        if let Some(&known) = self.declared.get(&node) {
            return Ok(known);
        }
        let id = match self.array(node)? {
            Some(array) => array,
            None => match self.concrete(family(node, &self.derived))? {
                concrete if concrete.is_empty() || concrete == [node] => self.struct_id(node),
                concrete => self.derived_enum(node, concrete)?,
            },
        };
        self.declared.insert(node, id);
        Ok(id)
    }

    fn struct_id(&mut self, node: Node<'a>) -> TypeId {
        if let Some(&known) = self.defined.get(&node) {
            return known;
        }
        let id = self.add(Type::Unit);
        self.defined.insert(node, id);
        self.complex_types.insert(id, node);
        self.unfilled.push((id, node));
        id
    }

    /// The fields that `id` has or will have, if it is the struct of a complex type.
    pub(in crate::read) fn struct_fields(&mut self, id: TypeId) -> Result<Option<Vec<Field>>> {
        self.complex_types.get(&id).copied().map(|node| self.complex_fields(node)).transpose()
    }

    fn derived_enum(&mut self, base: Node<'a>, concrete: Vec<Node<'a>>) -> Result<TypeId> {
        let mut names = UniqueNames::default();
        let mut variants = Vec::new();
        for node in concrete {
            let Name { namespace, local } = node.name()?;
            self.spend(namespace.len() + local.len(), base)?;
            let mut variant = Variant::new(names.claim(local), Some(self.struct_id(node)));
            variant.xml.name = (variant.name != local).then(|| local.into());
            variant.xml.namespace = Some(namespace.into());
            variants.push(variant);
        }
        let mut derived = Enum::new(base.nearest_name(), variants);
        (derived.doc, derived.xml) = (base.doc(), xml_type(base));
        derived.xml.kind = EnumKind::Derived;
        Ok(self.add(Type::Enum(derived)))
    }

    pub(super) fn content(&mut self, node: Node<'a>) -> Result<Rc<Content<'a>>> {
        if let Some(known) = self.contents.get(&node) {
            return Ok(Rc::clone(known));
        }
        let content = Rc::new(self.within(node, |types| types.read_content(node))?);
        self.spend((content.attributes.len() + content.particles.len()) * FIELD_BYTES, node)?;
        self.contents.insert(node, Rc::clone(&content));
        Ok(content)
    }

    fn read_content(&mut self, node: Node<'a>) -> Result<Content<'a>> {
        let step = derivation(node);
        let mut content = step.map_or(Ok(Content::default()), |step| self.inherited(step))?;
        let complex_content =
            node.child("complexContent").filter(|found| found.get("mixed").is_some());
        content.is_mixed |= complex_content.unwrap_or(node).flag("mixed");
        let has_facets = node.child("simpleContent").is_some()
            && step.is_some_and(|step| step.tag() == "restriction");
        for child in step.unwrap_or(node).children() {
            match child.tag() {
                "attribute" | "attributeGroup" | "anyAttribute" => {
                    self.add_attributes(child, &mut content)?
                }
                "assert" => {}
                _ if has_facets => {}
                _ => content.particles.extend(self.particle(child)?),
            }
        }
        Ok(content)
    }

    /// What a type has from its base, before it adds its own.
    fn inherited(&mut self, step: Node<'a>) -> Result<Content<'a>> {
        let is_simple =
            step.ancestors().nth(1).is_some_and(|parent| parent.tag() == "simpleContent");
        let mut content = match self.definition(step.reference("base")?, step)? {
            Definition::Complex(base) => Content::clone(&*self.content(base)?),
            Definition::Any | Definition::Array => Content::default(),
            simple => Content { text: Some(self.simple(simple, step)?), ..Content::default() },
        };
        match step.tag() {
            "extension" => {}
            // A restriction repeats the elements that it keeps, but not the attributes.
            "restriction" => {
                content = Content {
                    attributes: content.attributes,
                    text: content.text,
                    ..Content::default()
                };
            }
            _ => return Err(step.unsupported()),
        }
        if is_simple {
            let text = match step.child("simpleType") {
                Some(own) => self.simple(Definition::Simple(own), step)?,
                None => content.text.take().unwrap_or_else(Simple::string),
            };
            content.text =
                Some(if step.tag() == "restriction" { text.restricted(step)? } else { text });
        }
        Ok(content)
    }

    fn add_attributes(&mut self, node: Node<'a>, content: &mut Content<'a>) -> Result<()> {
        // `id`, `href` and their kin are the codec's business.
        if node.get("ref").is_some() && node.reference("ref")?.is_encoding() {
            return Ok(());
        }
        self.within(node, |types| {
            match node.tag() {
                "attribute" => match types.attribute(node)? {
                    (name, _) if node.get("use") == Some("prohibited") => {
                        _ = content.attributes.shift_remove(&name)
                    }
                    (name, field) => _ = content.attributes.insert(name, Rc::new(field)),
                },
                "attributeGroup" => {
                    let group = types.definitions.follow(node, "ref", Kind::AttributeGroup)?;
                    group.children().try_for_each(|child| types.add_attributes(child, content))?;
                }
                "anyAttribute" => content.any_attribute = Some(node),
                _ => return Err(node.unsupported()),
            }
            Ok(())
        })
    }
}
