//! What a client sends, and what it makes of replies.

use std::sync::{Arc, Mutex};

use farcall::codec::Batch;
use farcall::{
    Builtin, CallError, Client, Code, Error, Outcome, Request, Response, Stub, Transport, Value,
};
use futures_util::future::join_all;
use serde_json::json;
use tower::util::MapRequestLayer;

use crate::service::{DemoClient, Notes, Refusal};

type Sent = Arc<Mutex<Vec<serde_json::Value>>>;

#[farcall::service(prefix = "", positional)]
trait ByPosition {
    async fn sum(&self, b: i32, a: i32, c: Option<i32>) -> i32;
}

/// A client of our own server, and the requests that it has sent.
fn watched<S: Stub<Codec = Builtin>>(notes: &Notes) -> (S, Sent) {
    let sent = Sent::default();
    let log = Arc::clone(&sent);
    let watch = MapRequestLayer::new(move |request: Request| {
        log.lock().unwrap().push(serde_json::from_slice(&request.body).unwrap());
        request
    });
    (S::over(Transport::local(notes.router())).with_codec(Builtin::JsonRpc).with_layer(watch), sent)
}

/// A client of a foreign server that answers with what `reply` makes of the request.
fn foreign(
    status: u16,
    reply: impl Fn(serde_json::Value) -> String + Clone + Send + Sync + 'static,
) -> DemoClient {
    let server = tower::service_fn(move |request: Request| {
        let mut response = Response::new(reply(serde_json::from_slice(&request.body).unwrap()));
        response.http_status = Some(status);
        response.content_type = Some("text/html".into());
        std::future::ready(Ok::<_, Error>(response))
    });
    DemoClient::over(Transport::new(server)).with_codec(Builtin::JsonRpc)
}

/// `ID` in `reply` stands for the id of the request.
fn replying(status: u16, reply: impl Into<String>) -> DemoClient {
    let reply = reply.into();
    foreign(status, move |request| reply.replace("ID", &request["id"].to_string()))
}

