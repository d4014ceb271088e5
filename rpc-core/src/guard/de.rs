//! The guard on the way in: the deserializer that a user's type talks to.

use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::Watch;
use super::visit::{Visit, expect};
use crate::value::marker;

/// Options and newtypes recurse without being levels of nesting. A real type has a few of them to
/// a level at most.
const WRAPPERS_TO_A_LEVEL: u64 = 4;

/// How far down a value we are. It goes to every field, so it is kept to two registers.
#[derive(Clone, Copy)]
pub(super) struct Level<'w> {
    pub(super) watch: &'w Watch,
    /// From the top: the levels left, the wrappers left, and a bit for being in a map's key.
    state: u64,
}

const ONE_LEVEL: u64 = 1 << 32;
const ONE_WRAPPER: u64 = 2;
const IN_KEY: u64 = 1;

impl<'w> Level<'w> {
    pub(super) fn top(watch: &'w Watch) -> Self {
        let levels = u64::from(watch.nesting) + u64::from(watch.free_levels);
        Self { watch, state: levels * ONE_LEVEL + (levels + 1) * WRAPPERS_TO_A_LEVEL * ONE_WRAPPER }
    }

    /// Whether this is the struct of a call's arguments.
    #[inline]
    pub(super) fn is_at_params(self) -> bool {
        self.state / ONE_LEVEL > self.watch.nesting.into()
    }

    /// Whether what is read here is a map's key, to be noted for the path of an error.
    #[inline]
    pub(super) fn is_in_key(self) -> bool {
        self.state & IN_KEY != 0
    }

    pub(super) fn of_key(self) -> Self {
        Self { state: self.state | IN_KEY, ..self }
    }

    #[inline]
    pub(super) fn guard<T>(self, inner: T) -> Guard<'w, T> {
        Guard { inner, level: self }
    }

    #[inline]
    pub(super) fn inside_container<E: de::Error>(self) -> Result<Self, E> {
        let state = self.state.checked_sub(ONE_LEVEL).ok_or_else(|| self.too_deep())?;
        Ok(Self { state: state & !IN_KEY, ..self })
    }

    #[inline]
    pub(super) fn inside_wrapper<E: de::Error>(self) -> Result<Self, E> {
        if self.state % ONE_LEVEL < ONE_WRAPPER {
            return Err(self.too_deep());
        }
        Ok(Self { state: self.state - ONE_WRAPPER, ..self })
    }

    /// The level from which the fields of a tuple or struct variant are entered: with its enum,
    /// such a variant is one level.
    pub(super) fn of_variant(self) -> Self {
        Self { state: self.state + ONE_LEVEL, ..self }
    }

    #[inline]
    pub(super) fn count_item<E: de::Error>(self) -> Result<(), E> {
        let left = self.watch.items_left.get().checked_sub(1);
        let refuse = || self.refuse(format_args!("the message counts more items than it holds"));
        self.watch.items_left.set(left.ok_or_else(refuse)?);
        Ok(())
    }

    #[cold]
    fn too_deep<E: de::Error>(self) -> E {
        let limit = self.watch.nesting;
        self.refuse(format_args!("nested deeper than the limit of {limit} (Limits::with_nesting)"))
    }

    #[cold]
    fn refuse<E: de::Error>(self, why: std::fmt::Arguments<'_>) -> E {
        self.watch.over_a_limit.set(true);
        E::custom(why)
    }
}

/// A seed, a deserializer or the access to an enum, with the level that it is at.
pub(crate) struct Guard<'w, T> {
    pub(super) inner: T,
    pub(super) level: Level<'w>,
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Guard<'_, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(self.level.guard(deserializer))
    }
}

macro_rules! forward {
    ($($expect:ident: $($method:ident($($argument:ident: $ty:ty),*)),*;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($argument: $ty,)* visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method($($argument,)* Visit::<_, { expect::$expect }>::new(visitor, self.level))
        }
    )*)*};
}

macro_rules! wide_integers {
    ($($method:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            let visit = Visit::<_, { expect::WIDE_INTEGER }>::new(visitor, self.level);
            if self.level.watch.abilities.wide_integers {
                return self.inner.$method(visit);
            }
            self.inner.deserialize_any(visit)
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Guard<'_, D> {
    type Error = D::Error;

    forward! {
        PLAIN: deserialize_bool(), deserialize_char(), deserialize_f64(),
            deserialize_i8(), deserialize_i16(), deserialize_i32(), deserialize_i64(),
            deserialize_u8(), deserialize_u16(), deserialize_u32(), deserialize_u64(),
            deserialize_str(), deserialize_string(), deserialize_identifier(),
            deserialize_option(), deserialize_unit(), deserialize_unit_struct(name: &'static str),
            deserialize_map(), deserialize_ignored_any(),
            deserialize_enum(name: &'static str, variants: &'static [&'static str]);
        F32: deserialize_f32();
        TUPLE: deserialize_tuple(len: usize),
            deserialize_tuple_struct(name: &'static str, len: usize);
    }

    wide_integers!(deserialize_i128, deserialize_u128);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        // What `flatten` and untagged enums buffer as bytes, `Vec<u8>` can no longer read, while
        // every type of bytes reads a list. Only a dynamic value must tell the two apart.
        if typeid::of::<V::Value>() == typeid::of::<crate::value::Value>() {
            return self
                .inner
                .deserialize_any(Visit::<_, { expect::PLAIN }>::new(visitor, self.level));
        }
        self.inner.deserialize_any(Visit::<_, { expect::LIST }>::new(visitor, self.level))
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        if name == marker::VALUE {
            let visit = Visit::<_, { expect::DYNAMIC }>::new(visitor, self.level);
            return self.inner.deserialize_newtype_struct(name, visit);
        }
        let visit = Visit::<_, { expect::PLAIN }>::new(visitor, self.level);
        self.inner.deserialize_newtype_struct(name, visit)
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        let visit = Visit::<_, { expect::LIST }>::new(visitor, self.level);
        if typeid::of::<V::Value>() == typeid::of::<Vec<u8>>() && self.level.watch.abilities.bytes {
            return self.inner.deserialize_bytes(visit);
        }
        self.inner.deserialize_seq(visit)
    }

    #[inline]
    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        let visit = Visit::<_, { expect::PLAIN }>::new(visitor, self.level);
        if self.level.watch.abilities.bytes {
            return self.inner.deserialize_bytes(visit);
        }
        // serde_json would take a string's own bytes, where the sender surely meant base64.
        self.inner.deserialize_seq(visit)
    }

    #[inline]
    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.deserialize_bytes(visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.inner.deserialize_struct(name, fields, Visit::of_struct(visitor, self.level, fields))
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}
