//! What a fingerprint depends on. Its values, and bincode's bytes, must never change.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use farcall::{Builtin, Bytes, Stream, Stub};
use serde::{Deserialize, Serialize};

use crate::support::{Wire, fingerprint};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    id: u64,
    note: Option<String>,
    data: Vec<u8>,
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Part {
    Gap,
    Size(f32, char),
    Stock { größe: BTreeMap<i16, bool> },
    Order(Order),
}

#[farcall::service]
trait Shop {
    async fn add(&self, a: i32, b: i32) -> i32 {
        a + b
    }
    async fn echo(&self, order: Order) -> Result<Order, String> {
        Ok(order)
    }
    async fn relay(&self, lines: Stream<String>) -> Stream<String> {
        lines
    }
}

impl Shop for () {}

/// The canonical forms, as docs/evolution.md would have one write them.
const ADD: &str = "method 6:params=1 6:result=2\nstruct 1:a=2 1:b=2\ni32\n";
const RELAY: &str = "method 6:params=1 5:items=2 7:results=2\nstruct\ntext\n";
const ECHO: &str = "\
method 6:params=1 6:result=2 5:error=3
struct 5:order=2
struct 2:id=4 4:note=5 4:data=6 5:parts=7
text
u64
option 3
list 8
list 9
u8
enum 3:Gap=10 4:Size=11 5:Stock=12 5:Order=2
unit
tuple 13 14
struct 7:größe=15
f32
char
map 16 17
i16
bool
";

fn fnv_1a(text: &str) -> u64 {
    text.bytes().fold(14_695_981_039_346_656_037, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(1_099_511_628_211)
    })
}

#[test]
fn golden_fingerprints() {
    let golden = [
        ("add", ADD, 0xa64b_741a_b214_2502),
        ("echo", ECHO, 0x3c71_c1c8_58fd_3ca9),
        ("relay", RELAY, 0x9336_70af_3a10_9b6a),
    ];
    for (method, form, value) in golden {
        assert_eq!(fnv_1a(form), value, "{method}");
        assert_eq!(ShopServer::schema().method(method).unwrap().fingerprint, Ok(value), "{method}");
    }
}

#[tokio::test]
async fn golden_bincode_bytes() {
    let wire = Wire::to(ShopServer::new(()));
    let shop = wire.client::<ShopClient>().with_codec(Builtin::Bincode);
    let stock = Part::Stock { größe: [(-2, true)].into() };
    let parts = vec![Part::Gap, Part::Size(1.5, 'é'), stock];
    let order = Order { id: 258, note: Some("hi".into()), data: vec![7, 8], parts };
    assert_eq!(shop.echo(order.clone()).await.unwrap(), order);
    let expected: &[&[u8]] = &[
        b"\x02\x01\0\0\0\0\0\0",
        b"\x01\x02\0\0\0\0\0\0\0hi",
        b"\x02\0\0\0\0\0\0\0\x07\x08",
        b"\x03\0\0\0\0\0\0\0",
        b"\0\0\0\0",
        b"\x01\0\0\0\0\0\xc0\x3f\xc3\xa9",
        b"\x02\0\0\0\x01\0\0\0\0\0\0\0\xfe\xff\x01",
    ];
    assert_eq!(wire.take_requests(), [("bincode", expected.concat().into())]);
}

#[test]
fn rust_types_with_one_layout_have_one_fingerprint() {
    #[derive(Serialize, Deserialize)]
    struct Metres(f64);
    #[derive(Serialize, Deserialize)]
    struct Chain {
        next: Option<Box<Chain>>,
    }
    #[derive(Serialize, Deserialize)]
    struct Unrolled {
        #[serde(alias = "after")]
        next: Option<Box<Chain>>,
    }
    let same = [
        (fingerprint::<Metres>(), fingerprint::<f64>()),
        (fingerprint::<Bytes>(), fingerprint::<Vec<u8>>()),
        (fingerprint::<(Vec<u16>, Vec<u16>)>(), fingerprint::<(Box<[u16]>, BTreeSet<u16>)>()),
        (fingerprint::<[u8; 2]>(), fingerprint::<(u8, u8)>()),
        (fingerprint::<HashMap<String, usize>>(), fingerprint::<BTreeMap<Box<str>, u64>>()),
        (fingerprint::<Chain>(), fingerprint::<Unrolled>()),
    ];
    for (one, other) in same {
        assert_eq!(one.unwrap(), other.unwrap());
    }
}

#[test]
fn every_difference_in_layout_shows() {
    macro_rules! of {
        ($keyword:ident $body:tt) => {{
            #[derive(Serialize, Deserialize)]
            $keyword Subject $body
            fingerprint::<Subject>()
        }};
    }
    let all = [
        of!(struct { a: u8, b: u8 }),
        of!(struct { b: u8, a: u8 }),
        of!(struct { a: u8, c: u8 }),
        of!(struct { a: u8, b: i8 }),
        of!(struct { a: u8, b: Option<u8> }),
        of!(struct { a: u8 }),
        of!(struct { a: Vec<Subject> }),
        of!(struct { a: Vec<Vec<Subject>> }),
        of!(enum { A, B }),
        of!(enum { B, A }),
        of!(enum { A, B, C }),
        of!(enum { A(u8), B }),
        of!(enum { A, B(u8) }),
        fingerprint::<(u8, u8)>(),
        fingerprint::<((u8,), u8)>(),
        fingerprint::<String>(),
        fingerprint::<Bytes>(),
        fingerprint::<BTreeMap<u8, i8>>(),
        fingerprint::<BTreeMap<i8, u8>>(),
    ];
    let distinct: HashSet<_> = all.iter().map(|found| found.clone().unwrap()).collect();
    assert_eq!(distinct.len(), all.len());
}

#[test]
fn other_methods_and_names_make_no_difference() {
    #[farcall::service]
    trait Other {
        async fn first(&self, value: farcall::Value, part: Part) -> u8;
        #[farcall(idempotent)]
        async fn mirror(&self, cx: &farcall::Context, order: &Order) -> Result<Order, String>;
    }
    let (ours, theirs) = (&ShopServer::schema().methods[1], &OtherServer::schema().methods[1]);
    assert_eq!(ours.fingerprint, theirs.fingerprint);
}
