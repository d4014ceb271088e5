//! bincode 1: little-endian, fixed-width integers and 64-bit lengths.
//!
//! The crate is no longer maintained, so only this module names it, and tests pin its bytes.

use bincode::Options;
use farcall_core::BoxError;
use farcall_core::codec::{Abilities, Codec, Envelope, Message, Seed};
use serde::Serialize;

/// The fastest codec. It carries no names, so both ends must agree on a method's fingerprint.
#[derive(Clone, Copy, Debug)]
pub struct Bincode;

fn options() -> impl Options {
    bincode::options().with_fixint_encoding().reject_trailing_bytes()
}

impl Envelope for Bincode {
    fn name(&self) -> &'static str {
        "bincode"
    }

    fn content_type(&self) -> &'static str {
        "application/x-bincode"
    }

    fn abilities(&self) -> Abilities {
        let mut abilities = Abilities::BINARY;
        abilities.names = false;
        abilities.nested_options = true;
        abilities.wide_integers = true;
        abilities
    }
}

impl Codec for Bincode {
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
        Ok(options().serialize_into(out, value)?)
    }

    fn decode<T>(self, seed: impl Seed<T>, _: &Message<'_>, body: &[u8]) -> Result<T, BoxError> {
        Ok(options().deserialize_seed(seed, body)?)
    }
}
