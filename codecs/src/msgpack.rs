//! MessagePack, with structs as maps and with the text forms of dates, UUIDs and addresses.

use farcall_core::BoxError;
use farcall_core::codec::{Codec, Envelope, Message, Seed};
use rmp_serde::decode::Error::InvalidMarkerRead;
use rmp_serde::{Deserializer, Serializer};
use serde::{Deserialize, Serialize};

/// A compact codec that carries names, so that the two ends may differ in their types.
#[derive(Clone, Copy, Debug)]
pub struct MessagePack;

impl Envelope for MessagePack {
    fn name(&self) -> &'static str {
        "msgpack"
    }

    fn content_type(&self) -> &'static str {
        "application/msgpack"
    }
}

impl Codec for MessagePack {
    const ALL: &'static [Self] = &[Self];

    fn envelope(self) -> &'static dyn Envelope {
        &Self
    }

    fn encode<T: Serialize + ?Sized>(
        self,
        value: &T,
        _: &Message<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), BoxError> {
        // Serde reads what `flatten` has buffered as human-readable, so it must be written so.
        Ok(value.serialize(&mut Serializer::new(out).with_struct_map().with_human_readable())?)
    }

    fn decode<T>(self, seed: impl Seed<T>, _: &Message<'_>, body: &[u8]) -> Result<T, BoxError> {
        let mut deserializer = Deserializer::from_read_ref(body).with_human_readable();
        // The seed keeps the limit that the user has set.
        deserializer.set_max_depth(u16::MAX.into());
        let value = seed.deserialize(&mut deserializer)?;
        // This deserializer does not tell its position, but only at the end can it read no marker.
        match u8::deserialize(&mut deserializer) {
            Err(InvalidMarkerRead(_)) => Ok(value),
            _ => Err("bytes are left over after the value".into()),
        }
    }
}
