//! Finding values that a type takes, from the leaves up.

use super::graph::{Graph, Node, Part, Place};
use super::player::Stop;
use super::sample::{Kind, Sample};

/// The second shows where a value goes among equals, and gets past `skip_serializing_if`.
const SAMPLES_OF_A_TYPE: usize = 2;

/// A hand-written type could miss new fields for ever.
const MOST_IMPROVISED_FIELDS: usize = 64;

impl Graph {
    pub(super) fn samples_of(&self, part: &Part) -> &[Sample] {
        part.node.map_or(&[], |node| &self.nodes[node].samples)
    }

    pub(super) fn sample_of(&self, part: &Part) -> Option<Sample> {
        self.samples_of(part).first().cloned()
    }

    /// What `Default` is likely to give, and so a `Serialize` to leave out. It may not be valid.
    ///
    /// For a binary format, and a graph in which every type has a sample and so an end.
    pub(super) fn zero_of(&self, part: &Part) -> Option<Sample> {
        let Node { kind, parts, .. } = &self.nodes[part.node?];
        Some(match kind {
            Kind::Bool => Sample::Bool(false),
            Kind::Integer(_) => Sample::Integer(0),
            Kind::F32 | Kind::F64 => Sample::Float(0.0),
            Kind::Text => Sample::text(""),
            Kind::Bytes => Sample::Bytes([].into()),
            Kind::Newtype(_) => self.zero_of(&parts[0])?.inner(),
            Kind::Tuple(_) | Kind::Struct(..) => {
                Sample::Items(parts.iter().map(|part| self.zero_of(part)).collect::<Option<_>>()?)
            }
            _ => self.sample_of(part)?,
        })
    }

    /// Says whether it found any.
    pub(super) fn find_samples(&mut self, node: usize) -> bool {
        let Node { kind, parts, samples, tried_with, .. } = &self.nodes[node];
        let of_parts = Some(parts.iter().map(|part| self.samples_of(part).len()).sum());
        let wanted = SAMPLES_OF_A_TYPE - samples.len();
        if wanted == 0 || *tried_with == of_parts {
            return false;
        }
        let is_good =
            |sample: &Sample| !samples.contains(sample) && self.trial(node, sample.clone()).is_ok();
        let mut found: Vec<_> = self.candidates(node).filter(is_good).take(wanted).collect();
        if found.is_empty() && *kind == Kind::Any {
            found.extend(self.improvise(node));
        }
        self.nodes[node].tried_with = of_parts;
        self.nodes[node].samples.extend_from_slice(&found);
        !found.is_empty()
    }

    /// A whole value of the root that has `inner` at `place`.
    pub(super) fn whole_with(&self, place: Place, inner: Sample) -> Option<Sample> {
        let node = &self.nodes[place.node];
        let value = match (node.kind, node.samples.first()) {
            (Kind::Tuple(_) | Kind::Struct(..), Some(Sample::Items(items))) => {
                Sample::Items(replaced(items, place.part, inner).into())
            }
            (Kind::Struct(..), Some(Sample::Entries(entries))) => {
                Sample::Entries(replaced(entries, 2 * place.part + 1, inner).into())
            }
            _ => self.way_to(place, inner)?,
        };
        match node.parent {
            Some(parent) => self.whole_with(parent, value),
            None => Some(value),
        }
    }

    fn candidates(&self, node: usize) -> Box<dyn Iterator<Item = Sample> + '_> {
        let Node { kind, parts, .. } = &self.nodes[node];
        let with_each_sample = move |part| {
            let samples = self.samples_of(&parts[part]).iter();
            samples.filter_map(move |sample| self.way_to(Place { node, part }, sample.clone()))
        };
        let or_empty = |empty| Box::new([empty].into_iter().chain(with_each_sample(0)));
        match kind {
            Kind::Option => or_empty(Sample::Null),
            Kind::List => or_empty(Sample::Items([].into())),
            Kind::Map => or_empty(Sample::Entries([].into())),
            Kind::Newtype(_) | Kind::Enum(..) => {
                Box::new((0..parts.len()).flat_map(with_each_sample))
            }
            Kind::Tuple(_) | Kind::Struct(..) => {
                Box::new(self.combinations(parts).map(move |values| self.assemble(node, values)))
            }
            _ => Box::new(Sample::guesses(*kind).into_iter()),
        }
    }

    /// The first sample of every part, and then the same with the second of each in turn.
    fn combinations(&self, parts: &[Part]) -> impl Iterator<Item = Vec<Sample>> {
        let plain: Option<Vec<_>> = parts.iter().map(|part| self.sample_of(part)).collect();
        let varied = plain.clone();
        plain.into_iter().chain(parts.iter().enumerate().filter_map(move |(index, part)| {
            Some(replaced(varied.as_ref()?, index, self.samples_of(part).get(1)?.clone()))
        }))
    }

    fn assemble(&self, node: usize, values: Vec<Sample>) -> Sample {
        let Node { kind, parts, .. } = &self.nodes[node];
        if !self.human_readable || matches!(kind, Kind::Tuple(_)) {
            return Sample::Items(values.into());
        }
        let names = parts.iter().map(|part| Sample::text(part.names[0]));
        Sample::Entries(names.zip(values).flat_map(<[_; 2]>::from).collect())
    }

    /// Builds a value for a struct with `flatten` or a tagged enum out of what its errors ask for.
    fn improvise(&self, node: usize) -> Option<Sample> {
        let mut entries = Vec::new();
        let try_with = |entries: &[Sample]| self.trial(node, Sample::Entries(entries.into()));
        for _ in 0..MOST_IMPROVISED_FIELDS {
            let name = match try_with(&entries) {
                Ok(()) => return Some(Sample::Entries(entries.into())),
                Err(Stop::Missing(name)) => Sample::text(name),
                Err(_) => return None,
            };
            let with = |value: &Sample| [&entries[..], &[name.clone(), value.clone()]].concat();
            let guesses = match try_with(&with(&Sample::text(""))) {
                Err(Stop::NotAmong(variants)) => {
                    variants.iter().copied().map(Sample::text).collect()
                }
                _ => [Sample::guesses(Kind::Any), Sample::guesses(Kind::F64)].concat(),
            };
            let complete = guesses.iter().map(with).find(|longer| try_with(longer).is_ok());
            let is_a_step = |longer: &Vec<_>| matches!(try_with(longer), Err(Stop::Missing(_)));
            entries = complete.or_else(|| guesses.iter().map(with).find(is_a_step))?;
        }
        None
    }
}

fn replaced(samples: &[Sample], index: usize, sample: Sample) -> Vec<Sample> {
    let mut samples = samples.to_vec();
    samples[index] = sample;
    samples
}
