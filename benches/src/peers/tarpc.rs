//! tarpc with bincode, no Nagle delay, and queues deep enough never to hold a call back.

use anyhow::Result;
use bytes::Bytes;
use futures_util::StreamExt;
use tarpc::context::{self, Context};
use tarpc::server::Channel;
use tarpc::tokio_serde::formats::Bincode;
use tarpc::tokio_util::codec::{Framed, LengthDelimitedCodec};
use tarpc::{client, serde_transport, server};
use tokio::net::{TcpListener, TcpStream};

use crate::payload::{self, Item, Order};

const QUEUE: usize = 1024;

#[derive(Clone, Copy)]
pub struct Tuning {
    /// Each call gets a task, as tarpc's documentation has it. Without, they run in turn.
    pub spawns: bool,
    pub buffer_bytes: usize,
}

#[tarpc::service]
pub trait Bench {
    async fn add(a: i64, b: i64) -> i64;
    async fn order(order: Order) -> Order;
    async fn items(items: Vec<Item>) -> Vec<Item>;
    async fn blob(blob: Bytes) -> Bytes;
    async fn wait(number: i64) -> i64;
    async fn compute(seed: i64) -> i64;
}

#[derive(Clone)]
struct Handlers;

impl Bench for Handlers {
    async fn add(self, _: Context, a: i64, b: i64) -> i64 {
        a + b
    }

    async fn order(self, _: Context, order: Order) -> Order {
        order
    }

    async fn items(self, _: Context, items: Vec<Item>) -> Vec<Item> {
        items
    }

    async fn blob(self, _: Context, blob: Bytes) -> Bytes {
        blob
    }

    async fn wait(self, _: Context, number: i64) -> i64 {
        tokio::task::yield_now().await;
        number
    }

    async fn compute(self, _: Context, seed: i64) -> i64 {
        payload::compute(seed)
    }
}

super::impl_client!(BenchClient, context::current());

fn framed(stream: TcpStream, tuning: Tuning) -> Result<Framed<TcpStream, LengthDelimitedCodec>> {
    stream.set_nodelay(true)?;
    Ok(Framed::with_capacity(stream, LengthDelimitedCodec::new(), tuning.buffer_bytes))
}

pub async fn serve(tuning: Tuning) -> Result<()> {
    let listener = TcpListener::bind(super::LOOPBACK).await?;
    println!("{}", listener.local_addr()?);
    loop {
        let transport =
            serde_transport::new(framed(listener.accept().await?.0, tuning)?, Bincode::default());
        let channel = server::Config { pending_response_buffer: QUEUE }.channel(transport);
        tokio::spawn(channel.execute(Handlers.serve()).for_each(move |call| async move {
            if tuning.spawns {
                tokio::spawn(call);
            } else {
                call.await;
            }
        }));
    }
}

pub async fn connect(address: &str, tuning: Tuning) -> Result<BenchClient> {
    let transport = serde_transport::new(
        framed(TcpStream::connect(address).await?, tuning)?,
        Bincode::default(),
    );
    let mut config = client::Config::default();
    config.pending_request_buffer = QUEUE;
    Ok(BenchClient::new(config, transport).spawn())
}
