//! What a server makes of requests beyond the specification's examples.

use std::sync::{Arc, Mutex};

use farcall::{Code, Limits, Request, Router};
use serde_json::{Value, json};
use tower::util::MapRequestLayer;

use crate::service::{DemoServer, Notes, post, post_to};

fn call(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params, "id": 1})
}

async fn reply_to(request: Value) -> Value {
    post(&Notes::default().router(), request.to_string()).await
}

fn limited(limits: Limits, notes: &Notes) -> Router {
    Router::builder().service(DemoServer::new(notes.clone())).limits(limits).build().unwrap()
}

#[tokio::test]
async fn an_id_comes_back_as_it_was_written() {
    let router = Notes::default().router();
    for id in ["0", "-7", "1.50", "123456789012345678901234567890", r#""a\u00e9\"""#, "null"] {
        let request = format!(r#"{{"id":{id},"jsonrpc":"2.0","method":"sum","params":[1,2]}}"#);
        let reply = post_to(&router, "", "application/json", request).await.unwrap();
        assert_eq!(reply.body, format!(r#"{{"jsonrpc":"2.0","result":3,"id":{id}}}"#));
    }
}

#[tokio::test]
async fn what_is_not_a_request_is_refused_with_its_id_if_it_has_one() {
    let cases = [
        (json!({"method": "get_data", "id": 4}), json!(4)),
        (json!({"jsonrpc": "1.0", "method": "get_data", "id": 4}), json!(4)),
        (json!({"jsonrpc": 2.0, "method": "get_data", "id": 4}), json!(4)),
        (json!({"jsonrpc": "2.0", "method": "get_data", "params": 1, "id": 4}), json!(4)),
        (json!({"jsonrpc": "2.0", "method": "get_data", "id": [4]}), Value::Null),
        (json!({"jsonrpc": "2.0", "method": "get_data", "id": true}), Value::Null),
        (json!("get_data"), Value::Null),
    ];
    for (request, id) in cases {
        let reply = reply_to(request.clone()).await;
        assert_eq!((&reply["error"]["code"], &reply["id"]), (&json!(-32600), &id), "{request}");
    }
    let nested = reply_to(json!([["2.0", 1, "get_data", [], null, null]])).await;
    assert_eq!(nested[0]["error"]["code"], -32600);
}

#[tokio::test]
async fn what_is_not_json_is_a_parse_error() {
    let whole = call("get_data", json!([])).to_string();
    let with_more = format!("{whole} x");
    for body in [&b""[..], b"\xFF", &whole.as_bytes()[..30], with_more.as_bytes()] {
        assert_eq!(post(&Notes::default().router(), body).await["error"]["code"], -32700);
    }
}

#[tokio::test]
async fn other_spellings_give_the_same_result() {
    let request = "\u{FEFF}\r\n {\r\n\t\"params\" : null, \"method\" : \"get\\u005fdata\",\r\n\
                   \"id\" : 1, \"jsonrpc\" : \"2.0\", \"auth\": {} }\r\n";
    for label in ["application/json-rpc", "Application/JSON; charset=utf-8"] {
        let reply = post_to(&Notes::default().router(), "RPC2", label, request).await.unwrap();
        assert_eq!(reply.body, r#"{"jsonrpc":"2.0","result":["hello",5],"id":1}"#);
    }
}

#[tokio::test]
async fn bad_arguments_name_the_field() {
    let cases = [
        (json!([1, "2"]), "`b`"),
        (json!({"a": 1}), "`b`"),
        (json!({"a": 1, "b": 2, "d": 3}), "`d`"),
        (json!([1, 2, 3, 4]), "more arguments"),
    ];
    for (params, expected) in cases {
        let error = &reply_to(call("sum", params)).await["error"];
        assert_eq!(error["code"], -32602);
        assert!(error["message"].as_str().unwrap().contains(expected), "{error}");
    }
}

#[tokio::test]
async fn errors_have_their_codes_and_data() {
    let too_big = json!({"TooBig": {"limit": 3}});
    let cases = [
        (
            call("refuse", json!([too_big])),
            json!({"code": 11, "message": "TooBig", "data": too_big}),
        ),
        (
            call("refuse", json!(["Closed"])),
            json!({"code": -32000, "message": "Closed", "data": "Closed"}),
        ),
        (
            call("fail", json!([42])),
            json!({"code": 42, "message": "it is \"full\"", "data": {"shelf": 4}}),
        ),
        (call("fail", json!([0])), json!({"code": 0, "message": "it is \"full\""})),
        (call("fail", json!([])), json!({"code": -32001, "message": "no such shelf"})),
    ];
    for (request, error) in cases {
        assert_eq!(reply_to(request).await, json!({"jsonrpc": "2.0", "error": error, "id": 1}));
    }
}

#[tokio::test]
async fn a_one_way_method_called_with_an_id_answers_null() {
    let reply = reply_to(call("note", json!([1]))).await;
    assert_eq!(reply, json!({"jsonrpc": "2.0", "result": null, "id": 1}));
}

#[tokio::test]
async fn a_stream_is_refused() {
    let reply = reply_to(call("count", json!([]))).await;
    assert!(reply["error"]["message"].as_str().unwrap().contains("stream"), "{reply}");
}

#[tokio::test]
async fn the_target_tells_bare_json_from_json_rpc() {
    let router = Notes::default().router();
    let send = async |target, body: &str| post_to(&router, target, "application/json", body).await;
    assert_eq!(send("Demo/sum", "[1,2]").await.unwrap().body, "3");
    let request = call("sum", json!([1, 2])).to_string();
    for target in ["", "RPC2", "Demo", "Demo/"] {
        let reply = send(target, &request).await.unwrap();
        assert_eq!(reply.body, r#"{"jsonrpc":"2.0","result":3,"id":1}"#);
    }
    for target in ["Demo/product", "Other"] {
        let error = send(target, &request).await.unwrap_err();
        assert_eq!(error.code(), Code::UnknownMethod);
        assert!(error.message().contains(target), "{error}");
    }
}

#[tokio::test]
async fn layers_see_each_call_of_a_batch() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let layer = MapRequestLayer::new(move |request: Request| {
        log.lock().unwrap().push(request.method().unwrap().name.clone());
        request
    });
    let router = Router::builder().service(DemoServer::new(Notes::default())).layer(layer);
    let batch = json!([call("sum", json!([1, 2])), call("get_data", json!([]))]);
    post(&router.build().unwrap(), batch.to_string()).await;
    assert_eq!(*seen.lock().unwrap(), ["sum", "get_data"]);
}

#[tokio::test]
async fn no_call_of_a_batch_over_the_limit_runs() {
    let notes = Notes::default();
    let router = limited(Limits::default().with_batch(2), &notes);
    let batch = |calls| Value::from(vec![call("notify_hello", json!([1])); calls]).to_string();
    let reply = post(&router, batch(3)).await;
    assert!(reply["error"]["message"].as_str().unwrap().contains("with_batch"), "{reply}");
    assert!(notes.taken().is_empty());
    post(&router, batch(2)).await;
    assert_eq!(notes.taken(), [1, 1]);
}

#[tokio::test]
async fn the_results_of_a_batch_share_the_limit_of_a_reply() {
    let router = limited(Limits::default().with_reply_bytes(1500), &Notes::default());
    let echo = call("echo", json!(["x".repeat(1000)]));
    let reply = post(&router, json!([echo, echo]).to_string()).await;
    assert!(reply[0]["result"].is_string());
    assert!(reply[1]["error"]["message"].as_str().unwrap().contains("with_reply_bytes"));
}

#[tokio::test]
async fn deep_nesting_is_refused() {
    let params = "[".repeat(100_000) + &"]".repeat(100_000);
    let request = format!(r#"{{"jsonrpc":"2.0","method":"echo","params":{params},"id":1}}"#);
    let reply = post(&Notes::default().router(), request).await;
    assert!(reply["error"]["message"].as_str().unwrap().contains("with_nesting"), "{reply}");
}
