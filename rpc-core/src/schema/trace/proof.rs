//! Proving that a type writes exactly what it reads, so that it can travel without names.

use rustc_hash::FxHashMap;

use super::Root;
use super::graph::{Graph, Node, Place};
use super::recorder::Written;
use super::sample::{Kind, Sample};
use crate::schema::Integer;
use crate::schema::layout::{Layout, Shape};

/// Proves the roots of a service, each part of a type once.
pub(in crate::schema) struct Prover {
    graph: Graph,
    /// The parts of the roots that have been proved.
    proved: Names,
}

/// Parts that were written as they are read, with the name that each was given.
type Names = FxHashMap<Place, &'static str>;

impl Default for Prover {
    fn default() -> Self {
        Self { graph: Graph::new(false), proved: Names::default() }
    }
}

impl Prover {
    /// The layout of `root` in a binary format, or why such a format might misread it.
    pub(in crate::schema) fn prove(&mut self, root: Root) -> Result<Layout, String> {
        self.graph.explore(root);
        let graph = &self.graph;
        let mut proof = Proof { graph, top: graph.complete_top()?, seen: Names::default() };
        let unproved: Vec<_> = graph.places().filter(|at| !self.proved.contains_key(at)).collect();
        proof.test(&unproved)?;
        self.proved.extend(proof.seen);
        Ok(self.layout())
    }

    fn layout(&self) -> Layout {
        let Graph { nodes, reached, .. } = &self.graph;
        let index: FxHashMap<_, _> = reached.iter().copied().zip(0..).collect();
        let inner = |place: Place| nodes[place.node].parts[place.part].node.expect("it was seen");
        let shape = |mut node: usize| {
            // It has a value, so its newtypes come to an end.
            while let Kind::Newtype(_) = nodes[node].kind {
                node = inner(Place { node, part: 0 });
            }
            let parts = (0..nodes[node].parts.len()).map(|part| Place { node, part });
            let is_named = matches!(nodes[node].kind, Kind::Struct(..) | Kind::Enum(..));
            let part =
                |place| (is_named.then(|| self.proved[&place].to_owned()), index[&inner(place)]);
            Shape { kind: word(nodes[node].kind), parts: parts.map(part).collect() }
        };
        let mut shapes: Vec<_> = reached.iter().copied().map(shape).collect();
        // Bytes are a list of `u8`, bit for bit.
        let byte = shapes.len();
        for bytes in shapes.iter_mut().filter(|shape| shape.kind == word(Kind::Bytes)) {
            *bytes = Shape { kind: word(Kind::List), parts: vec![(None, byte)] };
        }
        shapes.push(Shape { kind: word(Kind::Integer(Integer::U8)), parts: Vec::new() });
        Layout(shapes)
    }
}

struct Proof<'a> {
    graph: &'a Graph,
    top: usize,
    seen: Names,
}