fn failing(error: serde_json::Value) -> DemoClient {
    replying(500, format!(r#"{{"jsonrpc":"2.0","id":ID,"error":{error}}}"#))
}

#[tokio::test]
async fn requests_name_their_arguments_and_differ_in_their_ids() {
    let notes = Notes::default();
    let (demo, sent) = watched::<DemoClient>(&notes);
    assert_eq!(demo.subtract(5, 3).await.unwrap(), 2);
    assert_eq!(demo.get_data().await.unwrap(), ("hello".into(), 5));
    demo.note(7).await.unwrap();
    assert_eq!(notes.taken(), [7]);

    let sent = sent.lock().unwrap();
    let (first, second) = (&sent[0]["id"], &sent[1]["id"]);
    assert_ne!(first, second);
    let params = json!({"minuend": 5, "subtrahend": 3});
    let expected = [
        json!({"jsonrpc": "2.0", "method": "subtract", "params": params, "id": first}),
        json!({"jsonrpc": "2.0", "method": "get_data", "id": second}),
        json!({"jsonrpc": "2.0", "method": "note", "params": {"number": 7}}),
    ];
    assert_eq!(*sent, expected);
}

#[tokio::test]
async fn a_positional_service_sends_arrays() {
    let (client, sent) = watched::<ByPositionClient>(&Notes::default());
    assert_eq!(client.sum(2, 1, Some(4)).await.unwrap(), 7);
    assert_eq!(client.sum(2, 1, None).await.unwrap(), 3);
    let params: Vec<_> = sent.lock().unwrap().iter().map(|call| call["params"].clone()).collect();
    assert_eq!(params, [json!([2, 1, 4]), json!([2, 1])]);
}

#[tokio::test]
async fn a_call_by_name_takes_a_tuple_a_map_or_nothing() {
    let (client, _) = watched::<Client>(&Notes::default());
    assert_eq!(client.call::<i32>("sum", (1, 2)).await.unwrap(), 3);
    assert_eq!(client.call::<i32>("sum", json!({"b": 1, "a": 2})).await.unwrap(), 3);
    assert_eq!(client.call::<Value>("get_data", ()).await.unwrap()[1], Value::Int(5));
    assert_eq!(client.call::<i32>("sum", 1).await.unwrap_err().code(), Code::Unencodable);
    let unknown = client.call::<i32>("product", ()).await.unwrap_err();
    assert_eq!((unknown.code(), unknown.outcome()), (Code::UnknownMethod, Outcome::NotRun));
}

#[tokio::test]
async fn errors_of_our_server_keep_their_types_and_codes() {
    let (demo, _) = watched::<DemoClient>(&Notes::default());
    let refusals = || [Refusal::Closed, Refusal::BadName("x".into()), Refusal::TooBig { limit: 1 }];
    for (sent, expected) in refusals().into_iter().zip(refusals()) {
        assert_eq!(demo.refuse(sent).await.unwrap_err().service(), Some(&expected));
    }
    assert_eq!(demo.fail(None).await.unwrap_err().code(), Code::NotFound);
    let error = demo.fail(Some(42)).await.unwrap_err();
    let fault = error.fault().unwrap();
    assert_eq!((&fault.code, error.message()), (&42.into(), "it is \"full\""));
    assert_eq!(fault.detail.as_ref().unwrap()["shelf"], Value::Int(4));
    assert_eq!(demo.count().await.unwrap_err().code(), Code::Unimplemented);
}

#[tokio::test]
async fn a_foreign_code_picks_its_variant() {
    let cases = [
        (json!({"code": 10, "message": "who?"}), Refusal::BadName("who?".into())),
        (json!({"code": 11, "message": "", "data": {"limit": 9}}), Refusal::TooBig { limit: 9 }),
        (json!({"code": 7, "message": "", "data": "Closed"}), Refusal::Closed),
    ];
    for (error, expected) in cases {
        let found = failing(error).refuse(Refusal::Closed).await.unwrap_err();
        assert_eq!(found.service(), Some(&expected));
    }
}

#[tokio::test]
async fn any_other_foreign_error_stays_a_fault() {
    let cases = [
        (11, Code::Application),
        (-32700, Code::Malformed),
        (-32600, Code::Malformed),
        (-32601, Code::UnknownMethod),
        (-32602, Code::InvalidArgument),
        (-32603, Code::Internal),
    ];
    for (number, code) in cases {
        let demo = failing(json!({"code": number, "message": "no", "data": [1]}));
        let Err(CallError::Call(error)) = demo.refuse(Refusal::Closed).await else { panic!() };
        assert_eq!((error.code(), &error.fault().unwrap().code), (code, &number.into()));
    }
}

#[tokio::test]
async fn the_body_decides_whatever_the_status_and_label() {
    let replies = [
        r#"{"result":3,"id":ID}"#,
        r#"{"jsonrpc":"2.0","result":3,"error":null,"id":"ID"}"#,
        "\u{FEFF} {\r\n \"id\": ID, \"result\": 3, \"jsonrpc\": \"2.0\"\r\n}\r\n",
    ];
    for reply in replies {
        assert_eq!(replying(500, reply).subtract(5, 2).await.unwrap(), 3, "{reply}");
    }
    let unread = r#"{"result":null,"error":{"code":-32700,"message":"eh?"},"id":null}"#;
    assert_eq!(replying(200, unread).subtract(5, 2).await.unwrap_err().code(), Code::Malformed);
}

#[tokio::test]
async fn the_reply_to_another_call_is_refused() {
    let replies = [
        r#"{"jsonrpc":"2.0","result":3,"id":-1}"#,
        r#"{"jsonrpc":"2.0","result":3,"id":null}"#,
        r#"{"jsonrpc":"2.0","result":3}"#,
        r#"{"jsonrpc":"2.0","error":{"code":10,"message":""},"id":"other"}"#,
    ];
    for reply in replies {
        let error = Error::from(replying(200, reply).refuse(Refusal::Closed).await.unwrap_err());
        assert_eq!((error.code(), error.outcome()), (Code::InvalidReply, Outcome::Unknown));
        assert!(error.message().contains("the id"), "{error}");
    }
}

#[tokio::test]
async fn what_is_no_reply_is_quoted_with_its_status() {
    for reply in ["<h1>Bad Gateway</h1>", r#"{"error":"Bad Gateway"}"#, r#"{"id":"Bad Gateway"}"#] {
        let error = replying(502, reply).notify_hello(1).await.unwrap_err();
        assert_eq!(error.code(), Code::Unavailable);
        assert!(error.message().contains("502") && error.message().contains("Bad Gateway"));
    }
}

#[tokio::test]
async fn calls_started_together_go_as_one_batch() {
    let notes = Notes::default();
    let (demo, sent) = watched::<DemoClient>(&notes);
    let demo = demo.with_layer(Batch);
    let (difference, refusal, noted) =
        tokio::join!(demo.subtract(5, 3), demo.refuse(Refusal::Closed), demo.note(7));
    assert_eq!(difference.unwrap(), 2);
    assert_eq!(refusal.unwrap_err().service(), Some(&Refusal::Closed));
    noted.unwrap();
    assert_eq!(notes.taken(), [7]);

    let sums = join_all((0..1001).map(|number| demo.sum(number, 1, None))).await;
    assert!(sums.into_iter().map(Result::unwrap).eq(1..1002));
    let sizes: Vec<_> = sent.lock().unwrap().iter().map(|r| r.as_array().map(Vec::len)).collect();
    assert_eq!(sizes, [Some(3), Some(1000), None]);
}

#[tokio::test]
async fn calls_with_other_metadata_go_apart() {
    let (demo, sent) = watched::<DemoClient>(&Notes::default());
    let demo = demo.with_layer(Batch);
    let as_user = |user| demo.sum(1, 2, None).metadata("authorization", user);
    let sums = join_all(["ada", "bob", "ada"].map(as_user)).await;
    assert!(sums.into_iter().all(|sum| sum.unwrap() == 3));
    let sizes: Vec<_> = sent.lock().unwrap().iter().map(|r| r.as_array().map(Vec::len)).collect();
    assert_eq!(sizes, [Some(2), None]);
}

#[tokio::test]
async fn replies_of_a_batch_are_matched_by_id() {
    let backwards_less_one = |batch: serde_json::Value| {
        let reply =
            |call: &serde_json::Value| json!({"id": call["id"], "result": call["params"]["a"]});
        json!([reply(&batch[2]), reply(&batch[0])]).to_string()
    };
    let demo = foreign(200, backwards_less_one).with_layer(Batch);
    let sums = join_all((0..3).map(|a| demo.sum(a, 0, None))).await;
    let sums: Vec<_> = sums.into_iter().map(|sum| sum.map_err(|error| error.code())).collect();
    assert_eq!(sums, [Ok(0), Err(Code::InvalidReply), Ok(2)]);
}
