//! Our client, with a scripted server.

use std::time::Duration;

use farcall::{Code, Connector, Error, KeepAlive, Outcome};
use tokio::io::AsyncWriteExt;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use crate::peer::*;

async fn failure<T: std::fmt::Debug>(call: JoinHandle<Result<T, Error>>) -> (Code, Outcome) {
    let error = call.await.unwrap().unwrap_err();
    (error.code(), error.outcome())
}

#[tokio::test(start_paused = true)]
async fn replies_find_their_callers_whatever_their_order_or_number() {
    let (mut server, shop) = Peer::server_of(Connector::new(), 1024).await;
    let first = tokio::spawn(shop.add(1, 1).timeout(Duration::from_secs(2)));
    let second = tokio::spawn(shop.add(2, 2));
    assert_eq!(
        server.expect(CALL, 1).await,
        [&2001u32.to_le_bytes()[..], br#"{"a":1,"b":1}"#].concat()
    );
    server.expect(CALL, 2).await;
    for (id, body) in [(3, b"6"), (2, b"4"), (2, b"7"), (1, b"2")] {
        server.send(REPLY, 0, id, body).await;
    }
    assert_eq!((first.await.unwrap().unwrap(), second.await.unwrap().unwrap()), (2, 4));
}

#[tokio::test(start_paused = true)]
async fn calls_past_the_servers_limit_wait_and_are_known_not_to_have_run() {
    let (mut server, shop) = Peer::server_of(Connector::new(), 1).await;
    let start = Instant::now();
    let sent = tokio::spawn(shop.wait().timeout(Duration::from_secs(9)));
    let queued = tokio::spawn(shop.wait().timeout(Duration::from_secs(3)));
    let _last = tokio::spawn(shop.wait());
    server.expect(CALL, 1).await;
    server.expect_silence().await;
    assert_eq!(failure(queued).await, (Code::DeadlineExceeded, Outcome::NotRun));
    assert_eq!(start.elapsed(), Duration::from_secs(3));
    assert_eq!(failure(sent).await, (Code::DeadlineExceeded, Outcome::Unknown));
    assert_eq!(start.elapsed(), Duration::from_secs(9));
    server.expect(CANCEL, 1).await;
    server.expect(CALL, 3).await;
}

#[tokio::test(start_paused = true)]
async fn calls_above_the_last_one_taken_did_not_run() {
    let (mut server, shop) = Peer::server_of(Connector::new(), 1024).await;
    let (taken, refused) = (tokio::spawn(shop.add(2, 3)), tokio::spawn(shop.add(2, 3)));
    server.expect(CALL, 1).await;
    server.expect(CALL, 2).await;
    server.send(CLOSING, 0, 0, &[]).await;
    server.expect(CLOSING, 0).await;
    assert_eq!(failure(tokio::spawn(shop.add(2, 3))).await, (Code::Unavailable, Outcome::NotRun));
    server.send(LAST_CALL, 0, 1, &[]).await;
    assert_eq!(failure(refused).await, (Code::Unavailable, Outcome::NotRun));
    server.send(REPLY, 0, 1, b"5").await;
    assert_eq!(taken.await.unwrap().unwrap(), 5);
}

#[tokio::test(start_paused = true)]
async fn a_dead_server_is_noticed() {
    let keep_alive = KeepAlive::new(Duration::from_secs(2), Duration::from_secs(1));
    let (mut server, shop) = Peer::server_of(Connector::new().keep_alive(keep_alive), 1024).await;
    let (start, call) = (Instant::now(), tokio::spawn(shop.wait()));
    server.expect(CALL, 1).await;
    server.expect(PING, 0).await;
    assert_eq!(failure(call).await, (Code::Unavailable, Outcome::Unknown));
    assert!(start.elapsed() <= Duration::from_secs(5));
}

#[tokio::test(start_paused = true)]
async fn a_small_call_overtakes_a_large_one_which_stops_when_refused() {
    let (mut server, shop) = Peer::server_of(Connector::new(), 1024).await;
    let large = tokio::spawn(shop.len("x".repeat(4_000_000)));
    server.expect(CALL, 1).await;
    let _small = tokio::spawn(shop.add(2, 3));
    let mut sent = 0;
    while let Some(Frame { kind: PART | BIND, payload, .. }) = server.read().await {
        sent += payload.len();
    }
    server.send(ERROR, 0, 1, b"a_new_code a_new_outcome no").await;
    assert_eq!(failure(large).await, (Code::Internal, Outcome::Unknown));
    while let Ok(frame) = tokio::time::timeout(Duration::from_secs(1), server.read()).await {
        sent += frame.unwrap().payload.len();
    }
    assert!(sent < 2 << 20, "{sent} bytes were sent");
}

#[tokio::test]
async fn the_connection_closes_with_its_last_user() {
    let (mut server, shop) = Peer::server_of(Connector::new(), 1024).await;
    let call = tokio::spawn(shop.add(2, 3));
    drop(shop);
    server.expect(CALL, 1).await;
    server.send(REPLY, 0, 1, b"5").await;
    assert_eq!(call.await.unwrap().unwrap(), 5);
    assert_eq!(server.read().await, None);
}

#[tokio::test]
async fn another_protocol_or_version_is_named() {
    for (greeting, clue) in [(&b"HTTP/1.1 400"[..], "\"HTTP\""), (b"\xFARC\x02", "version 2")] {
        let (mut server, io) = tokio::io::duplex(1024);
        server.write_all(greeting).await.unwrap();
        let error = Connector::new().connect_io::<ShopClient>(io).await.unwrap_err();
        assert!(error.message().contains(clue), "{error}");
    }
}

#[tokio::test]
async fn more_methods_than_routes_can_be_called() {
    let (near, far) = tokio::io::duplex(4096);
    tokio::spawn(shop().0.serve_io(far));
    let client: farcall::Client = Connector::new().connect_io(near).await.unwrap();
    for number in 0..1500 {
        assert_eq!(client.call::<i32>("Shop.add", (number, 1)).await.unwrap(), number + 1);
    }
}

#[tokio::test(start_paused = true)]
async fn after_a_one_way_call_the_connection_stays_while_the_server_lives() {
    let (mut server, shop) = Peer::server_of(Connector::new(), 1024).await;
    shop.note().await.unwrap();
    drop(shop);
    // Writing to a socket that has been dropped would reset it.
    for _ in 0..5 {
        tokio::time::sleep(Duration::from_secs(20)).await;
        server.send(PING, 0, 0, &[]).await;
    }
    server.expect(CALL, 1).await;
    server.expect(CLOSING, 0).await;
    tokio::time::sleep(Duration::from_secs(41)).await;
    assert!(server.0.write_u8(0).await.is_err(), "a mute server is waited for");
}

#[tokio::test(start_paused = true)]
async fn a_deadline_cancels_a_stream_that_is_not_read() {
    let (mut server, shop) = Peer::server_of(Connector::new(), 1024).await;
    let call = tokio::spawn(shop.zeros().timeout(Duration::from_secs(2)));
    server.expect(CALL, 1).await;
    server.send(REPLY, STREAM, 1, &[]).await;
    let zeros = call.await.unwrap().unwrap();
    server.expect(CANCEL, 1).await;
    assert_eq!(zeros.into_vec().await.unwrap_err().code(), Code::DeadlineExceeded);
}
