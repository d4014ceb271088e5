//! Calls that succeed.

use std::time::Duration;

use farcall::{Builtin, Code, Context, Outcome, Stub};
use futures_util::future::try_join_all;

use crate::lab::{Item, Order, State, Tagged};
use crate::rig::on_every_pair;

#[tokio::test]
async fn values_come_back_unchanged() {
    let item = |sku: &str, price| Item { sku: sku.into(), price };
    let order = Order {
        id: i64::MIN,
        note: Some(" Zoë <&> 日本語 😀\r\n".into()),
        created: "2024-02-29T12:34:56.789Z".parse().unwrap(),
        items: vec![item("", 0.1 + 0.2), item("B-2", -1e300)],
        grid: vec![vec![], vec![1], vec![2, 3]],
        by_number: [
            (-1, State::Open),
            (0, State::Held("x".into())),
            (1, State::Sent { parcels: 2 }),
        ]
        .into(),
        scan: (0..=255).collect(),
    };
    on_every_pair(async |mut rig| {
        assert_eq!(rig.lab.add(2, 3).await.unwrap(), 5);
        assert_eq!(rig.lab.divide(7, 2).await.unwrap(), 3);
        assert_eq!(rig.lab.echo(&order).await.unwrap(), order);
        rig.lab.nothing().await.unwrap();
        rig.events.expect("nothing").await;
    })
    .await;
}

#[tokio::test]
async fn a_tagged_enum_works_unless_bincode_is_named() {
    on_every_pair(async |rig| {
        let shape = Tagged::Circle { radius: 2.5 };
        let echoed = rig.lab.tagged(shape.clone()).await;
        if rig.codec != Some(Builtin::Bincode) {
            return assert_eq!(echoed.unwrap(), shape);
        }
        let refused = echoed.unwrap_err();
        assert_eq!((refused.code(), refused.outcome()), (Code::Incompatible, Outcome::NotRun));
        assert!(
            ["bincode", "Lab.tagged", "Tagged"].iter().all(|name| refused.message().contains(name)),
            "{refused}"
        );
    })
    .await;
}

#[tokio::test]
async fn large_messages_pass_beside_small_ones() {
    let bytes: Vec<u8> = (0..300_000u32).map(|number| (number % 251) as u8).collect();
    let reversed: Vec<u8> = bytes.iter().rev().copied().collect();
    on_every_pair(async |rig| {
        let (first, five, second) =
            tokio::join!(rig.lab.reverse(&bytes), rig.lab.add(2, 3), rig.lab.reverse(&reversed));
        assert!(first.unwrap() == reversed && second.unwrap() == bytes);
        assert_eq!(five.unwrap(), 5);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn each_of_many_callers_gets_its_own_reply() {
    on_every_pair(async |rig| {
        let calls = (0..100).map(|number| tokio::spawn(rig.lab.add(number, number)));
        let sums = try_join_all(calls).await.unwrap().into_iter().map(Result::unwrap);
        assert!(sums.eq((0..200).step_by(2)));
    })
    .await;
}

#[tokio::test]
async fn metadata_travels_both_ways() {
    on_every_pair(async |rig| {
        let tenant = rig.lab.with_metadata("X-Tenant", "north").unwrap();
        let reply = tenant.greet().metadata("x-user", "Zoë").with_reply().await.unwrap();
        assert_eq!((&*reply.value, reply.metadata.get("X-Greeted")), ("north Zoë", Some("once")));
        assert_eq!(tenant.greet().metadata("x-tenant", "south").await.unwrap(), "south -");
        assert_eq!(rig.lab.greet().await.unwrap(), "- -");
    })
    .await;
}

#[tokio::test]
async fn a_handler_knows_its_peer() {
    on_every_pair(async |rig| assert_eq!(rig.lab.has_peer().await.unwrap(), rig.way.has_socket()))
        .await;
}

#[tokio::test]
async fn a_deadline_travels_and_is_handed_on() {
    let is_about = |left: Option<f64>, seconds: f64| {
        left.is_some_and(|left| left > seconds / 2.0 && left < seconds + 1.0)
    };
    on_every_pair(async |rig| {
        assert!(is_about(rig.lab.seconds_left().await.unwrap(), 30.0));
        let patient = rig.lab.with_timeout(Duration::from_secs(4000));
        assert!(is_about(patient.seconds_left().await.unwrap(), 4000.0));
        assert!(is_about(
            patient.seconds_left().timeout(Duration::from_secs(900)).await.unwrap(),
            900.0
        ));
        assert!(rig.lab.seconds_left().timeout(Duration::MAX).await.unwrap() > Some(86_400.0));

        let mut upstream = Context::new();
        upstream.limit_timeout(tokio::time::Instant::now(), Duration::from_secs(200));
        upstream.metadata_mut().insert("x-user", "ada").unwrap();
        assert!(is_about(patient.seconds_left().context(&upstream).await.unwrap(), 200.0));
        assert_eq!(rig.lab.greet().context(&upstream).await.unwrap(), "- -");
    })
    .await;
}

#[tokio::test]
async fn a_one_way_call_returns_before_its_handler_and_outlives_its_caller() {
    on_every_pair(async |mut rig| {
        rig.lab.note("noted".into()).await.unwrap();
        rig.events.expect_none();
        drop(rig.lab);
        rig.bench.gate.add_permits(1);
        rig.events.expect("noted").await;
    })
    .await;
}

#[tokio::test]
async fn a_method_can_be_called_by_name() {
    on_every_pair(async |rig| {
        let arguments = std::collections::BTreeMap::from([("a", 2), ("b", 3)]);
        let client = rig.lab.as_client();
        let sum = match rig.codec.map(|codec| farcall::codec::Codec::envelope(codec).name()) {
            Some("bincode") => {
                let refused = client.call::<i32>("Lab.add", (2, 3)).await.unwrap_err();
                return assert_eq!(refused.code(), Code::Incompatible);
            }
            Some("soap11" | "soap12") => client.call::<i32>("Lab.add", arguments).await,
            _ => client.call::<i32>("Lab.add", (2, 3)).await,
        };
        assert_eq!(sum.unwrap(), 5);
    })
    .await;
}
