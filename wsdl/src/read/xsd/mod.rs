//! XML Schema into the graph of a schema's types.
//!
//! Only what an operation reaches is read. A complex type gets its id when it is first met and its
//! fields later, so types may be recursive, and a long chain of them needs no stack.

mod array;
mod built_in;
mod complex;
mod element;
mod facets;
mod fields;
mod names;
mod particle;
mod pattern;
mod simple;

use std::rc::Rc;

use complex::Content;
pub(super) use element::Element;
use farcall_core::schema::{Type, TypeId, XmlField, XmlType, XmlValue};
use indexmap::IndexSet;
pub(super) use names::UniqueNames;
pub(super) use particle::Occurs;
use rustc_hash::FxHashMap;
use simple::Simple;

use super::Result;
use super::definitions::{Definitions, Kind};
use super::node::{Name, Node};

/// How deep groups, bases and anonymous simple types may nest. A circular definition ends here.
const MAX_DEPTH: usize = 64;

/// How much the types may take once groups are expanded and inherited fields are copied.
const MAX_BYTES: usize = 512 << 20;

/// About what a field takes in memory, besides its texts.
const FIELD_BYTES: usize = 256;

pub(super) struct Types<'a> {
    pub(super) definitions: &'a Definitions<'a>,
    /// Whether some operation is encoded, so that fields need the names of their types.
    is_encoded: bool,
    types: Vec<Type>,
    leaves: Vec<TypeId>,
    wrapped: FxHashMap<(Wrapper, TypeId), TypeId>,
    /// The named complex types that are derived directly from each one.
    derived: FxHashMap<Node<'a>, Vec<Node<'a>>>,
    /// The elements that may stand directly for each one.
    substitutes: FxHashMap<Node<'a>, Vec<Node<'a>>>,
    /// The struct of each complex type, and the enum of each enumeration.
    defined: FxHashMap<Node<'a>, TypeId>,
    /// The type of a field that is declared with a complex type.
    declared: FxHashMap<Node<'a>, TypeId>,
    /// The enum or struct of each group, by whether it repeats without bound.
    groups: FxHashMap<(Node<'a>, bool), TypeId>,
    simple: FxHashMap<Node<'a>, Rc<Simple<'a>>>,
    contents: FxHashMap<Node<'a>, Rc<Content<'a>>>,
    complex_types: FxHashMap<TypeId, Node<'a>>,
    unfilled: Vec<(TypeId, Node<'a>)>,
    depth: usize,
    bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Wrapper {
    Option,
    List,
    Words,
}

/// What the name of a type stands for.
#[derive(Clone, Copy)]
enum Definition<'a> {
    Any,
    /// `soapenc:Array` itself.
    Array,
    BuiltIn(&'static built_in::BuiltIn),
    Simple(Node<'a>),
    Complex(Node<'a>),
}

impl<'a> Definition<'a> {
    fn of(node: Node<'a>) -> Self {
        if node.tag() == "simpleType" { Self::Simple(node) } else { Self::Complex(node) }
    }
}

impl<'a> Types<'a> {
    pub(super) fn new(definitions: &'a Definitions<'a>, is_encoded: bool) -> Self {
        // A broken reference here is an error only if an operation reaches what makes it.
        let mut derived = FxHashMap::<_, Vec<_>>::default();
        for node in definitions.all(Kind::Type) {
            let name = complex::derivation(node)
                .and_then(|step| Some((step.reference("base").ok()?, step)));
            if let Some(base) =
                name.and_then(|(name, step)| definitions.get(Kind::Type, name, step))
            {
                derived.entry(base).or_default().push(node);
            }
        }
        let mut substitutes = FxHashMap::<_, Vec<_>>::default();
        for node in definitions.all(Kind::Element) {
            let names = node.get("substitutionGroup").unwrap_or_default().split_whitespace();
            for head in names
                .filter_map(|name| definitions.get(Kind::Element, node.resolve(name).ok()?, node))
            {
                substitutes.entry(head).or_default().push(node);
            }
        }
        Self {
            definitions,
            is_encoded,
            types: Vec::new(),
            leaves: Vec::new(),
            wrapped: FxHashMap::default(),
            derived,
            substitutes,
            defined: FxHashMap::default(),
            declared: FxHashMap::default(),
            groups: FxHashMap::default(),
            simple: FxHashMap::default(),
            contents: FxHashMap::default(),
            complex_types: FxHashMap::default(),
            unfilled: Vec::new(),
            depth: 0,
            bytes: 0,
        }
    }

    /// Every type, of which the caller will make `copies`.
    pub(super) fn finish(mut self, copies: usize, at: Node<'a>) -> Result<Vec<Type>> {
        while let Some((id, node)) = self.unfilled.pop() {
            self.types[id.index()] = self.complex_struct(node)?;
        }
        self.spend(self.bytes.saturating_mul(copies - 1), at)?;
        Ok(self.types)
    }

    /// The one id of a type with no parts.
    pub(super) fn leaf(&mut self, ty: Type) -> TypeId {
        self.leaves.iter().copied().find(|id| self.types[id.index()] == ty).unwrap_or_else(|| {
            let id = self.add(ty);
            self.leaves.push(id);
            id
        })
    }

    pub(super) fn is_number_or_bool(&self, id: TypeId) -> bool {
        matches!(self.types[id.index()], Type::Bool | Type::Integer(_) | Type::F32 | Type::F64)
    }

    fn add(&mut self, ty: Type) -> TypeId {
        self.types.push(ty);
        TypeId::new(self.types.len() - 1)
    }

    fn wrap(&mut self, wrapper: Wrapper, inner: TypeId) -> TypeId {
        *self.wrapped.entry((wrapper, inner)).or_insert_with(|| {
            self.types.push(match wrapper {
                Wrapper::Option => Type::Option(inner),
                Wrapper::List => Type::List(inner),
                Wrapper::Words => Type::Xml(XmlValue::Words(inner)),
            });
            TypeId::new(self.types.len() - 1)
        })
    }

    fn definition(&self, name: Name<'a>, user: Node<'a>) -> Result<Definition<'a>> {
        match built_in::find(name) {
            Some(built_in) => Ok(built_in),
            None => self.definitions.find(Kind::Type, name, user).map(Definition::of),
        }
    }

    /// The type that `user` names in `attribute`, or else has within it.
    fn definition_in(&self, user: Node<'a>, attribute: &str) -> Result<Option<Definition<'a>>> {
        if let Some(name) = user.get(attribute) {
            return self.definition(user.resolve(name)?, user).map(Some);
        }
        Ok(user.child("complexType").or_else(|| user.child("simpleType")).map(Definition::of))
    }

    /// Reads one level further in.
    fn within<T>(
        &mut self,
        node: Node<'a>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MAX_DEPTH {
            let name = node.nearest_name();
            return Err(node.error(format_args!(
                "`{name}` is defined by itself, or nests more than {MAX_DEPTH} deep"
            )));
        }
        self.spend(FIELD_BYTES, node)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Those of a `family` that are not abstract.
    fn concrete(&mut self, family: IndexSet<Node<'a>>) -> Result<Vec<Node<'a>>> {
        self.spend(family.len() * FIELD_BYTES, family[0])?;
        Ok(family.into_iter().filter(|node| !node.flag("abstract")).collect())
    }

    fn spend(&mut self, bytes: usize, at: Node<'a>) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MAX_BYTES {
            return Err(
                at.error(format_args!("the types expand to more than {} MiB", MAX_BYTES >> 20))
            );
        }
        Ok(())
    }
}

/// The facts of the type that `node` defines, or that is made up for it.
fn xml_type(node: Node<'_>) -> XmlType {
    let mut xml = XmlType::default();
    xml.namespace(node.scope.namespace);
    xml.anonymous = !(node.is_global() && matches!(node.tag(), "simpleType" | "complexType"));
    xml
}

/// `root` and all that `children` leads to from it, parents first.
fn family<'a>(root: Node<'a>, children: &FxHashMap<Node<'a>, Vec<Node<'a>>>) -> IndexSet<Node<'a>> {
    let mut found = IndexSet::new();
    let mut waiting = vec![root];
    while let Some(node) = waiting.pop() {
        if found.insert(node) {
            waiting.extend(children.get(&node).into_iter().flatten().rev());
        }
    }
    found
}

/// About what a field with these facts takes in memory.
fn field_bytes(name: &str, doc: &str, xml: &XmlField) -> usize {
    let ty = xml.xsd_type.iter().flat_map(|ty| [&ty.namespace, &ty.local]);
    let texts = [&xml.namespace, &xml.default, &xml.sample].into_iter().flatten().chain(ty);
    FIELD_BYTES + name.len() + doc.len() + texts.map(String::len).sum::<usize>()
}
