//! Whether what one end writes by its type, the other can still read by its own.

use std::collections::HashSet;

use farcall::schema::{
    Enum, EnumKind, Field, Integer, Schema, Text, Type, TypeId, Variant, XmlValue,
};

use super::{BINCODE, Change, Codecs, EVERY_CODEC, SOAP, XML};

/// Which way a value travels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Way {
    /// An old caller writes it, and the new server reads it.
    In,
    Out,
}

impl Way {
    fn writer_and_reader<T>(self, old: T, new: T) -> (T, T) {
        if self == Self::In { (old, new) } else { (new, old) }
    }
}

pub(super) struct Comparison<'a> {
    pub(super) old: &'a Schema,
    pub(super) new: &'a Schema,
    pub(super) changes: Vec<Change>,
    /// A struct or an enum is reported at the first place that has it, which also ends recursion.
    compared: HashSet<(TypeId, TypeId, Way)>,
    /// A list, not the stack, holds the way down: types can be nested to any depth.
    waiting: Vec<(String, TypeId, TypeId)>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(old: &'a Schema, new: &'a Schema) -> Self {
        Self { old, new, changes: Vec::new(), compared: HashSet::new(), waiting: Vec::new() }
    }

    pub(super) fn note(&mut self, place: &str, what: String, breaks: Codecs) {
        self.changes.push(Change { place: place.into(), what, breaks });
    }

    pub(super) fn params(&mut self, place: &str, old: TypeId, new: TypeId) {
        let (Type::Struct(old), Type::Struct(new)) = (&self.old[old], &self.new[new]) else {
            return;
        };
        let (old, new) = (&old.fields, &new.fields);
        let has_moved = |(index, before): (usize, &Field)| {
            position(new, before).is_some_and(|now| now != index)
        };
        if old.iter().enumerate().any(has_moved) {
            self.note(place, format!("the parameters were reordered to ({})", names(new)), XML);
        }
        for (index, before) in
            old.iter().enumerate().filter(|(_, before)| position(new, before).is_none())
        {
            match self.renamed(old, new, index) {
                Some(after) => {
                    let what =
                        format!("the parameter `{}` was renamed to `{}`", before.name, after.name);
                    self.note(
                        place,
                        what,
                        &["bincode", "msgpack", "json", "jsonrpc", "soap11", "soap12"],
                    );
                }
                None => self.note(
                    place,
                    format!("the parameter `{}` was removed", before.name),
                    EVERY_CODEC,
                ),
            }
        }
        self.common_and_added(place, " ", old, new, Way::In);
        self.finish(Way::In);
    }

    pub(super) fn types(&mut self, place: &str, old: TypeId, new: TypeId, way: Way) {
        self.waiting.push((place.into(), old, new));
        self.finish(way);
    }

    fn finish(&mut self, way: Way) {
        let mut visited = HashSet::new();
        while let Some((place, old, new)) = self.waiting.pop() {
            let is_new = match &self.old[old] {
                Type::Struct(_) | Type::Enum(_) => self.compared.insert((old, new, way)),
                ty => ty.parts().is_empty() || visited.insert((old, new)),
            };
            if is_new {
                self.step(place, old, new, way);
            }
        }
    }

    fn step(&mut self, place: String, old: TypeId, new: TypeId, way: Way) {
        let (before, after) = (&self.old[old], &self.new[new]);
        let (written, read) = way.writer_and_reader(before, after);
        match (before, after) {
            _ if *read == Type::Any => {}
            (Type::Newtype(_, old), _) => self.waiting.push((place, *old, new)),
            (_, Type::Newtype(_, new)) => self.waiting.push((place, old, *new)),
            (Type::Option(old), Type::Option(new)) => self.waiting.push((place, *old, *new)),
            (Type::Option(old), _) if way == Way::Out => self.waiting.push((place, *old, new)),
            (_, Type::Option(new)) if way == Way::In => self.waiting.push((place, old, *new)),
            (Type::List(old), Type::List(new))
            | (Type::Xml(XmlValue::Words(old)), Type::Xml(XmlValue::Words(new)))
            | (
                Type::Xml(XmlValue::Array { item: old, .. }),
                Type::Xml(XmlValue::Array { item: new, .. }),
            ) => {
                self.waiting.push((place + "[]", *old, *new));
            }
            (Type::Map(old_key, old), Type::Map(new_key, new)) => {
                self.waiting.extend([
                    (format!("{place} key"), *old_key, *new_key),
                    (place + "[]", *old, *new),
                ]);
            }
            (Type::Tuple(old), Type::Tuple(new)) if old.len() == new.len() => {
                let items = old.iter().zip(new).enumerate();
                self.waiting.extend(
                    items.map(|(index, (old, new))| (format!("{place}[{index}]"), *old, *new)),
                );
            }
            (Type::Struct(old), Type::Struct(new)) => {
                self.fields(&place, &old.fields, &new.fields, way)
            }
            (Type::Enum(old), Type::Enum(new)) if old.xml.kind == new.xml.kind => {
                self.variants(&place, old, new, way)
            }
            // A type that has gained derived types is the first of them.
            (Type::Struct(_), Type::Enum(Enum { xml, variants, .. }))
                if xml.kind == EnumKind::Derived =>
            {
                self.waiting.extend(
                    variants.first().and_then(|base| base.content).map(|new| (place, old, new)),
                );
            }
            _ => {
                if let Some(breaks) = misread_in(written, read) {
                    self.note(
                        &place,
                        format!(
                            "it was {} and is now {}",
                            self.old.spell(old),
                            self.new.spell(new)
                        ),
                        breaks,
                    );
                }
            }
        }
    }

    fn fields(&mut self, place: &str, old: &[Field], new: &[Field], way: Way) {
        if !old.iter().filter_map(|before| position(new, before)).is_sorted() {
            self.note(
                place,
                format!(
                    "the fields were reordered to ({}), which a reader that validates refuses",
                    names(new)
                ),
                SOAP,
            );
        }
        for (index, before) in old.iter().enumerate() {
            // An alias lets the server read the old name. It still writes the new one.
            let is_kept = position(new, before)
                .is_some_and(|now| way == Way::In || new[now].name == before.name);
            let after =
                position(new, before).map(|now| &new[now]).or(self.renamed(old, new, index));
            let what = match after {
                _ if is_kept => continue,
                Some(after) => {
                    format!("the field `{}` was renamed to `{}`", before.name, after.name)
                }
                None if way == Way::In => format!(
                    "the field `{}` was removed, and what is sent in it is lost",
                    before.name
                ),
                None if before.required => format!("the field `{}` was removed", before.name),
                None => continue,
            };
            self.note(place, what, EVERY_CODEC);
        }
        self.common_and_added(place, ".", old, new, way);
    }

    fn common_and_added(
        &mut self,
        place: &str,
        separator: &str,
        old: &[Field],
        new: &[Field],
        way: Way,
    ) {
        for (index, after) in new.iter().enumerate().rev() {
            let place = format!("{place}{separator}{}", after.name);
            let Some(before) = old.iter().find(|before| is_called(after, &before.name)) else {
                if way == Way::In && after.required && self.renamed(old, new, index).is_none() {
                    self.note(&place, "it is new, and required".into(), EVERY_CODEC);
                }
                continue;
            };
            let ((written, read), (writer, _)) =
                (way.writer_and_reader(before, after), way.writer_and_reader(self.old, self.new));
            // A Rust field with a default is still always written.
            let may_be_absent = !written.required
                && writer.xml.imported
                && !matches!(writer[written.ty], Type::Option(_));
            if may_be_absent && read.required {
                self.note(&place, "it may be absent where it is required".into(), EVERY_CODEC);
            }
            let facts = |field: &Field| {
                (
                    field.xml.place,
                    field.xml.name.clone(),
                    field.xml.namespace.clone(),
                    field.xml.items.clone(),
                )
            };
            if self.old.xml.imported == self.new.xml.imported && facts(before) != facts(after) {
                self.note(&place, "its name, namespace or place in XML has changed".into(), SOAP);
            }
            self.waiting.push((place, before.ty, after.ty));
        }
    }

    /// The new field at `index`, if it and the old one there differ in their names alone.
    fn renamed<'f>(&self, old: &[Field], new: &'f [Field], index: usize) -> Option<&'f Field> {
        let (before, after) = (old.get(index)?, new.get(index)?);
        let are_unmatched = position(new, before).is_none()
            && old.iter().all(|other| !is_called(after, &other.name));
        (are_unmatched && self.old.spell(before.ty) == self.new.spell(after.ty)).then_some(after)
    }

    fn variants(&mut self, place: &str, old: &Enum, new: &Enum, way: Way) {
        let find = |among: &[Variant], name: &str| {
            among.iter().position(|it| it.name == name || it.aliases.iter().any(|it| it == name))
        };
        let places = old.variants.iter().filter_map(|before| find(&new.variants, &before.name));
        if old.xml.kind == EnumKind::Plain && !places.is_sorted() {
            self.note(place, "the variants were reordered".into(), BINCODE);
        }
        let (writer, reader) = way.writer_and_reader(old, new);
        // An imported client takes a value or a derived type that it does not know.
        let is_open =
            way == Way::Out && matches!(old.xml.kind, EnumKind::Enumeration | EnumKind::Derived);
        for (index, written) in writer.variants.iter().enumerate() {
            let Some(read) =
                find(&reader.variants, &written.name).map(|found| &reader.variants[found])
            else {
                let unmatched = reader
                    .variants
                    .get(index)
                    .filter(|other| find(&writer.variants, &other.name).is_none());
                let what = match (unmatched, way) {
                    (Some(other), _) => {
                        let (before, after) = way.writer_and_reader(written, other);
                        format!("the variant `{}` was renamed to `{}`", before.name, after.name)
                    }
                    (None, Way::In) => format!("the variant `{}` was removed", written.name),
                    (None, Way::Out) if is_open => continue,
                    (None, Way::Out) => format!("the variant `{}` is new", written.name),
                };
                self.note(place, what, EVERY_CODEC);
                continue;
            };
            match way.writer_and_reader(written.content, read.content) {
                (Some(before), Some(after)) => {
                    self.waiting.push((format!("{place}.{}", written.name), before, after))
                }
                (None, None) => {}
                _ => self.note(
                    place,
                    format!("the variant `{}` gained or lost its content", written.name),
                    EVERY_CODEC,
                ),
            }
        }
    }
}

