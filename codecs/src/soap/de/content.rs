//! The members of an imported struct, and what else only an import reads as a map.

use std::borrow::Cow;

use farcall_core::schema::{EnumKind, QName, XmlPlace};

use super::members::{Asker, Form, Members, Value, twice};
use super::node::Node;
use super::particles::{Fit, Particle};
use super::{Decoder, Found, Source, is_protocol};
use crate::soap::element::{Element, XML_KEY, XMLNS, prefixes_in};
use crate::soap::mapping::{Complex, Kind, Member, Occurs, Shape};
use crate::soap::ser::is_own_prefix;
use crate::xml::{Error, Result, XSI, quoted};

/// As the place of the member that is next: the name of the derived type comes first.
const AT_TYPE: usize = usize::MAX;

impl<'d, 'a> Members<'d, 'a> {
    pub(super) fn imported(node: Node<'d, 'a>, complex: &'a Complex, asker: Asker) -> Result<Self> {
        let source = node.found.source;
        let form = match (complex.kind, source) {
            (Kind::Record, Source::Group) => {
                Form::Group(complex, node.decoder.around.expect("a group has been found"))
            }
            (Kind::Record | Kind::Choice | Kind::Unit, Source::Element | Source::AnyStruct)
            | (Kind::Record, Source::Empty) => Form::Fields(complex),
            (Kind::Choice, Source::Group) => {
                let (variant, found) = node.decoder.alternative(complex)?;
                return Ok(Self::single(node.decoder, &variant.field, found));
            }
            (Kind::Derived, Source::Element) => return Self::derived(node.decoder, complex, asker),
            (Kind::Xml, Source::Element | Source::Group) => {
                let decoder = node.decoder;
                decoder.peeked = None;
                let text = Element::read(&mut decoder.reader, &mut decoder.room)?.text_of_xml()?;
                let found = decoder.text(text.into(), &Shape::Any);
                return Ok(Self::single(decoder, XML_KEY, found));
            }
            (Kind::Attributes, Source::Empty) => {
                let attributes = std::mem::take(&mut node.decoder.wild_attributes);
                let members = Self::new(node.decoder, Form::Keys, asker);
                return Ok(Self { has_ended: true, attributes, ..members });
            }
            _ => return Err(node.misfit("a struct")),
        };
        let mut members = Self::new(node.decoder, form, asker);
        members.has_ended = source == Source::Empty;
        if source == Source::Element && members.decoder.peeked.is_none() {
            members.keep_declared_attributes(complex)?;
        }
        Ok(members)
    }

    fn single(decoder: &'d mut Decoder<'a>, key: &'a str, found: Found<'a>) -> Self {
        Self { value: Value::Known(found), ..Self::new(decoder, Form::Single(key), Asker::Map) }
    }

    fn derived(decoder: &'d mut Decoder<'a>, derived: &'a Complex, asker: Asker) -> Result<Self> {
        let variant = decoder.derived_variant(derived)?;
        let found = Found { shape: &decoder.mapping[variant.shape], source: Source::Element };
        let mut members = Self::of(Node { decoder, found }, asker)?;
        if asker == Asker::Map {
            members.add(EnumKind::TYPE, variant.name.to_string().into());
            members.next = AT_TYPE;
        }
        Ok(members)
    }

    /// Keeps each attribute under the name of its field, or for a wildcard as `@{namespace}local`.
    fn keep_declared_attributes(&mut self, complex: &'a Complex) -> Result<()> {
        let (decoder, mut wild) = (&*self.decoder, Vec::new());
        let (reader, mapping) = (&decoder.reader, decoder.mapping);
        let members = || complex.members.iter().filter(|it| it.place == XmlPlace::Attribute);
        let is_wildcard = |it: &Member| mapping[it.shape].complex(Kind::Attributes).is_some();
        for attribute in reader.attributes() {
            let namespace = reader.namespace_of_attribute(attribute).unwrap_or_default();
            let namesakes = || members().filter(|it| it.name.local == attribute.local);
            let member = match namesakes().find(|it| it.name.namespace == namespace) {
                None if is_protocol(namespace) => continue,
                None if members().any(is_wildcard) => {
                    wild.push((QName::new(namespace, attribute.local), attribute.value.clone()));
                    continue;
                }
                None => namesakes()
                    .find(|it| reader.attribute(&it.name.namespace, &it.name.local).is_none()),
                exact => exact,
            };
            let Some(member) = member else { continue };
            let value = match decoder.has_names(&mapping[member.shape]) {
                true => reader.scope().expand(&attribute.value)?.into(),
                false => attribute.value.clone(),
            };
            self.attributes.push(((&member.field).into(), value));
        }
        for (name, value) in wild {
            self.keep_wild_attribute(&name, value);
        }
        Ok(())
    }

    /// A value that is a QName takes its prefix along, under another name if we write that one too.
    fn keep_wild_attribute(&mut self, name: &QName, mut value: Cow<'a, str>) {
        let first = prefixes_in(&value).next().filter(|prefix| value.starts_with(prefix));
        if let Some(mut prefix) = first.map(str::to_owned)
            && let Some(namespace) = self.decoder.reader.scope().namespace_of(&prefix)
        {
            if is_own_prefix(&prefix) {
                value.to_mut().insert(prefix.len(), '_');
                prefix.push('_');
            }
            let key = format!("@{}", QName::new(XMLNS, prefix));
            if self.attributes.iter().all(|(known, _)| *known != key) {
                self.attributes.push((key.into(), namespace.to_owned().into()));
            }
        }
        self.attributes.push((format!("@{name}").into(), value));
    }

