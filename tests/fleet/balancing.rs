//! Several servers behind one client.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use farcall::Connector;

use crate::node::{Node, WorkClient, address, reserved_port, ways};

/// Calls until exactly `names` have answered one batch of calls. None may fail.
async fn settle_on(work: &WorkClient, names: &[u16]) {
    let settle = async {
        loop {
            let answers =
                futures_util::future::try_join_all((0..40).map(|_| work.name())).await.unwrap();
            if BTreeSet::from_iter(&answers) == BTreeSet::from_iter(names) {
                return;
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(60), settle).await.expect("other servers answer");
}

#[tokio::test]
async fn dead_servers_are_stepped_around_and_used_when_they_return() {
    for (scheme, connector) in ways() {
        let ports = [(); 3].map(|()| reserved_port());
        let (first, _second) = (Node::start(1, ports[0]).await, Node::start(2, ports[1]).await);
        let work: WorkClient =
            connector.connect_all(ports.map(|port| address(scheme, port))).await.unwrap();
        settle_on(&work, &[1, 2]).await;
        let _third = Node::start(3, ports[2]).await;
        settle_on(&work, &[1, 2, 3]).await;
        first.shut_down().await;
        settle_on(&work, &[2, 3]).await;
    }
}

#[tokio::test]
async fn a_slow_server_gets_few_calls() {
    for (scheme, connector) in ways() {
        let (slow, quick) = (Node::start(1, 0).await, Node::start(2, 0).await);
        quick.worker.gate.add_permits(1000);
        let work: WorkClient =
            connector.connect_all([slow.address(scheme), quick.address(scheme)]).await.unwrap();
        settle_on(&work, &[1, 2]).await;
        for _ in 0..100 {
            let call = tokio::spawn(work.charge());
            tokio::select! {
                _ = call => {}
                () = slow.wait_until_started(1) => {}
            }
        }
        assert_eq!((slow.worker.runs.load(SeqCst), quick.worker.runs.load(SeqCst)), (1, 99));
    }
}

#[tokio::test]
async fn the_servers_can_come_from_a_stream() {
    let (first, second) = (Node::start(1, 0).await, Node::start(2, 0).await);
    let (lists, mut received) = tokio::sync::mpsc::unbounded_channel();
    let work: WorkClient =
        Connector::new().discover(futures_util::stream::poll_fn(move |cx| received.poll_recv(cx)));
    let slow = tokio::spawn(work.charge());
    lists.send(vec![first.address("tcp")]).unwrap();
    first.wait_until_started(1).await;

    lists.send(vec![second.address("tcp")]).unwrap();
    lists.send(vec!["a mistake".into()]).unwrap();
    settle_on(&work, &[2]).await;
    first.worker.gate.add_permits(1);
    assert_eq!(slow.await.unwrap().unwrap(), 1);
    drop(work);
    lists.closed().await;
}

#[tokio::test]
async fn a_name_is_balanced_over_its_addresses() {
    for (scheme, connector) in ways() {
        // Where `localhost` also has an IPv6 address, that one is a dead server.
        let node = Node::start(1, 0).await;
        let connector = connector.balance_over_dns(Duration::from_millis(5));
        let work: WorkClient =
            connector.connect(format!("{scheme}://localhost:{}", node.port)).await.unwrap();
        for _ in 0..5 {
            settle_on(&work, &[1]).await;
        }
    }
}
