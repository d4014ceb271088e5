//! The examples in section 7 of the specification.

use serde_json::{Value, json};

use crate::service::{Notes, post};

fn result(id: impl Into<Value>, result: impl Into<Value>) -> Value {
    json!({"jsonrpc": "2.0", "result": result.into(), "id": id.into()})
}

fn error(id: impl Into<Value>, code: i32) -> Value {
    json!({"jsonrpc": "2.0", "error": {"code": code}, "id": id.into()})
}

/// The wording of a message is a server's own.
fn remove_messages(reply: &mut Value) {
    if let Some(batch) = reply.as_array_mut() {
        batch.iter_mut().for_each(remove_messages);
    } else if let Some(Value::Object(error)) = reply.get_mut("error") {
        assert!(error.remove("message").unwrap().is_string());
    }
}

async fn check(notes: &Notes, request: &str, expected: Value) {
    let mut reply = post(&notes.router(), request).await;
    remove_messages(&mut reply);
    assert_eq!(reply, expected, "{request}");
}

#[tokio::test]
async fn single_calls() {
    let cases = [
        (r#"{"jsonrpc": "2.0", "method": "subtract", "params": [42, 23], "id": 1}"#, result(1, 19)),
        (
            r#"{"jsonrpc": "2.0", "method": "subtract", "params": [23, 42], "id": 2}"#,
            result(2, -19),
        ),
        (
            r#"{"jsonrpc": "2.0", "method": "subtract", "params": {"subtrahend": 23, "minuend": 42}, "id": 3}"#,
            result(3, 19),
        ),
        (r#"{"jsonrpc": "2.0", "method": "foobar"}"#, Value::Null),
        (r#"{"jsonrpc": "2.0", "method": "foobar", "id": "1"}"#, error("1", -32601)),
        (r#"{"jsonrpc": "2.0", "method": "foobar, "params": "bar", "baz]"#, error((), -32700)),
        (r#"{"jsonrpc": "2.0", "method": 1, "params": "bar"}"#, error((), -32600)),
    ];
    for (request, expected) in cases {
        check(&Notes::default(), request, expected).await;
    }
}

#[tokio::test]
async fn broken_batches() {
    let invalid = || error((), -32600);
    let cases = [
        (
            r#"[{"jsonrpc": "2.0", "method": "sum", "params": [1,2,4], "id": "1"}, {"jsonrpc": "2.0", "method"]"#,
            error((), -32700),
        ),
        ("[]", invalid()),
        ("[1]", json!([invalid()])),
        ("[1,2,3]", json!([invalid(), invalid(), invalid()])),
    ];
    for (request, expected) in cases {
        check(&Notes::default(), request, expected).await;
    }
}

#[tokio::test]
async fn a_mixed_batch() {
    let request = r#"[
        {"jsonrpc": "2.0", "method": "sum", "params": [1,2,4], "id": "1"},
        {"jsonrpc": "2.0", "method": "notify_hello", "params": [7]},
        {"jsonrpc": "2.0", "method": "subtract", "params": [42,23], "id": "2"},
        {"foo": "boo"},
        {"jsonrpc": "2.0", "method": "foo.get", "params": {"name": "myself"}, "id": "5"},
        {"jsonrpc": "2.0", "method": "get_data", "id": "9"}
    ]"#;
    let data = result("9", json!(["hello", 5]));
    let expected =
        json!([result("1", 7), result("2", 19), error((), -32600), error("5", -32601), data]);
    let notes = Notes::default();
    check(&notes, request, expected).await;
    assert_eq!(notes.taken(), [7]);
}

#[tokio::test]
async fn a_batch_of_notifications_has_no_reply() {
    let request = r#"[
        {"jsonrpc": "2.0", "method": "notify_sum", "params": [1,2,4]},
        {"jsonrpc": "2.0", "method": "notify_hello", "params": [7]}
    ]"#;
    let notes = Notes::default();
    check(&notes, request, Value::Null).await;
    assert_eq!(notes.taken(), [7]);
}
