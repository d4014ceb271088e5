//! Learning the shape of a type from its `Deserialize`, with no derive of ours.
//!
//! A `sample` is a value in serde's data model, which the `player` feeds to a type. One that
//! leads to a hole tells what the type asks for there, so the `graph` is explored without a single
//! valid value. `sampling` then finds valid ones where it can: they open the later items of a
//! tuple, show which fields are required, and let the `proof` compare with `Serialize`, as seen by
//! the `recorder`. A user's type is compiled only for the player and the recorder.

mod access;
mod blame;
mod describe;
mod graph;
mod names;
mod player;
mod proof;
mod quiet;
mod recorder;
mod sample;
mod sampling;

use std::any::TypeId;
use std::marker::PhantomData;

pub(super) use describe::Catalog;
use player::{Player, Stop};
pub(super) use proof::Prover;
use recorder::{Recorder, Recording};
use serde::de::DeserializeOwned;
use serde::{Deserializer, Serialize};

/// A type to trace.
#[derive(Clone, Copy, Debug)]
pub(super) struct Root {
    pub(super) id: TypeId,
    /// Reads a value, and writes it again if the type can.
    echo: fn(Player<'_>) -> Result<Option<Recording>, Stop>,
}

impl Root {
    pub(super) fn of<T: Serialize + DeserializeOwned>() -> Self {
        Self {
            id: typeid::of::<T>(),
            echo: |player| {
                let recorder = Recorder { human_readable: player.is_human_readable() };
                player.feed(PhantomData::<T>).map(|value| Some(value.serialize(recorder)))
            },
        }
    }

    pub(super) fn read_only<T: DeserializeOwned>() -> Self {
        Self { id: typeid::of::<T>(), echo: |player| player.feed(PhantomData::<T>).map(|_| None) }
    }
}
