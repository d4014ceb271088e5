//! The serializer of one member's value.

use farcall_core::schema::{EnumKind, Text, XmlPlace};
use farcall_core::value::marker;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::compound::{ANY_ITEM, Compound, Form};
use super::open::is_any;
use super::{Encoder, Style};
use crate::soap::encoding::APACHE;
use crate::soap::lexical;
use crate::soap::mapping::{ANY_LIST, ANY_STRUCT, Kind, Member, Occurs, Shape, Simple};
use crate::xml::{self, Error, Result};

/// What a value is to its member.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// What one element or attribute holds.
    Single,
    /// The list whose items are the member's elements.
    Spread,
    /// The arguments of a call.
    Arguments,
    /// A key, which if it is text is handed to the encoder.
    Key,
    /// The struct around the text of a dynamic value's date, or that text.
    DateTime,
    /// A value of a derived type, which `xsi:type` names.
    Derived,
    /// A row of an array, with this many dimensions inside it. The member is the item.
    Row(u8),
    /// A dynamic map with a key that is not text.
    Pairs,
}

pub(super) struct Slot<'e, 'a> {
    encoder: &'e mut Encoder<'a>,
    member: &'e Member,
    /// That of the member, or one that is derived from it.
    shape: &'a Shape,
    role: Role,
}

impl<'e, 'a> Slot<'e, 'a> {
    #[inline]
    pub(super) fn new(encoder: &'e mut Encoder<'a>, member: &'e Member, role: Role) -> Self {
        Self { shape: &encoder.mapping[member.shape], encoder, member, role }
    }

    /// For all the occurrences of `member`.
    #[inline]
    pub(super) fn of_member(encoder: &'e mut Encoder<'a>, member: &'e Member) -> Self {
        let role = if member.occurs == Occurs::Repeated { Role::Spread } else { Role::Single };
        Self::new(encoder, member, role)
    }

    #[inline]
    fn start(&mut self) -> Result<()> {
        if !self.encoder.is_plain {
            return self.encoder.start_typed(self.member, self.shape, self.role);
        }
        self.encoder.push(&self.member.open);
        Ok(())
    }

    fn is_any(&self) -> bool {
        is_any(self.shape, self.member)
    }

    /// Starts a simple value, which is of the built-in type `ty` if the mapping does not say.
    #[inline]
    fn open_simple(&mut self, ty: &str) -> Result<()> {
        match self.shape {
            Shape::Complex(_) if !self.is_any() => return Err(self.misfit(ty)),
            _ if self.member.place != XmlPlace::Element => self.encoder.start(self.member),
            Shape::Any | Shape::Complex(_) if self.names_type(ty) => {
                self.encoder.open_as(self.member, "xs", ty);
            }
            _ => self.start().map(|()| self.encoder.out.push(b'>'))?,
        }
        Ok(())
    }

    fn names_type(&self, ty: &str) -> bool {
        match self.encoder.style {
            Style::Described | Style::Typed => true,
            Style::Literal => false,
            Style::Annotated => ty != "string",
        }
    }

    /// Writes text that needs no escaping.
    fn plain(mut self, ty: &str, text: &str) -> Result<()> {
        self.open_simple(ty)?;
        self.encoder.push(text);
        self.encoder.push(&self.member.close);
        Ok(())
    }

    fn text(mut self, text: &str) -> Result<()> {
        if self.role == Role::Key {
            self.encoder.key = Some(text.to_owned());
            return Ok(());
        }
        let text: &str = match self.shape {
            Shape::Simple(Simple::Text(Text::QName)) => &self.encoder.qname(text)?,
            Shape::Simple(Simple::Hex) => return self.serialize_bytes(&lexical::read_hex(text)?),
            Shape::Simple(Simple::Text(kind)) if *kind != Text::Plain => {
                &lexical::from_iso(*kind, text)
            }
            Shape::Complex(complex) if complex.kind == Kind::Choice => {
                return self.variant(text, &());
            }
            _ => text,
        };
        self.open_simple(if self.role == Role::DateTime { "dateTime" } else { "string" })?;
        match self.member.place {
            XmlPlace::Attribute => xml::write_attribute(self.encoder.out, text)?,
            _ => xml::write_text(self.encoder.out, text)?,
        }
        self.encoder.push(&self.member.close);
        Ok(())
    }

    fn null(self) -> Result<()> {
        let Member { nillable, occurs, .. } = self.member;
        let is_left_out = match self.role {
            Role::Arguments => return self.record()?.end(),
            Role::Spread => !nillable || self.encoder.style != Style::Annotated,
            _ => !nillable && *occurs == Occurs::Optional,
        };
        if !is_left_out {
            if !nillable {
                return Err(self.misfit("a null"));
            }
            self.encoder.nil(self.member);
        }
        Ok(())
    }

