//! The fields of a struct and the entries of a map.

use std::borrow::Cow;

use farcall_core::schema::XmlPlace;
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, MapAccess};

use super::node::Node;
use super::particles::Particle;
use super::seen::Seen;
use super::{Decoder, Found, Source, is_built_in, is_protocol};
use crate::soap::mapping::{ANY_NAMESPACE, Complex, Kind, Member, Occurs, Shape, unescape_name};
use crate::xml::{Error, Result, quoted};

/// Who asks for the members.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Asker {
    /// It knows its fields, and ignores the rest.
    Struct,
    /// It keeps all that it is given, so an attribute is `@name` and a derived type `$type`.
    Map,
}

pub(super) struct Members<'d, 'a> {
    pub(super) decoder: &'d mut Decoder<'a>,
    pub(super) form: Form<'a>,
    pub(super) asker: Asker,
    /// The children say their own types, whatever the mapping has.
    pub(super) are_described: bool,
    /// The reader has left the element.
    pub(super) has_ended: bool,
    /// The member that is expected next or, after the end, is the next to be accounted for.
    pub(super) next: usize,
    pub(super) seen: Seen,
    /// The names and values of the attributes that are yet to be given.
    pub(super) attributes: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    pub(super) value: Value<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Fields(&'a Complex),
    /// Each child has these two members.
    Entries(&'a [Member]),
    /// Each child is named by its key.
    Keys,
    /// Each child has a `key` and a `value`.
    Pairs,
    /// These fields stand directly in the parent.
    Group(&'a Complex, Particle<'a>),
    /// There is this one key.
    Single(&'a str),
}

/// Where the value of the latest key is.
#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Member(&'a Member),
    /// In a child that the mapping does not have.
    Unmapped,
    /// In the entry that the reader is in.
    InEntry,
    Attribute(usize, &'a Shape),
    Known(Found<'a>),
}

impl<'d, 'a> Members<'d, 'a> {
    #[inline]
    pub(super) fn of(node: Node<'d, 'a>, asker: Asker) -> Result<Self> {
        let Found { shape, source } = node.found;
        let form = match (source, shape) {
            (_, Shape::Complex(complex)) if complex.is_imported => {
                return Self::imported(node, complex, asker);
            }
            (Source::Element | Source::AnyStruct, Shape::Complex(complex))
                if matches!(complex.kind, Kind::Record | Kind::Choice) =>
            {
                Form::Fields(complex)
            }
            (Source::Element | Source::Array, Shape::Complex(map)) if map.kind == Kind::Map => {
                let entry = node.decoder.mapping[map.members[0].shape].complex(Kind::Tuple);
                Form::Entries(&entry.expect("an entry is a tuple").members)
            }
            (Source::Pairs, _) => Form::Pairs,
            (Source::AnyStruct, _) | (Source::Element | Source::Lone, Shape::Any) => Form::Keys,
            _ => return Err(node.misfit("a struct or a map")),
        };
        let are_described = matches!(source, Source::AnyStruct | Source::Pairs);
        let mut members = Self { are_described, ..Self::new(node.decoder, form, asker) };
        if !members.decoder.reader.attributes().is_empty() && !are_described {
            members.keep_attributes();
        }
        Ok(members)
    }

    #[inline]
    pub(super) fn new(decoder: &'d mut Decoder<'a>, form: Form<'a>, asker: Asker) -> Self {
        Self {
            decoder,
            form,
            asker,
            are_described: false,
            has_ended: false,
            next: 0,
            seen: Seen::default(),
            attributes: Vec::new(),
            value: Value::Unmapped,
        }
    }

    fn keep_attributes(&mut self) {
        let reader = &self.decoder.reader;
        for attribute in reader.attributes() {
            let namespace = reader.namespace_of_attribute(attribute).unwrap_or_default();
            let name = match self.form {
                _ if is_protocol(namespace) => None,
                Form::Fields(_) => Some(attribute.local.into()),
                Form::Keys if self.asker == Asker::Struct => Some(unescape_name(attribute.local)),
                Form::Keys => Some(format!("@{}", unescape_name(attribute.local)).into()),
                _ => None,
            };
            self.attributes.extend(name.map(|name| (name, attribute.value.clone())));
        }
    }

    /// A dynamic value's `$type`, if the element names a type that is not the expected one.
    pub(super) fn derived_type(node: &Node<'_, 'a>) -> Option<String> {
        let reader = &node.decoder.reader;
        let (namespace, local) = reader.resolve(reader.attribute(crate::xml::XSI, "type")?.trim());
        let namespace = namespace.filter(|found| !is_built_in(found) && *found != ANY_NAMESPACE)?;
        (local != node.found.shape.describe()).then(|| format!("{{{namespace}}}{local}"))
    }

    /// Adds a member that is not a child.
    pub(super) fn add(&mut self, name: &'static str, text: Cow<'a, str>) {
        self.attributes.push((name.into(), text));
    }

    pub(super) fn has_attributes(&self) -> bool {
        !self.attributes.is_empty()
    }

    pub(super) fn decoder(&mut self) -> &mut Decoder<'a> {
        self.decoder
    }

    /// Takes the next child if it is the member that is expected, and gives that member's name.
    fn predicted_key(&mut self) -> Option<&'a str> {
        let (Form::Fields(complex), false) = (self.form, self.has_ended) else { return None };
        let member = complex.members.get(self.next).filter(|member| member.is_predictable)?;
        // Every member that has been seen is before this one, unless they came out of order.
        if self.next < self.seen.end {
            return None;
        }
        let (local, shape) = (&member.name.local, &self.decoder.mapping[member.shape]);
        let leaf = (member.occurs != Occurs::Repeated).then(|| self.decoder.leaf(local, shape));
        self.value = match leaf.flatten() {
            Some(leaf) => Value::Known(leaf),
            None => self.decoder.enter(local).then_some(Value::Member(member))?,
        };
        self.seen.insert(self.next);
        self.next += 1;
        Some(&member.field)
    }

    fn unpredicted_key(&mut self) -> Result<Option<Found<'a>>> {
        match self.form {
            Form::Fields(complex) | Form::Group(complex, _) if complex.is_imported => {
                return self.imported_key(complex);
            }
            Form::Single(key) => {
                return Ok(
                    (!std::mem::replace(&mut self.has_ended, true)).then(|| Found::name(key))
                );
            }
            _ => {}
        }
        if !self.has_ended {
            if let Some(key) = self.child_key()? {
                return Ok(Some(key));
            }
            (self.has_ended, self.next) = (true, 0);
        }
        if let Form::Fields(complex) = self.form
            && complex.kind == Kind::Record
            && self.seen.count < complex.members.len()
            && let Some(key) = self.unseen_key(complex)
        {
            return Ok(Some(key));
        }
        Ok(self.attribute_key())
    }

    fn child_key(&mut self) -> Result<Option<Found<'a>>> {
        if matches!(self.value, Value::InEntry) {
            self.decoder.leave()?;
        }
        if let Form::Fields(complex) = self.form
            && self.seen.count == 0
            && !self.are_described
            && let Some(index) = complex.members.iter().position(|m| m.place == XmlPlace::Text)
        {
            let (text, shape) = (&complex.members[index], complex.members[index].shape);
            self.seen.insert(index);
            self.has_ended = true;
            self.value = Value::Known(Found {
                shape: &self.decoder.mapping[shape],
                source: Source::Element,
            });
            return Ok(Some(Found::name(&text.field)));
        }
        let Some(local) = self.decoder.child()? else { return Ok(None) };
        match self.form {
            Form::Fields(complex) => self.field_key(complex, local),
            Form::Entries(parts) => {
                self.value = Value::InEntry;
                self.decoder.next_in_order(&parts[0]).map(Some)
            }
            Form::Keys
                if local != "entry" || self.decoder.reader.namespace() != Some(ANY_NAMESPACE) =>
            {
                Ok(Some(self.unmapped_key(local)))
            }
            _ => {
                self.value = Value::InEntry;
                self.decoder.reader.expect("key")?;
                self.decoder.element(&Shape::Any).map(Some)
            }
        }
    }

