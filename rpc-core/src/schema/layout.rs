//! The layout of a method's values in a format without names, and its fingerprint.
//!
//! `docs/evolution.md` specifies the canonical form. Peers of other releases rely on every byte.

use std::fmt::Write;
use std::hash::Hash;

use indexmap::IndexSet;

/// A graph of shapes, whose root is the first.
#[derive(Clone, Debug)]
pub(super) struct Layout(pub(super) Vec<Shape>);

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub(super) kind: &'static str,
    /// The name of each part, if it has one, and the index of its shape.
    pub(super) parts: Vec<(Option<String>, usize)>,
}

impl Layout {
    /// A shape of this kind with no parts yet.
    pub(super) fn new(kind: &'static str) -> Self {
        Self(vec![Shape { kind, parts: Vec::new() }])
    }

    /// Adds a named part to the root.
    pub(super) fn push(&mut self, name: &str, part: &Self) {
        let offset = self.0.len();
        self.0[0].parts.push((Some(name.into()), offset));
        self.0.extend_from_slice(&part.0);
        for (_, index) in self.0[offset..].iter_mut().flat_map(|shape| &mut shape.parts) {
            *index += offset;
        }
    }

    /// FNV-1a of the canonical form.
    pub(super) fn fingerprint(&self) -> u64 {
        const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
        const PRIME: u64 = 0x100_0000_01b3;
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(PRIME);
        self.canonical_form().bytes().fold(OFFSET_BASIS, mix)
    }

    /// A line for each distinct shape, in the order of first mention.
    fn canonical_form(&self) -> String {
        let classes = self.classes();
        let (mut numbers, mut queue) = (IndexSet::from([classes[0]]), vec![0]);
        let (mut form, mut line) = (String::new(), 0);
        while let Some(shape) = queue.get(line).map(|index| &self.0[*index]) {
            form.push_str(shape.kind);
            for (name, index) in &shape.parts {
                let (number, is_new) = numbers.insert_full(classes[*index]);
                queue.extend(is_new.then_some(*index));
                let _ = match name {
                    Some(name) => write!(form, " {}:{name}={number}", name.len()),
                    None => write!(form, " {number}"),
                };
            }
            form.push('\n');
            line += 1;
        }
        form
    }

    /// Gives one number to shapes that do not differ at any depth, whichever Rust types had them.
    fn classes(&self) -> Vec<usize> {
        let names = |shape: &Shape| shape.parts.iter().map(|(name, _)| name.clone()).collect();
        let mut classes = numbered::<(_, Vec<_>)>(self.0.iter().map(|s| (s.kind, names(s))));
        loop {
            let with_parts = |(shape, class): (&Shape, &usize)| {
                (*class, shape.parts.iter().map(|(_, index)| classes[*index]).collect::<Vec<_>>())
            };
            let finer = numbered(self.0.iter().zip(&classes).map(with_parts));
            if finer == classes {
                return classes;
            }
            classes = finer;
        }
    }
}

/// Numbers the distinct keys in the order in which they come.
fn numbered<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut distinct = IndexSet::new();
    keys.map(|key| distinct.insert_full(key).0).collect()
}
