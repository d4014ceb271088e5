//! Calls that end early: dropped, out of time, or caught in a shutdown.

use std::time::Duration;

use farcall::{Code, Limits, Outcome};
use tokio::io::AsyncRead;

use crate::lab::LabClient;
use crate::rig::{Running, on_every_pair, on_pairs};

const FOR_EVER: Duration = Duration::from_secs(3600);

#[tokio::test]
async fn dropping_a_call_drops_an_idempotent_handler() {
    on_every_pair(async |mut rig| {
        let call = tokio::spawn(rig.lab.hang().timeout(FOR_EVER));
        rig.events.expect("started").await;
        call.abort();
        rig.events.expect("dropped").await;
        assert_eq!(rig.lab.add(2, 3).await.unwrap(), 5);
    })
    .await;
}

#[tokio::test]
async fn any_other_handler_hears_of_it_and_runs_to_its_end() {
    on_every_pair(async |mut rig| {
        let call = tokio::spawn(rig.lab.outlast().timeout(FOR_EVER));
        rig.events.expect("started").await;
        call.abort();
        rig.events.expect("cancelled").await;
        rig.bench.gate.add_permits(1);
        rig.events.expect("finished").await;
    })
    .await;
}

#[tokio::test]
async fn a_deadline_ends_the_call_on_both_ends() {
    on_every_pair(async |mut rig| {
        // On a busy machine a short deadline can pass before the handler has started.
        for milliseconds in [20, 200, 2000] {
            let error =
                rig.lab.hang().timeout(Duration::from_millis(milliseconds)).await.unwrap_err();
            assert_eq!(error.code(), Code::DeadlineExceeded);
            if rig.events.next_is("started") {
                assert_eq!(error.outcome(), Outcome::Unknown);
                return rig.events.expect("dropped").await;
            }
        }
        panic!("the handler never started");
    })
    .await;
}

#[tokio::test]
async fn an_expired_call_never_starts() {
    on_every_pair(async |mut rig| {
        let error = rig.lab.nothing().timeout(Duration::ZERO).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (Code::DeadlineExceeded, Outcome::NotRun));
        assert_eq!(rig.lab.add(2, 3).await.unwrap(), 5);
        rig.events.expect_none();
    })
    .await;
}

#[tokio::test]
async fn a_caller_that_disconnects_leaves_nothing_in_flight() {
    on_pairs(
        |way, _| way.has_socket(),
        Limits::default(),
        async |mut rig| {
            drop(rig.lab);
            let Running { connector, address, stop, task, _files, .. } = rig.running.unwrap();
            // The caller has a runtime of its own. Ending that closes its socket with no word said.
            let runtime = tokio::runtime::Builder::new_multi_thread()
                .worker_threads(1)
                .enable_all()
                .build()
                .unwrap();
            runtime.spawn(async move {
                connector.connect::<LabClient>(address).await?.hang().timeout(FOR_EVER).await
            });
            rig.events.expect("started").await;
            runtime.shutdown_background();
            rig.events.expect("dropped").await;

            stop.send(()).unwrap();
            task.await.unwrap().unwrap();
            assert_eq!(
                std::sync::Arc::strong_count(&rig.bench),
                1,
                "a call or a connection still holds the service"
            );
        },
    )
    .await;
}

async fn dial(socket: &str) -> std::io::Result<Box<dyn AsyncRead + Send>> {
    Ok(match socket.split_once("://").unwrap() {
        #[cfg(unix)]
        ("unix", path) => Box::new(tokio::net::UnixStream::connect(path).await?),
        (_, port) => Box::new(tokio::net::TcpStream::connect(port).await?),
    })
}

#[tokio::test]
async fn a_shutdown_finishes_its_calls_and_does_not_wait_for_a_silent_peer() {
    on_pairs(
        |way, codec| way.has_socket() && codec.is_none(),
        Limits::default(),
        async |mut rig| {
            let Running { socket, stop, task, _files, .. } = rig.running.unwrap();
            let _silent = dial(&socket).await.unwrap();
            let in_flight = tokio::spawn(rig.lab.wait());
            rig.events.expect("started").await;

            stop.send(()).unwrap();
            while dial(&socket).await.is_ok() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            rig.bench.gate.add_permits(1);
            assert!(in_flight.await.unwrap().unwrap());
            // The silent peer's own timeout is ten times the grace period.
            tokio::time::timeout(5 * crate::rig::GRACE_PERIOD, task)
                .await
                .unwrap()
                .unwrap()
                .unwrap();
        },
    )
    .await;
}

#[tokio::test]
async fn a_shutdown_waits_for_handlers_that_nobody_waits_for() {
    on_pairs(
        |way, codec| way.has_socket() && codec.is_none(),
        Limits::default(),
        async |mut rig| {
            let Running { socket, stop, task, _files, .. } = rig.running.unwrap();
            let abandoned = tokio::spawn(rig.lab.outlast());
            rig.events.expect("started").await;
            abandoned.abort();
            rig.events.expect("cancelled").await;
            rig.lab.note("noted".into()).await.unwrap();

            stop.send(()).unwrap();
            while dial(&socket).await.is_ok() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            for event in ["finished", "noted"] {
                assert!(!task.is_finished());
                rig.bench.gate.add_permits(1);
                rig.events.expect(event).await;
            }
            task.await.unwrap().unwrap();
        },
    )
    .await;
}
