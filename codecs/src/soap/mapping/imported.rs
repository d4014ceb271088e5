//! The mapping of a schema that was read from a WSDL, and so spells out every name.
//!
//! Each type's shape has the place of the type, so one pass makes them all, with no recursion.

use std::collections::HashMap;

use farcall_core::schema::{
    Enum, EnumKind, Field, Header, Method, QName, Schema, Style, Type, TypeId, XmlField, XmlPlace,
    XmlType, XmlValue,
};

use super::{
    Complex, Kind, Mapping, Member, Occurs, Operation, Shape, ShapeId, Simple, escape_name,
    prefix_at,
};
use crate::xml;

/// Options, lists and newtypes around one another. An import has two at most.
const MOST_WRAPPERS: usize = 4;

pub(super) fn mapping(schema: &Schema) -> Mapping {
    let is_encoded = schema.methods.iter().all(|it| it.xml.encoded && it.xml.style == Style::Rpc);
    let mut builder =
        Builder { schema, is_encoded, namespaces: Vec::new(), places: HashMap::new() };
    builder.place_of(&schema.xml.namespace);
    let mut shapes = vec![Shape::Any, complex(QName::default(), Kind::Unit, Vec::new())];
    shapes.extend(schema.types.iter().map(|ty| builder.shape(ty)));
    for method in schema.methods.iter().filter(|method| method.xml.style == Style::Rpc) {
        if let Shape::Complex(params) = &mut shapes[shape_of(method.params).0] {
            params.are_parts = true;
        }
    }
    let operations = schema.methods.iter().map(|method| builder.operation(method)).collect();
    let [headers, reply_headers] = [&schema.xml.headers, &schema.xml.reply_headers]
        .map(|headers| headers.iter().map(|header| builder.header(header)).collect());
    let (namespaces, roles) = (builder.namespaces, schema.xml.roles.clone());
    Mapping { shapes, operations, headers, reply_headers, namespaces, roles, is_imported: true }
}

const UNIT: ShapeId = ShapeId(1);

fn shape_of(ty: TypeId) -> ShapeId {
    ShapeId(ty.index() + 2)
}

struct Builder<'a> {
    schema: &'a Schema,
    is_encoded: bool,
    namespaces: Vec<String>,
    places: HashMap<&'a str, usize>,
}

impl<'a> Builder<'a> {
    fn shape(&mut self, ty: &'a Type) -> Shape {
        let unnamed = |kind, members| complex(QName::default(), kind, members);
        match ty {
            Type::Unit => unnamed(Kind::Unit, Vec::new()),
            Type::Struct(record) => {
                let members = self.fields(&record.fields);
                let mut shape =
                    Complex::new(name(&record.name, &record.xml), Kind::Record, members);
                shape.is_mixed = shape.members.iter().any(|member| member.holds_text);
                shape.is_anonymous = record.xml.anonymous;
                Shape::Complex(Complex { is_imported: true, ..shape })
            }
            Type::Enum(choice) => self.choice(choice),
            Type::Xml(XmlValue::Hex) => Shape::Simple(Simple::Hex),
            Type::Xml(XmlValue::Words(item)) => {
                let mut word = Member { shape: shape_of(*item), ..Member::any("") };
                word.make_text();
                unnamed(Kind::Words, vec![Member { place: XmlPlace::Attribute, ..word }])
            }
            Type::Xml(XmlValue::Array { item, item_type, dimensions }) => {
                let (shape, xsd_type) = (shape_of(self.peel(*item).0), Some(item_type.clone()));
                let item = Member { shape, xsd_type, ..Member::any("item") };
                unnamed(Kind::Array(*dimensions), vec![item])
            }
            Type::Xml(XmlValue::Element) => {
                complex(QName::new(xml::XSD, "anyType"), Kind::Xml, Vec::new())
            }
            Type::Xml(XmlValue::Attributes) => unnamed(Kind::Attributes, Vec::new()),
            other => Simple::of(other).map_or(Shape::Any, Shape::Simple),
        }
    }

    fn choice(&mut self, choice: &'a Enum) -> Shape {
        let (name, variants) = (name(&choice.name, &choice.xml), choice.variants.iter());
        if choice.xml.kind == EnumKind::Enumeration {
            let values = variants.filter(|variant| variant.content.is_none());
            return Shape::Enumeration(name, values.map(|variant| variant.name.clone()).collect());
        }
        let members = variants.map(|variant| match variant.content {
            Some(content) => self.member(&variant.name, content, &variant.xml, true),
            None => Member { shape: UNIT, ..self.placed(&variant.name, &variant.xml) },
        });
        let kind = if choice.xml.kind == EnumKind::Derived { Kind::Derived } else { Kind::Choice };
        complex(name, kind, members.collect())
    }

