//! Getting a `u8` back out of generic code.

use std::fmt;

use serde::ser::{Impossible, Serialize, Serializer};

/// The byte that `value` serializes as, if it is one.
#[inline]
pub fn as_byte<T: Serialize + ?Sized>(value: &T) -> Option<u8> {
    value.serialize(OnlyByte).ok()
}

struct OnlyByte;

macro_rules! refuse {
    ($($method:ident $(<$generic:ident>)? ($($argument:ty),*) $(-> $compound:ident)?;)*) => {$(
        fn $method $(<$generic: Serialize + ?Sized>)? (self, $(_: $argument),*)
            -> Result<refuse!(@ok $($compound)?), fmt::Error>
        {
            Err(fmt::Error)
        }
        $(type $compound = Impossible<u8, fmt::Error>;)?
    )*};
    (@ok) => { u8 };
    (@ok $compound:ident) => { Self::$compound };
}

impl Serializer for OnlyByte {
    type Ok = u8;
    type Error = fmt::Error;

    #[inline]
    fn serialize_u8(self, byte: u8) -> Result<u8, fmt::Error> {
        Ok(byte)
    }

    refuse! {
        serialize_bool(bool); serialize_char(char); serialize_f32(f32); serialize_f64(f64);
        serialize_i8(i8); serialize_i16(i16); serialize_i32(i32); serialize_i64(i64);
        serialize_u16(u16); serialize_u32(u32); serialize_u64(u64);
        serialize_str(&str); serialize_bytes(&[u8]);
        serialize_none(); serialize_some<T>(&T); serialize_unit(); serialize_unit_struct(&str);
        serialize_unit_variant(&str, u32, &str);
        serialize_newtype_struct<T>(&str, &T);
        serialize_newtype_variant<T>(&str, u32, &str, &T);
        serialize_seq(Option<usize>) -> SerializeSeq;
        serialize_tuple(usize) -> SerializeTuple;
        serialize_tuple_struct(&str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&str, u32, &str, usize) -> SerializeTupleVariant;
        serialize_map(Option<usize>) -> SerializeMap;
        serialize_struct(&str, usize) -> SerializeStruct;
        serialize_struct_variant(&str, u32, &str, usize) -> SerializeStructVariant;
    }
}