    /// The next key of an imported struct or group, when it is not the predicted one.
    pub(super) fn imported_key(&mut self, complex: &'a Complex) -> Result<Option<Found<'a>>> {
        if self.next == AT_TYPE {
            (self.next, self.value) = (0, Value::Attribute(self.attributes.len() - 1, &Shape::Any));
            return Ok(Some(Found::name(EnumKind::TYPE)));
        }
        if !self.has_ended {
            let present = match self.form {
                Form::Group(_, around) => self.next_in_group(complex, around)?,
                _ => self.next_in_element(complex)?,
            };
            if let Some((index, found)) = present {
                self.seen.insert(index);
                self.next = if self.has_ended { 0 } else { index + 1 };
                self.value = Value::Known(found);
                return Ok(Some(Found::name(&complex.members[index].field)));
            }
            (self.has_ended, self.next) = (true, 0);
        }
        while let Some(member) = complex.members.get(self.next) {
            self.next += 1;
            if !self.seen.contains(self.next - 1)
                && let Some(found) = self.without_an_element(member)
            {
                self.value = Value::Known(found);
                return Ok(Some(Found::name(&member.field)));
            }
        }
        Ok(None)
    }

    fn next_in_group(
        &mut self,
        group: &'a Complex,
        around: Particle<'a>,
    ) -> Result<Option<(usize, Found<'a>)>> {
        let Some(skipped) = self.decoder.continuation(around, &group.members[self.next..])? else {
            return Ok(None);
        };
        let index = self.next + skipped;
        let found = self.decoder.particle(Particle { member: &group.members[index], ..around })?;
        Ok(Some((index, found)))
    }

    /// Children may come in any order. Between namesakes, the schema's order decides.
    fn next_in_element(&mut self, complex: &'a Complex) -> Result<Option<(usize, Found<'a>)>> {
        let (decoder, siblings, is_mixed) =
            (&mut *self.decoder, &complex.members, complex.is_mixed);
        if self.seen.count == 0
            && decoder.peeked.is_none()
            && let Some(index) = siblings.iter().position(|it| it.place == XmlPlace::Text)
        {
            let member = &siblings[index];
            let text = decoder.text_or_default(member)?;
            self.has_ended = true;
            let is_there = !text.is_empty() || member.occurs == Occurs::Once;
            return Ok(
                is_there.then(|| (index, decoder.text(text, &decoder.mapping[member.shape])))
            );
        }
        while decoder.peek(is_mixed)?.is_some() || decoder.loose.is_some() {
            let order = (self.next..siblings.len()).chain(0..self.next);
            let unseen = order.filter(|index| !self.seen.contains(*index));
            let by_number = || {
                numbered(decoder.reader.local_name()).filter(|place| {
                    complex.are_parts && *place < siblings.len() && !self.seen.contains(*place)
                })
            };
            if let Some(place) = decoder
                .fittest(unseen.map(|index| (index, &siblings[index])))
                .map(|(_, place)| place)
                .or_else(by_number)
            {
                let particle = Particle { member: &siblings[place], siblings, place, is_mixed };
                return decoder.particle(particle).map(|found| Some((place, found)));
            }
            if let Some(again) = siblings.iter().find(|it| decoder.fit(it) == Fit::Exactly) {
                return Err(twice(again));
            }
            // Only a group that lacks its start knows it, and to pass it over would lose data.
            if decoder.best_fit(siblings) == Fit::Exactly {
                let local = quoted(decoder.reader.local_name());
                return Err(Error::new(format_args!("the element {local} is out of its place")));
            }
            if complex.are_parts {
                let local = quoted(decoder.reader.local_name());
                return Err(Error::new(format_args!("the method has no parameter {local}")));
            }
            decoder.pass()?;
        }
        decoder.peeked = None;
        Ok(None)
    }

    /// The value of a member that had no element, if it has one all the same.
    fn without_an_element(&mut self, member: &'a Member) -> Option<Found<'a>> {
        let shape = &self.decoder.mapping[member.shape];
        if shape.complex(Kind::Attributes).is_some() {
            let wild = self.attributes.extract_if(.., |(name, _)| name.starts_with('@'));
            self.decoder.wild_attributes =
                wild.map(|(name, value)| (name[1..].to_owned().into(), value)).collect();
            let is_there = member.is_required || !self.decoder.wild_attributes.is_empty();
            return is_there.then_some(Found { shape, source: Source::Empty });
        }
        if member.place == XmlPlace::Attribute {
            let given = self.attributes.iter().position(|(name, _)| *name == member.field);
            let given = given.map(|index| self.attributes.swap_remove(index).1);
            let text = given.or(member.default.as_deref().map(Cow::Borrowed))?;
            return Some(self.decoder.text(text, shape));
        }
        let is_group = member.place == XmlPlace::Group && shape.complex(Kind::Record).is_some();
        if is_group && member.occurs == Occurs::Once {
            return Some(Found { shape, source: Source::Empty });
        }
        self.decoder.absent(member)
    }
}

/// The place of an argument whose name the caller did not know, as PHP and Axis spell it.
fn numbered(local: &str) -> Option<usize> {
    local.strip_prefix("param").or(local.strip_prefix("arg"))?.parse().ok()
}

impl Decoder<'_> {
    /// Whether the `xs:anyType` just entered is a plain value, which loses nothing by being read as
    /// one: it is encoded, or is text with at most a built-in type.
    pub(super) fn is_plain_value(&self) -> Result<bool> {
        let (reader, ty) = (&self.reader, self.reader.attribute(XSI, "type"));
        let is_built_in = |ty| reader.resolve(ty).0.is_none_or(super::is_built_in);
        let is_simple =
            reader.attributes().len() == usize::from(ty.is_some()) && ty.is_none_or(is_built_in);
        Ok(!self.is_literal || is_simple && reader.clone().step()?.1.is_none())
    }
}
