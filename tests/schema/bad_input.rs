//! Bodies that do not hold what they claim, or that hold too much.

use std::collections::BTreeMap;
use std::sync::Arc;

use farcall::codec::Codec;
use farcall::{
    Builtin, Code, Error, Limits, Outcome, Request, Route, Router, Stub, Transport, Value,
};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Order {
    items: Vec<Item>,
    by_bin: BTreeMap<String, Item>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    price: std::num::NonZeroU8,
}

/// Each variant but the last is one more level, or two where it holds a collection.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Nest {
    Newtype(Box<Nest>),
    Tuple(u8, Box<Nest>),
    Struct { inner: Option<Box<Nest>> },
    List(Vec<Nest>),
    Map(BTreeMap<u8, Nest>),
    End,
}

#[derive(Serialize, Deserialize)]
struct Wrapped(Option<Box<Wrapped>>);

#[farcall::service]
trait Sink {
    async fn text(&self, _text: String) {}
    async fn bytes(&self, _bytes: Vec<u8>) {}
    async fn numbers(&self, _numbers: Vec<u64>) {}
    async fn units(&self, _units: Vec<Vec<()>>) {}
    async fn unit_map(&self, _map: BTreeMap<(), ()>) {}
    async fn wrapped(&self, _wrapped: Wrapped) {}
    async fn order(&self, #[farcall(name = "order")] _order: Order) {}
    async fn nest(&self, nest: Nest) -> Nest {
        nest
    }
    async fn dynamic(&self, value: Value) -> Value {
        value
    }
}

impl Sink for () {}

fn router() -> Router {
    Router::builder().service(SinkServer::new(())).build().unwrap()
}

async fn send(codec: Builtin, method: &str, body: &[&[u8]]) -> Result<(), Error> {
    let mut route = Route::new(format!("Sink/{method}"), codec.envelope().content_type());
    route.fingerprint = SinkServer::schema().method(method).unwrap().fingerprint.clone().ok();
    router().serve(Request::new(Arc::new(route), body.concat().into())).await.map(drop)
}

#[track_caller]
fn assert_refused<T>(reply: Result<T, Error>, code: Code, words: &str) {
    let error = reply.map(drop).expect_err(words);
    assert_eq!((error.code(), error.outcome()), (code, Outcome::NotRun), "{error}");
    assert!(error.message().contains(words), "{error}");
}

/// Runs `test` on the stack that tokio gives a worker.
fn on_a_small_stack(test: impl AsyncFnOnce() + Send + 'static) {
    let run = || {
        tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .build()
            .unwrap()
            .block_on(test())
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[tokio::test]
async fn false_lengths() {
    for method in ["text", "bytes", "numbers"] {
        for length in [4, 1 << 40, 1 << 60, u64::MAX] {
            let reply = send(Builtin::Bincode, method, &[&length.to_le_bytes(), b"xyz"]).await;
            assert_refused(reply, Code::InvalidArgument, &format!("at `_{method}"));
        }
    }
    for (method, marker) in [("text", 0xdb), ("bytes", 0xc6), ("numbers", 0xdd)] {
        let reply =
            send(Builtin::MessagePack, method, &[&[0x91, marker], &[0xff; 4], b"xyz"]).await;
        assert_refused(reply, Code::InvalidArgument, &format!("at `_{method}"));
    }
}

#[tokio::test]
async fn a_messagepack_extension_is_no_list() {
    let timestamp = b"\x91\xd6\xff\0\0\0\x01";
    assert_refused(
        send(Builtin::MessagePack, "dynamic", &[timestamp]).await,
        Code::InvalidArgument,
        "extension",
    );
}

#[tokio::test]
async fn trailing_bytes() {
    let bodies: [(_, &[u8]); 3] = [
        (Builtin::Bincode, b"\x01\0\0\0\0\0\0\0a"),
        (Builtin::MessagePack, b"\x91\xa1a"),
        (Builtin::Json, b"[\"a\"]"),
    ];
    for (codec, body) in bodies {
        send(codec, "text", &[body]).await.unwrap();
        for extra in [b"\0", b"1", b"\xc0", b"\xc1", b"\xcd"] {
            assert_refused(
                send(codec, "text", &[body, extra]).await,
                Code::InvalidArgument,
                "Sink.text",
            );
        }
    }
}

#[tokio::test]
async fn a_huge_count_of_nothing() {
    let (one, many, huge) = (1_u64.to_le_bytes(), 600_000_u64.to_le_bytes(), [0xff; 8]);
    send(Builtin::Bincode, "units", &[&one, &many]).await.unwrap();
    let bodies: [(_, &[&[u8]]); 3] =
        [("units", &[&one, &huge]), ("units", &[&huge, &many, &many]), ("unit_map", &[&huge])];
    for (method, body) in bodies {
        assert_refused(send(Builtin::Bincode, method, body).await, Code::TooLarge, "more items");
    }
}

#[tokio::test]
async fn an_error_names_the_path_of_its_field() {
    mod lax {
        use super::*;

        #[derive(Serialize, Deserialize)]
        pub(super) struct Order {
            pub(super) items: Vec<Item>,
            pub(super) by_bin: BTreeMap<String, Item>,
        }

        #[derive(Serialize, Deserialize)]
        pub(super) struct Item {
            pub(super) price: u8,
        }

        #[farcall::service]
        pub(super) trait Sink {
            async fn order(&self, order: Order);
        }
    }
    let item = |price| lax::Item { price };
    for codec in Builtin::ALL {
        let sink = <lax::SinkClient>::over(Transport::local(router())).with_codec(*codec);
        let order = lax::Order { items: [1, 2, 3, 0].map(item).into(), by_bin: [].into() };
        assert_refused(sink.order(order).await, Code::InvalidArgument, "`order.items[3].price`");
        let by_bin = [("A1".into(), item(1)), ("B2".into(), item(0))].into();
        let order = lax::Order { items: vec![], by_bin };
        assert_refused(sink.order(order).await, Code::InvalidArgument, "`order.by_bin.B2.price`");
    }
}

#[test]
fn nesting_is_carried_up_to_the_limit_and_no_further() {
    type Wrap = fn(Nest) -> Nest;
    let forms: [(usize, Wrap); 5] = [
        (1, |nest| Nest::Newtype(nest.into())),
        (1, |nest| Nest::Tuple(0, nest.into())),
        (1, |nest| Nest::Struct { inner: Some(nest.into()) }),
        (2, |nest| Nest::List(vec![nest])),
        (2, |nest| Nest::Map([(0, nest)].into())),
    ];
    on_a_small_stack(async move || {
        let limit = Limits::default().nesting().into();
        for codec in Builtin::ALL {
            let sink = SinkClient::local(()).with_codec(*codec);
            for (levels, wrap) in forms {
                let nest = |depth: usize| {
                    let core =
                        (0..(depth - 1) % levels).fold(Nest::End, |nest, _| forms[0].1(nest));
                    (0..(depth - 1) / levels).fold(core, |nest, _| wrap(nest))
                };
                let deepest = sink.nest(nest(limit)).await;
                assert!(
                    deepest.unwrap_or_else(|error| panic!("{codec:?}: {error}")) == nest(limit)
                );
                assert_refused(sink.nest(nest(limit + 1)).await, Code::TooLarge, "with_nesting");
            }
        }
    });
}

#[test]
fn a_dynamic_value_has_the_same_limit() {
    let forms: [fn(Value) -> Value; 2] =
        [|value| Value::List(vec![value]), |value| Value::from_iter([("in", value)])];
    on_a_small_stack(async move || {
        for codec in Builtin::ALL.iter().filter(|codec| codec.envelope().abilities().names) {
            let sink = SinkClient::local(()).with_codec(*codec);
            for wrap in forms {
                let nest = |depth| (0..depth).fold(Value::Int(1), |value, _| wrap(value));
                let deepest = sink.dynamic(nest(128)).await;
                assert!(deepest.unwrap_or_else(|error| panic!("{codec:?}: {error}")) == nest(128));
                assert_refused(sink.dynamic(nest(129)).await, Code::TooLarge, "with_nesting");
            }
        }
    });
}

#[test]
fn endless_nesting_does_not_overflow_the_stack() {
    let cases: [(_, _, &[u8], &[u8]); 10] = [
        (Builtin::Bincode, "nest", b"", b"\0\0\0\0"),
        (Builtin::Bincode, "wrapped", b"", b"\x01"),
        (Builtin::MessagePack, "nest", b"\x91", b"\x81\xa7Newtype"),
        (Builtin::MessagePack, "wrapped", b"\x91", b"\x01"),
        (Builtin::MessagePack, "dynamic", b"\x91", b"\x81"),
        (Builtin::MessagePack, "order", b"\x91\x81\xa7ignored", b"\x91"),
        (Builtin::Json, "nest", b"[", b"{\"Newtype\":"),
        (Builtin::Json, "wrapped", b"[", b"1"),
        (Builtin::Json, "dynamic", b"[", b"["),
        (Builtin::Json, "order", b"[{\"ignored\":", b"["),
    ];
    on_a_small_stack(async move || {
        for (codec, method, start, level) in cases {
            let error = send(codec, method, &[start, &level.repeat(100_000)]).await.unwrap_err();
            // serde_json skips an unknown field without recursion, and so finds the body cut short.
            let is_skipped = (codec, method) == (Builtin::Json, "order");
            let code = if is_skipped { Code::InvalidArgument } else { Code::TooLarge };
            assert_eq!(error.code(), code, "{codec:?} {method}: {error}");
        }
    });
}