    fn fields(&mut self, fields: &'a [Field]) -> Vec<Member> {
        let member = |field: &'a Field| {
            let member = self.member(&field.name, field.ty, &field.xml, field.required);
            if !self.is_encoded || member.place != XmlPlace::Element {
                return member;
            }
            // Axis and PHP leave an accessor unqualified, whatever the schema's `elementFormDefault`.
            let Member { name, open, close, declared, .. } =
                self.named("", &member.name.local, member.place);
            Member { name, open, close, declared, ..member }
        };
        let mut members: Vec<_> = fields.iter().map(member).collect();
        let mut names: Vec<_> = members.iter().map(|member| &member.name.local).collect();
        names.sort_unstable();
        let is_plain = names.windows(2).all(|pair| pair[0] != pair[1])
            && members.iter().all(|member| member.place != XmlPlace::Group);
        for member in &mut members {
            member.is_predictable = is_plain
                && member.place == XmlPlace::Element
                && member.occurs != Occurs::Repeated
                && member.default.is_none();
        }
        members
    }

    fn member(&mut self, name: &str, ty: TypeId, facts: &'a XmlField, required: bool) -> Member {
        let (inner, is_list, is_option) = self.peel(ty);
        let mut member = Member { shape: shape_of(inner), ..self.placed(name, facts) };
        // In SOAP encoding, which alone has `xsd_type`, any accessor may be nil.
        let is_accessor = facts.xsd_type.is_some() && !is_option;
        member.nillable = facts.nillable || is_list && is_option || is_accessor;
        member.is_required = required;
        // One that may be left out has no key then, which tells it from one that is nil.
        member.is_option = is_option && required && !is_list;
        member.occurs = match (is_list, required && (member.nillable || !is_option)) {
            (true, _) => Occurs::Repeated,
            (_, true) => Occurs::Once,
            _ => Occurs::Optional,
        };
        member.holds_text = facts.place == XmlPlace::Group
            && matches!(&self.schema[inner], Type::Enum(choice)
                if choice.variants.iter().any(|variant| variant.xml.place == XmlPlace::Text));
        member
    }

    /// A member with its name and its tags, and no shape yet.
    fn placed(&mut self, field: &str, facts: &'a XmlField) -> Member {
        let namespace = facts.namespace.as_deref().unwrap_or_default();
        let named = self.named(namespace, facts.name.as_deref().unwrap_or(field), facts.place);
        let (default, xsd_type) = (facts.default.clone(), facts.xsd_type.clone());
        Member { field: field.into(), default, xsd_type, ..named }
    }

    fn named(&mut self, namespace: &'a str, local: &str, place: XmlPlace) -> Member {
        // An operation or a part may have any name, and an element that looks escaped keeps its own.
        let local = if xml::is_name(local) { local.into() } else { escape_name(local) };
        let has_tags = matches!(place, XmlPlace::Element | XmlPlace::Attribute);
        let declared =
            (has_tags && !["", xml::XML].contains(&namespace)).then(|| self.place_of(namespace));
        let tag = match declared {
            Some(index) => [&prefix_at(index), ":", &local].concat(),
            None if namespace == xml::XML => ["xml:", &local].concat(),
            None => local.to_string(),
        };
        let (open, close) = match place {
            XmlPlace::Element => (["<", &tag].concat(), ["</", &tag, ">"].concat()),
            XmlPlace::Attribute => ([" ", &tag, "=\""].concat(), "\"".into()),
            _ => Default::default(),
        };
        let name = QName::new(namespace, local);
        Member { name, place, open, close, declared, ..Member::blank() }
    }

    fn place_of(&mut self, namespace: &'a str) -> usize {
        *self.places.entry(namespace).or_insert_with(|| {
            self.namespaces.push(namespace.into());
            self.namespaces.len() - 1
        })
    }

    /// The type inside, whether it is in a list, and whether it is in an option within that.
    fn peel(&self, mut ty: TypeId) -> (TypeId, bool, bool) {
        let (mut is_list, mut is_option) = (false, false);
        for _ in 0..MOST_WRAPPERS {
            match self.schema[ty] {
                Type::Option(inner) => (ty, is_option) = (inner, true),
                Type::List(item) if !is_list => (ty, is_list, is_option) = (item, true, false),
                Type::Newtype(_, inner) => ty = inner,
                _ => break,
            }
        }
        (ty, is_list, is_option)
    }

    fn operation(&mut self, method: &'a Method) -> Operation {
        let facts = &method.xml;
        let place = if facts.style == Style::Bare { XmlPlace::Group } else { XmlPlace::Element };
        let (namespace, local) = match &facts.request {
            Some(QName { namespace, local }) => (namespace, local),
            None => (&self.schema.xml.namespace, &method.name),
        };
        let request =
            Member { shape: shape_of(method.params), ..self.named(namespace, local, place) };
        let local = facts.response.clone().unwrap_or_else(|| format!("{}Response", method.name));
        let namespace = facts.response_namespace.as_ref().unwrap_or(namespace);
        let mut response = Member { shape: UNIT, ..self.named(namespace, &local, place) };
        if facts.inline_result {
            response.shape = shape_of(method.result);
        }
        let result =
            (!facts.inline_result && self.schema[method.result] != Type::Unit).then(|| {
                let (_, _, is_option) = self.peel(method.result);
                let required = facts.result.nillable || !is_option;
                let result = self.member("return", method.result, &facts.result, required);
                Member { is_option, ..result }
            });
        let fault = method.error.map(|error| Member {
            shape: shape_of(error),
            ..self.named("", "fault", XmlPlace::Group)
        });
        Operation { request, response, fault, result, is_foreign: false }
    }

    fn header(&mut self, Header { name, ty, .. }: &'a Header) -> Member {
        let (ty, _, nillable) = self.peel(*ty);
        let element = self.named(&name.namespace, &name.local, XmlPlace::Element);
        Member { shape: shape_of(ty), nillable, ..element }
    }
}

fn name(local: &str, facts: &XmlType) -> QName {
    QName::new(facts.namespace.as_deref().unwrap_or_default(), local)
}

fn complex(name: QName, kind: Kind, members: Vec<Member>) -> Shape {
    Shape::Complex(Complex { is_imported: true, ..Complex::new(name, kind, members) })
}
