//! Farcall as a user gets it: the generated client and server, with no setting changed.

use anyhow::Result;
use bytes::Bytes;

use crate::payload::{self, Item, Order};

#[farcall::service]
pub trait Bench {
    async fn add(&self, a: i64, b: i64) -> i64;
    async fn order(&self, order: Order) -> Order;
    async fn items(&self, items: Vec<Item>) -> Vec<Item>;
    async fn blob(&self, blob: Bytes) -> Bytes;
    async fn wait(&self, number: i64) -> i64;
    async fn compute(&self, seed: i64) -> i64;
}

struct Handlers;

impl Bench for Handlers {
    async fn add(&self, a: i64, b: i64) -> i64 {
        a + b
    }

    async fn order(&self, order: Order) -> Order {
        order
    }

    async fn items(&self, items: Vec<Item>) -> Vec<Item> {
        items
    }

    async fn blob(&self, blob: Bytes) -> Bytes {
        blob
    }

    async fn wait(&self, number: i64) -> i64 {
        tokio::task::yield_now().await;
        number
    }

    async fn compute(&self, seed: i64) -> i64 {
        payload::compute(seed)
    }
}

super::impl_client!(BenchClient);

pub async fn serve() -> Result<()> {
    let server =
        farcall::Server::new().service(BenchServer::new(Handlers)).bind(super::LOOPBACK).await?;
    println!("{}", server.address());
    Ok(server.run().await?)
}
