//! `system.multicall`, served and sent.

use farcall::codec::Batch;
use farcall::{Client, Code, Limits, Request, Router, Stub, Value};
use futures_util::future::join_all;
use tower::util::MapRequestLayer;

use crate::support::*;

fn entry(method: &str, params: &[&str]) -> String {
    members(&[("params", &array(params)), ("methodName", &typed("string", method))])
}

fn multicall(entries: &[&str]) -> String {
    call("system.multicall", &[&array(entries)])
}

#[tokio::test]
async fn calls_run_in_order_and_fail_alone() {
    let (one, two) = (&typed("int", 1), &typed("int", 2));
    let request = multicall(&[
        &entry("examples.push", &[one]),
        &entry("examples.refuse", &["<value>Busy</value>"]),
        &entry("examples.pull", &[]),
        &entry("system.multicall", &[&array(&[])]),
        one,
        &members(&[("methodName", "<value>system.listMethods</value>")]),
        &entry("examples.push", &[two]),
    ]);
    let reply = post(&router(), &request.replace("><", ">\n<")).await;
    let found: Value = replying::<Client>(200, "text/xml", reply).call("any", ()).await.unwrap();
    assert_eq!((&found[0], &found[6]), (&vec![vec![1]].into(), &vec![vec![1, 2]].into()));
    let codes = [1, 2, 3, 4].map(|index| found[index]["faultCode"].as_i64().unwrap());
    assert_eq!(codes, [60, -32601, -32602, -32602]);
    assert_eq!(found[5][0][0], "examples.complain".into());
}

#[tokio::test]
async fn layers_see_each_call() {
    let (names, seen) = std::sync::mpsc::channel();
    let layer = MapRequestLayer::new(move |request: Request| {
        names.send(request.method().unwrap().full_name.clone()).unwrap();
        request
    });
    let router = Router::builder().service(service()).layer(layer).build().unwrap();
    post(&router, &multicall(&[&entry("examples.fail", &[]), &entry("system.listMethods", &[])]))
        .await;
    assert_eq!(Vec::from_iter(seen.try_iter()), ["examples.fail", "farcall.describe"]);
}

#[tokio::test]
async fn no_call_runs_if_there_are_too_many_or_the_document_is_broken() {
    let limits = Limits::default().with_batch(2);
    let router = Router::builder().service(service()).limits(limits).build().unwrap();
    let push = &*entry("examples.push", &[&typed("int", 1)]);
    assert!(post(&router, &multicall(&[push; 3])).await.contains("with_batch"));
    assert!(
        post(&router, &multicall(&[push; 2]).replace("</methodCall>", "")).await.contains("-32700")
    );

    let examples = client_of::<ExamplesClient>(router).with_layer(Batch);
    for refused in join_all([1, 2, 3].map(|number| examples.push(number))).await {
        assert_eq!(refused.unwrap_err().code(), Code::TooLarge);
    }
    assert_eq!(examples.push(4).await.unwrap(), [4]);
}

#[tokio::test]
async fn calls_started_together_go_as_one_multicall() {
    let sent = Sent::default();
    let examples = sent.watch(&client_of::<ExamplesClient>(router())).with_layer(Batch);
    let (first, refusal, joined, second) = tokio::join!(
        examples.push(1),
        examples.refuse(Refusal::TooBig { limit: 1 }),
        examples.join(Some("</param>".into()), 2, None),
        examples.push(2),
    );
    assert_eq!((first.unwrap(), second.unwrap()), (vec![1], vec![1, 2]));
    assert_eq!(refusal.unwrap_err().service(), Some(&Refusal::TooBig { limit: 1 }));
    assert_eq!(joined.unwrap(), r#"Some("</param>") 2 None"#);
    let requests = sent.taken();
    assert!(requests.len() == 1 && requests[0].contains("<methodName>system.multicall<"));
}

#[tokio::test]
async fn results_that_are_not_wrapped_are_read() {
    let one = &array(&[&typed("int", 1)]);
    let reply = result(&array(&[one, "<value>Ohio</value>", &fault_struct(60, "busy")]));
    let examples = replying::<ExamplesClient>(200, "text/xml", reply).with_layer(Batch);
    let (pushed, name, refusal) = tokio::join!(
        examples.push(1),
        examples.get_state_name(35),
        examples.refuse(Refusal::Closed)
    );
    assert_eq!((pushed.unwrap(), name.unwrap()), (vec![1], "Ohio".into()));
    assert_eq!(refusal.unwrap_err().service(), Some(&Refusal::Busy));

    let process = &array(&[&members(&[("pid", &typed("int", 7))])]);
    let client =
        replying::<Client>(200, "text/xml", result(&array(&[process, process]))).with_layer(Batch);
    for processes in join_all([(), ()].map(|()| client.call::<Vec<Value>>("all", ()))).await {
        assert_eq!(processes.unwrap(), [Value::from_iter([("pid", 7)])]);
    }
}

#[tokio::test]
async fn a_reply_that_is_not_one_result_for_each_fails_them_all() {
    let one = &*array(&[&array(&[])]);
    let cases = [
        (result(&array(&[one])), Code::InvalidReply),
        (result(&array(&[one; 3])), Code::InvalidReply),
        (fault(-32601, "no multicall here"), Code::UnknownMethod),
    ];
    for (reply, code) in cases {
        let examples = replying::<ExamplesClient>(200, "text/xml", reply).with_layer(Batch);
        for failed in join_all([1, 2].map(|number| examples.push(number))).await {
            assert_eq!(failed.unwrap_err().code(), code);
        }
    }
}
