//! The player inside a list, a map or a variant.

use std::any::type_name;
use std::hash::BuildHasher;
use std::mem::discriminant;

use rustc_hash::FxBuildHasher;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::player::{Maker, Player, Stop};
use super::sample::{Kind, Sample};

/// Reads the name of a field or a variant, and notes which one the type took it for.
fn feed_name<'de, S: DeserializeSeed<'de>>(player: Player<'_>, seed: S) -> Result<S::Value, Stop> {
    let name = seed.deserialize(player.enter(Maker::new::<S, S::Value>()));
    if let Ok(name) = &name {
        let which = FxBuildHasher.hash_one(discriminant(name));
        player.findings.name.set((type_name::<S::Value>(), which));
    }
    player.judge(name)
}

/// The items of a list, or the keys and values of a map.
pub(super) struct Parts<'a> {
    player: Player<'a>,
    rest: &'a [Sample],
}

impl<'a> Parts<'a> {
    pub(super) fn new(player: Player<'a>, rest: &'a [Sample]) -> Self {
        Self { player, rest }
    }

    /// A format without names would read what is left as the next value.
    pub(super) fn end(&self) -> Result<(), Stop> {
        if self.rest.is_empty() { Ok(()) } else { Err(Stop::Other) }
    }

    fn next(&mut self) -> Option<Player<'a>> {
        self.rest.split_off_first().map(|sample| self.player.at(sample))
    }
}

impl<'de> SeqAccess<'de> for Parts<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        let Some(item) = self.next() else { return Ok(None) };
        item.feed(seed).map(Some)
    }
}

impl<'de> MapAccess<'de> for Parts<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        let Some(key) = self.next() else { return Ok(None) };
        feed_name(key, seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        self.next().ok_or(Stop::Other)?.feed(seed)
    }

    /// A map that asks for key and value at once lets us reach the value without a valid key.
    fn next_entry_seed<K: DeserializeSeed<'de>, V: DeserializeSeed<'de>>(
        &mut self,
        key_seed: K,
        value_seed: V,
    ) -> Result<Option<(K::Value, V::Value)>, Stop> {
        let key = match self.rest {
            [] => return Ok(None),
            [Sample::Absent, ..] => self.next().and(None),
            _ => self.next_key_seed(key_seed)?,
        };
        let value = self.next_value_seed(value_seed)?;
        Ok(Some((key.ok_or(Stop::Other)?, value)))
    }
}

pub(super) struct Variant<'a> {
    name: Player<'a>,
    content: Player<'a>,
}

impl<'a> Variant<'a> {
    pub(super) fn new(player: Player<'a>, name: &'a Sample, content: &'a Sample) -> Self {
        Self { name: player.at(name), content: player.at(content) }
    }
}

impl<'de, 'a> EnumAccess<'de> for Variant<'a> {
    type Error = Stop;
    type Variant = Player<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Player<'a>), Stop> {
        Ok((feed_name(self.name, seed)?, self.content))
    }
}

impl<'de> VariantAccess<'de> for Player<'_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        let nothing = Maker::new::<(), ()>();
        self.judge(self.enter(nothing).answer(Kind::UnitVariant, nothing).map(drop))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        self.feed(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Stop> {
        self.judge(self.enter(Maker::new::<V, V::Value>()).deserialize_tuple(length, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.judge(self.enter(Maker::new::<V, V::Value>()).deserialize_struct("", fields, visitor))
    }
}
