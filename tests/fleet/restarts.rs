//! Three server processes under steady load, restarted one after another or killed outright.
//!
//! The processes are this test program, started again with the test's own name and a role.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use farcall::{Connector, Error, Outcome, Server};
use serde::{Deserialize, Serialize};
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::node::{address, reserved_port, ways};

const ROLE: &str = "FARCALL_FLEET_ROLE";

/// Two builds of a service. The second has its fields in another order, and one more.
macro_rules! build {
    ($module:ident { $($field:ident: $ty:ty),* }) => {
        mod $module {
            use super::*;

            #[derive(Debug, Serialize, Deserialize)]
            pub(super) struct Payment { $(pub(super) $field: $ty),* }

            #[farcall::service]
            pub(super) trait Bank {
                async fn pay(&self, payment: Payment) -> (u64, u64, u32);
                #[farcall(idempotent)]
                async fn check(&self, payment: Payment) -> (u64, u64, u32);
            }

            impl Bank for Ledger {
                async fn pay(&self, payment: Payment) -> (u64, u64, u32) {
                    (&self.0).write_all(format!("{}\n", payment.id).as_bytes()).unwrap();
                    Bank::check(self, payment).await
                }

                async fn check(&self, payment: Payment) -> (u64, u64, u32) {
                    tokio::time::sleep(Duration::from_millis(2)).await;
                    (payment.id, payment.cents, std::process::id())
                }
            }
        }
    };
}

build!(old { id: u64, cents: u64 });
build!(new { cents: u64, note: Option<String>, id: u64 });

/// The file in which every server notes each payment that it makes.
struct Ledger(std::fs::File);

/// Serves until SIGTERM and returns true, if this process was started as a server.
async fn played_a_server() -> bool {
    let Ok(role) = std::env::var(ROLE) else { return false };
    let [build, port, ledger] = role.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        panic!("{role}")
    };
    let ledger = Ledger(std::fs::File::options().append(true).open(ledger).unwrap());
    let server = match build {
        "old" => Server::new().service(old::BankServer::new(ledger)),
        _ => Server::new().service(new::BankServer::new(ledger)),
    };
    let stop = farcall::termination();
    server.bind(format!("127.0.0.1:{port}")).await.unwrap().run_until(stop).await.unwrap();
    true
}

struct Fleet {
    ports: [u16; 3],
    ledger: tempfile::NamedTempFile,
    load: Arc<Load>,
    callers: JoinSet<Vec<Payment>>,
}

struct Load {
    next_id: AtomicU64,
    is_over: AtomicBool,
    /// How many calls each process has answered.
    answered: watch::Sender<BTreeMap<u32, u32>>,
}

struct Payment {
    id: u64,
    failure: Option<Error>,
}

impl Fleet {
    async fn start(scheme: &str, connector: &Connector) -> (Self, Vec<Child>) {
        let load = Arc::new(Load {
            next_id: 0.into(),
            is_over: false.into(),
            answered: watch::Sender::default(),
        });
        let (ports, ledger) =
            ([(); 3].map(|()| reserved_port()), tempfile::NamedTempFile::new().unwrap());
        let mut fleet = Self { ports, ledger, load, callers: JoinSet::new() };
        let addresses =
            futures_util::stream::iter([ports.map(|port| address(scheme, port)).to_vec()]);
        let bank: old::BankClient =
            connector.clone().patience(Duration::from_secs(30)).discover(addresses);
        for _ in 0..16 {
            fleet.callers.spawn(call_steadily(bank.clone(), Arc::clone(&fleet.load)));
        }
        let mut servers = Vec::new();
        for index in 0..3 {
            servers.push(fleet.launch(index, "old").await);
        }
        (fleet, servers)
    }