    fn variant<T: Serialize + ?Sized>(self, name: &str, content: &T) -> Result<()> {
        if matches!(self.shape, Shape::Enumeration(..)) && name == EnumKind::OTHER {
            return content.serialize(self);
        }
        if let Some(derived) = self.shape.complex(Kind::Derived) {
            let variant = derived.members.iter().find(|variant| variant.field == name);
            let variant = variant.ok_or_else(|| self.misfit(name))?;
            let (shape, role) =
                (&self.encoder.mapping[variant.shape], self.encoder.role_of(derived, variant));
            return content.serialize(Self { shape, role, ..self });
        }
        let mut choice = self.record()?;
        choice.field(name, content)?;
        choice.end()
    }

    fn list(mut self) -> Result<Compound<'e, 'a>> {
        let is_encoded = self.encoder.encoding.is_some();
        let form = match (self.role, self.shape) {
            (Role::Row(inner), _) => {
                let row = Form::Array { item: self.member, inner, is_row: true };
                return Ok(Compound::bare(self.encoder, row));
            }
            (Role::Spread, _) if is_encoded && !self.encoder.mapping.is_imported => {
                let item = self.member;
                return Ok(self.array(item, 1));
            }
            (Role::Spread, _) => return Ok(Compound::bare(self.encoder, Form::Items(self.member))),
            (Role::Arguments, Shape::Any) => return self.any(ANY_STRUCT, Form::Keys),
            _ if self.is_any() && is_encoded => return Ok(self.array(&ANY_ITEM, 1)),
            _ if self.is_any() => return self.any(ANY_LIST, Form::Items(&ANY_ITEM)),
            (_, Shape::Complex(list)) => match list.kind {
                Kind::List if is_encoded => return Ok(self.array(&list.members[0], 1)),
                Kind::Array(dimensions) => return Ok(self.array(&list.members[0], dimensions)),
                Kind::List => Form::Items(&list.members[0]),
                Kind::Tuple => Form::Positions(&list.members),
                Kind::Words if self.member.place != XmlPlace::Element => {
                    self.start()?;
                    let words = Form::Words(&list.members[0]);
                    return Ok(Compound::inside(self.encoder, self.member, words));
                }
                Kind::Words => Form::Words(&list.members[0]),
                _ => return Err(self.misfit("a list")),
            },
            _ => return Err(self.misfit("a list")),
        };
        self.open(form)
    }

    fn array(self, item: &'e Member, dimensions: u8) -> Compound<'e, 'a> {
        self.encoder.open(self.member);
        let form = Form::Array { item, inner: dimensions.saturating_sub(1), is_row: false };
        Compound::inside(self.encoder, self.member, form)
    }

    #[inline]
    fn record(self) -> Result<Compound<'e, 'a>> {
        let form = match self.shape {
            _ if self.role == Role::DateTime => {
                return Ok(Compound::bare(self.encoder, Form::DateTime(self.member)));
            }
            Shape::Complex(complex) => match complex.kind {
                Kind::Record | Kind::Choice | Kind::Unit => Form::Fields(&complex.members),
                Kind::Map => Form::Entries(&complex.members[0]),
                Kind::Xml if self.role == Role::Pairs => return self.any(ANY_STRUCT, Form::Keys),
                Kind::Derived | Kind::Xml => {
                    return Ok(Compound::bare(self.encoder, Form::Undecided(self.member, complex)));
                }
                Kind::Attributes => return Ok(Compound::bare(self.encoder, Form::Attributes)),
                _ => return Err(self.misfit("a struct")),
            },
            Shape::Any => return self.any(ANY_STRUCT, Form::Keys),
            _ => return Err(self.misfit("a struct")),
        };
        self.open(form)
    }

    #[inline]
    fn open(mut self, form: Form<'e>) -> Result<Compound<'e, 'a>> {
        if self.member.place == XmlPlace::Group {
            let are_tops = self.role == Role::Arguments;
            return Ok(Compound { are_tops, ..Compound::bare(self.encoder, form) });
        }
        self.start()?;
        self.encoder.out.push(b'>');
        Ok(Compound::inside(self.encoder, self.member, form))
    }

    fn any(self, ty: &str, mut form: Form<'e>) -> Result<Compound<'e, 'a>> {
        match (self.encoder.encoding, self.encoder.style, self.role) {
            (Some(_), _, Role::Arguments) | (_, Style::Literal | Style::Typed, _) => {
                return self.open(form);
            }
            (_, Style::Annotated, _) if ty == ANY_STRUCT => return self.open(form),
            (Some(version), _, role) if ty == ANY_STRUCT => {
                self.encoder.start(self.member);
                if role == Role::Pairs {
                    form = Form::Pairs;
                    self.encoder.name_type(APACHE, "Map")?;
                } else {
                    self.encoder.name_type(version.encoding_namespace(), "Struct")?;
                }
                self.encoder.push(">");
            }
            _ => self.encoder.open_as(self.member, "any", ty),
        }
        Ok(Compound::inside(self.encoder, self.member, form))
    }

