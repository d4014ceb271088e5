//! From the graph of a root to the types of a schema.

use std::any;

use rustc_hash::FxHashMap;

use super::Root;
use super::graph::{Graph, Node, Place};
use super::sample::{Kind, RFC_3339, Sample};
use crate::schema::{Enum, Field, Struct, Text, Type, TypeId, Variant};

/// The types of a schema, each added once.
#[derive(Default)]
pub(in crate::schema) struct Catalog {
    /// Away while it is being described.
    graph: Option<Graph>,
    pub(in crate::schema) types: Vec<Type>,
    roots: FxHashMap<any::TypeId, TypeId>,
    by_visitor: FxHashMap<(any::TypeId, Kind), TypeId>,
    leaves: Vec<TypeId>,
}

impl Catalog {
    /// Adds `root`, as a human-readable format sees it.
    pub(in crate::schema) fn trace(&mut self, root: Root) -> TypeId {
        if let Some(id) = self.roots.get(&root.id) {
            return *id;
        }
        let mut graph = self.graph.take().unwrap_or_else(|| Graph::new(true));
        graph.explore(root);
        let id = self.describe(&graph, graph.reached.first().copied(), "");
        self.graph = Some(graph);
        self.roots.insert(root.id, id);
        id
    }

    pub(in crate::schema) fn add(&mut self, ty: Type) -> TypeId {
        self.types.push(ty);
        TypeId::new(self.types.len() - 1)
    }

    /// Adds a type without parts, unless it is there.
    pub(in crate::schema) fn leaf(&mut self, ty: Type) -> TypeId {
        let known = self.leaves.iter().copied().find(|id| self.types[id.index()] == ty);
        known.unwrap_or_else(|| {
            let id = self.add(ty);
            *self.leaves.push_mut(id)
        })
    }

    /// `variant` names the struct of a struct variant, which has no name of its own.
    fn describe(&mut self, graph: &Graph, node: Option<usize>, variant: &str) -> TypeId {
        let Some(node) = node else { return self.leaf(Type::Any) };
        let Node { request, kind, parts, .. } = &graph.nodes[node];
        if let Some(leaf) = as_leaf(graph, &graph.nodes[node]) {
            return self.leaf(leaf);
        }
        let key = (request.visitor.id, *kind);
        if let Some(id) = self.by_visitor.get(&key) {
            return *id;
        }
        // Its place is taken first, since its parts may lead back to it.
        let id = self.add(Type::Any);
        self.by_visitor.insert(key, id);
        let mut part = |part: usize| self.describe(graph, parts[part].node, "");
        self.types[id.index()] = match *kind {
            Kind::Option => Type::Option(part(0)),
            Kind::List => Type::List(part(0)),
            Kind::Map => Type::Map(part(0), part(1)),
            Kind::Newtype(name) => Type::Newtype(name.into(), part(0)),
            Kind::Struct("", _) => Type::Struct(Struct::new(variant, self.fields(graph, node))),
            Kind::Struct(name, _) => Type::Struct(Struct::new(name, self.fields(graph, node))),
            Kind::Enum(name, _) => Type::Enum(Enum::new(name, self.variants(graph, node))),
            _ if request.visitor.makes.starts_with('[') => {
                Type::Tuple((0..parts.len()).map(|_| part(0)).collect())
            }
            _ => Type::Tuple((0..parts.len()).map(part).collect()),
        };
        id
    }

    fn fields(&mut self, graph: &Graph, node: usize) -> Vec<Field> {
        let fields = graph.required_fields(node).into_iter().enumerate();
        let field = |(part, required)| {
            let (name, aliases) = graph.names_of(Place { node, part });
            let ty = self.describe(graph, graph.nodes[node].parts[part].node, "");
            let defaults_to_none = graph.defaults_to_none(Place { node, part }) == Some(true);
            Field { aliases, required, defaults_to_none, ..Field::new(name, ty) }
        };
        fields.map(field).collect()
    }

    fn variants(&mut self, graph: &Graph, node: usize) -> Vec<Variant> {
        let parts = &graph.nodes[node].parts;
        let variant = |part: usize| {
            let (name, aliases) = graph.names_of(Place { node, part });
            let content = parts[part].node;
            let is_unit = content.is_some_and(|node| graph.nodes[node].kind == Kind::UnitVariant);
            let content = (!is_unit).then(|| self.describe(graph, content, &name));
            Variant { aliases, ..Variant::new(name, content) }
        };
        (0..parts.len()).map(variant).collect()
    }
}

fn as_leaf(graph: &Graph, node: &Node) -> Option<Type> {
    let made = node.request.visitor.makes;
    // These write their items through `collect_seq`, where the guard turns them into bytes.
    let is_standard = || ["alloc::", "std::", "indexmap::"].iter().any(|at| made.starts_with(at));
    Some(match node.kind {
        Kind::Unit | Kind::UnitVariant => Type::Unit,
        Kind::Bool => Type::Bool,
        Kind::Integer(integer) => Type::Integer(integer),
        Kind::F32 => Type::F32,
        Kind::F64 => Type::F64,
        Kind::Char => Type::Char,
        Kind::Text | Kind::Identifier => Type::Text(meaning(node).unwrap_or(Text::Plain)),
        Kind::Any => meaning(node).map_or(Type::Any, Type::Text),
        Kind::Bytes => Type::Bytes,
        Kind::List if node.is_list_of_u8(graph) && is_standard() => Type::Bytes,
        _ => return None,
    })
}

/// What the text of a well-known type stands for. Modules are left out: they are private, and move.
fn meaning(node: &Node) -> Option<Text> {
    let path = node.request.visitor.makes.split('<').next()?;
    let (krate, name) = (path.split_once("::")?.0, path.rsplit_once("::")?.1);
    Some(match (krate, name) {
        ("jiff", "Timestamp") | ("chrono", "DateTime") => Text::Timestamp,
        ("jiff", "DateTime") | ("chrono", "NaiveDateTime") => Text::LocalDateTime,
        ("jiff" | "time", "Date") | ("chrono", "NaiveDate") => Text::Date,
        ("jiff" | "time", "Time") | ("chrono", "NaiveTime") => Text::Time,
        ("rust_decimal", "Decimal") => Text::Decimal,
        ("uuid", "Uuid") => Text::Uuid,
        // Under `#[serde(with)]` these can be other text: "1h 30m", or RFC 2822.
        ("jiff", "Span" | "SignedDuration") if node.request.seed.makes.contains(path) => {
            Text::Duration
        }
        ("time", "OffsetDateTime") if node.samples.contains(&Sample::text(RFC_3339)) => {
            Text::Timestamp
        }
        _ => return None,
    })
}
