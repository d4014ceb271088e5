//! Arrays, structs and a call's parameters, as serde writes them.

use farcall_core::codec::key_to_text;
use serde::ser::{self, Serialize};

use super::document::{ARRAY, STRUCT};
use super::guide::Guide;
use super::ser::{Place, Writer, Written};
use crate::xml::{self, Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Array,
    Struct,
    /// A `<param>` for each item or field.
    Params,
    /// One `<param>` that is a struct: what XML-RPC has for arguments by name.
    OnlyParam,
    /// Only the one field, which is the text of a date.
    Date,
}

pub(super) struct Compound<'w> {
    writer: Writer<'w>,
    layout: Layout,
    /// It is the value of the one member of a struct, which has the variant's name.
    is_variant: bool,
    index: usize,
    /// The guide for the item or member that has been begun.
    child: Guide<'w>,
    /// Whether a reader takes the absence of that child for `None`.
    child_is_optional: bool,
    /// Where the children end that cannot be left out.
    needed: usize,
}

impl<'w> Compound<'w> {
    pub(super) fn begin(writer: Writer<'w>, layout: Layout) -> Self {
        match layout {
            Layout::Array => writer.out.extend_from_slice(ARRAY.start),
            Layout::Struct => writer.out.extend_from_slice(STRUCT.start),
            Layout::OnlyParam => writer.out.extend([b"<param>", STRUCT.start].concat()),
            Layout::Params | Layout::Date => {}
        }
        let (child, needed) = (writer.guide, writer.out.len());
        Self {
            writer,
            layout,
            is_variant: false,
            index: 0,
            child,
            child_is_optional: false,
            needed,
        }
    }

    pub(super) fn begin_variant(writer: Writer<'w>, name: &str, layout: Layout) -> Result<Self> {
        let mut outer = Self::begin(writer, Layout::Struct);
        outer.begin_member(name)?;
        let content = Writer { guide: outer.child, ..outer.writer };
        Ok(Self { is_variant: true, ..Self::begin(content, layout) })
    }

    fn begin_item(&mut self) {
        self.child = self.writer.guide.item(self.index);
        if self.layout == Layout::Params {
            let param = self.writer.guide.field_at(self.index);
            self.child_is_optional = param.is_none_or(|param| param.defaults_to_none);
            self.writer.out.extend_from_slice(b"<param>");
        }
    }

    fn begin_member(&mut self, name: &str) -> Result<()> {
        match self.layout {
            Layout::Params => self.begin_item(),
            Layout::Date => {}
            _ => {
                (self.child, self.child_is_optional) = self.writer.guide.member(name, self.index);
                self.writer.out.extend_from_slice(b"<member><name>");
                xml::write_text(self.writer.out, name)?;
                self.writer.out.extend_from_slice(b"</name>");
            }
        }
        Ok(())
    }

    #[inline]
    fn write_item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.begin_item();
        self.write_child(value)
    }

    #[inline]
    fn write_member<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
        self.begin_member(name)?;
        self.write_child(value)
    }

    #[inline]
    fn write_child<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let place = if self.layout == Layout::Date { Place::Date } else { Place::Value };
        let Writer { out, by_name, .. } = &mut self.writer;
        let written =
            value.serialize(Writer { out, guide: self.child, place, by_name: *by_name })?;
        self.end_child(written);
        Ok(())
    }

    /// `<nil/>` is an extension, so a `None` is left out wherever that means the same.
    fn end_child(&mut self, written: Written) {
        let out = &mut *self.writer.out;
        let is_needless = written == Written::None && self.child_is_optional;
        match self.layout {
            Layout::Array | Layout::Date => {}
            Layout::Params => out.extend_from_slice(b"</param>"),
            _ if is_needless => out.truncate(self.needed),
            _ => out.extend_from_slice(b"</member>"),
        }
        if !is_needless {
            self.needed = out.len();
        }
        self.index += 1;
    }

    fn finish(self) -> Result<Written> {
        let out = self.writer.out;
        match self.layout {
            Layout::Array => out.extend_from_slice(ARRAY.end),
            Layout::Struct => out.extend_from_slice(STRUCT.end),
            Layout::OnlyParam => out.extend([STRUCT.end, b"</param>"].concat()),
            Layout::Params => out.truncate(self.needed),
            Layout::Date => {}
        }
        if self.is_variant {
            out.extend_from_slice(b"</member>");
            out.extend_from_slice(STRUCT.end);
        }
        let are_params = matches!(self.layout, Layout::Params | Layout::OnlyParam);
        Ok(if are_params { Written::Params } else { Written::Other })
    }
}

macro_rules! compounds {
    ($($compound:ident::$method:ident($($name:ident)?) => $write:ident;)*) => {$(
        impl ser::$compound for Compound<'_> {
            type Ok = Written;
            type Error = Error;

            #[inline]
            fn $method<T>(&mut self, $($name: &'static str,)? value: &T) -> Result<()>
            where
                T: Serialize + ?Sized,
            {
                self.$write($($name,)? value)
            }

            #[inline]
            fn end(self) -> Result<Written> {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() => write_item;
    SerializeTuple::serialize_element() => write_item;
    SerializeTupleStruct::serialize_field() => write_item;
    SerializeTupleVariant::serialize_field() => write_item;
    SerializeStruct::serialize_field(name) => write_member;
    SerializeStructVariant::serialize_field(name) => write_member;
}

impl ser::SerializeMap for Compound<'_> {
    type Ok = Written;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let name = key_to_text(key).map_err(Error::new)?;
        let is_next = || self.writer.guide.field_at(self.index).is_some_and(|it| it.name == name);
        if self.layout == Layout::Params && !is_next() {
            return Err(Error::new("XML-RPC takes a method's arguments by position"));
        }
        self.begin_member(&name)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.write_child(value)
    }

    fn end(self) -> Result<Written> {
        self.finish()
    }
}
