//! The elements and attributes inside a type.

use farcall_core::schema::{Field, Type, TypeId, XmlField, XmlPlace};

use super::{Builder, Space};
use crate::soap::mapping::{Member, Occurs, Shape, ShapeId};

impl<'a> Builder<'a> {
    /// An element that is always there once, as nil if its value is `None`.
    pub(super) fn element(&mut self, name: &str, ty: TypeId, space: &Space<'a>) -> Member {
        let (ty, is_option) = self.peel(ty);
        let shape = self.shape(ty);
        let nillable = is_option || shape == ShapeId::ANY;
        Member { shape, nillable, is_option, ..self.local(name, space) }
    }

    pub(super) fn local(&mut self, name: &str, space: &Space<'a>) -> Member {
        let namespace = if space.qualified { space.namespace } else { "" };
        if !self.local_namespaces.contains(&namespace) {
            self.local_namespaces.push(namespace);
        }
        self.top(namespace, name)
    }

    /// An element of a struct, where a list can be repeated and `None` left out.
    pub(super) fn member(
        &mut self,
        name: &str,
        ty: TypeId,
        facts: &'a XmlField,
        space: &Space<'a>,
    ) -> Member {
        let (inner, is_option) = self.peel(ty);
        let shape = match (&self.schema[inner], facts.items.as_deref()) {
            (Type::List(item), None) if !is_option && !self.schema.xml.wrapped_lists => {
                let item = self.element(name, *item, space);
                return Member { occurs: Occurs::Repeated, is_option: false, ..item };
            }
            (Type::List(item), items) => self.list(*item, items),
            _ => self.shape(inner),
        };
        let nillable = if is_option { facts.nillable } else { shape == ShapeId::ANY };
        let occurs = if is_option && !nillable { Occurs::Optional } else { Occurs::Once };
        Member { shape, occurs, nillable, is_option, ..self.local(name, space) }
    }

    pub(super) fn field(&mut self, field: &'a Field, space: &Space<'a>) -> Member {
        let name = field.xml.name.as_ref().unwrap_or(&field.name);
        let mut member = self.member(name, field.ty, &field.xml, space);
        // Left out, `None` would be read as the field's default.
        if member.is_option && !field.required && !field.defaults_to_none {
            (member.nillable, member.is_option) = (true, false);
        }
        if member.occurs == Occurs::Once && !field.required && !member.is_option {
            member.occurs = Occurs::Optional;
        }
        Member { field: field.name.clone(), aliases: field.aliases.clone(), ..member }
    }

    pub(super) fn fields(&mut self, fields: &'a [Field], space: &Space<'a>) -> Vec<Member> {
        let mut members: Vec<_> = fields.iter().map(|field| self.field(field, space)).collect();
        let is_simple = |member: &Member| {
            member.occurs != Occurs::Repeated
                && matches!(self.shapes[member.shape.0], Shape::Simple(_) | Shape::Enumeration(..))
        };
        let text = fields.iter().position(|field| field.xml.place == XmlPlace::Text);
        let text =
            text.filter(|text| !self.peel(fields[*text].ty).1 && members.iter().all(is_simple));
        for (index, (member, field)) in members.iter_mut().zip(fields).enumerate() {
            if text == Some(index) {
                member.make_text();
            } else if text.is_some() || field.xml.place == XmlPlace::Attribute && is_simple(member)
            {
                member.make_attribute();
            }
        }
        let elements = members.iter().filter(|member| member.place == XmlPlace::Element);
        let elements: Vec<_> = elements.map(|member| member.name.local.clone()).collect();
        for member in &mut members {
            let namesakes = elements.iter().filter(|local| **local == member.name.local).count();
            member.is_predictable = member.place == XmlPlace::Element && namesakes == 1;
        }
        members
    }
}
