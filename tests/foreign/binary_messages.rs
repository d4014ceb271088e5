//! Recorded MessagePack and bincode values.

use farcall::{Builtin, Code, Error, Response, Stub, Transport, Value};
use serde::{Deserialize, Serialize};

use crate::support::test_data;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Line {
    sku: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(default)]
    bin: Option<String>,
}

#[farcall::service]
trait Recorded {
    async fn line(&self) -> Line;
    async fn text(&self) -> String;
    async fn value(&self) -> Value;
}

/// A client whose every call is answered with `body`.
fn answered_with(codec: Builtin, body: Vec<u8>) -> RecordedClient {
    let answer = move |_| std::future::ready(Ok::<_, Error>(Response::new(body.clone())));
    RecordedClient::over(Transport::new(tower::service_fn(answer))).with_codec(codec)
}

fn read(path: &str) -> Vec<u8> {
    std::fs::read(test_data(path)).unwrap()
}

#[tokio::test]
async fn a_skipped_field_moves_no_other() {
    let line =
        answered_with(Builtin::MessagePack, read("field-cases/msgpack-skipped-field.bin")).line();
    assert_eq!(line.await.unwrap(), Line { sku: "A-7".into(), note: None, bin: Some("R4".into()) });
}

#[tokio::test]
async fn a_false_length_is_an_error() {
    let text = answered_with(Builtin::Bincode, read("field-cases/bincode-false-length.bin")).text();
    assert_eq!(text.await.unwrap_err().code(), Code::InvalidReply);
}

fn unhex(text: &serde_json::Value) -> Vec<u8> {
    let pairs = text.as_str().unwrap().split_terminator('-');
    pairs.map(|pair| u8::from_str_radix(pair, 16).unwrap()).collect()
}

/// Serde has no extension types, so those must be refused rather than read as something else.
#[tokio::test]
async fn every_encoding_of_the_msgpack_suite_is_read_and_every_extension_refused() {
    let suite: serde_json::Value =
        serde_json::from_slice(&read("conformance/msgpack/msgpack-test-suite.json")).unwrap();
    let mut encodings = 0;
    for case in suite.as_object().unwrap().values().flat_map(|group| group.as_array().unwrap()) {
        let (kind, given) =
            case.as_object().unwrap().iter().find(|(kind, _)| *kind != "msgpack").unwrap();
        let expected = match kind.as_str() {
            "timestamp" | "ext" => None,
            "binary" => Some(unhex(given).into()),
            "bignum" => Some(Value::Int(given.as_str().unwrap().parse().unwrap())),
            _ => Some(Value::deserialize(given).unwrap()),
        };
        for encoding in case["msgpack"].as_array().unwrap() {
            let found =
                match answered_with(Builtin::MessagePack, unhex(encoding)).value().await.ok() {
                    // The suite also spells whole numbers as floats.
                    Some(Value::Float(number)) if number.fract() == 0.0 => {
                        Some(Value::Int(number as i128))
                    }
                    found => found,
                };
            assert_eq!(found, expected, "{encoding}");
            encodings += 1;
        }
    }
    assert_eq!(encodings, 233);
}
