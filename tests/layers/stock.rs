//! Tower's own layers, on a server and on a client.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use farcall::telemetry::Spans;
use farcall::{CallLayer, Code, Outcome, Request, Server, Stub};
use futures_util::future::try_join_all;
use tokio::task::coop;
use tokio::time::Instant;
use tower::ServiceBuilder;
use tower::buffer::BufferLayer;
use tower::limit::ConcurrencyLimitLayer;
use tower::load_shed::LoadShedLayer;
use tower::timeout::TimeoutLayer;
use tower::util::MapRequestLayer;

use crate::rig::{self, SCHEMES, connect, failure, local, post, serve};

const SECOND: Duration = Duration::from_secs(1);
const SHED: (Code, Outcome) = (Code::ResourceExhausted, Outcome::NotRun);
const TIMED_OUT: (Code, Outcome) = (Code::DeadlineExceeded, Outcome::Unknown);

type Seen = Arc<Mutex<Vec<String>>>;

fn noting(seen: &Seen, prefix: &'static str) -> impl CallLayer {
    let seen = Arc::clone(seen);
    MapRequestLayer::new(move |request: Request| {
        seen.lock().unwrap().push(format!("{prefix}{}", request.method().unwrap().full_name));
        request
    })
}

#[tokio::test(start_paused = true)]
async fn a_timeout_is_reported_as_one_and_tears_only_an_idempotent_handler() {
    let on_server = local(Server::new().layer(TimeoutLayer::new(SECOND)));
    let (desk, bench) = local(Server::new());
    for (desk, mut bench) in [on_server, (desk.with_layer(TimeoutLayer::new(SECOND)), bench)] {
        let began = Instant::now();
        assert_eq!(failure(desk.work().await), TIMED_OUT);
        assert_eq!(began.elapsed(), SECOND);
        bench.expect("started").await;
        bench.open_gate();
        bench.expect("finished").await;

        assert_eq!(failure(desk.hang().await), TIMED_OUT);
        bench.expect("started").await;
        bench.expect("dropped").await;
    }
}

#[tokio::test]
async fn a_timeout_reaches_the_caller_in_every_codec() {
    let (address, _bench) = serve(Server::new().layer(TimeoutLayer::new(Duration::ZERO))).await;
    for scheme in SCHEMES {
        assert_eq!(failure(connect(scheme, address).await.work().await), TIMED_OUT);
    }
}

#[tokio::test(start_paused = true)]
async fn a_limit_keeps_its_permit_while_a_cancelled_handler_runs_to_its_end() {
    let (limit, timeout) = (ConcurrencyLimitLayer::new(1), TimeoutLayer::new(SECOND));
    let servers = [
        Server::new().layer(limit.clone()),
        Server::new().layer(timeout.clone()).layer(limit.clone()),
        Server::new().layer(limit.clone()).layer(timeout.clone()),
        Server::new().layer(limit).layer(Spans::server()).layer(timeout),
        Server::new().layer(ServiceBuilder::new().concurrency_limit(1).timeout(SECOND)),
        Server::new().layer(ServiceBuilder::new().timeout(SECOND).concurrency_limit(1)),
        Server::new().layer(ServiceBuilder::new().buffer(4).concurrency_limit(1).timeout(SECOND)),
    ];
    for (index, server) in servers.into_iter().enumerate() {
        println!("server {index}");
        let (desk, mut bench) = local(server);
        assert_eq!(failure(desk.work().timeout(2 * SECOND).await), TIMED_OUT);
        bench.expect("started").await;
        let queued = desk.add(2, 3).timeout(SECOND).await;
        assert_eq!(failure(queued), (Code::DeadlineExceeded, Outcome::NotRun));
        bench.open_gate();
        bench.expect("finished").await;
        assert_eq!(desk.add(2, 3).await.unwrap(), 5);
    }
}

#[tokio::test(start_paused = true)]
async fn a_handler_that_panics_after_a_timeout_gives_its_permit_back() {
    let stack = ServiceBuilder::new().concurrency_limit(1).timeout(SECOND);
    let (desk, bench) = local(Server::new().layer(stack));
    assert_eq!(failure(desk.work().await), TIMED_OUT);
    bench.break_gate();
    assert_eq!(desk.add(2, 3).await.unwrap(), 5);
}

