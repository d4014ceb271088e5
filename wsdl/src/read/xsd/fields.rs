//! Content as the fields of a struct, and its groups as enums and structs of their own.

use farcall_core::schema::{Enum, EnumKind, Field, Struct, Text, Type, TypeId, Variant, XmlPlace};
use rustc_hash::FxHashMap;

use super::names::make_unique;
use super::particle::{Group, Particle, Term};
use super::{Element, Occurs, Types, Wrapper, field_bytes, xml_type};
use crate::read::Result;
use crate::read::node::Node;

impl<'a> Types<'a> {
    pub(super) fn complex_struct(&mut self, node: Node<'a>) -> Result<Type> {
        let fields = self.complex_fields(node)?;
        let mut record = self.record(node.nearest_name(), node, fields)?;
        // An anonymous type is mostly documented on its element.
        let documented = node.ancestors().take(if record.xml.anonymous { 2 } else { 1 });
        record.doc = documented.map(Node::doc).find(|doc| !doc.is_empty()).unwrap_or_default();
        Ok(Type::Struct(record))
    }

    pub(super) fn complex_fields(&mut self, node: Node<'a>) -> Result<Vec<Field>> {
        let content = self.content(node)?;
        let mut fields = Vec::new();
        if let Some(text) = &content.text {
            let mut field = made_up("value", self.simple_type(text)?, XmlPlace::Text);
            field.xml.sample = text.field_sample();
            fields.push(field);
        }
        if !content.is_mixed || content.text.is_some() {
            content
                .particles
                .iter()
                .try_for_each(|particle| self.add_fields(particle, &mut fields))?;
        } else if content.particles.is_empty() {
            fields.push(made_up("value", self.leaf(Type::Text(Text::Plain)), XmlPlace::Text));
        } else {
            fields.push(self.mixed_field(node, &content.particles)?);
        }
        fields.extend(content.attributes.values().map(|field| Field::clone(field)));
        if let Some(wildcard) = content.any_attribute {
            let wildcard = self.wildcard(wildcard)?;
            let mut field = self.element_field(&wildcard, Occurs::ONCE);
            field.required = false;
            fields.push(field);
        }
        Ok(fields)
    }

    pub(in crate::read) fn element_field(
        &mut self,
        element: &Element<'a>,
        occurs: Occurs,
    ) -> Field {
        let mut field = Field::new(element.name.local, element.ty);
        (field.doc, field.xml) = (element.doc.clone(), element.xml.clone());
        self.repeat(field, occurs)
    }

    /// Makes the field of one occurrence that of all.
    fn repeat(&mut self, mut field: Field, occurs: Occurs) -> Field {
        field.required = occurs.min > 0;
        if field.xml.nillable || (occurs.max == 1 && !field.required) {
            field.ty = self.wrap(Wrapper::Option, field.ty);
        }
        if occurs.max > 1 {
            field.ty = self.wrap(Wrapper::List, field.ty);
            field.xml.min_items = (occurs.min > 1).then_some(occurs.min);
        }
        field.defaults_to_none = occurs == Occurs::OPTIONAL && !field.xml.nillable;
        field
    }

    fn add_fields(&mut self, particle: &Particle<'a>, fields: &mut Vec<Field>) -> Result<()> {
        match &particle.term {
            Term::Sequence(group) if is_plain(particle.occurs, group) => {
                group.particles.iter().try_for_each(|inner| self.add_fields(inner, fields))?;
            }
            term => fields.push(self.term_field(term, particle.occurs)?),
        }
        Ok(())
    }

    fn term_field(&mut self, term: &Term<'a>, occurs: Occurs) -> Result<Field> {
        let (group, is_choice) = match term {
            Term::Element(element) => return Ok(self.element_field(element, occurs)),
            Term::Sequence(group) => (group, false),
            Term::Choice(group) => (group, true),
        };
        let (field_name, type_name) = group_names(group.node, is_choice);
        let key = (group.node, is_choice && occurs.is_unbounded());
        let ty = match self.groups.get(&key) {
            Some(&known) => known,
            None if is_choice => {
                let mut alternatives = Vec::new();
                self.add_alternatives(group, occurs.is_unbounded(), &mut alternatives)?;
                self.add_choice(&type_name, group.node, alternatives)?
            }
            None => {
                let mut fields = Vec::new();
                group.particles.iter().try_for_each(|inner| self.add_fields(inner, &mut fields))?;
                self.add_struct(&type_name, group.node, fields)?
            }
        };
        self.groups.insert(key, ty);
        Ok(self.repeat(made_up(field_name, ty, XmlPlace::Group), occurs))
    }

