//! The service that the cases call.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use farcall::{Bytes, Code, Context, Error, Stream};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::sync::{Semaphore, mpsc};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Order {
    pub(crate) id: i64,
    pub(crate) note: Option<String>,
    pub(crate) created: jiff::Timestamp,
    pub(crate) items: Vec<Item>,
    pub(crate) grid: Vec<Vec<u16>>,
    pub(crate) by_number: BTreeMap<i32, State>,
    pub(crate) scan: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Item {
    pub(crate) sku: String,
    pub(crate) price: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum State {
    Open,
    Held(String),
    Sent { parcels: u8 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum LabError {
    DivideByZero { dividend: i32 },
}

/// Only a codec with names can carry it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
pub(crate) enum Tagged {
    Circle { radius: f64 },
}

/// bincode can carry it only while the note is there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Line {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<String>,
    pub(crate) number: u8,
}

#[farcall::service]
pub(crate) trait Lab {
    async fn add(&self, a: i32, b: i32) -> i32;
    async fn nothing(&self);
    async fn echo(&self, order: &Order) -> Order;
    async fn tagged(&self, shape: Tagged) -> Tagged;
    async fn reverse(&self, bytes: &[u8]) -> Vec<u8>;
    async fn repeat(&self, character: u32, times: usize) -> String;
    async fn divide(&self, a: i32, b: i32) -> Result<i32, LabError>;
    async fn deny(&self, cx: &Context) -> Result<(), Error>;
    async fn panic(&self);
    async fn greet(&self, cx: &Context) -> String;
    async fn has_peer(&self, cx: &Context) -> bool;
    async fn seconds_left(&self, cx: &Context) -> Option<f64>;
    /// Waits at the gate.
    async fn wait(&self) -> bool;
    /// Waits for its cancellation, and then at the gate.
    async fn outlast(&self, cx: &Context);
    #[farcall(idempotent)]
    async fn hang(&self);
    #[farcall(oneway)]
    async fn note(&self, text: String);

    async fn count(&self, to: u32, then_fail: bool) -> Stream<u32>;
    async fn lines(&self) -> Stream<Line>;
    async fn panic_later(&self) -> Stream<u32>;
    async fn endless(&self, item_bytes: usize) -> Stream<Bytes>;
    async fn stall(&self) -> Stream<u32>;
    async fn fed_by_a_task(&self, cx: &Context) -> Stream<u32>;
    async fn sum(&self, start: u64, numbers: Stream<u32>) -> Result<u64, Error>;
    async fn double(&self, numbers: Stream<u32>) -> Stream<u32>;
}

/// The same service as a client with other ideas of it has it.
#[farcall::service(name = "Lab")]
pub(crate) trait Mistaken {
    async fn missing(&self);
    async fn echo(&self, order: WrongOrder);
}

#[derive(Serialize, Deserialize)]
pub(crate) struct WrongOrder {
    pub(crate) items: Vec<WrongItem>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct WrongItem {
    pub(crate) sku: String,
    pub(crate) price: String,
}

/// Tells the test what its handlers do.
pub(crate) struct Bench {
    pub(crate) events: mpsc::UnboundedSender<String>,
    pub(crate) gate: Semaphore,
    pub(crate) bytes_produced: Arc<AtomicUsize>,
}

struct SaysDropped(mpsc::UnboundedSender<String>);

impl Drop for SaysDropped {
    fn drop(&mut self) {
        let _ = self.0.send("dropped".into());
    }
}

impl Bench {
    fn say(&self, event: &str) {
        let _ = self.events.send(event.into());
    }

    async fn pass_gate(&self) {
        self.gate.acquire().await.unwrap().forget();
    }
}

impl Lab for Bench {
    async fn add(&self, a: i32, b: i32) -> i32 {
        a + b
    }

    async fn nothing(&self) {
        self.say("nothing");
    }

    async fn echo(&self, order: &Order) -> Order {
        order.clone()
    }

    async fn tagged(&self, shape: Tagged) -> Tagged {
        shape
    }

    async fn reverse(&self, bytes: &[u8]) -> Vec<u8> {
        bytes.iter().rev().copied().collect()
    }

    async fn repeat(&self, character: u32, times: usize) -> String {
        char::from_u32(character).unwrap().to_string().repeat(times)
    }

    async fn divide(&self, a: i32, b: i32) -> Result<i32, LabError> {
        a.checked_div(b).ok_or(LabError::DivideByZero { dividend: a })
    }

    async fn deny(&self, cx: &Context) -> Result<(), Error> {
        cx.set_reply_metadata("x-reason", "closed")?;
        // A handler cannot claim that it did not run.
        Err(Error::not_run(Code::PermissionDenied, "not <today> & not \"you\""))
    }

    async fn panic(&self) {
        tokio::task::yield_now().await;
        std::panic::resume_unwind(Box::new("a secret of the server"));
    }

    async fn greet(&self, cx: &Context) -> String {
        cx.set_reply_metadata("x-greeted", "once").unwrap();
        ["x-tenant", "x-user"].map(|name| cx.metadata().get(name).unwrap_or("-")).join(" ")
    }

    async fn has_peer(&self, cx: &Context) -> bool {
        cx.peer().is_some_and(|peer| peer.address.is_some() || peer.user_id.is_some())
    }

    async fn seconds_left(&self, cx: &Context) -> Option<f64> {
        cx.time_left().map(|left| left.as_secs_f64())
    }

    async fn wait(&self) -> bool {
        self.say("started");
        self.pass_gate().await;
        true
    }

    async fn outlast(&self, cx: &Context) {
        self.say("started");
        cx.cancelled().await;
        self.say("cancelled");
        self.pass_gate().await;
        self.say("finished");
    }

    async fn hang(&self) {
        let _guard = SaysDropped(self.events.clone());
        self.say("started");
        std::future::pending().await
    }

    async fn note(&self, text: String) {
        self.pass_gate().await;
        self.say(&text);
    }

    async fn count(&self, to: u32, then_fail: bool) -> Stream<u32> {
        let failure = then_fail.then(|| Err(Error::new(Code::Aborted, "out of numbers")));
        Stream::new(stream::iter((0..to).map(Ok).chain(failure)))
    }

    async fn lines(&self) -> Stream<Line> {
        Stream::iter([Line { note: Some("a".into()), number: 1 }, Line { note: None, number: 2 }])
    }

    async fn panic_later(&self) -> Stream<u32> {
        let item = |number| match number {
            0 => 0,
            _ => std::panic::resume_unwind(Box::new("a secret of the server")),
        };
        Stream::iter((0..2).map(item))
    }

    async fn endless(&self, item_bytes: usize) -> Stream<Bytes> {
        let (guard, produced) =
            (SaysDropped(self.events.clone()), Arc::clone(&self.bytes_produced));
        Stream::iter(std::iter::repeat_with(move || {
            let _held = &guard;
            produced.fetch_add(item_bytes, SeqCst);
            vec![7; item_bytes].into()
        }))
    }

    async fn stall(&self) -> Stream<u32> {
        let guard = SaysDropped(self.events.clone());
        Stream::new(stream::iter([1]).chain(stream::pending()).map(move |number| {
            let _held = &guard;
            Ok(number)
        }))
    }

    async fn fed_by_a_task(&self, cx: &Context) -> Stream<u32> {
        let (cx, guard, (sender, numbers)) =
            (cx.clone(), SaysDropped(self.events.clone()), Stream::channel(1));
        tokio::spawn(async move {
            let _held = (guard, sender);
            cx.cancelled().await;
        });
        numbers
    }

    async fn sum(&self, start: u64, numbers: Stream<u32>) -> Result<u64, Error> {
        Ok(start + numbers.into_vec().await?.into_iter().map(u64::from).sum::<u64>())
    }

    async fn double(&self, numbers: Stream<u32>) -> Stream<u32> {
        Stream::new(numbers.map(|number| Ok(number? * 2)))
    }
}
