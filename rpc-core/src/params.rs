//! The arguments of a call, held as nested pairs: `(a, (b, ()))`.
//!
//! On the wire they are a struct. Pairs spare the macro from deriving one for each method, and
//! allow any number of parameters.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::UnitDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess};
use serde::ser::{Serialize, SerializeStruct, Serializer};

/// The names of a method's parameters, in order.
pub type Names = &'static [&'static str];

/// Arguments that a client can write.
pub trait WriteParams {
    /// Writes each argument as the field of its name.
    fn write<S: SerializeStruct>(&self, names: Names, fields: &mut S) -> Result<(), S::Error>;
}

impl WriteParams for () {
    #[inline]
    fn write<S: SerializeStruct>(&self, _: Names, _: &mut S) -> Result<(), S::Error> {
        Ok(())
    }
}

impl<T: Serialize, Rest: WriteParams> WriteParams for (T, Rest) {
    #[inline]
    fn write<S: SerializeStruct>(&self, names: Names, fields: &mut S) -> Result<(), S::Error> {
        fields.serialize_field(names[0], &self.0)?;
        self.1.write(&names[1..], fields)
    }
}

/// Arguments with their names, which serialize as a struct.
#[derive(Debug)]
pub struct Named<P>(pub Names, pub P);

impl<P: WriteParams> Serialize for Named<P> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Params", self.0.len())?;
        self.1.write(self.0, &mut fields)?;
        fields.end()
    }
}

/// Arguments that a server can read.
pub trait ReadParams: Sized {
    /// The arguments found so far.
    type Found: Default;

    /// Reads arguments given by position.
    fn read_all<'de, A: SeqAccess<'de>>(names: Names, list: &mut A) -> Result<Self, A::Error>;

    /// Reads the value of the argument at `index`.
    fn read_one<'de, A: MapAccess<'de>>(
        found: &mut Self::Found,
        names: Names,
        index: usize,
        map: &mut A,
    ) -> Result<(), A::Error>;

    /// Checks that what was not found is optional.
    fn finish<E: de::Error>(found: Self::Found, names: Names) -> Result<Self, E>;
}

impl ReadParams for () {
    type Found = ();

    #[inline]
    fn read_all<'de, A: SeqAccess<'de>>(_: Names, list: &mut A) -> Result<(), A::Error> {
        while let Some(surplus) = list.next_element::<Option<IgnoredAny>>()? {
            if surplus.is_some() {
                return Err(de::Error::custom("there are more arguments than parameters"));
            }
        }
        Ok(())
    }

    fn read_one<'de, A: MapAccess<'de>>(
        _: &mut (),
        _: Names,
        _: usize,
        map: &mut A,
    ) -> Result<(), A::Error> {
        map.next_value_seed(Unknown)
    }

    #[inline]
    fn finish<E>(_: (), _: Names) -> Result<(), E> {
        Ok(())
    }
}

impl<T: DeserializeOwned, Rest: ReadParams> ReadParams for (T, Rest) {
    type Found = (Option<T>, Rest::Found);

    #[inline]
    fn read_all<'de, A: SeqAccess<'de>>(names: Names, list: &mut A) -> Result<Self, A::Error> {
        match list.next_element()? {
            Some(first) => Ok((first, Rest::read_all(&names[1..], list)?)),
            None => Self::finish(Default::default(), names),
        }
    }

    #[inline]
    fn read_one<'de, A: MapAccess<'de>>(
        (first, rest): &mut Self::Found,
        names: Names,
        index: usize,
        map: &mut A,
    ) -> Result<(), A::Error> {
        match index {
            0 if first.is_some() => Err(de::Error::duplicate_field(names[0])),
            0 => map.next_value().map(|value| *first = Some(value)),
            _ => Rest::read_one(rest, &names[1..], index - 1, map),
        }
    }

    #[inline]
    fn finish<E: de::Error>((first, rest): Self::Found, names: Names) -> Result<Self, E> {
        let first = first.map_or_else(|| T::deserialize(Missing(names[0], PhantomData)), Ok)?;
        Ok((first, Rest::finish(rest, &names[1..])?))
    }
}

/// Reads `P` from a struct or a list.
pub(crate) struct Reader<P>(Names, PhantomData<P>);

impl<P> Reader<P> {
    pub(crate) fn new(names: Names) -> Self {
        Self(names, PhantomData)
    }
}

impl<'de, P: ReadParams> DeserializeSeed<'de> for Reader<P> {
    type Value = P;

    #[inline]
    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<P, D::Error> {
        deserializer.deserialize_struct("Params", self.0, self)
    }
}

impl<'de, P: ReadParams> de::Visitor<'de> for Reader<P> {
    type Value = P;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the arguments ({}), by name or by position", self.0.join(", "))
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<P, A::Error> {
        P::read_all(self.0, &mut list)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<P, A::Error> {
        let mut found = P::Found::default();
        while let Some(index) = map.next_key_seed(IndexOfName(self.0))? {
            P::read_one(&mut found, self.0, index, &mut map)?;
        }
        P::finish(found, self.0)
    }
}

/// Reads a name as its place among the parameters, or as their count if it is not one.
struct IndexOfName(Names);

impl<'de> DeserializeSeed<'de> for IndexOfName {
    type Value = usize;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl de::Visitor<'_> for IndexOfName {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a parameter")
    }

    fn visit_str<E>(self, name: &str) -> Result<usize, E> {
        Ok(self.0.iter().position(|known| *known == name).unwrap_or(self.0.len()))
    }
}

/// An argument that the method does not have. A newer client may send it as null, but a value
/// would be lost without a word.
struct Unknown;

impl<'de> DeserializeSeed<'de> for Unknown {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match <Option<IgnoredAny> as de::Deserialize>::deserialize(deserializer)? {
            None => Ok(()),
            Some(_) => Err(de::Error::custom("the method has no such parameter")),
        }
    }
}

/// An argument that was not given: `None` to an option, and an error to any other type.
struct Missing<E>(&'static str, PhantomData<E>);

impl<'de, E: de::Error> de::Deserializer<'de> for Missing<E> {
    type Error = E;

    fn deserialize_any<V: de::Visitor<'de>>(self, _: V) -> Result<V::Value, E> {
        Err(E::custom(format_args!("missing argument `{}`", self.0)))
    }

    fn deserialize_option<V: de::Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        UnitDeserializer::new().deserialize_option(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
