//! The guard on the way in: the visitor that a format talks to.

use std::fmt::{self, Display, Write};

use serde::de::value::SeqDeserializer;
use serde::de::{self, Deserializer, EnumAccess, MapAccess, SeqAccess, Unexpected, Visitor};

use super::access::{Entries, Fields, Items};
use super::de::Level;

/// What the user's type asked for, where that changes how an answer is treated.
pub(super) mod expect {
    pub(in crate::guard) const PLAIN: u8 = 0;
    pub(in crate::guard) const F32: u8 = 1;
    pub(in crate::guard) const WIDE_INTEGER: u8 = 2;
    pub(in crate::guard) const LIST: u8 = 3;
    pub(in crate::guard) const TUPLE: u8 = 4;
    pub(in crate::guard) const STRUCT: u8 = 5;
    pub(in crate::guard) const DYNAMIC: u8 = 6;
}

pub(super) struct Visit<'w, V, const EXPECT: u8> {
    inner: V,
    level: Level<'w>,
    fields: &'static [&'static str],
}

impl<'w, V> Visit<'w, V, { expect::STRUCT }> {
    #[inline]
    pub(super) fn of_struct(inner: V, level: Level<'w>, fields: &'static [&'static str]) -> Self {
        Self { inner, level, fields }
    }
}

impl<'w, 'de, V: Visitor<'de>, const EXPECT: u8> Visit<'w, V, EXPECT> {
    const WANTS_ITEMS: bool = EXPECT == expect::LIST || EXPECT == expect::TUPLE;

    #[inline]
    pub(super) fn new(inner: V, level: Level<'w>) -> Self {
        Self { inner, level, fields: &[] }
    }

    #[inline]
    fn note_key(&self, key: impl Display) {
        if self.level.is_in_key() {
            let _ = write!(self.level.watch.key.borrow_mut(), "{key}");
        }
    }

    fn visit_decimal<E: de::Error>(self, text: &str) -> Result<V::Value, E> {
        match (text.parse(), text.parse()) {
            (Ok(number), _) => self.inner.visit_i128(number),
            (_, Ok(number)) => self.inner.visit_u128(number),
            _ => Err(E::invalid_type(Unexpected::Str(text), &self.inner)),
        }
    }

    fn visit_bytes_as_items<E: de::Error>(self, bytes: Vec<u8>) -> Result<V::Value, E> {
        let mut value = None::<V::Value>;
        if let Ok(whole) = castaway::cast!(&mut value, &mut Option<Vec<u8>>) {
            *whole = Some(bytes);
            return Ok(value.expect("it was just set"));
        }
        let mut items = SeqDeserializer::new(bytes.into_iter());
        let value = self.inner.visit_seq(&mut items)?;
        items.end().map(|()| value)
    }
}

macro_rules! scalars {
    ($($method:ident($ty:ty)),*) => {$(
        #[inline]
        fn $method<E: de::Error>(self, value: $ty) -> Result<V::Value, E> {
            self.note_key(value);
            self.inner.$method(value)
        }
    )*};
}

macro_rules! texts {
    ($($method:ident($ty:ty)),*) => {$(
        #[inline]
        fn $method<E: de::Error>(self, text: $ty) -> Result<V::Value, E> {
            self.note_key(&text);
            if EXPECT == expect::WIDE_INTEGER {
                return self.visit_decimal(&text);
            }
            self.inner.$method(text)
        }
    )*};
}

macro_rules! bytes {
    ($($method:ident($ty:ty)),*) => {$(
        #[inline]
        fn $method<E: de::Error>(self, bytes: $ty) -> Result<V::Value, E> {
            if Self::WANTS_ITEMS {
                return self.visit_bytes_as_items(bytes.into());
            }
            self.inner.$method(bytes)
        }
    )*};
}

impl<'de, V: Visitor<'de>, const EXPECT: u8> Visitor<'de> for Visit<'_, V, EXPECT> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    scalars! {
        visit_bool(bool), visit_char(char), visit_f32(f32),
        visit_i8(i8), visit_i16(i16), visit_i32(i32), visit_i64(i64), visit_i128(i128),
        visit_u8(u8), visit_u16(u16), visit_u32(u32), visit_u64(u64), visit_u128(u128)
    }
    texts!(visit_str(&str), visit_borrowed_str(&'de str), visit_string(String));
    bytes!(visit_bytes(&[u8]), visit_borrowed_bytes(&'de [u8]), visit_byte_buf(Vec<u8>));

    #[inline]
    fn visit_f64<E: de::Error>(self, number: f64) -> Result<V::Value, E> {
        if EXPECT == expect::F32 && number.is_finite() && (number as f32).is_infinite() {
            return Err(E::invalid_value(Unexpected::Float(number), &self.inner));
        }
        self.inner.visit_f64(number)
    }

    #[inline]
    fn visit_none<E: de::Error>(self) -> Result<V::Value, E> {
        self.inner.visit_none()
    }

    #[inline]
    fn visit_unit<E: de::Error>(self) -> Result<V::Value, E> {
        self.inner.visit_unit()
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(self.level.inside_wrapper()?.guard(inner))
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(self.level.inside_wrapper()?.guard(inner))
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        // Taking a list's items as a struct's fields could put a value in the wrong one. Only
        // the arguments of a call, at the top, may be given by position.
        let by_name = self.level.watch.abilities.names && !self.level.is_at_params();
        if EXPECT == expect::STRUCT && by_name {
            return Err(de::Error::invalid_type(Unexpected::Seq, &self.inner));
        }
        let level = self.level.inside_container()?;
        if EXPECT == expect::STRUCT || EXPECT == expect::TUPLE {
            return self.inner.visit_seq(Items::<_, false>::new(items, level, self.fields));
        }
        self.inner.visit_seq(Items::<_, true>::new(items, level, &[]))
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        let level = self.level.inside_container()?;
        if EXPECT == expect::STRUCT {
            return self.inner.visit_map(Fields::new(map, level));
        }
        self.inner.visit_map(Entries::new(map, level))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        // A dynamic value's date comes as an enum, but it is no level of nesting.
        let level = if EXPECT == expect::DYNAMIC { self.level.of_variant() } else { self.level };
        self.inner.visit_enum(level.inside_container()?.guard(variant))
    }
}
