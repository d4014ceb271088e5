//! The serializer that notes what a type writes.

use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};

use super::sample::{Kind, Sample};
use crate::schema::Integer;

pub(super) type Recording = Result<Written, Error>;

/// A value as it was written. A newtype leaves no mark, as in every codec.
#[derive(Debug)]
pub(super) enum Written {
    /// A value without parts, or `None`.
    Leaf(Kind, Sample),
    /// `Some`, a list, a tuple, or a map with its keys and values in turn.
    Parts(Kind, Vec<Written>),
    /// The fields of a struct, with nothing for one that was skipped.
    Fields(Vec<(&'static str, Option<Written>)>),
    Variant(Tag, Box<Written>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tag {
    of_enum: &'static str,
    pub(super) index: u32,
    pub(super) name: &'static str,
}

impl Written {
    pub(super) fn has_variant(&self, of_enum: &str, name: &str) -> bool {
        let has_it = |inner: &Self| inner.has_variant(of_enum, name);
        match self {
            Self::Leaf(..) => false,
            Self::Parts(_, parts) => parts.iter().any(has_it),
            Self::Fields(fields) => fields.iter().flat_map(|(_, value)| value).any(has_it),
            Self::Variant(tag, content) => {
                (tag.of_enum, tag.name) == (of_enum, name) || has_it(content)
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Recorder {
    pub(super) human_readable: bool,
}

macro_rules! leaves {
    ($($method:ident($($argument:tt: $ty:ty)?) => $kind:expr, $sample:expr;)*) => {$(
        fn $method(self, $($argument: $ty)?) -> Recording {
            Ok(Written::Leaf($kind, $sample))
        }
    )*};
}

macro_rules! integers {
    ($($method:ident $ty:ident $kind:ident),*) => {
        leaves!($($method(number: $ty) => Kind::Integer(Integer::$kind), Sample::Integer(number as i128);)*);
    };
}

macro_rules! compounds {
    ($($compound:ident: $method:ident($($argument:tt: $ty:ty),*) => $start:expr, $tag:expr;)*) => {$(
        type $compound = Compound;

        fn $method(self, $($argument: $ty),*) -> Result<Compound, Error> {
            Ok(Compound { recorder: self, written: $start, tag: $tag })
        }
    )*};
}

impl Serializer for Recorder {
    type Ok = Written;
    type Error = Error;

    integers! {
        serialize_i8 i8 I8, serialize_i16 i16 I16, serialize_i32 i32 I32, serialize_i64 i64 I64,
        serialize_u8 u8 U8, serialize_u16 u16 U16, serialize_u32 u32 U32, serialize_u64 u64 U64,
        serialize_i128 i128 I128, serialize_u128 u128 U128
    }

    leaves! {
        serialize_unit() => Kind::Unit, Sample::Null;
        serialize_unit_struct(_: &'static str) => Kind::Unit, Sample::Null;
        serialize_none() => Kind::Option, Sample::Null;
        serialize_bool(flag: bool) => Kind::Bool, Sample::Bool(flag);
        serialize_f32(number: f32) => Kind::F32, Sample::Float(number.into());
        serialize_f64(number: f64) => Kind::F64, Sample::Float(number);
        serialize_char(letter: char) => Kind::Char, Sample::Text(letter.to_string().into());
        serialize_str(text: &str) => Kind::Text, Sample::Text(text.to_owned().into());
        serialize_bytes(bytes: &[u8]) => Kind::Bytes, Sample::Bytes(bytes.into());
    }

    compounds! {
        SerializeSeq: serialize_seq(_: Option<usize>) => Written::Parts(Kind::List, vec![]), None;
        SerializeMap: serialize_map(_: Option<usize>) => Written::Parts(Kind::Map, vec![]), None;
        SerializeTuple: serialize_tuple(length: usize)
            => Written::Parts(Kind::Tuple(length), vec![]), None;
        SerializeTupleStruct: serialize_tuple_struct(_: &'static str, length: usize)
            => Written::Parts(Kind::Tuple(length), vec![]), None;
        SerializeStruct: serialize_struct(_: &'static str, _: usize) => Written::Fields(vec![]), None;
        SerializeTupleVariant:
            serialize_tuple_variant(of_enum: &'static str, index: u32, name: &'static str, length: usize)
            => Written::Parts(Kind::Tuple(length), vec![]), Some(Tag { of_enum, index, name });
        SerializeStructVariant:
            serialize_struct_variant(of_enum: &'static str, index: u32, name: &'static str, _: usize)
            => Written::Fields(vec![]), Some(Tag { of_enum, index, name });
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Recording {
        Ok(Written::Parts(Kind::Option, vec![value.serialize(self)?]))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Recording {
        value.serialize(self)
    }

    fn serialize_unit_variant(
        self,
        of_enum: &'static str,
        index: u32,
        name: &'static str,
    ) -> Recording {
        let nothing = Written::Leaf(Kind::UnitVariant, Sample::Null);
        Ok(Written::Variant(Tag { of_enum, index, name }, nothing.into()))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        of_enum: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Recording {
        Ok(Written::Variant(Tag { of_enum, index, name }, value.serialize(self)?.into()))
    }

    fn is_human_readable(&self) -> bool {
        self.human_readable
    }
}

pub(super) struct Compound {
    recorder: Recorder,
    written: Written,
    tag: Option<Tag>,
}

impl Compound {
    fn push(&mut self, name: &'static str, part: Option<Recording>) -> Result<(), Error> {
        match &mut self.written {
            Written::Fields(fields) => fields.push((name, part.transpose()?)),
            Written::Parts(_, parts) => parts.extend(part.transpose()?),
            _ => unreachable!("a compound starts as fields or parts"),
        }
        Ok(())
    }
}

macro_rules! compound {
    ($($compound:ident: $($unnamed:ident)* $(, $named:ident)?;)*) => {$(
        impl ser::$compound for Compound {
            type Ok = Written;
            type Error = Error;

            $(fn $unnamed<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                self.push("", Some(value.serialize(self.recorder)))
            })*

            $(fn $named<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
                self.push(name, Some(value.serialize(self.recorder)))
            }

            fn skip_field(&mut self, name: &'static str) -> Result<(), Error> {
                self.push(name, None)
            })?

            fn end(self) -> Recording {
                Ok(match self.tag {
                    Some(tag) => Written::Variant(tag, self.written.into()),
                    None => self.written,
                })
            }
        }
    )*};
}

compound! {
    SerializeSeq: serialize_element;
    SerializeTuple: serialize_element;
    SerializeTupleStruct: serialize_field;
    SerializeTupleVariant: serialize_field;
    SerializeMap: serialize_key serialize_value;
    SerializeStruct: , serialize_field;
    SerializeStructVariant: , serialize_field;
}
