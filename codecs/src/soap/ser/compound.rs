//! The children of an element that is being written.

use std::borrow::Cow;
use std::sync::LazyLock;

use farcall_core::schema::XmlPlace;
use serde::ser::{self, Serialize};

use super::slot::{Role, Slot};
use super::{Encoder, FOR_TYPES, Style};
use crate::soap::mapping::{Complex, Kind, Member, Occurs, escape_name, split_expanded};
use crate::xml::{Error, Result, quoted};

pub(super) static ANY_ITEM: LazyLock<Member> = LazyLock::new(|| Member::any("item"));
/// What stands for an entry of a self-describing map whose key cannot be a name.
static ANY_ENTRY: LazyLock<[Member; 3]> =
    LazyLock::new(|| ["any:entry", "key", "value"].map(Member::any));

static APACHE_ENTRY: LazyLock<[Member; 3]> =
    LazyLock::new(|| ["item", "key", "value"].map(Member::any));

/// What the children are.
#[derive(Clone, Copy)]
pub(super) enum Form<'e> {
    /// Each is this member.
    Items(&'e Member),
    /// These members, in order.
    Positions(&'e [Member]),
    /// These members, by name.
    Fields(&'e [Member]),
    /// Each is this entry, with a key and a value.
    Entries(&'e Member),
    /// Nothing describes them, so each is named by its key.
    Keys,
    /// The one field is the text of this member.
    DateTime(&'e Member),
    /// Each is an entry of an Apache map.
    Pairs,
    /// Each is this word of an `xs:list`.
    Words(&'e Member),
    /// Those of an array or of a row: the item itself, or rows with `inner` dimensions.
    Array { item: &'e Member, inner: u8, is_row: bool },
    /// Each is an attribute that is named by its key.
    Attributes,
    /// The element is yet to be opened, as its first member says.
    Undecided(&'e Member, &'e Complex),
}

pub(super) struct Compound<'e, 'a> {
    pub(super) encoder: &'e mut Encoder<'a>,
    pub(super) form: Form<'e>,
    /// The member that is expected next.
    pub(super) next: usize,
    /// Just after the start tag.
    pub(super) content: usize,
    pub(super) close: Cow<'e, str>,
    /// The children stand in the Body, so each declares its namespaces.
    pub(super) are_tops: bool,
    pub(super) irregular: Option<Box<Irregular>>,
}

/// What only a map, an array, or a struct that strays from the mapping, needs.
pub(super) struct Irregular {
    /// The member for the latest name that the mapping does not have.
    member: Member,
    /// The text of the key whose value is next.
    key: Option<String>,
    /// The index and the length of each element that a map has given, in the order of the mapping.
    written: Vec<(usize, usize)>,
    /// The sizes of each row of an array.
    pub(super) row: Vec<usize>,
}

impl<'e, 'a> Compound<'e, 'a> {
    /// Children with no element of their own around them.
    #[inline]
    pub(super) fn bare(encoder: &'e mut Encoder<'a>, form: Form<'e>) -> Self {
        let content = encoder.out.len();
        Self {
            encoder,
            form,
            next: 0,
            content,
            close: Cow::Borrowed(""),
            are_tops: false,
            irregular: None,
        }
    }

    /// The children of `element`, which is open.
    #[inline]
    pub(super) fn inside(
        encoder: &'e mut Encoder<'a>,
        element: &'e Member,
        form: Form<'e>,
    ) -> Self {
        Self { close: Cow::Borrowed(&element.close), ..Self::bare(encoder, form) }
    }

    /// Adds an end tag after those that it has.
    pub(super) fn closing(mut self, end_tag: &str) -> Self {
        self.close.to_mut().push_str(end_tag);
        self
    }

    pub(super) fn into_encoder(self) -> &'e mut Encoder<'a> {
        self.encoder
    }

    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        if matches!(self.form, Form::Words(_) | Form::Array { .. }) {
            return self.counted(value);
        }
        value.serialize(self.item_slot()?)
    }

    #[inline]
    fn item_slot(&mut self) -> Result<Slot<'_, 'a>> {
        self.next += 1;
        let member = match self.form {
            Form::Items(member) => member,
            Form::Positions(members) => members
                .get(self.next - 1)
                .ok_or_else(|| Error::new("there are more items than the schema has"))?,
            // The arguments of a call by position, named as JAX-WS does.
            _ => return Ok(self.unmapped_slot(&format!("arg{}", self.next - 1))),
        };
        Ok(Slot::new(self.encoder, member, Role::Single))
    }

    #[inline]
    pub(super) fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
        let predicted = self.predicted(name);
        if predicted.is_none() && self.takes_text(name, value)? {
            return Ok(());
        }
        let start = self.encoder.out.len();
        let slot = match predicted {
            Some(member) => Slot::of_member(self.encoder, member),
            None => self.field_slot(name)?,
        };
        value.serialize(slot)?;
        if predicted.is_none() || self.are_tops {
            self.place(start);
        }
        Ok(())
    }

    /// Deals with a member that is text for the compound's own use, and says whether it was one.
    #[inline]
    fn takes_text<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<bool> {
        match self.form {
            Form::Undecided(..) => self.decide(name, value),
            Form::Attributes => self.wild_attribute(name, value).map(|()| true),
            _ => Ok(false),
        }
    }

    #[inline]
    fn predicted(&mut self, name: &str) -> Option<&'e Member> {
        let Form::Fields(members) = self.form else { return None };
        let member = members.get(self.next)?;
        let is_it = member.place == XmlPlace::Element && member.field == name;
        self.next += usize::from(is_it);
        is_it.then_some(member)
    }

    fn field_slot(&mut self, name: &str) -> Result<Slot<'_, 'a>> {
        match self.form {
            Form::Fields(members) => {
                if let Some(index) = members.iter().position(|member| member.field == name) {
                    self.next = index + 1;
                    return Ok(Slot::of_member(self.encoder, &members[index]));
                }
            }
            Form::DateTime(member) => return Ok(Slot::new(self.encoder, member, Role::DateTime)),
            Form::Entries(_) => {
                self.key(name)?;
                return self.value_slot();
            }
            _ => {}
        }
        // Even beside a mapping: a field that is only ever written is unknown to a trace.
        Ok(self.unmapped_slot(name))
    }

    fn unmapped_slot(&mut self, name: &str) -> Slot<'_, 'a> {
        let (style, member) = (self.encoder.style, &mut irregular(&mut self.irregular).member);
        let is_literal = style != Style::Described;
        (member.place, member.nillable) = (XmlPlace::Element, true);
        member.occurs = if is_literal { Occurs::Repeated } else { Occurs::Once };
        match (split_expanded(name), name.strip_prefix('@')) {
            (Some((namespace, local)), _) if is_literal => {
                member.retag(namespace, &escape_name(local));
            }
            (_, Some(local)) if is_literal => {
                member.name.local = escape_name(local).into();
                member.make_attribute();
            }
            _ if is_literal && name == "$text" => member.make_text(),
            _ => member.retag("", &escape_name(name)),
        }
        Slot::of_member(self.encoder, member)
    }

    /// Finishes the child that was written from `start` on.
    fn place(&mut self, start: usize) {
        match self.form {
            Form::Entries(entry) => self.encoder.push(&entry.close),
            _ if self.are_tops => self.encoder.declare(start, None),
            _ if self.was_attribute(start) => {
                self.content += self.encoder.move_back(start, self.content - 1);
            }
            _ => {}
        }
    }

    fn was_attribute(&self, start: usize) -> bool {
        let member = match self.form {
            Form::Fields(members) => self.next.checked_sub(1).map(|last| &members[last]),
            Form::Keys => self.irregular.as_ref().map(|irregular| &irregular.member),
            _ => None,
        };
        // After an attribute, a field that the mapping lacks leaves `next` where it was.
        member.is_some_and(|member| member.place == XmlPlace::Attribute)
            && self.encoder.out.get(start) == Some(&b' ')
    }

    /// The entry, its key and its value.
    fn entry(&self) -> [&'e Member; 3] {
        let entry = match self.form {
            Form::Entries(entry) => entry,
            Form::Pairs => return APACHE_ENTRY.each_ref(),
            _ => return ANY_ENTRY.each_ref(),
        };
        let parts = self.encoder.mapping[entry.shape].complex(Kind::Tuple);
        let parts = &parts.expect("an entry is a tuple").members;
        [entry, &parts[0], &parts[1]]
    }

    fn key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let ([entry, member, _], start) = (self.entry(), self.encoder.out.len());
        let role = if matches!(self.form, Form::Entries(_) | Form::Pairs) {
            Role::Single
        } else {
            Role::Key
        };
        self.encoder.open(entry);
        key.serialize(Slot::new(self.encoder, member, role))?;
        if role == Role::Key {
            match self.encoder.key {
                Some(_) => self.encoder.out.truncate(start),
                None => self.encoder.declarations = FOR_TYPES,
            }
            irregular(&mut self.irregular).key = self.encoder.key.take();
        }
        Ok(())
    }

    fn value_slot(&mut self) -> Result<Slot<'_, 'a>> {
        if matches!(self.form, Form::Fields(_) | Form::Undecided(..) | Form::Attributes) {
            return Err(Error::new("the schema has a struct here, whose keys are text"));
        }
        let [.., member] = self.entry();
        Ok(Slot::new(self.encoder, member, Role::Single))
    }

    fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let Some(name) = self.irregular.as_mut().and_then(|irregular| irregular.key.take()) else {
            value.serialize(self.value_slot()?)?;
            self.encoder.push(&self.entry()[0].close);
            return Ok(());
        };
        if self.takes_text(&name, value)? {
            return Ok(());
        }
        let (start, content) = (self.encoder.out.len(), self.content);
        self.check_known(&name)?;
        self.field(&name, value)?;
        if self.content == content {
            self.sort_in(start);
        }
        Ok(())
    }

    /// A map stands for a struct of the schema when the value is a dynamic one.
    fn check_known(&self, name: &str) -> Result<()> {
        match self.form {
            Form::Fields(members) if members.iter().all(|member| member.field != name) => {
                Err(Error::new(format_args!("the schema has no member {}", quoted(name))))
            }
            _ => Ok(()),
        }
    }

    /// Moves the element written from `start` on before those that the mapping has after it.
    fn sort_in(&mut self, start: usize) {
        if matches!(self.form, Form::Fields(_)) {
            let written = &mut irregular(&mut self.irregular).written;
            let place = written.partition_point(|(index, _)| *index < self.next);
            let later: usize = written[place..].iter().map(|(_, bytes)| bytes).sum();
            written.insert(place, (self.next, self.encoder.move_back(start, start - later)));
        }
    }

    #[inline]
    fn finish(mut self) -> Result<()> {
        match self.form {
            Form::Undecided(..) => self.open_undecided(None)?,
            Form::Array { item, inner, is_row } => self.end_array(item, inner, is_row)?,
            _ => {}
        }
        self.encoder.push(&self.close);
        Ok(())
    }
}

pub(super) fn irregular(irregular: &mut Option<Box<Irregular>>) -> &mut Irregular {
    let new = || {
        Box::new(Irregular {
            member: Member::any(""),
            key: None,
            written: Vec::new(),
            row: Vec::new(),
        })
    };
    irregular.get_or_insert_with(new)
}

macro_rules! compounds {
    ($($compound:ident { $($method:ident => $own:ident($($name:ident)?)),* })*) => {$(
        impl ser::$compound for Compound<'_, '_> {
            type Ok = ();
            type Error = Error;

            $(
                #[inline]
                fn $method<T: Serialize + ?Sized>(
                    &mut self,
                    $($name: &'static str,)?
                    value: &T,
                ) -> Result<()> {
                    self.$own($($name,)? value)
                }
            )*

            #[inline]
            fn end(self) -> Result<()> {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element => item() }
    SerializeTuple { serialize_element => item() }
    SerializeTupleStruct { serialize_field => item() }
    SerializeTupleVariant { serialize_field => item() }
    SerializeMap { serialize_key => key(), serialize_value => value() }
    SerializeStruct { serialize_field => field(name) }
    SerializeStructVariant { serialize_field => field(name) }
}
