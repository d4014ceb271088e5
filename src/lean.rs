//! A `Deserialize` derive for the thousands of types of a large WSDL, where the compiler spends
//! most of its time on serde's own.
//!
//! It knows `rename` and `default`, and reads a struct from a map but not from a sequence.

use std::fmt;
use std::marker::PhantomData;

pub use farcall_macros::LeanDeserialize as Deserialize;
use serde::Deserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, EnumAccess, IgnoredAny, MapAccess, VariantAccess,
    Visitor,
};

type Names = &'static [&'static str];

#[doc(hidden)]
pub trait Record: Sized {
    const NAME: &str;
    const FIELDS: Names;

    fn read<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Self, A::Error>;
}

#[doc(hidden)]
pub trait Choice: Sized {
    const NAME: &str;
    const VARIANTS: Names;

    fn read<'de, A: VariantAccess<'de>>(index: usize, content: A) -> Result<Self, A::Error>;
}

#[doc(hidden)]
pub fn read_record<'de, T: Record, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    struct Fields<T>(PhantomData<T>);

    impl<'de, T: Record> Visitor<'de> for Fields<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "struct {}", T::NAME)
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
            T::read(&mut map)
        }
    }

    from.deserialize_struct(T::NAME, T::FIELDS, Fields(PhantomData))
}

#[doc(hidden)]
pub fn read_choice<'de, T: Choice, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    struct Variants<T>(PhantomData<T>);

    impl<'de, T: Choice> Visitor<'de> for Variants<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "enum {}", T::NAME)
        }

        fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<T, A::Error> {
            let name = IndexOfName { names: T::VARIANTS, likely: 0, must_be_known: true };
            let (index, content) = access.variant_seed(name)?;
            T::read(index, content)
        }
    }

    from.deserialize_enum(T::NAME, T::VARIANTS, Variants(PhantomData))
}

/// Reads the keys of one struct.
#[doc(hidden)]
#[derive(Debug)]
pub struct Keys<'a> {
    names: Names,
    seen: &'a mut [bool],
    likely: usize,
}

impl<'a> Keys<'a> {
    pub fn new(names: Names, seen: &'a mut [bool]) -> Self {
        Self { names, seen, likely: 0 }
    }

    /// The index of the next field, or their count for one that is unknown.
    pub fn next<'de, A: MapAccess<'de>>(&mut self, map: &mut A) -> Result<Option<usize>, A::Error> {
        let name = IndexOfName { names: self.names, likely: self.likely, must_be_known: false };
        let index = map.next_key_seed(name)?;
        if let Some(index) = index.filter(|index| *index < self.names.len()) {
            if std::mem::replace(&mut self.seen[index], true) {
                return Err(de::Error::duplicate_field(self.names[index]));
            }
            self.likely = index + 1;
        }
        Ok(index)
    }
}

struct IndexOfName {
    names: Names,
    /// Where the search starts, since fields mostly come in their order.
    likely: usize,
    must_be_known: bool,
}

impl<'de> DeserializeSeed<'de> for IndexOfName {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<usize, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl Visitor<'_> for IndexOfName {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field or a variant")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        let Self { names, likely, must_be_known } = self;
        match (likely..names.len()).chain(0..likely).find(|index| names[*index] == name) {
            None if must_be_known => Err(E::unknown_variant(name, names)),
            found => Ok(found.unwrap_or(names.len())),
        }
    }
}

#[doc(hidden)]
pub fn read_into<'de, T: DeserializeOwned, A: MapAccess<'de>>(
    map: &mut A,
    slot: &mut T,
) -> Result<(), A::Error> {
    *slot = map.next_value()?;
    Ok(())
}

#[doc(hidden)]
pub fn read_some<'de, T: DeserializeOwned, A: MapAccess<'de>>(
    map: &mut A,
    slot: &mut Option<T>,
) -> Result<(), A::Error> {
    *slot = Some(map.next_value()?);
    Ok(())
}

#[doc(hidden)]
pub fn skip<'de, A: MapAccess<'de>>(map: &mut A) -> Result<(), A::Error> {
    map.next_value().map(|IgnoredAny| ())
}

#[doc(hidden)]
pub fn required<T, E: de::Error>(slot: Option<T>, name: &'static str) -> Result<T, E> {
    slot.ok_or_else(|| E::missing_field(name))
}

#[doc(hidden)]
pub fn newtype<'de, T: DeserializeOwned, C, A: VariantAccess<'de>>(
    content: A,
    variant: fn(T) -> C,
) -> Result<C, A::Error> {
    content.newtype_variant().map(variant)
}
