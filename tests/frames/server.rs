//! Our server, with a scripted client.

use std::time::Duration;

use farcall::{Connector, KeepAlive, Limits};
use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep};

use crate::peer::*;

/// The bytes of a line of the example in the specification.
fn spelled(line: &str) -> Vec<u8> {
    let bytes = |word: &str| match word.strip_prefix('"') {
        Some(text) => text.trim_end_matches('"').as_bytes().to_vec(),
        None => (0..word.len() / 2)
            .map(|at| u8::from_str_radix(&word[2 * at..][..2], 16).unwrap())
            .collect(),
    };
    line.split_whitespace().flat_map(bytes).collect()
}

#[tokio::test]
async fn the_example_of_the_specification_holds_byte_by_byte() {
    let example = include_str!("../../docs/frames.md").split("```text").nth(1).unwrap();
    let lines: Vec<_> = example.lines().filter(|line| line.contains('"')).map(spelled).collect();
    let mut client = Peer::client_of(shop().0).await;
    for byte in lines[..2].concat() {
        client.0.write_u8(byte).await.unwrap();
        tokio::task::yield_now().await;
    }
    let mut answer = vec![0; lines[2].len()];
    client.0.read_exact(&mut answer).await.unwrap();
    assert_eq!(answer, lines[2]);
}

#[tokio::test]
async fn a_bad_call_fails_alone_and_an_unknown_frame_is_skipped() {
    let mut client =
        Peer::client_of(shop().0.limits(Limits::default().with_request_bytes(100))).await;
    client.call(1, "Shop/sub", "[]").await;
    assert_eq!(
        client.expect(ERROR, 1).await,
        br#"unknown_method not_run there is no method "Shop/sub""#
    );
    client.call(2, "Shop/add", "[2,").await;
    assert!(client.expect(ERROR, 2).await.starts_with(b"invalid_argument not_run "));
    client.send(CALL, 2, 3, &[&[0; 4][..], &u64::MAX.to_le_bytes()].concat()).await;
    client.send(PART, 0, 3, &[0; 1000]).await;
    assert!(client.expect(ERROR, 3).await.starts_with(b"too_large not_run "));
    client.send(200, 0, 0, b"from a later release").await;
    client.call(4, "Shop/add", "[2,3]").await;
    assert_eq!(client.expect(REPLY, 4).await, b"5");
}

#[tokio::test]
async fn breaking_a_rule_closes_the_connection() {
    let mut client = Peer::client_of(shop().0).await;
    client.call(7, "Shop/wait", "[]").await;
    client.call(7, "Shop/add", "[2,3]").await;
    assert_eq!(client.read().await, None, "an id was used twice");

    let mut client = Peer::client_of(shop().0).await;
    client.send(CALL, 0, 1, &[0; 4]).await;
    assert_eq!(client.read().await, None, "no route was bound");

    let mut client = Peer::client_of(shop().0).await;
    client.0.write_all(&[0xFF; 16]).await.unwrap();
    assert_eq!(client.read().await, None, "the length is false");
}

#[tokio::test]
async fn a_small_reply_overtakes_a_large_one() {
    let mut client = Peer::client_of(shop().0).await;
    client.call(1, "Shop/text", "[4000000]").await;
    assert_eq!(client.expect(REPLY, 1).await, 4_000_002u64.to_le_bytes());
    client.call(2, "Shop/add", "[2,3]").await;
    let mut bytes_before = 0;
    while let Some(Frame { kind: PART, payload, .. }) = client.read().await {
        bytes_before += payload.len();
    }
    assert!(bytes_before < 1500 << 10, "{bytes_before} bytes came first");
}

