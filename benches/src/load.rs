//! A closed loop: each caller makes its next call when it has checked the last reply.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::payload;
use crate::peers::Client;

const WARM_UP: Duration = Duration::from_millis(300);
const WINDOW: Duration = Duration::from_secs(1);
/// Reading the clock twice would be a large part of the fastest calls.
const TIME_EVERY: i64 = 7;

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static IS_OVER: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub enum Workload {
    Add,
    Order,
    Items,
    Blob,
    Await,
    Compute,
}

#[derive(Clone, Copy)]
pub struct Figures {
    /// Calls a second.
    pub rate: f64,
    pub p50_micros: f64,
    pub p99_micros: f64,
}

#[derive(Default)]
struct Tally {
    calls: u32,
    latencies: Vec<Duration>,
}

pub async fn run(client: impl Client, workload: Workload, callers: u32) -> Result<Figures> {
    let spawn = |seed: u32| tokio::spawn(call_until_over(client.clone(), workload, seed.into()));
    let callers: Vec<_> = (0..callers).map(spawn).collect();
    // A thread keeps the time, so that a busy runtime cannot stretch the window.
    let clock = std::thread::spawn(|| {
        std::thread::sleep(WARM_UP);
        IS_COUNTING.store(true, Relaxed);
        let start = Instant::now();
        std::thread::sleep(WINDOW);
        IS_OVER.store(true, Relaxed);
        start.elapsed()
    });
    let mut total = Tally::default();
    for caller in callers {
        let tally = caller.await??;
        total.calls += tally.calls;
        total.latencies.extend(tally.latencies);
    }
    ensure!(!total.latencies.is_empty(), "no call ended within the window");
    total.latencies.sort_unstable();
    let micros = |percentile: usize| {
        total.latencies[total.latencies.len() * percentile / 100].as_secs_f64() * 1e6
    };
    let window = clock.join().expect("the clock does not panic");
    Ok(Figures {
        rate: f64::from(total.calls) / window.as_secs_f64(),
        p50_micros: micros(50),
        p99_micros: micros(99),
    })
}

async fn call_until_over(client: impl Client, workload: Workload, seed: i64) -> Result<Tally> {
    macro_rules! repeat {
        (|$number:ident| $is_right:expr) => {{
            let mut tally = Tally::default();
            for $number in 0.. {
                let start = ($number % TIME_EVERY == 0).then(Instant::now);
                ensure!($is_right, "a wrong reply");
                if IS_OVER.load(Relaxed) {
                    break;
                }
                if IS_COUNTING.load(Relaxed) {
                    tally.calls += 1;
                    tally.latencies.extend(start.map(|start| start.elapsed()));
                }
            }
            Ok(tally)
        }};
    }
    // Each reply is the next request, which keeps a deep copy out of the loop.
    macro_rules! echo {
        ($method:ident, $expected:expr) => {{
            let expected = $expected;
            let mut value = expected.clone();
            repeat!(|number| {
                value = client.$method(value).await?;
                value == expected
            })
        }};
    }
    match workload {
        Workload::Add => {
            repeat!(|number| client.add(seed << 32, number).await? == (seed << 32) + number)
        }
        Workload::Order => echo!(order, payload::order(seed)),
        Workload::Items => echo!(items, payload::items(seed, 1000)),
        Workload::Blob => echo!(blob, payload::blob(seed)),
        Workload::Await => echo!(wait, seed),
        Workload::Compute => {
            let expected = payload::compute(seed);
            repeat!(|number| client.compute(seed).await? == expected)
        }
    }
}
