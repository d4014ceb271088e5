//! One server that is not always there.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use farcall::{Code, Limits, Outcome, Server, Stream, Stub};

use crate::node::{Node, WorkClient, address, reserved_port, ways};

#[tokio::test]
async fn a_wrong_address_is_reported_at_once() {
    for (scheme, connector) in ways() {
        let connector = connector.patience(Duration::MAX);
        let call = async {
            connector.connect::<WorkClient>(address(scheme, reserved_port())).await?.name().await
        };
        let error = call.await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (Code::Unavailable, Outcome::NotRun));
        assert!(error.message().contains("127.0.0.1"), "{error}");
    }
}

#[tokio::test]
async fn a_client_can_be_made_before_its_server_and_outlives_it() {
    for (scheme, connector) in ways() {
        let port = reserved_port();
        let work: WorkClient = connector.lazy(address(scheme, port)).unwrap();
        for name in 1..=3 {
            let waiting = tokio::spawn(work.name());
            let too_early = work.name().timeout(Duration::from_millis(50)).await.unwrap_err();
            assert_eq!(
                (too_early.code(), too_early.outcome()),
                (Code::DeadlineExceeded, Outcome::NotRun),
                "{too_early}"
            );
            let node = Node::start(name, port).await;
            assert_eq!(waiting.await.unwrap().unwrap(), name);
            node.shut_down().await;
        }
    }
}

#[tokio::test]
async fn patience_ends_before_the_deadline() {
    for (scheme, connector) in ways() {
        let connector = connector.patience(Duration::from_millis(100));
        let work: WorkClient = connector.lazy(address(scheme, reserved_port())).unwrap();
        let error = work.name().timeout(Duration::MAX).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (Code::Unavailable, Outcome::NotRun));
    }
}

#[tokio::test]
async fn only_an_idempotent_call_is_sent_again_after_it_was_lost() {
    for (scheme, connector) in ways() {
        let first = Node::start(1, reserved_port()).await;
        let (port, work) =
            (first.port, connector.connect::<WorkClient>(first.address(scheme)).await.unwrap());
        assert_eq!(work.name().await.unwrap(), 1);
        let (charge, look) = (tokio::spawn(work.charge()), tokio::spawn(work.look()));
        first.wait_until_started(2).await;
        first.kill().await;

        let second = Node::start(2, port).await;
        second.worker.gate.add_permits(2);
        assert_eq!(look.await.unwrap().unwrap(), 2);
        assert_eq!(charge.await.unwrap().unwrap_err().outcome(), Outcome::Unknown);
        assert_eq!(second.worker.runs.load(SeqCst), 1);
    }
}

#[tokio::test]
async fn a_lost_call_stays_unknown_whatever_a_later_attempt_says() {
    for (scheme, connector) in ways() {
        let node = Node::start(1, reserved_port()).await;
        let connector = connector.patience(Duration::from_millis(50));
        let look = tokio::spawn(
            connector.connect::<WorkClient>(node.address(scheme)).await.unwrap().look(),
        );
        node.wait_until_started(1).await;
        node.kill().await;
        let error = look.await.unwrap().unwrap_err();
        assert_eq!((error.code(), error.outcome()), (Code::Unavailable, Outcome::Unknown));
    }
}

#[tokio::test]
async fn retries_are_bounded_for_a_call_and_for_a_client() {
    const CALLS: u32 = 5000;
    let node = Node::start(1, 0).await;
    let work = WorkClient::connect(node.address("tcp")).await.unwrap();
    assert_eq!(work.fail().await.unwrap_err().code(), Code::Unavailable);
    assert_eq!(node.worker.runs.swap(0, SeqCst), 4);

    futures_util::future::join_all((0..CALLS).map(|_| work.fail())).await;
    let retries = node.worker.runs.load(SeqCst) - CALLS;
    assert!((2000..=2048 + CALLS / 5).contains(&retries), "{retries} retries");
}

#[tokio::test]
async fn an_old_connection_is_replaced_without_a_failure() {
    for (scheme, connector) in &ways()[..2] {
        let node =
            Node::start_with(Server::new().max_connection_age(Duration::from_millis(30)), 1, 0)
                .await;
        let work: WorkClient = connector.connect(node.address(scheme)).await.unwrap();
        let slow = tokio::spawn(work.charge());
        let (sender, numbers) = Stream::channel(1);
        let mut echoed = work.echo(numbers).await.unwrap();
        let mut ports = std::collections::HashSet::new();
        while ports.len() < 5 {
            ports.insert(work.client_port().await.unwrap());
        }
        node.worker.gate.add_permits(1);
        assert_eq!(slow.await.unwrap().unwrap(), 1);
        sender.send(Ok(7)).await.unwrap();
        assert_eq!(echoed.next().await.unwrap().unwrap(), 7);
    }
}

#[tokio::test]
async fn a_clone_at_another_address_keeps_its_settings() {
    let (first, second) = (Node::start(1, 0).await, Node::start(2, 0).await);
    let work = WorkClient::connect(first.address("json+tcp")).await.unwrap();
    let moved = work.at(&second.address("http")).unwrap();
    assert_eq!((work.name().await.unwrap(), moved.name().await.unwrap()), (1, 2));
    assert_eq!(moved.as_client().codec(), farcall::Builtin::Json);
    assert!(work.at(&second.address("msgpack+tcp")).is_err());
}

#[tokio::test]
async fn the_time_that_a_call_ran_uses_up_no_patience() {
    const PATIENCE: Duration = Duration::from_millis(100);
    let node = Node::start(1, reserved_port()).await;
    let connector = farcall::Connector::new().patience(PATIENCE);
    let look = tokio::spawn(connector.lazy::<WorkClient>(node.address("tcp")).unwrap().look());
    node.wait_until_started(1).await;
    tokio::time::sleep(PATIENCE).await;
    let lost = tokio::time::Instant::now();
    node.kill().await;
    assert_eq!(look.await.unwrap().unwrap_err().code(), Code::Unavailable);
    assert!(lost.elapsed() >= PATIENCE);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn streams_that_were_queued_in_a_shutdown_go_to_the_next_server() {
    for _ in 0..10 {
        let server = Server::new().limits(Limits::default().with_calls_in_flight(1));
        let first = Node::start_with(server, 1, reserved_port()).await;
        let (port, worker) = (first.port, std::sync::Arc::clone(&first.worker));
        let work = WorkClient::connect(first.address("tcp")).await.unwrap();
        let _filling = tokio::spawn(work.charge());
        first.wait_until_started(1).await;
        let mut queued: Vec<_> = (0..200).map(|_| Box::pin(work.echo(Stream::iter([7])))).collect();
        for call in &mut queued {
            assert!(futures_util::FutureExt::now_or_never(call).is_none());
        }
        let queued: Vec<_> = queued.into_iter().map(tokio::spawn).collect();

        let stopped = tokio::spawn(first.shut_down());
        while tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_ok() {}
        let _second = Node::start(2, port).await;
        for call in queued {
            assert_eq!(call.await.unwrap().unwrap().into_vec().await.unwrap(), [7]);
        }
        worker.gate.add_permits(1);
        stopped.await.unwrap();
    }
}