/// The codecs in which a value of one simple type can fail to be read as the other.
fn misread_in(written: &Type, read: &Type) -> Option<Codecs> {
    match (written, read) {
        _ if written == read && written.parts().is_empty() => None,
        (Type::Integer(written), Type::Integer(read)) => {
            let ((written_bits, may_be_negative), (read_bits, takes_negative)) =
                (range(*written), range(*read));
            (written_bits > read_bits || may_be_negative && !takes_negative).then_some(EVERY_CODEC)
        }
        (Type::F32, Type::F64) | (Type::Char | Type::Text(Text::Uuid), Type::Text(Text::Plain)) => {
            None
        }
        (Type::Text(_), Type::Text(Text::Plain)) => Some(XML),
        _ => Some(EVERY_CODEC),
    }
}

/// The bits of the largest value, and whether there are negative ones.
fn range(integer: Integer) -> (u32, bool) {
    match integer {
        Integer::I8 => (7, true),
        Integer::I16 => (15, true),
        Integer::I32 => (31, true),
        Integer::I64 => (63, true),
        Integer::I128 => (127, true),
        Integer::U8 => (8, false),
        Integer::U16 => (16, false),
        Integer::U32 => (32, false),
        Integer::U64 => (64, false),
        Integer::U128 => (128, false),
    }
}

fn is_called(field: &Field, name: &str) -> bool {
    field.name == name || field.aliases.iter().any(|alias| alias == name)
}

fn position(new: &[Field], before: &Field) -> Option<usize> {
    new.iter().position(|after| is_called(after, &before.name))
}

fn names(fields: &[Field]) -> String {
    fields.iter().map(|field| &*field.name).collect::<Vec<_>>().join(", ")
}
