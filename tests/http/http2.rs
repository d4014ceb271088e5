//! HTTP/2: exact outcomes, pings, cancellation and shutdown.

use std::future::poll_fn;
use std::time::Duration;

use farcall::{Bytes, Code, Error, Limits, Outcome};
use futures_util::future::join_all;
use h2::Reason;
use tokio::io::AsyncReadExt;
use tokio::join;
use tokio::task::JoinSet;

use crate::lab::{Running, client, http2};
use crate::script::{Script, Wire, reply};

const HEADERS: u8 = 1;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const GOAWAY: u8 = 7;
const ACK: u8 = 1;

fn verdict<T: std::fmt::Debug>(result: Result<T, Error>) -> (Code, Outcome) {
    let error = result.unwrap_err();
    (error.code(), error.outcome())
}

/// A frame of the connection itself.
fn frame(kind: u8, flags: u8, payload: &[u8]) -> Vec<u8> {
    [&[0, 0, payload.len().try_into().unwrap(), kind, flags, 0, 0, 0, 0], payload].concat()
}

/// Accepts a connection and answers its first ping, then reads until `calls` have begun.
async fn take_calls(script: &Script, mut calls: usize) -> Wire {
    let mut wire = script.accept().await;
    wire.0.read_exact(&mut [0; 24]).await.unwrap();
    wire.write(frame(SETTINGS, 0, &[])).await;
    while calls > 0 {
        let mut head = [0; 9];
        wire.0.read_exact(&mut head).await.unwrap();
        let mut payload = vec![0; u16::from_be_bytes([head[1], head[2]]).into()];
        wire.0.read_exact(&mut payload).await.unwrap();
        match head[3] {
            PING => wire.write(frame(PING, ACK, &payload)).await,
            HEADERS => calls -= 1,
            _ => {}
        }
    }
    wire
}

#[tokio::test]
async fn only_calls_beyond_the_last_stream_of_a_goaway_did_not_run() {
    for reason in [0, 2] {
        let script = Script::start().await;
        let lab = client(&script.url(), &http2());
        let server = async {
            let mut wire = take_calls(&script, 2).await;
            wire.write(frame(GOAWAY, 0, &[0, 0, 0, 1, 0, 0, 0, reason])).await;
            tokio::io::AsyncWriteExt::shutdown(&mut wire.0).await.unwrap();
            wire
        };
        let (first, second, _wire) = join!(biased; lab.add(1, 1), lab.add(2, 2), server);
        assert_eq!(verdict(first), (Code::Unavailable, Outcome::Unknown));
        assert_eq!(verdict(second), (Code::Unavailable, Outcome::NotRun));
    }
}

#[tokio::test]
async fn only_a_refused_stream_did_not_run() {
    let script = Script::start().await;
    let lab = client(&script.url(), &http2());
    tokio::spawn(async move {
        let handshake = h2::server::handshake(script.accept().await.0);
        let mut connection: h2::server::Connection<_, Bytes> = handshake.await.unwrap();
        for reason in [Reason::REFUSED_STREAM, Reason::INTERNAL_ERROR, Reason::NO_ERROR] {
            connection.accept().await.unwrap().unwrap().1.send_reset(reason);
        }
        poll_fn(|cx| connection.poll_closed(cx)).await
    });
    for outcome in [Outcome::NotRun, Outcome::Unknown, Outcome::Unknown] {
        assert_eq!(verdict(lab.add(2, 3).await), (Code::Unavailable, outcome));
    }
}

#[tokio::test]
async fn no_call_is_risked_on_a_server_without_http2() {
    let script = Script::start().await;
    let lab = client(&script.url(), &http2());
    let error = script.answer(lab.add(2, 3), reply(505, "", "")).await.0.unwrap_err();
    assert_eq!(error.outcome(), Outcome::NotRun);
    assert!(error.message().contains("did not answer in HTTP/2"), "{error}");
}

#[tokio::test]
async fn pings_notice_a_server_that_has_gone_silent() {
    let script = Script::start().await;
    let soon = Duration::from_millis(20);
    let lab = client(&script.url(), &http2().with_keep_alive(soon, soon));
    let (sum, _wire) = join!(lab.add(2, 3), take_calls(&script, 1));
    assert_eq!(verdict(sum), (Code::Unavailable, Outcome::Unknown));
}

#[tokio::test]
async fn cancelling_many_calls_drops_their_handlers_and_keeps_the_connection() {
    let server = Running::start().await;
    let lab = server.client(&http2());
    let address = lab.address().await.unwrap();
    let mut calls = JoinSet::new();
    for lab in vec![lab.clone(); 500] {
        calls.spawn(async move { lab.hold_idempotent().await });
    }
    server.probes.started.wait(500).await;
    drop(calls);
    server.probes.ended.wait(500).await;
    assert_eq!(lab.address().await.unwrap(), address);
}

#[tokio::test]
async fn calls_beyond_the_limit_wait_their_turn() {
    let limits = Limits::default().with_calls_in_flight(3);
    let server = Running::with(|server| server.limits(limits)).await;
    let (lab, probes) = (server.client(&http2()), &server.probes);
    let calls = join_all((0..20).map(|_| lab.hold_oneway().into_future()));
    let (results, ()) = join!(calls, async {
        probes.started.wait(3).await;
        for _ in 3..20 {
            assert_eq!(probes.started.unseen(), 0);
            probes.released.add(1);
            probes.started.wait(1).await;
        }
    });
    assert!(results.iter().all(Result::is_ok), "{results:?}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_shutdown_under_load_leaves_no_call_in_doubt() {
    for _ in 0..10 {
        let server = Running::start().await;
        let (lab, probes) = (server.client(&http2()), server.probes.clone());
        let mut callers = JoinSet::new();
        for lab in vec![lab; 32] {
            callers.spawn(async move {
                for answered in 0..1_000_000 {
                    if let refused @ Err(_) = lab.add(2, 3).await {
                        assert_eq!(verdict(refused), (Code::Unavailable, Outcome::NotRun));
                        return answered;
                    }
                }
                panic!("the server never stopped");
            });
        }
        probes.started.wait(200).await;
        server.shut_down().await.unwrap().unwrap();
        let answered: usize = callers.join_all().await.iter().sum();
        assert_eq!(answered, 200 + probes.started.unseen());
    }
}
