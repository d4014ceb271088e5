//! The serializer of one member's value.

use farcall_core::schema::{Text, XmlPlace};
use farcall_core::value::marker;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::compound::{Compound, Form};
use super::{Encoder, Style};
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
}

pub(super) struct Slot<'e, 'a> {
    encoder: &'e mut Encoder<'a>,
    member: &'e Member,
    role: Role,
}

impl<'e, 'a> Slot<'e, 'a> {
    #[inline]
    pub(super) fn new(encoder: &'e mut Encoder<'a>, member: &'e Member, role: Role) -> Self {
        Self { encoder, member, role }
    }

    /// For all the occurrences of `member`.
    #[inline]
    pub(super) fn of_member(encoder: &'e mut Encoder<'a>, member: &'e Member) -> Self {
        let role = if member.occurs == Occurs::Repeated { Role::Spread } else { Role::Single };
        Self { encoder, member, role }
    }

    #[inline]
    fn shape(&self) -> &'a Shape {
        &self.encoder.mapping[self.member.shape]
    }

    /// Starts a simple value, which is of the built-in type `ty` if the mapping does not say.
    #[inline]
    fn open_simple(&mut self, ty: &str) -> Result<()> {
        match self.shape() {
            Shape::Complex(_) => return Err(self.misfit(ty)),
            _ if self.member.place != XmlPlace::Element => self.encoder.push(&self.member.open),
            Shape::Any if self.names_type(ty) => self.encoder.open_as(self.member, "xs", ty),
            _ => self.encoder.open(self.member),
        }
        Ok(())
    }

    fn names_type(&self, ty: &str) -> bool {
        match self.encoder.style {
            Style::Described => true,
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
        let text = match self.shape() {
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
        let mut choice = self.record()?;
        choice.field(name, content)?;
        choice.end()
    }

    fn list(self) -> Result<Compound<'e, 'a>> {
        let form = match self.shape() {
            _ if self.role == Role::Spread => {
                return Ok(Compound::bare(self.encoder, Form::Items(self.member)));
            }
            Shape::Complex(list) if list.kind == Kind::List => Form::Items(&list.members[0]),
            Shape::Complex(tuple) if tuple.kind == Kind::Tuple => Form::Positions(&tuple.members),
            Shape::Any if self.role == Role::Arguments => {
                return Ok(self.any(ANY_STRUCT, Form::Keys));
            }
            Shape::Any => return Ok(self.any(ANY_LIST, Form::any_items())),
            _ => return Err(self.misfit("a list")),
        };
        Ok(self.open(form))
    }

    #[inline]
    fn record(self) -> Result<Compound<'e, 'a>> {
        let form = match self.shape() {
            _ if self.role == Role::DateTime => {
                return Ok(Compound::bare(self.encoder, Form::DateTime(self.member)));
            }
            Shape::Complex(complex) => match complex.kind {
                Kind::Record | Kind::Choice | Kind::Unit => Form::Fields(&complex.members),
                Kind::Map => Form::Entries(&complex.members[0]),
                Kind::List | Kind::Tuple => return Err(self.misfit("a struct")),
            },
            Shape::Any => return Ok(self.any(ANY_STRUCT, Form::Keys)),
            _ => return Err(self.misfit("a struct")),
        };
        Ok(self.open(form))
    }

    #[inline]
    fn open(self, form: Form<'e>) -> Compound<'e, 'a> {
        self.encoder.open(self.member);
        Compound::inside(self.encoder, self.member, form)
    }

    fn any(self, ty: &str, form: Form<'e>) -> Compound<'e, 'a> {
        let style = self.encoder.style;
        if style == Style::Literal || style == Style::Annotated && ty == ANY_STRUCT {
            return self.open(form);
        }
        self.encoder.open_as(self.member, "any", ty);
        Compound::inside(self.encoder, self.member, form)
    }

    /// Opens this member and its variant `name`, which holds a tuple or else a struct.
    fn open_variant(self, name: &str, is_tuple: bool) -> Result<Compound<'e, 'a>> {
        let outer = self.member;
        if let Some(choice) = self.shape().complex(Kind::Choice) {
            let variant = choice.members.iter().find(|variant| variant.field == name);
            let member = variant.ok_or_else(|| self.misfit(name))?;
            self.encoder.open(outer);
            let inner = Slot::new(self.encoder, member, Role::Single);
            return Ok(if is_tuple { inner.list()? } else { inner.record()? }.closing(&outer.close));
        }
        if !matches!(self.shape(), Shape::Any) {
            return Err(self.misfit(name));
        }
        let encoder = self.any(ANY_STRUCT, Form::Keys).into_encoder();
        let member = Member::any(&crate::soap::mapping::escape_name(name));
        let (ty, form) =
            if is_tuple { (ANY_LIST, Form::any_items()) } else { (ANY_STRUCT, Form::Keys) };
        Slot::new(encoder, &member, Role::Single).any(ty, form);
        Ok(Compound::bare(encoder, form).closing(&member.close).closing(&outer.close))
    }

    #[cold]
    fn misfit(&self, found: &str) -> Error {
        Error::new(format_args!("the schema has {} here, not {found}", self.shape().describe()))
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
            || self.encoder.style == Style::Described && matches!(self.shape(), Shape::Any)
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
        if !matches!(self.shape(), Shape::Simple(Simple::Base64) | Shape::Any) {
            return self.collect_seq(bytes);
        }
        self.open_simple("base64Binary")?;
        xml::write_base64(self.encoder.out, bytes);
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

    fn serialize_unit(self) -> Result<()> {
        match self.shape() {
            // The response of a method that returns `()` is a record with no members.
            Shape::Complex(complex) if complex.members.is_empty() && self.role != Role::Spread => {
                self.encoder.push(&self.member.open);
                self.encoder.push("/>");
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
        let role = if name == marker::DATE_TIME { Role::DateTime } else { self.role };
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
