//! The life of a server's connection, in memory and on a made-up clock.

use std::sync::Arc;
use std::time::Duration;

use farcall::Limits;
use tokio::io::{DuplexStream, duplex};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use crate::lab::{Bench, Probes};
use crate::script::{Wire, get, post};

const SECOND: Duration = Duration::from_secs(1);

struct Served {
    wire: Wire<DuplexStream>,
    probes: Arc<Probes>,
    closing: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

fn serve(limits: Limits) -> Served {
    let (bench, (near, far)) = (Bench::default(), duplex(4096));
    let handler = bench.server().limits(limits).into_http().unwrap();
    let (closing, closed) = oneshot::channel();
    let closed = async { closed.await.unwrap_or_default() };
    let task = tokio::spawn(farcall::http::serve(far, handler, Arc::default(), closed));
    Served { wire: Wire::new(near), probes: bench.0, closing, task }
}

async fn seconds_until_closed(served: &mut Served) -> u64 {
    let start = Instant::now();
    assert_eq!(served.wire.rest().await, "");
    start.elapsed().as_secs()
}

#[tokio::test(start_paused = true)]
async fn a_slow_head_has_less_time_than_an_idle_connection() {
    assert_eq!(seconds_until_closed(&mut serve(Limits::default())).await, 10);

    let mut idle = serve(Limits::default());
    assert_eq!(idle.wire.ask(get("/healthz")).await.header("Keep-Alive"), Some("timeout=75"));
    sleep(60 * SECOND).await;
    idle.wire.ask(get("/healthz")).await;
    assert_eq!(seconds_until_closed(&mut idle).await, 75);

    let mut slow = serve(Limits::default());
    slow.wire.ask(get("/healthz")).await;
    for part in ["GET /healthz", " HTTP/1.1"] {
        sleep(6 * SECOND).await;
        slow.wire.write(part).await;
    }
    assert_eq!(seconds_until_closed(&mut slow).await, 4);
}

#[tokio::test(start_paused = true)]
async fn a_body_may_be_slow_but_not_stall() {
    let request = post("/Lab/echo", "", format!(r#"{{"text":"{}"}}"#, "x".repeat(10_000)));
    let mut slow = serve(Limits::default());
    for part in request.chunks(2000) {
        sleep(8 * SECOND).await;
        slow.wire.write(part).await;
    }
    assert_eq!(slow.wire.read().await.status(), 200);

    let mut stalled = serve(Limits::default());
    let refusal = stalled.wire.ask(&request[..500]).await;
    assert_eq!(refusal.header("Farcall-Outcome"), Some("not_run"));
    assert!(refusal.text().contains("stalled for 10s (Limits::with_head_timeout)"), "{refusal:?}");
}

#[tokio::test(start_paused = true)]
async fn a_long_call_is_not_taken_for_idleness() {
    let mut served = serve(Limits::default());
    served.wire.write(post("/Lab/hold", "Farcall-Timeout: 600000\r\n", "")).await;
    sleep(500 * SECOND).await;
    served.probes.released.add(1);
    assert_eq!(served.wire.read().await.status(), 200);
}

#[tokio::test(start_paused = true)]
async fn a_caller_that_leaves_cancels_its_call() {
    let mut served = serve(Limits::default());
    served.wire.write(post("/Lab/hold_idempotent", "", "")).await;
    served.probes.started.wait(1).await;
    let left = Instant::now();
    drop(served.wire);
    served.task.await.unwrap();
    assert_eq!((served.probes.ended.unseen(), left.elapsed()), (1, Duration::ZERO));
}

#[tokio::test(start_paused = true)]
async fn a_one_way_call_runs_though_its_caller_leaves_at_once() {
    let bench = Bench::default();
    // Each call but the first has to wait in the layer.
    let limit = tower::limit::GlobalConcurrencyLimitLayer::new(1);
    let handler = bench.server().layer(limit).into_http().unwrap();
    for body in ["", "{}", "{}"] {
        let (near, far) = duplex(4096);
        Wire::new(near).write(post("/Lab/hold_oneway", "", body)).await;
        let closing = std::future::pending();
        tokio::spawn(farcall::http::serve(far, handler.clone(), Arc::default(), closing));
    }
    sleep(SECOND).await;
    bench.0.released.add(3);
    sleep(SECOND).await;
    assert_eq!(bench.0.ended.unseen(), 3);
}

#[tokio::test(start_paused = true)]
async fn closing_finishes_the_call_in_flight_and_one_way_handlers() {
    let Served { mut wire, probes, closing, task } = serve(Limits::default());
    wire.ask(post("/Lab/hold_oneway", "", "")).await;
    wire.write(post("/Lab/hold", "", "")).await;
    probes.started.wait(2).await;
    closing.send(()).unwrap();
    sleep(SECOND).await;
    probes.released.add(2);
    let last = wire.read().await;
    assert_eq!((last.status(), last.header("Connection")), (200, Some("close")));
    task.await.unwrap();
    assert_eq!(probes.ended.unseen(), 2);
}

#[tokio::test(start_paused = true)]
async fn serving_ends_only_with_the_last_handler() {
    let Served { mut wire, probes, task, closing: _closing } = serve(Limits::default());
    wire.ask(post("/Lab/hold_oneway", "", "")).await;
    drop(wire);
    sleep(1000 * SECOND).await;
    assert!(!task.is_finished());
    probes.released.add(1);
    task.await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn one_way_calls_count_as_in_flight() {
    let mut served = serve(Limits::default().with_calls_in_flight(2));
    served.wire.write(post("/Lab/hold_oneway", "", "").repeat(3)).await;
    sleep(SECOND).await;
    assert_eq!(served.probes.started.unseen(), 2);
    served.probes.released.add(1);
    served.probes.started.wait(3).await;
}