    /// Where the choice itself repeats freely, its alternatives need not.
    fn add_alternatives(
        &mut self,
        choice: &Group<'a>,
        repeats: bool,
        found: &mut Vec<Field>,
    ) -> Result<()> {
        for Particle { occurs, term } in &choice.particles {
            let occurs =
                if repeats { Occurs::ONCE } else { Occurs { min: occurs.min.max(1), ..*occurs } };
            match term {
                Term::Choice(inner) if occurs.max == 1 => {
                    self.add_alternatives(inner, repeats, found)?
                }
                _ => found.push(self.term_field(term, occurs)?),
            }
        }
        Ok(())
    }

    /// Text and elements in any order. The sample is a run of them that the model allows.
    fn mixed_field(&mut self, node: Node<'a>, particles: &[Particle<'a>]) -> Result<Field> {
        let text = self.leaf(Type::Text(Text::Plain));
        let mut alternatives = vec![made_up("text", text, XmlPlace::Text)];
        let mut indices = FxHashMap::default();
        let mut sample = String::from("0");
        // Each with whether it is in the sample, and whether it may be left out.
        let mut waiting: Vec<_> =
            particles.iter().rev().map(|inner| (inner, true, false)).collect();
        while let Some((particle, is_in_sample, is_optional)) = waiting.pop() {
            let is_optional = is_optional || particle.occurs.min == 0;
            match &particle.term {
                Term::Element(element) => {
                    let key = (element.name, element.xml.place == XmlPlace::Group);
                    let index = *indices.entry(key).or_insert_with(|| {
                        alternatives.push(self.element_field(element, Occurs::ONCE));
                        alternatives.len() - 1
                    });
                    if is_in_sample {
                        sample += &format!(" {index}{}", if is_optional { "?" } else { "" });
                    }
                }
                // The sample has all of an optional sequence that is required within it.
                Term::Sequence(group) => {
                    waiting.extend(
                        group.particles.iter().rev().map(|inner| (inner, is_in_sample, false)),
                    );
                }
                Term::Choice(group) => {
                    let all = group.particles.iter().enumerate().rev();
                    waiting.extend(
                        all.map(|(at, inner)| (inner, is_in_sample && at == 0, is_optional)),
                    );
                }
            }
        }
        let name = format!("{}Content", node.nearest_name());
        let choice = self.add_choice(&name, node, alternatives)?;
        let mut field = self.repeat(made_up("content", choice, XmlPlace::Group), Occurs::ANY);
        field.xml.sample = Some(sample);
        Ok(field)
    }

    /// A struct that XML Schema has no name for.
    pub(in crate::read) fn add_struct(
        &mut self,
        name: &str,
        at: Node<'a>,
        fields: Vec<Field>,
    ) -> Result<TypeId> {
        let record = self.record(name, at, fields)?;
        Ok(self.add(Type::Struct(record)))
    }

    pub(in crate::read) fn add_choice(
        &mut self,
        name: &str,
        at: Node<'a>,
        alternatives: Vec<Field>,
    ) -> Result<TypeId> {
        let Struct { fields, xml, .. } = self.record(name, at, alternatives)?;
        let variant = |field: Field| {
            let mut variant = Variant::new(field.name, Some(field.ty));
            (variant.doc, variant.xml) = (field.doc, field.xml);
            variant
        };
        let mut choice = Enum::new(name, fields.into_iter().map(variant).collect());
        choice.xml = xml;
        (choice.xml.kind, choice.xml.anonymous) = (EnumKind::Choice, true);
        Ok(self.add(Type::Enum(choice)))
    }

    fn record(&mut self, name: &str, at: Node<'a>, mut fields: Vec<Field>) -> Result<Struct> {
        let size = |field: &Field| field_bytes(&field.name, &field.doc, &field.xml);
        self.spend(fields.iter().map(size).sum(), at)?;
        make_unique(&mut fields);
        let mut record = Struct::new(name, fields);
        record.xml = xml_type(at);
        Ok(record)
    }
}

/// Whether the fields of a sequence can stand in its parent with nothing lost.
fn is_plain(occurs: Occurs, sequence: &Group<'_>) -> bool {
    occurs.max == 1
        && (occurs.min > 0 || sequence.particles.iter().all(|inner| inner.occurs.min == 0))
}

fn made_up(name: &str, ty: TypeId, place: XmlPlace) -> Field {
    let mut field = Field::new(name, ty);
    (field.xml.place, field.xml.namespace) = (place, Some(String::new()));
    field
}

/// The names of a group's field and type: its own, or else made from that of its owner.
fn group_names(node: Node<'_>, is_choice: bool) -> (&str, String) {
    let owner = node.nearest_name();
    match node.ancestors().nth(1).map(Node::tag) {
        _ if node.tag() == "element" => (owner, format!("{owner}Group")),
        Some("group") => (owner, owner.into()),
        _ if is_choice => ("choice", format!("{owner}Choice")),
        _ => ("sequence", format!("{owner}Sequence")),
    }
}
