//! The few values that a format cannot say are refused with their path. All others are carried.

use std::collections::BTreeMap;

use farcall::codec::Codec;
use farcall::{Builtin, Code, Outcome, Stub, Value};
use serde::{Deserialize, Serialize};

const JSON: &[&str] = &["json", "jsonrpc"];
const XML: &[&str] = &["xmlrpc", "soap11", "soap12"];

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Odd {
    Double(f64),
    Single(f32),
    Text(String),
    Letter(char),
    Keyed(BTreeMap<String, u8>),
    Twice(Option<Option<u8>>),
    Unit(Option<()>),
    Wide(u128),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Order {
    items: Vec<Odd>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Flat {
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[farcall::service]
trait Desk {
    async fn echo(&self, order: Order) -> Order {
        order
    }
    async fn stored(&self) -> Order;
    async fn dynamic(&self, value: Value) -> Value {
        value
    }
    async fn flat(&self, value: Flat) -> Flat {
        value
    }
}

impl Desk for Order {
    async fn stored(&self) -> Order {
        self.clone()
    }
}

/// Sends `odd` each way in every codec, and expects a refusal from just those that `refuses` names.
async fn check(odd: Odd, refuses: impl Fn(&str) -> bool) {
    let variant = format!("{odd:?}").split('(').next().unwrap().to_owned();
    let order = Order { items: vec![Odd::Wide(0), odd] };
    for codec in Builtin::ALL {
        let (name, desk) = (codec.envelope().name(), DeskClient::local(order.clone()));
        let desk = desk.with_codec(*codec);
        let replies = [
            (desk.echo(order.clone()).await, "`order.items[1]", Outcome::NotRun),
            (desk.stored().await, "`items[1]", Outcome::Ran),
        ];
        for (reply, path, outcome) in replies {
            if !refuses(name) {
                assert_eq!(format!("{reply:?}"), format!("Ok({order:?})"), "{name}");
                continue;
            }
            let error = reply.expect_err(name);
            assert_eq!((error.code(), error.outcome()), (Code::Unencodable, outcome), "{error}");
            assert!(error.message().contains(&format!("{path}.{variant}")), "{name}: {error}");
        }
    }
}

#[tokio::test]
async fn numbers_that_are_not_finite() {
    let refuses = |codec: &str| JSON.contains(&codec) || codec == "xmlrpc";
    for number in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        check(Odd::Double(number), refuses).await;
        check(Odd::Single(number as f32), refuses).await;
    }
}

#[tokio::test]
async fn characters_that_xml_lacks() {
    let refuses = |codec: &str| XML.contains(&codec);
    for letter in ['\0', '\u{1b}', '\u{FFFF}'] {
        check(Odd::Letter(letter), refuses).await;
        check(Odd::Text(format!("a{letter}b")), refuses).await;
        check(Odd::Keyed([(letter.into(), 1)].into()), refuses).await;
    }
}

#[tokio::test]
async fn some_of_a_null() {
    check(Odd::Twice(Some(None)), |codec| codec != "bincode").await;
    check(Odd::Unit(Some(())), |codec| codec != "bincode").await;
}

#[tokio::test]
async fn their_neighbours_are_carried() {
    let neighbours = [
        Odd::Twice(None),
        Odd::Twice(Some(Some(0))),
        Odd::Unit(None),
        Odd::Double(f64::MAX),
        Odd::Single(f32::MIN),
        Odd::Wide(u128::MAX),
        Odd::Text("\t\r\n\u{7f}\u{FFFD}".into()),
    ];
    for odd in neighbours {
        check(odd, |_| false).await;
    }
}

/// Nothing tells the reader of a dynamic value what type to expect, so its text would stay text.
#[tokio::test]
async fn a_dynamic_value_never_comes_back_as_another() {
    let values = [
        Value::Int(u64::MAX.into()),
        Value::Int(i128::from(u64::MAX) + 1),
        Value::Int(i128::MIN),
        Value::Map(vec![(1.into(), 2.into())]),
        Value::from_iter([("$dateTime", "2001-02-03T04:05:06")]),
        Value::from_iter([("$base64", "AAAA")]),
    ];
    let mut changed = Vec::new();
    for codec in Builtin::ALL.iter().filter(|codec| codec.envelope().abilities().names) {
        let desk = DeskClient::local(Order { items: vec![] }).with_codec(*codec);
        for sent in &values {
            match desk.dynamic(sent.clone()).await {
                Ok(received) if received == *sent => {}
                Err(error) if error.code() == Code::Unencodable => {}
                other => changed.push(format!("{codec:?}: {sent:?} became {other:?}")),
            }
        }
    }
    assert!(changed.is_empty(), "{changed:#?}");
}

/// Serde buffers what is flattened in a form that has no dates. XML keeps its own types for them,
/// as foreign peers need, so there they arrive as text and lists.
#[tokio::test]
async fn dynamic_values_behind_flatten() {
    let values = [
        Value::from(vec![1_u8, 2]),
        Value::from(Vec::<u8>::new()),
        Value::DateTime("2001-02-03T04:05:06".into()),
        Value::Int(u64::MAX.into()),
    ];
    let sent =
        Flat { rest: ["a", "b", "c", "d"].map(String::from).into_iter().zip(values).collect() };
    for codec in Builtin::ALL {
        let abilities = codec.envelope().abilities();
        if abilities.names && !abilities.dynamic_types {
            let desk = DeskClient::local(Order { items: vec![] }).with_codec(*codec);
            assert_eq!(desk.flat(sent.clone()).await.unwrap(), sent, "{codec:?}");
        }
    }
}

/// An integer that XML-RPC lacks travels as text only where the schema says how to read it.
#[tokio::test]
async fn an_integer_beyond_the_range_of_the_format() {
    let desk = DeskClient::local(Order { items: vec![] }).with_codec(Builtin::XmlRpc);
    let flat = Flat { rest: [("count".into(), u64::MAX.into())].into() };
    let error = desk.flat(flat).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (Code::Unencodable, Outcome::NotRun));
    assert!(error.message().contains("`value.count`"), "{error}");
}
