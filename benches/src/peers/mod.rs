//! The frameworks, each with the same six methods.

mod farcall;
mod tarpc;

use anyhow::Result;
use bytes::Bytes;

use self::tarpc::Tuning;
use crate::load::{self, Figures};
use crate::payload::{Item, Order};
use crate::table::Row;

const LOOPBACK: &str = "127.0.0.1:0";

/// One connection. Each caller has a clone.
pub trait Client: Clone + Send + Sync + 'static {
    fn add(&self, a: i64, b: i64) -> impl Future<Output = Result<i64>> + Send;
    fn order(&self, order: Order) -> impl Future<Output = Result<Order>> + Send;
    fn items(&self, items: Vec<Item>) -> impl Future<Output = Result<Vec<Item>>> + Send;
    fn blob(&self, blob: Bytes) -> impl Future<Output = Result<Bytes>> + Send;
    /// The handler yields to the runtime once.
    fn wait(&self, number: i64) -> impl Future<Output = Result<i64>> + Send;
    fn compute(&self, seed: i64) -> impl Future<Output = Result<i64>> + Send;
}

/// Implements [`Client`] by a generated client, giving each call any leading arguments.
macro_rules! impl_client {
    ($client:ty $(, $first:expr)?) => {
        impl $crate::peers::Client for $client {
            async fn add(&self, a: i64, b: i64) -> Result<i64> {
                Ok(self.add($($first,)? a, b).await?)
            }
            async fn order(&self, order: Order) -> Result<Order> {
                Ok(self.order($($first,)? order).await?)
            }
            async fn items(&self, items: Vec<Item>) -> Result<Vec<Item>> {
                Ok(self.items($($first,)? items).await?)
            }
            async fn blob(&self, blob: Bytes) -> Result<Bytes> {
                Ok(self.blob($($first,)? blob).await?)
            }
            async fn wait(&self, number: i64) -> Result<i64> {
                Ok(self.wait($($first,)? number).await?)
            }
            async fn compute(&self, seed: i64) -> Result<i64> {
                Ok(self.compute($($first,)? seed).await?)
            }
        }
    };
}
use impl_client;

#[derive(Clone, Copy)]
pub enum Contender {
    Farcall,
    Tarpc(Tuning),
}

impl Contender {
    /// Farcall comes first. Each row reports the best of the rest.
    pub const ALL: [Self; 4] = [
        Self::Farcall,
        Self::Tarpc(Tuning { spawns: false, buffer_bytes: 8 << 10 }),
        Self::Tarpc(Tuning { spawns: false, buffer_bytes: 64 << 10 }),
        Self::Tarpc(Tuning { spawns: true, buffer_bytes: 8 << 10 }),
    ];

    pub fn tuning(self) -> String {
        match self {
            Self::Farcall => "defaults".into(),
            Self::Tarpc(Tuning { spawns, buffer_bytes }) => {
                format!(
                    "{}, {} KiB buffers",
                    if spawns { "spawned" } else { "inline" },
                    buffer_bytes >> 10
                )
            }
        }
    }

    /// Prints its address, and serves for ever.
    pub async fn serve(self) -> Result<()> {
        match self {
            Self::Farcall => farcall::serve().await,
            Self::Tarpc(tuning) => tarpc::serve(tuning).await,
        }
    }

    pub async fn load(self, address: &str, row: &Row) -> Result<Figures> {
        let (workload, callers) = (row.workload, row.calls_in_flight);
        match self {
            Self::Farcall => {
                load::run(farcall::BenchClient::connect(address).await?, workload, callers).await
            }
            Self::Tarpc(tuning) => {
                load::run(tarpc::connect(address, tuning).await?, workload, callers).await
            }
        }
    }
}
