//! Proving that a type writes exactly what it reads, so that it can travel without names.

use rustc_hash::FxHashMap;

use super::Root;
use super::graph::{Graph, Node, Place};
use super::recorder::Written;
use super::sample::{Kind, Sample};
use crate::schema::Integer;
use crate::schema::layout::{Layout, Shape};

/// The layout of `root` in a binary format, or why such a format might misread it.
pub(in crate::schema) fn prove(root: Root) -> Result<Layout, String> {
    let graph = Graph::explore(root, false);
    let mut proof = Proof { graph: &graph, seen: FxHashMap::default() };
    proof.check_trace()?;
    for sample in &graph.nodes[0].samples {
        proof.round_trip(sample, 0)?;
    }
    for place in graph.places() {
        let part = &graph.nodes[place.node].parts[place.part];
        for sample in graph.samples_of(part).iter().chain(&graph.zero_of(part)) {
            let whole = graph.whole_with(place, sample.clone());
            whole.map_or(Ok(()), |whole| proof.round_trip(&whole, place.node))?;
        }
    }
    if let Some(place) = graph.places().find(|place| !proof.seen.contains_key(place)) {
        let node = graph.nodes[place.node].parts[place.part].node.unwrap_or(place.node);
        return Err(graph.blame_at(node, Some(place), "is written for none of the test values"));
    }
    Ok(proof.layout())
}

struct Proof<'a> {
    graph: &'a Graph,
    /// The parts that were written as they are read, with the name that each was given.
    seen: FxHashMap<Place, &'static str>,
}

impl Proof<'_> {
    fn check_trace(&self) -> Result<(), String> {
        let nodes = &self.graph.nodes;
        if nodes.is_empty() {
            return Err("a type reads nothing".into());
        }
        let is_open = |node: &Node| matches!(node.kind, Kind::Any | Kind::Identifier);
        if let Some(node) = nodes.iter().position(is_open) {
            return Err(self.graph.blame(node, "needs a format that describes its values"));
        }
        // The last is the innermost, and so the cause.
        match nodes.iter().rposition(|node| node.samples.is_empty()) {
            Some(node) => Err(self.graph.blame(node, "takes none of the test values")),
            None => Ok(()),
        }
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
        self.compare(0, None, &recording.map_err(unwritable)?).map(Some)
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

    fn layout(&self) -> Layout {
        let nodes = &self.graph.nodes;
        let inner = |place: Place| nodes[place.node].parts[place.part].node.expect("it was seen");
        let shape = |mut node: usize| {
            // It has a value, so its newtypes come to an end.
            while let Kind::Newtype(_) = nodes[node].kind {
                node = inner(Place { node, part: 0 });
            }
            let parts = (0..nodes[node].parts.len()).map(|part| Place { node, part });
            let is_named = matches!(nodes[node].kind, Kind::Struct(..) | Kind::Enum(..));
            let part = |place| (is_named.then(|| self.seen[&place].to_owned()), inner(place));
            Shape { kind: word(nodes[node].kind), parts: parts.map(part).collect() }
        };
        let mut shapes: Vec<_> = (0..nodes.len()).map(shape).collect();
        // Bytes are a list of `u8`, bit for bit.
        let byte = shapes.len();
        for bytes in shapes.iter_mut().filter(|shape| shape.kind == word(Kind::Bytes)) {
            *bytes = Shape { kind: word(Kind::List), parts: vec![(None, byte)] };
        }
        shapes.push(Shape { kind: word(Kind::Integer(Integer::U8)), parts: Vec::new() });
        Layout(shapes)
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

impl Graph {
    fn places(&self) -> impl Iterator<Item = Place> {
        let of = |(node, Node { parts, .. }): (usize, &Node)| {
            (0..parts.len()).map(move |part| Place { node, part })
        };
        self.nodes.iter().enumerate().flat_map(of)
    }

    fn blame(&self, node: usize, fault: &str) -> String {
        self.blame_at(node, self.nodes[node].parent, fault)
    }

    /// `` `Decimal` in `Order.price` `` and what is wrong with it.
    fn blame_at(&self, node: usize, at: Option<Place>, fault: &str) -> String {
        let name = self.rust_name(node);
        let mut around = std::iter::successors(at, |place| self.nodes[place.node].parent);
        let named = around.find_map(|Place { node, part }| {
            Some((self.rust_name(node), self.nodes[node].parts[part].names.first()?))
        });
        match named {
            Some((owner, part)) => format!("`{name}` in `{owner}.{part}` {fault}"),
            None => format!("`{name}` {fault}"),
        }
    }

    /// The type's name without module paths.
    fn rust_name(&self, node: usize) -> String {
        let request = &self.nodes[node].request;
        if let Kind::Struct(name, _) | Kind::Enum(name, _) = request.kind
            && !name.is_empty()
        {
            return name.into();
        }
        // Under `#[serde(with)]` the seed makes a wrapper that the derive wrote.
        let maker =
            if request.seed.makes.contains("::__") { request.visitor } else { request.seed };
        let words = maker.makes.split_inclusive(['<', '(', '[', ' ']);
        words.filter_map(|word| word.rsplit("::").next()).collect()
    }
}