    fn field_key(&mut self, complex: &'a Complex, local: &'a str) -> Result<Option<Found<'a>>> {
        match find_member(complex, local, self.decoder.reader.namespace()) {
            // The attribute of this name is the field, and the element is something else.
            Some((_, member))
                if member.place == XmlPlace::Attribute && self.attribute(member).is_some() =>
            {
                self.value = Value::Unmapped;
                Ok(Some(self.decoder.text(format!("<{local}>").into(), &Shape::Any)))
            }
            Some((index, member)) if self.seen.insert(index) => {
                (self.next, self.value) = (index + 1, Value::Member(member));
                Ok(Some(Found::name(&member.field)))
            }
            Some((_, member)) => Err(twice(member)),
            // Read as an unknown field, each item of the list would be lost without a word.
            None if local == complex.name.local && self.asker == Asker::Struct => {
                Err(Error::new(format_args!(
                    "found {} inside what should be one: if this is a list, declare `wrapped_lists`",
                    quoted(local)
                )))
            }
            None => Ok(Some(self.unmapped_key(local))),
        }
    }

    fn unmapped_key(&mut self, local: &'a str) -> Found<'a> {
        self.value = Value::Unmapped;
        self.decoder.text(unescape_name(local), &Shape::Any)
    }

    fn attribute(&self, member: &Member) -> Option<usize> {
        self.attributes.iter().position(|(name, _)| *name == member.name.local)
    }

    /// The next member that had no element, and is an attribute or has a value all the same.
    fn unseen_key(&mut self, complex: &'a Complex) -> Option<Found<'a>> {
        while let Some(member) = complex.members.get(self.next) {
            self.next += 1;
            if self.seen.insert(self.next - 1) {
                let shape = &self.decoder.mapping[member.shape];
                let attribute = self.attribute(member).map(|index| Value::Attribute(index, shape));
                if let Some(value) = attribute.or(self.decoder.absent(member).map(Value::Known)) {
                    self.value = value;
                    return Some(Found::name(&member.field));
                }
            }
        }
        None
    }

    /// A struct has had the attributes that it knows, which leaves it only those that were added.
    fn attribute_key(&mut self) -> Option<Found<'a>> {
        let is_due = |name: &str| matches!(self.form, Form::Keys) || name.starts_with('$');
        let index = self.attributes.iter().position(|(name, _)| is_due(name))?;
        self.value = Value::Attribute(index, &Shape::Any);
        Some(self.decoder.text(self.attributes[index].0.clone(), &Shape::Any))
    }

    fn unread_value(&mut self) -> Result<Found<'a>> {
        let is_ignored = self.asker == Asker::Struct && matches!(self.form, Form::Fields(_));
        match (self.value, self.form) {
            (Value::Member(member), _) if !self.are_described => self.decoder.member(member),
            (Value::Unmapped, _) if !self.are_described && !is_ignored => {
                self.decoder.undescribed()
            }
            (Value::Member(_) | Value::Unmapped, _) => self.decoder.element(&Shape::Any),
            (Value::InEntry, Form::Entries(parts)) => self.decoder.next_in_order(&parts[1]),
            (Value::InEntry, _) => {
                self.decoder.reader.expect("value")?;
                self.decoder.element(&Shape::Any)
            }
            (Value::Attribute(index, shape), _) => {
                Ok(self.decoder.text(self.attributes.remove(index).1, shape))
            }
            (Value::Known(found), _) => Ok(found),
        }
    }

    /// Checks that the visitor took every member.
    #[inline]
    pub(super) fn end(&mut self) -> Result<()> {
        if self.has_ended || self.unpredicted_key()?.is_none() {
            return Ok(());
        }
        Err(Error::new("there are more members than the type has"))
    }
}

