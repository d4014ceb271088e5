//! The guard on the way in: the items, fields, entries and variants of a container.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::U64Deserializer;
use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::KeyFromText;
use super::de::{Guard, Level};
use super::visit::{Visit, expect};

/// The items of a list, which are `COUNTED`, or of a tuple or a struct without names.
pub(super) struct Items<'w, A, const COUNTED: bool> {
    inner: A,
    level: Level<'w>,
    names: &'static [&'static str],
    index: usize,
}

impl<'w, A, const COUNTED: bool> Items<'w, A, COUNTED> {
    #[inline]
    pub(super) fn new(inner: A, level: Level<'w>, names: &'static [&'static str]) -> Self {
        Self { inner, level, names, index: 0 }
    }
}

impl<'de, A: SeqAccess<'de>, const COUNTED: bool> SeqAccess<'de> for Items<'_, A, COUNTED> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if COUNTED {
            self.level.count_item()?;
        }
        let (index, watch) = (self.index, self.level.watch);
        self.index += 1;
        // `map_err` would copy every item once more.
        let item = self.inner.next_element_seed(self.level.guard(seed));
        if item.is_err() {
            match self.names.get(index) {
                Some(name) => watch.failed_at(*name, ()),
                None => watch.failed_at_index(index, ()),
            }
        }
        item
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

/// The named fields of a struct.
pub(super) struct Fields<'w, 'de, A> {
    inner: A,
    level: Level<'w>,
    name: Cow<'de, str>,
}

impl<'w, A> Fields<'w, '_, A> {
    #[inline]
    pub(super) fn new(inner: A, level: Level<'w>) -> Self {
        Self { inner, level, name: Cow::Borrowed("") }
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Fields<'_, 'de, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_key_seed(Name { seed, name: &mut self.name, by_index: false })
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let value = self.inner.next_value_seed(self.level.guard(seed));
        if value.is_err() {
            self.level.watch.failed_at(self.name.to_string(), ());
        }
        value
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

/// The entries of a map.
pub(super) struct Entries<'w, 'de, A>(Fields<'w, 'de, A>);

impl<'w, A> Entries<'w, '_, A> {
    pub(super) fn new(inner: A, level: Level<'w>) -> Self {
        Self(Fields::new(inner, level))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Entries<'_, 'de, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let Fields { inner, level, name } = &mut self.0;
        level.count_item()?;
        if !level.watch.abilities.any_keys {
            return inner.next_key_seed(Name { seed, name, by_index: false });
        }
        let key = inner.next_key_seed(level.of_key().guard(seed));
        // The two buffers change places, so that no key after the second allocates.
        let mut noted = level.watch.key.borrow_mut();
        std::mem::swap(&mut *noted, name.to_mut());
        noted.clear();
        key
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(seed)
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

/// Reads a field's or a variant's name, or a key that is text, and keeps it.
struct Name<'a, 'de, S> {
    seed: S,
    name: &'a mut Cow<'de, str>,
    /// A number may stand for the name. Where names travel, it would pick one by chance.
    by_index: bool,
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Name<'_, 'de, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for Name<'_, 'de, S> {
    type Value = S::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    #[inline]
    fn visit_borrowed_str<E: de::Error>(self, name: &'de str) -> Result<S::Value, E> {
        *self.name = Cow::Borrowed(name);
        self.seed.deserialize(KeyFromText::new(self.name))
    }

    #[inline]
    fn visit_str<E: de::Error>(self, name: &str) -> Result<S::Value, E> {
        name.clone_into(self.name.to_mut());
        self.seed.deserialize(KeyFromText::new(self.name))
    }

    #[inline]
    fn visit_u64<E: de::Error>(self, index: u64) -> Result<S::Value, E> {
        if !self.by_index {
            return Err(E::invalid_type(de::Unexpected::Unsigned(index), &self));
        }
        self.seed.deserialize(U64Deserializer::new(index))
    }
}

impl<'w, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Guard<'w, A> {
    type Error = A::Error;
    type Variant = Content<'w, 'de, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let mut name = Cow::Borrowed("");
        let by_index = !self.level.watch.abilities.names;
        let (variant, inner) = self.inner.variant_seed(Name { seed, name: &mut name, by_index })?;
        Ok((variant, Content { inner, level: self.level, name }))
    }
}

/// The content of a variant.
pub(crate) struct Content<'w, 'de, A> {
    inner: A,
    level: Level<'w>,
    /// Empty in a format without names.
    name: Cow<'de, str>,
}

impl<'w, A> Content<'w, '_, A> {
    fn read<T, E>(self, read: impl FnOnce(A, Level<'w>) -> Result<T, E>) -> Result<T, E> {
        read(self.inner, self.level).map_err(|error| match &*self.name {
            "" => error,
            name => self.level.watch.failed_at(name.to_owned(), error),
        })
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Content<'_, 'de, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.read(|inner, _| inner.unit_variant())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.read(|inner, level| inner.newtype_variant_seed(level.guard(seed)))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, A::Error> {
        self.read(|inner, level| {
            inner
                .tuple_variant(len, Visit::<_, { expect::TUPLE }>::new(visitor, level.of_variant()))
        })
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.read(|inner, level| {
            inner.struct_variant(fields, Visit::of_struct(visitor, level.of_variant(), fields))
        })
    }
}