#[tokio::test]
async fn a_shed_call_did_not_run() {
    for scheme in SCHEMES {
        let stack = || ServiceBuilder::new().load_shed().concurrency_limit(1);
        let limit = || ConcurrencyLimitLayer::new(1);
        for case in ["server stack", "server layers", "client stack", "client layers"] {
            println!("{case}");
            let (address, mut bench) = serve(match case {
                "server stack" => Server::new().layer(stack()),
                "server layers" => Server::new().layer(LoadShedLayer::new()).layer(limit()),
                _ => Server::new(),
            })
            .await;
            let desk = connect(scheme, address).await;
            let desk = match case {
                "client stack" => desk.with_layer(stack()),
                "client layers" => desk.with_layer(limit()).with_layer(LoadShedLayer::new()),
                _ => desk,
            };
            let first = tokio::spawn(desk.work());
            bench.expect("started").await;
            assert_eq!(failure(desk.work().await), SHED);
            bench.expect_none();
            bench.open_gate();
            first.await.unwrap().unwrap();
        }
    }
}

#[tokio::test]
async fn a_busy_task_is_not_taken_for_a_full_buffer() {
    let server = Server::new().layer(LoadShedLayer::new()).layer(BufferLayer::new(8));
    let (desk, _bench) = local(server);
    while coop::has_budget_remaining() {
        coop::consume_budget().await;
    }
    assert_eq!(desk.add(2, 3).await.unwrap(), 5);
}

#[tokio::test(start_paused = true)]
async fn a_rate_limit_works_behind_a_buffer() {
    let stack = || ServiceBuilder::new().buffer(16).rate_limit(2, SECOND);
    for is_on_server in [true, false] {
        let (desk, _bench) =
            local(if is_on_server { Server::new().layer(stack()) } else { Server::new() });
        let desk = if is_on_server { desk } else { desk.with_layer(stack()) };
        let began = Instant::now();
        let sums = try_join_all((0..5).map(|number| desk.add(number, 1))).await.unwrap();
        assert_eq!((sums, began.elapsed()), (vec![1, 2, 3, 4, 5], 2 * SECOND));
        assert_eq!(desk.halve(3).await.unwrap_err().service().unwrap(), "3 is odd");
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_expires_in_a_buffer_never_runs() {
    let stack = ServiceBuilder::new().buffer(16).rate_limit(1, 10 * SECOND);
    let (desk, mut bench) = local(Server::new().layer(stack));
    desk.add(2, 3).await.unwrap();
    let late = desk.work().timeout(SECOND).await;
    assert_eq!(failure(late), (Code::DeadlineExceeded, Outcome::NotRun));
    desk.add(2, 3).await.unwrap();
    bench.expect_none();
}

#[tokio::test]
async fn map_request_changes_what_the_handler_sees() {
    let tenant = MapRequestLayer::new(|mut request: Request| {
        request.context.metadata_mut().insert("x-tenant", "north").unwrap();
        request
    });
    let on_server = local(Server::new().layer(tenant.clone())).0;
    for desk in [on_server, local(Server::new()).0.with_layer(tenant)] {
        assert_eq!(desk.header("x-tenant".into()).await.unwrap().unwrap(), "north");
    }
}

#[tokio::test]
async fn layers_see_a_call_in_order() {
    let seen = Seen::default();
    let server = Server::new().layer(noting(&seen, "4 ")).layer(noting(&seen, "5 "));
    let (address, _bench) = serve(server).await;
    let connector = farcall::Connector::new().layer(noting(&seen, "2 ")).layer(noting(&seen, "3 "));
    let desk: rig::DeskClient = connector.connect(format!("tcp://{address}")).await.unwrap();
    desk.with_layer(noting(&seen, "1 ")).add(2, 3).await.unwrap();
    assert_eq!(*seen.lock().unwrap(), [1, 2, 3, 4, 5].map(|place| format!("{place} Desk.add")));
}

#[tokio::test]
async fn a_layer_sees_each_call_of_a_batch_and_a_request_for_a_description() {
    let seen = Seen::default();
    let (address, _bench) = serve(Server::new().layer(noting(&seen, ""))).await;
    for body in [rig::JSON_BATCH, rig::MULTICALL, rig::LIST_METHODS] {
        assert!(post(address, "/", "", body).await.starts_with("HTTP/1.1 200"));
    }
    let expected = ["Desk.add", "Desk.whoami", "Desk.whoami", "farcall.describe"];
    assert_eq!(*seen.lock().unwrap(), expected);
}