    /// Starts a server, and waits until it has its share of the load.
    async fn launch(&self, index: usize, build: &str) -> Child {
        let server = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap()])
            .env(ROLE, format!("{build} {} {}", self.ports[index], self.ledger.path().display()))
            .stdout(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        self.wait_for_calls_to(&server).await;
        server
    }

    async fn wait_for_calls_to(&self, server: &Child) {
        let count = |answered: &BTreeMap<u32, u32>| {
            answered.get(&server.id().unwrap()).copied().unwrap_or(0)
        };
        let mut answered = self.load.answered.subscribe();
        let enough = count(&answered.borrow()) + 100;
        let wait = answered.wait_for(|answered| count(answered) >= enough);
        tokio::time::timeout(Duration::from_secs(60), wait)
            .await
            .expect("the server gets no calls")
            .unwrap();
    }

    /// Each payment, with how often it was made.
    async fn finish(self) -> Vec<(Payment, usize)> {
        self.load.is_over.store(true, SeqCst);
        let payments = self.callers.join_all().await;
        let made = times_made(self.ledger.path());
        let with_count = |payment: Payment| (made.get(&payment.id).copied().unwrap_or(0), payment);
        payments
            .into_iter()
            .flatten()
            .map(with_count)
            .map(|(times, payment)| (payment, times))
            .collect()
    }
}

fn times_made(ledger: &Path) -> BTreeMap<u64, usize> {
    let mut made = BTreeMap::new();
    for id in std::fs::read_to_string(ledger).unwrap().lines() {
        *made.entry(id.parse().unwrap()).or_default() += 1;
    }
    made
}

/// Makes both kinds of call at once, again and again. An idempotent one must never fail.
async fn call_steadily(bank: old::BankClient, load: Arc<Load>) -> Vec<Payment> {
    let mut payments = Vec::new();
    while !load.is_over.load(SeqCst) {
        let id = load.next_id.fetch_add(1, SeqCst);
        let payment = || old::Payment { id, cents: id + 7 };
        let (paid, checked) = tokio::join!(bank.pay(payment()), bank.check(payment()));
        for &(echoed_id, cents, process) in paid.iter().chain([&checked.unwrap()]) {
            assert_eq!((echoed_id, cents), (id, id + 7));
            load.answered.send_modify(|answered| *answered.entry(process).or_default() += 1);
        }
        payments.push(Payment { id, failure: paid.err() });
    }
    payments
}

#[tokio::test]
async fn a_rolling_restart_fails_no_call_and_runs_none_twice() {
    if played_a_server().await {
        return;
    }
    for (scheme, connector) in &ways()[..2] {
        let (fleet, mut servers) = Fleet::start(scheme, connector).await;
        for build in ["old", "new"] {
            for (index, server) in servers.iter_mut().enumerate() {
                let terminate = format!("kill -TERM {}", server.id().unwrap());
                assert!(
                    Command::new("sh").args(["-c", &terminate]).status().await.unwrap().success()
                );
                assert!(server.wait().await.unwrap().success());
                *server = fleet.launch(index, build).await;
            }
        }
        for (payment, times_made) in fleet.finish().await {
            assert!(
                payment.failure.is_none() && times_made == 1,
                "{scheme}: {:?}, made {times_made} times",
                payment.failure
            );
        }
    }
}

#[tokio::test]
async fn with_a_server_killed_only_its_own_calls_are_in_doubt() {
    if played_a_server().await {
        return;
    }
    for (scheme, connector) in &ways()[..2] {
        let (fleet, mut servers) = Fleet::start(scheme, connector).await;
        // A kill may by chance find no payment in flight, so there are several.
        for (index, build) in ["new", "old", "old"].into_iter().enumerate() {
            servers[index].kill().await.unwrap();
            fleet.wait_for_calls_to(&servers[(index + 1) % 3]).await;
            servers[index] = fleet.launch(index, build).await;
        }
        let mut in_doubt = 0;
        for (payment, times_made) in fleet.finish().await {
            match payment.failure {
                None => assert_eq!(times_made, 1),
                Some(error) => {
                    assert!(
                        error.outcome() == Outcome::Unknown && times_made <= 1,
                        "{scheme}: {error:?}"
                    );
                    in_doubt += 1;
                }
            }
        }
        assert!((1..=3 * 16).contains(&in_doubt), "{scheme}: {in_doubt} calls are in doubt");
    }
}
