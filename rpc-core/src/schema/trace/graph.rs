//! Exploring a type: one run of its `Deserialize` for each part of each type in it.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::player::{Findings, Player, Request, Stop};
use super::recorder::Recording;
use super::sample::{Kind, Sample};
use super::{Root, quiet};

/// The types in any number of roots, each explored once. Runs go through the latest root.
pub(super) struct Graph {
    root: Root,
    pub(super) human_readable: bool,
    pub(super) nodes: Vec<Node>,
    known: FxHashMap<Request, usize>,
    /// The nodes of the latest root, outermost first. Empty if it reads nothing.
    pub(super) reached: Vec<usize>,
}

pub(super) struct Node {
    pub(super) request: Request,
    /// What it asked for, or `Any` where that turned out to be a front.
    pub(super) kind: Kind,
    /// Its place on the shortest way from the latest root.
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
    pub(super) fn new(human_readable: bool) -> Self {
        let (nodes, known, reached) = Default::default();
        Self { root: Root::of::<()>(), human_readable, nodes, known, reached }
    }

    pub(super) fn explore(&mut self, root: Root) {
        self.root = root;
        let first_new = self.nodes.len();
        let top = self.run(&Sample::Hole).0.request.get().map(|asked| self.node_for(asked, None));
        // A new sample can open the way to the next item of a tuple, and so to new types.
        loop {
            let mut node = first_new;
            while node < self.nodes.len() {
                self.find_parts(node);
                node += 1;
            }
            let nodes = (first_new..self.nodes.len()).rev();
            if nodes.filter(|node| self.find_samples(*node)).count() == 0 {
                return self.hang_from(top);
            }
        }
    }

    /// Gives the nodes that an earlier root found their way from this one.
    fn hang_from(&mut self, top: Option<usize>) {
        let mut parents: IndexMap<_, _, FxBuildHasher> =
            top.map(|top| (top, None)).into_iter().collect();
        let mut next = 0;
        while let Some((&node, &parent)) = parents.get_index(next) {
            self.nodes[node].parent = parent;
            for (part, inner) in self.nodes[node].parts.iter().enumerate() {
                if let Some(inner) = inner.node {
                    parents.entry(inner).or_insert(Some(Place { node, part }));
                }
            }
            next += 1;
        }
        self.reached = parents.into_keys().collect();
    }

    /// Every part of every type in the latest root.
    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        let parts =
            |&node: &usize| (0..self.nodes[node].parts.len()).map(move |part| Place { node, part });
        self.reached.iter().flat_map(parts)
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
