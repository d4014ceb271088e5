//! The XML type of each serde type, and its name.

use farcall_core::schema::{Enum, QName, Type, TypeId, XmlType};

use super::{Builder, Key, Space};
use crate::soap::mapping::{
    Complex, Kind, Member, Occurs, Shape, ShapeId, Simple, escape_name, split_expanded,
};

/// A type can hold itself with no struct in between, which leaves no name to stop at.
const MOST_WRAPPERS: usize = 16;
/// How far into a list, a map or a tuple its name goes.
const NAMED_LEVELS: usize = 3;

impl<'a> Builder<'a> {
    /// The type inside any options and newtypes, and whether one of those is an option.
    pub(super) fn peel(&self, mut ty: TypeId) -> (TypeId, bool) {
        let mut is_option = false;
        for _ in 0..MOST_WRAPPERS {
            match self.schema[ty] {
                Type::Option(inner) => (ty, is_option) = (inner, true),
                Type::Newtype(_, inner) => ty = inner,
                _ => break,
            }
        }
        (ty, is_option)
    }

    pub(super) fn shape(&mut self, ty: TypeId) -> ShapeId {
        if let Some(known) = self.known.get(&Key::Type(ty)) {
            return *known;
        }
        let (key, own) = (Key::Type(ty), self.own_space());
        match &self.schema[ty] {
            Type::Any | Type::Option(_) | Type::Newtype(..) => ShapeId::ANY,
            Type::Unit => self.unit(),
            Type::List(item) => self.list(*item, None),
            Type::Struct(record) => {
                let space = self.space_of(&record.xml);
                let members = |this: &mut Self| this.fields(&record.fields, &space);
                self.complex(Some(key), Kind::Record, &record.name, &space, members)
            }
            Type::Enum(choice) => self.choice(key, choice),
            Type::Tuple(items) => {
                self.complex(Some(key), Kind::Tuple, &self.label(ty, NAMED_LEVELS), &own, |this| {
                    let numbered = items.iter().zip(1..);
                    numbered.map(|(ty, n)| this.element(&format!("item{n}"), *ty, &own)).collect()
                })
            }
            Type::Map(from, to) => {
                let name = self.label(ty, NAMED_LEVELS);
                self.complex(Some(key), Kind::Map, &name, &own, |this| {
                    let name = format!("{name}Entry");
                    let shape = this.complex(None, Kind::Tuple, &name, &own, |this| {
                        vec![this.element("key", *from, &own), this.element("value", *to, &own)]
                    });
                    vec![Member { shape, occurs: Occurs::Repeated, ..this.local("entry", &own) }]
                })
            }
            other => self.add(Some(key), Simple::of(other).map_or(Shape::Any, Shape::Simple)),
        }
    }

    fn choice(&mut self, key: Key<'a>, Enum { name, variants, xml, .. }: &'a Enum) -> ShapeId {
        let space = self.space_of(xml);
        if !variants.is_empty() && variants.iter().all(|variant| variant.content.is_none()) {
            let values = variants.iter().map(|variant| variant.name.clone()).collect();
            let name = self.type_name(name, &space);
            return self.add(Some(key), Shape::Enumeration(name, values));
        }
        self.complex(Some(key), Kind::Choice, name, &space, |this| {
            let members = variants.iter().map(|variant| {
                let member = match variant.content {
                    Some(content) => this.element(&variant.name, content, &space),
                    None => Member { shape: this.unit(), ..this.local(&variant.name, &space) },
                };
                Member { aliases: variant.aliases.clone(), ..member }
            });
            members.collect()
        })
    }