impl Proof<'_> {
    fn test(&mut self, places: &[Place]) -> Result<(), String> {
        let graph = self.graph;
        for sample in &graph.nodes[self.top].samples {
            self.round_trip(sample, self.top)?;
        }
        for &place in places {
            let part = &graph.nodes[place.node].parts[place.part];
            for sample in graph.samples_of(part).iter().chain(&graph.zero_of(part)) {
                let whole = graph.whole_with(place, sample.clone());
                whole.map_or(Ok(()), |whole| self.round_trip(&whole, place.node))?;
            }
        }
        let Some(&place) = places.iter().find(|place| !self.seen.contains_key(place)) else {
            return Ok(());
        };
        let node = graph.nodes[place.node].parts[place.part].node.unwrap_or(place.node);
        Err(graph.blame_at(node, Some(place), "is written for none of the test values"))
    }

    /// Reads `sample` and writes it; what was written must read and write as itself.
    ///
    /// A type that checks its input may refuse the sample, which then proves nothing.
    fn round_trip(&mut self, sample: &Sample, tested: usize) -> Result<(), String> {
        let Some(first) = self.echo(sample, tested)? else { return Ok(()) };
        if self.echo(&first, tested)? != Some(first) {
            return Err(self.graph.blame(tested, "does not read back the value that it wrote"));
        }
        Ok(())
    }

    fn echo(&mut self, sample: &Sample, tested: usize) -> Result<Option<Sample>, String> {
        let Some(recording) = self.graph.run(sample).1 else { return Ok(None) };
        let unwritable = |why| self.graph.blame(tested, &format!("cannot be written: {why}"));
        self.compare(self.top, None, &recording.map_err(unwritable)?).map(Some)
    }

    /// Checks that `node` would read `written` as it was meant, and gives it as a sample.
    fn compare(
        &mut self,
        node: usize,
        at: Option<Place>,
        written: &Written,
    ) -> Result<Sample, String> {
        let graph = self.graph;
        let Node { kind, parts, .. } = &graph.nodes[node];
        let differs = |how: &str| Err(graph.blame_at(node, at, how));
        let place = |part| Place { node, part };
        match (*kind, written) {
            (Kind::Newtype(_), _) => Ok(self.compare_part(place(0), "", written)?.inner()),
            (_, Written::Leaf(theirs, sample)) if kind == theirs => Ok(sample.clone()),
            (Kind::Option, Written::Parts(Kind::Option, value)) => {
                Ok(self.compare_part(place(0), "", &value[0])?.inner())
            }
            (_, Written::Parts(theirs, items)) if kind == theirs => {
                if matches!(kind, Kind::Tuple(length) if *length != items.len()) {
                    return differs("writes another number of items than it reads");
                }
                let items = items.iter().zip((0..parts.len()).cycle());
                let items = items.map(|(item, part)| self.compare_part(place(part), "", item));
                let items = items.collect::<Result<_, _>>()?;
                Ok(if *kind == Kind::Map { Sample::Entries(items) } else { Sample::Items(items) })
            }
            (Kind::Struct(..), Written::Fields(fields)) => {
                let mut pairs = fields.iter().zip(parts);
                if fields.len() != parts.len() || pairs.any(|((n, _), p)| !p.names.contains(n)) {
                    return differs("does not write the fields that it reads, in their order");
                }
                let values = fields.iter().enumerate().map(|(part, (name, value))| match value {
                    Some(value) => self.compare_part(place(part), name, value),
                    // The guard sends a value with a skipped field to a format with names.
                    None => Ok(graph.sample_of(&parts[part]).unwrap_or(Sample::Absent)),
                });
                Ok(Sample::Items(values.collect::<Result<_, _>>()?))
            }
            (Kind::Enum(..), Written::Variant(tag, content)) => {
                let part = tag.index as usize;
                if parts.get(part).is_none_or(|part| !part.names.contains(&tag.name)) {
                    return differs(&format!("would not read its variant `{}` as such", tag.name));
                }
                let content = self.compare_part(place(part), tag.name, content)?;
                Ok(Sample::Variant([Sample::Integer(tag.index.into()), content].into()))
            }
            _ => differs("is not written in the form in which it is read"),
        }
    }

    fn compare_part(
        &mut self,
        place: Place,
        name: &'static str,
        written: &Written,
    ) -> Result<Sample, String> {
        let Some(node) = self.graph.nodes[place.node].parts[place.part].node else {
            return Err(self.graph.blame(place.node, "writes a part that it does not read"));
        };
        self.seen.insert(place, name);
        self.compare(node, Some(place), written)
    }
}

/// What the canonical form calls a kind.
fn word(kind: Kind) -> &'static str {
    match kind {
        Kind::Unit | Kind::UnitVariant => "unit",
        Kind::Bool => "bool",
        Kind::Integer(integer) => integer.name(),
        Kind::F32 => "f32",
        Kind::F64 => "f64",
        Kind::Char => "char",
        Kind::Text => "text",
        Kind::Bytes => "bytes",
        Kind::Option => "option",
        Kind::List => "list",
        Kind::Tuple(_) => "tuple",
        Kind::Map => "map",
        Kind::Struct(..) => "struct",
        Kind::Enum(..) => "enum",
        Kind::Newtype(_) | Kind::Identifier | Kind::Any => unreachable!("no layout has one"),
    }
}
