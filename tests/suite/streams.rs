//! Streams as results, as parameters, and as both.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use farcall::{Builtin, Code, Error, Limits, Outcome, Stream};
use futures_util::future::try_join_all;

use crate::lab::Line;
use crate::rig::{Rig, Way, carries_streams, on_pairs};

async fn on_streaming_pairs(case: impl AsyncFn(Rig)) {
    on_pairs(|_, codec| carries_streams(codec), Limits::default(), case).await;
}

#[tokio::test]
async fn a_result_arrives_in_order_and_ends() {
    on_streaming_pairs(async |rig| {
        let numbers = rig.lab.count(50_000, false).await.unwrap().into_vec().await.unwrap();
        assert!(numbers.into_iter().eq(0..50_000));
        assert!(rig.lab.count(0, false).await.unwrap().next().await.is_none());
    })
    .await;
}

#[tokio::test]
async fn an_item_may_be_larger_than_the_window() {
    on_streaming_pairs(async |rig| {
        let mut items = rig.lab.endless(600_000).await.unwrap();
        for _ in 0..2 {
            assert!(items.next().await.unwrap().unwrap() == vec![7; 600_000]);
        }
    })
    .await;
}

#[tokio::test]
async fn an_error_or_a_panic_is_the_last_item() {
    on_streaming_pairs(async |rig| {
        let mut numbers = rig.lab.count(1, true).await.unwrap();
        assert_eq!(numbers.next().await.unwrap().unwrap(), 0);
        let error = numbers.next().await.unwrap().unwrap_err();
        assert_eq!(
            (error.code(), error.message(), error.outcome()),
            (Code::Aborted, "out of numbers", Outcome::Ran)
        );
        assert!(numbers.next().await.is_none());

        let error = rig.lab.panic_later().await.unwrap().into_vec().await.unwrap_err();
        assert_eq!(error.code(), Code::Internal);
        assert!(!format!("{error:?}").contains("secret"));
    })
    .await;
}

#[tokio::test]
async fn an_item_that_does_not_fit_bincode_is_encoded_again() {
    on_streaming_pairs(async |rig| {
        let lines = rig.lab.lines().await.unwrap().into_vec().await;
        match rig.codec {
            Some(Builtin::Bincode) => assert_eq!(lines.unwrap_err().code(), Code::Incompatible),
            _ => assert_eq!(lines.unwrap()[1], Line { note: None, number: 2 }),
        }
    })
    .await;
}

#[tokio::test]
async fn a_parameter_arrives_whole_or_as_an_error() {
    on_streaming_pairs(async |rig| {
        assert_eq!(rig.lab.sum(5, Stream::iter(0..100_000)).await.unwrap(), 5 + 99_999 * 50_000);
        assert_eq!(rig.lab.sum(5, Stream::iter([])).await.unwrap(), 5);
        let items = [Ok(1), Err(Error::new(Code::Aborted, "the disk failed"))];
        let error =
            rig.lab.sum(0, Stream::new(futures_util::stream::iter(items))).await.unwrap_err();
        assert_eq!(error.code(), Code::Aborted);
    })
    .await;
}

#[tokio::test]
async fn both_directions_can_take_turns_and_only_finish_ends_a_channel_well() {
    on_streaming_pairs(async |rig| {
        let (sender, numbers) = Stream::channel(1);
        let mut doubled = rig.lab.double(numbers).await.unwrap();
        for number in 1..=3 {
            sender.send(Ok(number)).await.unwrap();
            assert_eq!(doubled.next().await.unwrap().unwrap(), number * 2);
        }
        sender.finish();
        assert!(doubled.next().await.is_none());

        let (sender, numbers) = Stream::channel(1);
        sender.send(Ok(1)).await.unwrap();
        drop(sender);
        assert_eq!(rig.lab.sum(0, numbers).await.unwrap_err().code(), Code::Aborted);
    })
    .await;
}

#[tokio::test]
async fn dropping_a_result_drops_its_producer() {
    on_streaming_pairs(async |mut rig| {
        let mut waiting = rig.lab.stall().await.unwrap();
        assert_eq!(waiting.next().await.unwrap().unwrap(), 1);
        drop(waiting);
        rig.events.expect("dropped").await;
        drop(rig.lab.fed_by_a_task().await.unwrap());
        rig.events.expect("dropped").await;
        drop(rig.lab.endless(1000).await.unwrap());
        rig.events.expect("dropped").await;
    })
    .await;
}

#[tokio::test]
async fn a_timeout_covers_the_whole_stream() {
    on_pairs(
        |_, codec| codec.is_none(),
        Limits::default(),
        async |mut rig| {
            let whole = async {
                rig.lab.stall().timeout(Duration::from_millis(500)).await?.into_vec().await
            };
            assert_eq!(whole.await.unwrap_err().code(), Code::DeadlineExceeded);
            rig.events.expect("dropped").await;
        },
    )
    .await;
}

#[tokio::test]
async fn a_stream_that_is_cut_short_does_not_look_complete() {
    on_pairs(
        |way, codec| way.has_socket() && carries_streams(codec),
        Limits::default(),
        async |rig| {
            let mut numbers = rig.lab.stall().await.unwrap();
            assert_eq!(numbers.next().await.unwrap().unwrap(), 1);
            rig.running.as_ref().unwrap().task.abort();
            assert_eq!(numbers.next().await.unwrap().unwrap_err().code(), Code::Unavailable);
        },
    )
    .await;
}

#[tokio::test]
async fn unread_streams_pause_their_producers_and_stop_no_other_call() {
    const STREAMS: usize = 100;
    on_pairs(
        |_, codec| codec.is_none(),
        Limits::default(),
        async |rig| {
            let mut unread =
                try_join_all((0..STREAMS).map(|_| rig.lab.endless(32 << 10))).await.unwrap();
            // The producers are paused once many calls in a row have passed with nothing produced.
            let (mut produced, mut quiet_calls) = (0, 0);
            while quiet_calls < 100 {
                assert_eq!(rig.lab.add(2, 3).await.unwrap(), 5);
                let before =
                    std::mem::replace(&mut produced, rig.bench.bytes_produced.load(SeqCst));
                quiet_calls = if produced == before { quiet_calls + 1 } else { 0 };
                // Over HTTP/1.1 each stream has a socket of its own, whose buffers the kernel sizes.
                let most_for_each = if rig.way == Way::Http1 { 16 << 20 } else { 2 << 20 };
                assert!(produced < STREAMS * most_for_each, "{produced} bytes were produced");
            }
            for _ in 0..600 {
                assert_eq!(unread[0].next().await.unwrap().unwrap().len(), 32 << 10);
            }
        },
    )
    .await;
}

#[tokio::test]
async fn an_envelope_refuses_a_stream_clearly() {
    on_pairs(
        |_, codec| !carries_streams(codec),
        Limits::default(),
        async |rig| {
            let error = rig.lab.count(1, false).await.unwrap_err();
            assert_eq!((error.code(), error.outcome()), (Code::Unimplemented, Outcome::NotRun));
            assert!(error.message().contains("Lab.count has a stream"), "{error}");
        },
    )
    .await;
}