#[tokio::test(start_paused = true)]
async fn a_stream_keeps_within_its_window() {
    let mut client = Peer::client_of(shop().0).await;
    client.call(1, "Shop/zeros", "[]").await;
    client.expect(REPLY, 1).await;
    let mut received = 0;
    while let Ok(frame) = tokio::time::timeout(Duration::from_secs(1), client.read()).await {
        received += frame.unwrap().payload.len();
    }
    assert!((128 << 10..=256 << 10).contains(&received), "{received}");
    client.send(WINDOW, 0, 1, &10_000u32.to_le_bytes()).await;
    assert!(client.expect(DATA, 1).await.starts_with(b"\x00\x01\x00\x00\x000"));
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_handler_keeps_its_slot_until_it_ends() {
    let (server, gate) = shop();
    let mut client =
        Peer::client_of(server.limits(Limits::default().with_calls_in_flight(1))).await;
    client.call(1, "Shop/wait", "[]").await;
    client.send(CANCEL, 0, 1, &[]).await;
    client.call(2, "Shop/add", "[2,3]").await;
    client.expect_silence().await;
    gate.add_permits(1);
    assert_eq!(client.expect(REPLY, 2).await, b"5");
}

#[tokio::test(start_paused = true)]
async fn the_server_keeps_a_deadline_by_itself() {
    let mut client = Peer::client_of(shop().0).await;
    let start = Instant::now();
    client.bind("Shop/wait").await;
    client.send(CALL, 0, 1, &1500u32.to_le_bytes()).await;
    assert!(client.expect(ERROR, 1).await.starts_with(b"deadline_exceeded unknown "));
    assert_eq!(start.elapsed(), Duration::from_millis(1500));
}

#[tokio::test(start_paused = true)]
async fn pings_are_answered_and_a_mute_client_is_dropped() {
    let mut client = Peer::client_of(shop().0).await;
    client.send(PING, 0, 0, &[]).await;
    client.expect(PONG, 0).await;
    for _ in 0..5 {
        client.expect(PING, 0).await;
        client.send(PONG, 0, 0, &[]).await;
    }
    let last_word = Instant::now();
    while client.read().await.is_some() {}
    assert!((40..=50).contains(&last_word.elapsed().as_secs()));
}

#[tokio::test]
async fn a_shutdown_names_the_last_call_after_a_round_trip() {
    let (server, gate) = shop();
    let listening = server.bind("127.0.0.1:0").await.unwrap();
    let socket = TcpStream::connect(listening.local_addr().unwrap()).await.unwrap();
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let running = tokio::spawn(listening.run_until(stopped));
    let mut client = Peer::open(socket, 1024).await;
    client.call(1, "Shop/wait", "[]").await;

    drop(stop);
    client.expect(CLOSING, 0).await;
    client.call(2, "Shop/add", "[2,3]").await;
    assert_eq!(client.expect(REPLY, 2).await, b"5");
    client.send(CLOSING, 0, 0, &[]).await;
    client.expect(LAST_CALL, 2).await;
    client.call(3, "Shop/add", "[2,3]").await;
    gate.add_permits(1);
    client.expect(REPLY, 1).await;
    assert_eq!(client.read().await, None);
    drop(client);
    running.await.unwrap().unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_full_server_is_not_taken_for_a_dead_one() {
    for idle_seconds in 0..8 {
        let (server, gate) = shop();
        let (near, far) = duplex(64 << 10);
        tokio::spawn(server.limits(Limits::default().with_calls_in_flight(1)).serve_io(far));
        let keep_alive = KeepAlive::new(Duration::from_secs(2), Duration::from_millis(500));
        let shop: ShopClient =
            Connector::new().keep_alive(keep_alive).connect_io(near).await.unwrap();
        sleep(Duration::from_secs(idle_seconds)).await;
        shop.note().await.unwrap();
        let waiting = tokio::spawn(shop.add(2, 3));
        sleep(Duration::from_secs(25)).await;
        gate.add_permits(1);
        assert_eq!(waiting.await.unwrap().unwrap(), 5);
    }
}

#[tokio::test(start_paused = true)]
async fn one_way_calls_that_wait_for_room_outlast_their_caller() {
    let (server, gate) = shop();
    let mut client =
        Peer::client_of(server.limits(Limits::default().with_calls_in_flight(1))).await;
    client.bind("Shop/note").await;
    for id in 1..=3 {
        client.send(CALL, ONEWAY, id, b"\0\0\0\0[]").await;
        client.expect_silence().await;
    }
    drop(client);
    sleep(Duration::from_secs(100)).await;
    gate.add_permits(3);
    sleep(Duration::from_secs(1)).await;
    assert_eq!(gate.available_permits(), 0, "so many calls were lost");
}

#[tokio::test(start_paused = true)]
async fn one_way_calls_that_wait_for_room_outlast_a_closing() {
    let (server, gate) = shop();
    let router = server.limits(Limits::default().with_calls_in_flight(1)).into_router().unwrap();
    let ((near, far), closing) = (duplex(64 << 10), sleep(Duration::from_secs(1)));
    let serve = farcall_transports::frames::serve(far, router, None, KeepAlive::default(), closing);
    let served = tokio::spawn(serve);
    let shop: ShopClient = Connector::new().connect_io(near).await.unwrap();
    for _ in 0..3 {
        shop.note().await.unwrap();
    }
    sleep(Duration::from_secs(9)).await;
    gate.add_permits(3);
    served.await.unwrap().unwrap();
    assert_eq!(gate.available_permits(), 0, "so many calls were lost");
}

#[tokio::test(start_paused = true)]
async fn a_client_cannot_give_windows_without_reading() {
    let (near, far) = duplex(64 << 10);
    let served = tokio::spawn(shop().0.serve_io(far));
    let mut client = Peer::open(near, 1024).await;
    client.call(1, "Shop/zeros", "[]").await;
    for _ in 0..10 {
        sleep(Duration::from_millis(1)).await;
        if served.is_finished() {
            let error = served.await.unwrap().unwrap_err();
            return assert!(error.message().contains("bytes never sent"), "{error}");
        }
        client.send(WINDOW, 0, 1, &200_000u32.to_le_bytes()).await;
    }
    panic!("the stream piles up in the server");
}

#[tokio::test(start_paused = true)]
async fn a_deadline_frees_the_slot_of_a_stream_that_is_not_read() {
    let mut client =
        Peer::client_of(shop().0.limits(Limits::default().with_calls_in_flight(1))).await;
    client.bind("Shop/zeros").await;
    client.send(CALL, 0, 1, &1500u32.to_le_bytes()).await;
    client.call(2, "Shop/add", "[2,3]").await;
    let start = Instant::now();
    while client.read().await.unwrap().id == 1 {}
    assert_eq!(start.elapsed(), Duration::from_millis(1500));
}
