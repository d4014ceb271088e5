//! Simple types: restrictions, lists, unions and enumerations.

use std::rc::Rc;

use farcall_core::schema::{Enum, EnumKind, Text, Type, TypeId, Variant};
use rustc_hash::FxHashSet;

use super::built_in::{self, BuiltIn};
use super::facets::Facets;
use super::{Definition, FIELD_BYTES, Types, Wrapper, xml_type};
use crate::read::Result;
use crate::read::node::Node;

#[derive(Clone)]
pub(super) struct Simple<'a> {
    variety: Variety<'a>,
    facets: Facets<'a>,
    /// The last restriction that lists values.
    enumeration: Option<Node<'a>>,
    pub(super) sample: Option<String>,
}

#[derive(Clone)]
enum Variety<'a> {
    Atomic(&'static BuiltIn),
    List(Rc<Simple<'a>>),
    /// Any text. Its first member gives the sample.
    Union(Rc<Simple<'a>>),
}

impl<'a> Simple<'a> {
    fn new(variety: Variety<'a>) -> Self {
        let mut simple =
            Self { variety, facets: Facets::default(), enumeration: None, sample: None };
        simple.sample = simple.find_sample();
        simple
    }

    pub(super) fn string() -> Rc<Self> {
        Rc::new(Self::new(Variety::Atomic(&built_in::STRING)))
    }

    pub(super) fn restricted(&self, restriction: Node<'a>) -> Result<Rc<Self>> {
        let mut simple = self.clone();
        simple.facets.restrict(restriction)?;
        simple.sample = match restriction.child("enumeration") {
            Some(first) => {
                simple.enumeration = Some(restriction);
                Some(simple.value(first, first.verbatim("value").unwrap_or_default())?)
            }
            None if simple.enumeration.is_some() => simple.sample,
            None => simple.find_sample(),
        };
        Ok(Rc::new(simple))
    }

    /// The value that `text` has at `node`, as serde has it.
    pub(super) fn value(&self, node: Node<'a>, text: &'a str) -> Result<String> {
        match self.variety {
            Variety::Atomic(BuiltIn { ty: Type::Text(Text::QName), .. }) => {
                Ok(node.resolve(text.trim())?.to_string())
            }
            _ => Ok(text.into()),
        }
    }

    fn find_sample(&self) -> Option<String> {
        match &self.variety {
            Variety::Atomic(built_in) => self.facets.sample(built_in),
            Variety::List(item) => self.facets.list_sample(&item.some_text()),
            Variety::Union(first) => {
                self.facets.pattern_sample().or_else(|| Some(first.some_text()))
            }
        }
    }

    /// A valid text, even where the obvious one would do.
    fn some_text(&self) -> String {
        self.sample.clone().unwrap_or_else(|| match self.variety {
            Variety::Atomic(built_in) => built_in.obvious_text().into(),
            Variety::List(_) | Variety::Union(_) => String::new(),
        })
    }

    /// The restriction whose values become an enum. Listed numbers and dates keep their types.
    fn listed_names(&self) -> Option<Node<'a>> {
        self.enumeration.filter(|_| match self.variety {
            Variety::Atomic(built_in) => built_in.ty == Type::Text(Text::Plain),
            Variety::Union(_) => true,
            Variety::List(_) => false,
        })
    }

    pub(super) fn is_id(&self) -> bool {
        matches!(self.variety, Variety::Atomic(found) if std::ptr::eq(found, &built_in::ID))
    }

    /// The sample for a field of this type. An enum shows its values itself.
    pub(super) fn field_sample(&self) -> Option<String> {
        self.sample.clone().filter(|_| self.listed_names().is_none())
    }
}

impl<'a> Types<'a> {
    pub(super) fn simple(
        &mut self,
        definition: Definition<'a>,
        user: Node<'a>,
    ) -> Result<Rc<Simple<'a>>> {
        let node = match definition {
            Definition::BuiltIn(built_in) => {
                return Ok(Rc::new(Simple::new(Variety::Atomic(built_in))));
            }
            Definition::Any => return Ok(Simple::string()),
            Definition::Simple(node) => node,
            Definition::Array | Definition::Complex(_) => {
                return Err(user.error("a simple type is needed here, and not a complex one"));
            }
        };
        if let Some(known) = self.simple.get(&node) {
            return Ok(Rc::clone(known));
        }
        let simple = self.within(node, |types| types.read_simple(node))?;
        self.spend(simple.sample.as_ref().map_or(0, String::len), node)?;
        self.simple.insert(node, Rc::clone(&simple));
        Ok(simple)
    }

    fn read_simple(&mut self, node: Node<'a>) -> Result<Rc<Simple<'a>>> {
        let step = node.children().next().ok_or_else(|| node.error("<simpleType> is empty"))?;
        let lacks_type = || step.error(format_args!("<{}> names no type", step.tag()));
        match step.tag() {
            "restriction" => {
                let base = self.definition_in(step, "base")?.ok_or_else(lacks_type)?;
                self.simple(base, step)?.restricted(step)
            }
            "list" => {
                let item = self.definition_in(step, "itemType")?.ok_or_else(lacks_type)?;
                Ok(Rc::new(Simple::new(Variety::List(self.simple(item, step)?))))
            }
            "union" => {
                let first = match step
                    .get("memberTypes")
                    .and_then(|names| names.split_whitespace().next())
                {
                    Some(name) => self.definition(step.resolve(name)?, step)?,
                    None => step.child("simpleType").map_or(Definition::Any, Definition::Simple),
                };
                Ok(Rc::new(Simple::new(Variety::Union(self.simple(first, step)?))))
            }
            _ => Err(step.unsupported()),
        }
    }

    pub(super) fn simple_type(&mut self, simple: &Simple<'a>) -> Result<TypeId> {
        if let Some(restriction) = simple.listed_names() {
            return self.enumeration(restriction);
        }
        Ok(match &simple.variety {
            Variety::Atomic(built_in) => self.leaf(simple.facets.narrowed(&built_in.ty)),
            Variety::Union(_) => self.leaf(Type::Text(Text::Plain)),
            Variety::List(item) => {
                let item = self.simple_type(item)?;
                self.wrap(Wrapper::Words, item)
            }
        })
    }

    fn enumeration(&mut self, restriction: Node<'a>) -> Result<TypeId> {
        if let Some(&known) = self.defined.get(&restriction) {
            return Ok(known);
        }
        let mut seen = FxHashSet::default();
        let mut variants = Vec::new();
        for facet in restriction.all("enumeration") {
            let value = facet
                .verbatim("value")
                .ok_or_else(|| facet.error("<enumeration> lacks `value`"))?;
            if seen.insert(value) {
                let mut variant = Variant::new(value, None);
                variant.doc = facet.doc();
                variants.push(variant);
            }
        }
        self.spend(variants.len() * FIELD_BYTES, restriction)?;
        let owner = restriction.ancestors().nth(1).unwrap_or(restriction);
        let mut listed = Enum::new(owner.nearest_name(), variants);
        (listed.doc, listed.xml) = (owner.doc(), xml_type(owner));
        listed.xml.kind = EnumKind::Enumeration;
        let id = self.add(Type::Enum(listed));
        self.defined.insert(restriction, id);
        Ok(id)
    }
}