    /// Opens this member and its variant `name`, which holds a tuple or else a struct.
    fn open_variant(self, name: &str, is_tuple: bool) -> Result<Compound<'e, 'a>> {
        let outer = self.member;
        if let Some(choice) = self.shape.complex(Kind::Choice) {
            let variant = choice.members.iter().find(|variant| variant.field == name);
            let member = variant.ok_or_else(|| self.misfit(name))?;
            self.encoder.open(outer);
            let inner = Slot::new(self.encoder, member, Role::Single);
            return Ok(if is_tuple { inner.list()? } else { inner.record()? }.closing(&outer.close));
        }
        if !matches!(self.shape, Shape::Any) {
            return Err(self.misfit(name));
        }
        let encoder = self.any(ANY_STRUCT, Form::Keys)?.into_encoder();
        let member = Member::any(&crate::soap::mapping::escape_name(name));
        let (ty, form) =
            if is_tuple { (ANY_LIST, Form::Items(&ANY_ITEM)) } else { (ANY_STRUCT, Form::Keys) };
        Slot::new(encoder, &member, Role::Single).any(ty, form)?;
        Ok(Compound::bare(encoder, form).closing(&member.close).closing(&outer.close))
    }

    #[cold]
    fn misfit(&self, found: &str) -> Error {
        Error::new(format_args!("the schema has {} here, not {found}", self.shape.describe()))
    }
}

macro_rules! integers {
    ($($method:ident($ty:ty)),*) => {$(
        fn $method(self, number: $ty) -> Result<()> {
            let ty = match (i32::try_from(number), i64::try_from(number)) {
                (Ok(_), _) => "int",
                (_, Ok(_)) => "long",
                _ => "integer",
            };
            self.plain(ty, itoa::Buffer::new().format(number))
        }
    )*};
}

impl<'e, 'a> Serializer for Slot<'e, 'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'e, 'a>;
    type SerializeTuple = Compound<'e, 'a>;
    type SerializeTupleStruct = Compound<'e, 'a>;
    type SerializeTupleVariant = Compound<'e, 'a>;
    type SerializeMap = Compound<'e, 'a>;
    type SerializeStruct = Compound<'e, 'a>;
    type SerializeStructVariant = Compound<'e, 'a>;

    integers! {
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i128(i128), serialize_u128(u128)
    }

    fn serialize_bool(self, flag: bool) -> Result<()> {
        self.plain("boolean", if flag { "true" } else { "false" })
    }

    fn serialize_f32(self, number: f32) -> Result<()> {
        // A reader that does not know the type takes a double, which must be the same number.
        if !number.is_finite()
            || self.encoder.style == Style::Described && matches!(self.shape, Shape::Any)
        {
            return self.serialize_f64(number.into());
        }
        self.plain("float", zmij::Buffer::new().format_finite(number))
    }

    fn serialize_f64(self, number: f64) -> Result<()> {
        if !number.is_finite() {
            return self.plain("double", lexical::non_finite(number));
        }
        self.plain("double", zmij::Buffer::new().format_finite(number))
    }

    fn serialize_char(self, character: char) -> Result<()> {
        self.text(character.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<()> {
        self.text(text)
    }

    fn serialize_bytes(mut self, bytes: &[u8]) -> Result<()> {
        // Any collection of `u8` comes as bytes, while the schema knows only the standard ones.
        if matches!(self.shape, Shape::Simple(Simple::Hex)) {
            return self.plain("hexBinary", &lexical::hex(bytes));
        }
        if !matches!(self.shape, Shape::Simple(Simple::Base64)) && !self.is_any() {
            return self.collect_seq(bytes);
        }
        self.open_simple("base64Binary")?;
        match self.encoder.parts.filter(|_| self.member.place != XmlPlace::Attribute) {
            Some(parts) => parts.attach(self.encoder.out, bytes),
            None => xml::write_base64(self.encoder.out, bytes),
        }
        self.encoder.push(&self.member.close);
        Ok(())
    }

    fn serialize_none(self) -> Result<()> {
        self.null()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_unit(mut self) -> Result<()> {
        match self.shape {
            // The response of a method that returns `()` is a record with no members.
            Shape::Complex(complex)
                if (complex.kind == Kind::Unit
                    || complex.members.is_empty() && !complex.is_imported)
                    && self.role != Role::Spread =>
            {
                if self.member.place != XmlPlace::Group {
                    self.start()?;
                    self.encoder.push("/>");
                }
                Ok(())
            }
            _ => self.null(),
        }
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<()> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, name: &'static str) -> Result<()> {
        self.text(name)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<()> {
        let role = match name {
            marker::DATE_TIME => Role::DateTime,
            marker::MAP if self.encoder.encoding.is_some() && self.role == Role::Single => {
                Role::Pairs
            }
            _ => self.role,
        };
        value.serialize(Self { role, ..self })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        content: &T,
    ) -> Result<()> {
        self.variant(name, content)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'e, 'a>> {
        self.list()
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'e, 'a>> {
        self.list()
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Compound<'e, 'a>> {
        self.list()
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Compound<'e, 'a>> {
        self.open_variant(name, true)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'e, 'a>> {
        self.record()
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Compound<'e, 'a>> {
        self.record()
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Compound<'e, 'a>> {
        self.open_variant(name, false)
    }
}