/// The member that a child stands for. Its namespace matters only between namesakes.
pub(super) fn find_member<'a>(
    complex: &'a Complex,
    local: &str,
    namespace: Option<&str>,
) -> Option<(usize, &'a Member)> {
    let members = || complex.members.iter().enumerate();
    let by_other_name = || {
        let name = unescape_name(local);
        members()
            .find(|(_, member)| member.field == name || member.aliases.iter().any(|a| *a == name))
    };
    let remoteness = |(_, member): &(usize, &Member)| {
        (member.place != XmlPlace::Element, namespace != Some(&member.name.namespace))
    };
    let namesakes = members().filter(|(_, member)| member.name.local == local);
    namesakes.min_by_key(remoteness).or_else(by_other_name)
}

#[cold]
pub(super) fn twice(Member { field, occurs, .. }: &Member) -> Error {
    match occurs {
        Occurs::Repeated => Error::new(format_args!("the items of `{field}` are not together")),
        _ => Error::new(format_args!("`{field}` is given twice")),
    }
}

impl<'a> MapAccess<'a> for Members<'_, 'a> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if let Some(name) = self.predicted_key() {
            return seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some);
        }
        self.unpredicted_key()?.map(|key| self.decoder.read(seed, key)).transpose()
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        let found = match self.value {
            Value::Known(found) => found,
            _ => self.unread_value()?,
        };
        self.decoder.read(seed, found)
    }
}
