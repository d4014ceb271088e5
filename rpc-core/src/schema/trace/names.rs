//! Fields and variants: which of their names are aliases, and which fields are required.

use super::graph::{Graph, Part, Place};
use super::player::Stop;
use super::sample::{Kind, Sample};

impl Graph {
    /// Serde lists names and aliases alike. Those that are read as one field are one part.
    ///
    /// Gives nothing for an adjacently tagged enum, which poses as a struct.
    pub(super) fn named_parts(&self, node: usize, names: &[&'static str]) -> Option<Vec<Part>> {
        let (mut parts, mut previous) = (Vec::<Part>::new(), None);
        for &name in names {
            let entry = [Sample::text(name).trial(), Sample::Absent];
            let sample = match self.nodes[node].kind {
                Kind::Enum(..) => Sample::Variant(entry.into()),
                _ => Sample::Entries(entry.into()),
            };
            let findings = self.run_at(node, sample);
            let (name_type, which) = findings.name.get();
            let name_type = name_type.rsplit("::").next().unwrap_or_default();
            if matches!(name_type, "TagOrContentField" | "TagContentOtherField") {
                return None;
            }
            // Only in the enum that the derive writes does a discriminant stand for a field.
            let is_derived = findings.verdict.get() == Some(Ok(())) && name_type == "__Field";
            match parts.last_mut().filter(|_| is_derived && previous == Some(which)) {
                Some(part) => part.names.push(name),
                None => parts.push(Part { names: vec![name], node: None }),
            }
            previous = Some(which);
        }
        Some(parts)
    }

    /// The name that is written for a field or a variant, and its aliases.
    pub(super) fn names_of(&self, place: Place) -> (String, Vec<String>) {
        let names = &self.nodes[place.node].parts[place.part].names;
        let main = if names.len() > 1 { self.main_name(place) } else { None }.unwrap_or(names[0]);
        let aliases = names.iter().filter(|name| **name != main);
        (main.into(), aliases.map(|alias| (*alias).into()).collect())
    }

    /// Errors give a field's main name. A variant's shows only when it is written.
    fn main_name(&self, place: Place) -> Option<&'static str> {
        let node = &self.nodes[place.node];
        let part = &node.parts[place.part];
        let is_ours = |name: &&str| part.names.contains(name);
        let Some(value) = self.sample_of(part) else {
            return self.missing_fields(place.node).0.into_iter().find(is_ours);
        };
        if let Kind::Enum(name, _) = node.kind {
            let written = self.run(&self.whole_with(place, value)?).1?.ok()?;
            return part.names.iter().copied().find(|variant| written.has_variant(name, variant));
        }
        let key = Sample::text(part.names[0]);
        let twice = Sample::Entries([key.clone(), value.clone(), key, value].into());
        let Err(Stop::Duplicate(name)) = self.trial(place.node, twice) else { return None };
        Some(name).filter(is_ours)
    }

    /// For each field of a struct, whether it must be given.
    ///
    /// A required field without a sample hides the defaults of those after it.
    pub(super) fn required_fields(&self, node: usize) -> Vec<bool> {
        let (missing, is_complete) = self.missing_fields(node);
        let parts = &self.nodes[node].parts;
        let was_missed = |part: &Part| part.names.iter().any(|name| missing.contains(name));
        let last_missed = parts.iter().rposition(was_missed);
        let is_required = |(index, part): (usize, &Part)| {
            if is_complete || Some(index) <= last_missed {
                return was_missed(part);
            }
            part.node.is_none_or(|node| self.nodes[node].kind != Kind::Option)
        };
        parts.iter().enumerate().map(is_required).collect()
    }

    /// Whether a struct is the same without the option at `place` as with `None` there.
    pub(super) fn defaults_to_none(&self, place: Place) -> Option<bool> {
        let node = &self.nodes[place.node];
        let is_option = self.nodes[node.parts[place.part].node?].kind == Kind::Option;
        let Sample::Entries(all) = node.samples.first().filter(|_| is_option)? else { return None };
        let (before, [name, _, after @ ..]) = all.split_at(2 * place.part) else { return None };
        let written = |entry: &[Sample]| {
            let value = Sample::Entries([before, entry, after].concat().into());
            let whole = node.parent.map_or(Some(value.clone()), |at| self.whole_with(at, value))?;
            self.run(&whole).1?.ok().map(|written| format!("{written:?}"))
        };
        Some(written(&[])? == written(&[name.clone(), Sample::Null])?)
    }

    /// Gives a struct each field that it misses. Says whether it came to miss no more.
    fn missing_fields(&self, node: usize) -> (Vec<&'static str>, bool) {
        let (mut missing, mut given) = (Vec::new(), Vec::new());
        while let Err(Stop::Missing(name)) = self.trial(node, Sample::Entries(given[..].into())) {
            let part = self.nodes[node].parts.iter().find(|part| part.names.contains(&name));
            let value = part.filter(|_| !missing.contains(&name)).and_then(|p| self.sample_of(p));
            missing.push(name);
            let Some(value) = value else { return (missing, false) };
            given.extend([Sample::text(name), value]);
        }
        (missing, true)
    }
}
