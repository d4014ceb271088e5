//! Streams in HTTP bodies.

use std::sync::atomic::Ordering::Relaxed;

use farcall::{Builtin, Code, Stream, Stub};
use tokio::task::JoinSet;

use crate::lab::{Bench, LabClient, Probes, Running, client, http1, http2};
use crate::script::{Script, Wire, post};

/// Items of 1 KiB: a window, a send buffer and a few chunks on their way.
const MOST_UNREAD: u64 = 512;

/// Makes calls until a hundred in a row have seen nothing produced, and gives the count of items.
async fn settle(lab: &LabClient, probes: &Probes, streams: u64) -> u64 {
    loop {
        let before = probes.produced.load(Relaxed);
        assert!(before <= streams * MOST_UNREAD, "{before} items are unread");
        for _ in 0..100 {
            assert_eq!(lab.add(2, 3).await.unwrap(), 5);
        }
        if probes.produced.load(Relaxed) == before {
            return before;
        }
    }
}

#[tokio::test]
async fn a_json_stream_is_lines_with_a_last_one_that_says_how_it_ended() {
    let server = Running::start().await;
    let error = r#"{"error":{"code":"aborted","message":"lost count","outcome":"ran"}}"#;
    for (then_fail, last) in [(false, r#"{"end":true}"#), (true, error)] {
        let request = post("/Lab/count", "", format!(r#"{{"to":2,"then_fail":{then_fail}}}"#));
        let mut wire = Wire::connect(server.address).await;
        // HTTP/1.0 has no chunks to take apart.
        let head = wire.ask(String::from_utf8(request).unwrap().replace("1.1", "1.0")).await;
        assert_eq!(head.header("Content-Type"), Some("application/jsonl"));
        assert_eq!(wire.rest().await, format!("{{\"item\":1}}\n{{\"item\":2}}\n{last}\n"));
    }
}

#[tokio::test]
async fn a_connection_is_used_again_after_a_stream() {
    let server = Running::start().await;
    let lab = server.client(&http1());
    let address = lab.address().await.unwrap();
    assert_eq!(lab.count(3, false).await.unwrap().into_vec().await.unwrap(), [1, 2, 3]);
    assert_eq!(lab.address().await.unwrap(), address);
}

#[tokio::test]
async fn a_stream_without_its_last_record_is_an_error() {
    let script = Script::start().await;
    let response =
        "HTTP/1.0 200 OK\r\nContent-Type: application/vnd.farcall.records\r\n\r\n\0\x01\0\0\x007";
    let lab = client(&script.url(), &http1());
    let mut numbers = script.answer(lab.count(9, false), response).await.0.unwrap();
    assert_eq!(numbers.next().await.unwrap().unwrap(), 7);
    assert_eq!(numbers.next().await.unwrap().unwrap_err().code(), Code::Unavailable);
}

#[tokio::test]
async fn items_flow_both_ways_at_once_without_asking_for_http2() {
    let server = Running::start().await;
    let (sender, numbers) = Stream::channel(1);
    let mut doubled = server.client(&http1()).double(numbers).await.unwrap();
    for number in 1..=3 {
        sender.send(Ok(number)).await.unwrap();
        assert_eq!(doubled.next().await.unwrap().unwrap(), number * 2);
    }
    drop(doubled);
    sender.closed().await;
}

#[tokio::test]
async fn dropping_a_stream_stops_its_producer() {
    let server = Running::start().await;
    for options in [http1(), http2()] {
        let lab = server.client(&options);
        lab.flood().await.unwrap().next().await.unwrap().unwrap();
        server.probes.ended.wait(1).await;
    }
}

#[tokio::test]
async fn a_hundred_unread_results_pause_and_stall_nothing() {
    let server = Running::start().await;
    let lab = server.client(&http2()).with_codec(Builtin::MessagePack);
    let mut floods = Vec::new();
    for _ in 0..100 {
        floods.push(lab.flood().await.unwrap());
    }
    assert!(settle(&lab, &server.probes, 100).await > 0);
    for _ in 0..2 * MOST_UNREAD {
        assert_eq!(floods[0].next().await.unwrap().unwrap().len(), 1024);
    }
}

#[tokio::test]
async fn a_hundred_unread_parameters_pause_and_stall_nothing() {
    let (server, source) = (Running::start().await, Bench::default());
    let lab = server.client(&http2()).with_codec(Builtin::MessagePack);
    let mut calls = JoinSet::new();
    for _ in 0..100 {
        let (lab, items) = (lab.clone(), source.endless());
        calls.spawn(async move { lab.hoard(items).await });
    }
    server.probes.started.wait(100).await;
    assert!(settle(&lab, &source.0, 100).await > 0);
    server.probes.released.add(100);
    assert!(calls.join_all().await.iter().all(Result::is_ok));
    source.0.ended.wait(100).await;
}
