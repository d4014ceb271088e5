//! Exploring a type: one run of its `Deserialize` for each part of each type in it.

use rustc_hash::FxHashMap;

use super::player::{Findings, Player, Request, Stop};
use super::recorder::Recording;
use super::sample::{Kind, Sample};
use super::{Root, quiet};

/// A root type, at index 0, and the types in it. It is empty if the root reads nothing.
pub(super) struct Graph {
    root: Root,
    pub(super) human_readable: bool,
    pub(super) nodes: Vec<Node>,
    known: FxHashMap<Request, usize>,
}

pub(super) struct Node {
    pub(super) request: Request,
    /// What it asked for, or `Any` where that turned out to be a front.
    pub(super) kind: Kind,
    /// Where it was first met.
    pub(super) parent: Option<Place>,
    pub(super) parts: Vec<Part>,
    /// Values that it takes: the plainest, and if there is one another.
    pub(super) samples: Vec<Sample>,
    /// How many samples its parts had when it was last given some to try.
    pub(super) tried_with: Option<usize>,
}

/// A field, a variant, an item, or a map's key or value.
#[derive(Default)]
pub(super) struct Part {
    /// For a field or a variant, its name and then its aliases.
    pub(super) names: Vec<&'static str>,
    /// Nothing for as long as no run has got here.
    pub(super) node: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) node: usize,
    pub(super) part: usize,
}

impl Graph {
    pub(super) fn explore(root: Root, human_readable: bool) -> Self {
        let mut graph = Self { root, human_readable, nodes: vec![], known: FxHashMap::default() };
        if let Some(request) = graph.run(&Sample::Hole).0.request.get() {
            graph.node_for(request, None);
        }
        // A new sample can open the way to the next item of a tuple, and so to new types.
        loop {
            let mut node = 0;
            while node < graph.nodes.len() {
                graph.find_parts(node);
                node += 1;
            }
            let nodes = (0..graph.nodes.len()).rev();
            if nodes.filter(|node| graph.find_samples(*node)).count() == 0 {
                return graph;
            }
        }
    }

    /// Feeds `sample` to the root. If it is a whole valid value, it is also written again.
    pub(super) fn run(&self, sample: &Sample) -> (Findings, Option<Recording>) {
        let findings = Findings::default();
        let echo = || (self.root.echo)(Player::new(sample, self.human_readable, &findings));
        let recording = quiet::catch(echo).and_then(Result::ok).flatten();
        (findings, recording)
    }

    /// Feeds `sample` to the type of `node`, giving the types around it as little as they need.
    pub(super) fn run_at(&self, mut node: usize, mut sample: Sample) -> Findings {
        while let Some(place) = self.nodes[node].parent {
            let Some(outer) = self.way_to(place, sample) else { return Findings::default() };
            (node, sample) = (place.node, outer);
        }
        self.run(&sample).0
    }

    pub(super) fn trial(&self, node: usize, sample: Sample) -> Result<(), Stop> {
        self.run_at(node, sample.trial()).verdict.get().unwrap_or(Err(Stop::Other))
    }

    /// The start of a value that has `inner` at `place`.
    pub(super) fn way_to(&self, place: Place, inner: Sample) -> Option<Sample> {
        let Node { kind, parts, .. } = &self.nodes[place.node];
        let name = || Sample::text(parts[place.part].names[0]);
        Some(match kind {
            Kind::List => Sample::Items([inner].into()),
            Kind::Tuple(_) => {
                let before = parts[..place.part].iter().map(|part| self.sample_of(part));
                Sample::Items(before.chain([Some(inner)]).collect::<Option<_>>()?)
            }
            Kind::Map => {
                let other = self.sample_of(&parts[1 - place.part]).unwrap_or(Sample::Absent);
                Sample::Entries(
                    if place.part == 0 { [inner, other] } else { [other, inner] }.into(),
                )
            }
            Kind::Struct(..) => Sample::Entries([name(), inner].into()),
            Kind::Enum(..) if self.human_readable => Sample::Variant([name(), inner].into()),
            Kind::Enum(..) => Sample::Variant([Sample::Integer(place.part as i128), inner].into()),
            _ => inner.inner(),
        })
    }

    fn find_parts(&mut self, node: usize) {
        for part in 0..self.nodes[node].parts.len() {
            let place = Place { node, part };
            if self.nodes[node].parts[part].node.is_some() {
                continue;
            }
            let way = self.way_to(place, Sample::Hole);
            let Some(request) = way.and_then(|way| self.run_at(node, way).request.get()) else {
                continue;
            };
            // A struct with `flatten` asks for a map, and for its keys as the names of fields.
            if (self.nodes[node].kind, part, request.kind) == (Kind::Map, 0, Kind::Identifier) {
                (self.nodes[node].kind, self.nodes[node].parts) = (Kind::Any, Vec::new());
                return;
            }
            self.nodes[node].parts[part].node = Some(self.node_for(request, Some(place)));
        }
    }

    fn node_for(&mut self, request: Request, parent: Option<Place>) -> usize {
        let node = *self.known.entry(request).or_insert(self.nodes.len());
        if node < self.nodes.len() {
            return node;
        }
        let (kind, parts, samples) = (request.kind, Vec::new(), Vec::new());
        self.nodes.push(Node { request, kind, parent, parts, samples, tried_with: None });
        let unnamed = |count| Some((0..count).map(|_| Part::default()).collect());
        let parts = match kind {
            Kind::Option | Kind::List | Kind::Newtype(_) => unnamed(1),
            Kind::Map => unnamed(2),
            Kind::Tuple(length) => unnamed(length),
            Kind::Struct(_, names) | Kind::Enum(_, names) => self.named_parts(node, names),
            _ => unnamed(0),
        };
        match parts {
            Some(parts) => self.nodes[node].parts = parts,
            None => self.nodes[node].kind = Kind::Any,
        }
        node
    }
}

impl Node {
    /// Whether its items are `u8` itself, and not a type that is read as one.
    pub(super) fn is_list_of_u8(&self, graph: &Graph) -> bool {
        let is_u8 = |item: usize| graph.nodes[item].request.seed.makes == "u8";
        self.kind == Kind::List && self.parts[0].node.is_some_and(is_u8)
    }
}