    /// A list in an element of its own. As in .NET, the items are named after their type.
    pub(super) fn list(&mut self, item: TypeId, items: Option<&'a str>) -> ShapeId {
        if let Some(known) = self.known.get(&Key::ListOf(item, items)) {
            return *known;
        }
        let label = self.label(item, NAMED_LEVELS);
        let space = match &self.schema[self.peel(item).0] {
            Type::Struct(record) => self.space_of(&record.xml),
            Type::Enum(choice) => self.space_of(&choice.xml),
            _ => self.own_space(),
        };
        let (space, name) = match items.and_then(split_expanded) {
            Some((namespace, local)) => (Space { namespace, qualified: true }, local),
            None => (space, items.unwrap_or(&label)),
        };
        let type_name = format!("ArrayOf{}", capitalised(&label));
        self.complex(Some(Key::ListOf(item, items)), Kind::List, &type_name, &space, |this| {
            vec![Member { occurs: Occurs::Repeated, ..this.element(name, item, &space) }]
        })
    }

    fn unit(&mut self) -> ShapeId {
        let unit = self.unit.unwrap_or_else(|| {
            self.complex(None, Kind::Unit, "Empty", &self.own_space(), |_| Vec::new())
        });
        *self.unit.insert(unit)
    }

    pub(super) fn record(&mut self, name: &str, members: Vec<Member>) -> ShapeId {
        self.complex(None, Kind::Record, name, &self.own_space(), |_| members)
    }

    /// It has its id before its members are worked out, since they may lead back to it.
    fn complex(
        &mut self,
        key: Option<Key<'a>>,
        kind: Kind,
        name: &str,
        space: &Space<'a>,
        members: impl FnOnce(&mut Self) -> Vec<Member>,
    ) -> ShapeId {
        let (id, name) = (self.add(key, Shape::Any), self.type_name(name, space));
        self.shapes[id.0] = Shape::Complex(Complex::new(name, kind, members(self)));
        id
    }

    fn add(&mut self, key: Option<Key<'a>>, shape: Shape) -> ShapeId {
        let id = ShapeId(self.shapes.len());
        self.shapes.push(shape);
        self.known.extend(key.map(|key| (key, id)));
        id
    }

    /// Generators make a class of each type, so names must differ in more than case.
    fn type_name(&mut self, wanted: &str, space: &Space<'_>) -> QName {
        self.prefix(space.namespace);
        let wanted = escape_name(wanted);
        let mut names =
            [wanted.to_string()].into_iter().chain((2..).map(|n| format!("{wanted}{n}")));
        let is_free = |name: &String| {
            self.type_names.insert(name.to_lowercase().replace(['_', '-', '.'], ""))
        };
        QName::new(space.namespace, names.find(is_free).expect("the numbers never end"))
    }

    /// What to call `ty`, from at most `levels` of it.
    fn label(&self, ty: TypeId, levels: usize) -> String {
        let part = |ty: &TypeId| {
            levels
                .checked_sub(1)
                .map_or_else(String::new, |left| capitalised(&self.label(*ty, left)))
        };
        match &self.schema[self.peel(ty).0] {
            Type::Unit => "Empty".into(),
            Type::Struct(record) => record.name.clone(),
            Type::Enum(choice) => choice.name.clone(),
            Type::List(item) => format!("ArrayOf{}", part(item)),
            Type::Map(key, value) => format!("MapOf{}To{}", part(key), part(value)),
            Type::Tuple(items) if items.len() > 3 => format!("TupleOf{}Items", items.len()),
            Type::Tuple(items) => format!("TupleOf{}", items.iter().map(part).collect::<String>()),
            other => Simple::of(other).map_or("anyType", Simple::xsd_name).into(),
        }
    }

    pub(super) fn own_space(&self) -> Space<'a> {
        Space { namespace: &self.schema.xml.namespace, qualified: self.schema.xml.qualified }
    }

    fn space_of(&self, facts: &'a XmlType) -> Space<'a> {
        let service = &self.schema.xml;
        let namespace = facts.namespace.as_ref().or(service.types_namespace.as_ref());
        Space {
            namespace: namespace.unwrap_or(&service.namespace),
            qualified: facts.qualified.unwrap_or(service.qualified),
        }
    }
}

fn capitalised(name: &str) -> String {
    let mut rest = name.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}
