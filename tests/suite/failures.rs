//! A failure ends its own call, clearly, and no other.

use farcall::codec::Codec;
use farcall::{Builtin, Code, Connector, Limits, Outcome, Side, Stub};
use futures_util::future::try_join_all;

use crate::lab::{LabClient, LabError, MistakenClient, WrongItem, WrongOrder};
use crate::rig::{on_every_pair, on_pairs};

#[tokio::test]
async fn a_typed_error_comes_back_typed() {
    on_every_pair(async |rig| {
        let error = rig.lab.divide(7, 0).await.unwrap_err();
        assert_eq!(error.service(), Some(&LabError::DivideByZero { dividend: 7 }));
    })
    .await;
}

#[tokio::test]
async fn a_coded_error_keeps_its_code_message_and_metadata() {
    on_every_pair(async |rig| {
        let error = rig.lab.deny().await.unwrap_err();
        assert_eq!(
            (error.code(), error.side(), error.outcome()),
            (Code::PermissionDenied, Side::Remote, Outcome::Ran)
        );
        assert_eq!(error.message(), "not <today> & not \"you\"");
        assert_eq!(error.metadata().get("x-reason"), Some("closed"));
    })
    .await;
}

#[tokio::test]
async fn a_panic_fails_one_call_and_keeps_its_text() {
    on_every_pair(async |mut rig| {
        let waiting = tokio::spawn(rig.lab.wait());
        rig.events.expect("started").await;
        let error = rig.lab.panic().await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (Code::Internal, Outcome::Ran));
        assert!(!format!("{error:?}").contains("secret"));
        rig.bench.gate.add_permits(1);
        assert!(waiting.await.unwrap().unwrap());
    })
    .await;
}

#[tokio::test]
async fn an_unknown_method_is_named() {
    on_every_pair(async |rig| {
        let error = MistakenClient::from_client(rig.lab.as_client()).missing().await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (Code::UnknownMethod, Outcome::NotRun));
        assert!(error.message().contains("missing"), "{error}");
        assert_eq!(rig.lab.add(2, 3).await.unwrap(), 5);
    })
    .await;
}

#[tokio::test]
async fn a_bad_argument_is_named_by_its_path() {
    on_every_pair(async |rig| {
        let order = WrongOrder { items: vec![WrongItem { sku: "A".into(), price: "dear".into() }] };
        let error = MistakenClient::from_client(rig.lab.as_client()).echo(order).await.unwrap_err();
        let (code, clue) = match rig.codec {
            Some(Builtin::Bincode) => (Code::Incompatible, "echo(order: Order)"),
            _ => (Code::InvalidArgument, "`order.items[0].price`"),
        };
        assert_eq!((error.code(), error.outcome()), (code, Outcome::NotRun));
        assert!(error.message().contains(clue), "{error}");
        assert_eq!(rig.lab.add(2, 3).await.unwrap(), 5);
    })
    .await;
}

#[tokio::test]
async fn a_character_that_xml_forbids_is_a_fault_and_not_dropped() {
    on_every_pair(async |rig| {
        let escape = rig.lab.repeat(0x1B, 1).await;
        if !rig.codec.is_some_and(|codec| codec.envelope().content_type().contains("xml")) {
            return assert_eq!(escape.unwrap(), "\u{1B}");
        }
        let error = escape.unwrap_err();
        assert_eq!(
            (error.code(), error.side(), error.outcome()),
            (Code::Unencodable, Side::Remote, Outcome::Ran)
        );
        assert!(error.fault().is_some() && error.message().contains("cannot encode"), "{error}");
    })
    .await;
}

#[tokio::test]
async fn an_oversized_message_fails_alone() {
    const LIMIT: usize = 200_000;
    let limits = Limits::default().with_request_bytes(LIMIT).with_reply_bytes(LIMIT);
    // In process nothing is received, so only the limit of the client bounds a request.
    on_pairs(
        |way, _| way != crate::rig::Way::Local,
        limits,
        async |mut rig| {
            let slow: Vec<_> = (0..10).map(|_| tokio::spawn(rig.lab.wait())).collect();
            for _ in 0..10 {
                rig.events.expect("started").await;
            }

            let error = rig.lab.reverse(&vec![0; LIMIT + 1]).await.unwrap_err();
            assert_eq!((error.code(), error.outcome()), (Code::TooLarge, Outcome::NotRun));
            assert!(
                error.message().contains("200000 bytes (Limits::with_request_bytes)"),
                "{error}"
            );
            let error = rig.lab.repeat('x'.into(), LIMIT + 1).await.unwrap_err();
            assert_eq!((error.code(), error.outcome()), (Code::TooLarge, Outcome::Ran));
            assert!(error.message().contains("200000 bytes (Limits::with_reply_bytes)"), "{error}");

            rig.bench.gate.add_permits(10);
            assert!(try_join_all(slow).await.unwrap().into_iter().all(Result::unwrap));
            assert_eq!(rig.lab.add(2, 3).await.unwrap(), 5);
        },
    )
    .await;
}

#[tokio::test]
async fn a_client_keeps_its_own_limit_on_replies() {
    on_pairs(
        |way, _| way.has_socket(),
        Limits::default(),
        async |rig| {
            let running = rig.running.unwrap();
            let connector: Connector =
                running.connector.limits(Limits::default().with_reply_bytes(1000));
            let lab: LabClient = connector.connect(&running.address).await.unwrap();
            for bytes in [1001, 500_000] {
                let error = lab.repeat('x'.into(), bytes).await.unwrap_err();
                assert_eq!(
                    (error.code(), error.side(), error.outcome()),
                    (Code::TooLarge, Side::Local, Outcome::Ran)
                );
            }
            assert_eq!(lab.add(2, 3).await.unwrap(), 5);
        },
    )
    .await;
}

#[tokio::test]
async fn every_waiting_call_returns_when_its_connection_drops() {
    on_pairs(
        |way, _| way.has_socket(),
        Limits::default(),
        async |mut rig| {
            let waiting: Vec<_> = (0..5).map(|_| tokio::spawn(rig.lab.wait())).collect();
            for _ in 0..5 {
                rig.events.expect("started").await;
            }
            rig.running.as_ref().unwrap().task.abort();
            for reply in try_join_all(waiting).await.unwrap() {
                let error = reply.unwrap_err();
                assert_eq!((error.code(), error.outcome()), (Code::Unavailable, Outcome::Unknown));
            }
        },
    )
    .await;
}
