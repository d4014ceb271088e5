//! What is measured, and the table that comes of it.

use anyhow::Result;

use crate::load::{Figures, Workload};
use crate::peers::Contender;
use crate::process::{Runtime, measure};

/// Runs of all contenders take turns, so that a slow spell of the machine falls on all alike.
const RUNS: usize = 5;

pub struct Row {
    name: &'static str,
    pub workload: Workload,
    pub calls_in_flight: u32,
    pub runtime: Runtime,
}

const fn row(
    name: &'static str,
    workload: Workload,
    calls_in_flight: u32,
    runtime: Runtime,
) -> Row {
    Row { name, workload, calls_in_flight, runtime }
}

pub const ROWS: &[Row] = &[
    row("`add`, 1", Workload::Add, 1, Runtime::Pinned),
    row("`add`, 64", Workload::Add, 64, Runtime::Pinned),
    row("`add`, 512", Workload::Add, 512, Runtime::Pinned),
    row("1 KiB order, 64", Workload::Order, 64, Runtime::Pinned),
    row("1,000 items, 8", Workload::Items, 8, Runtime::Pinned),
    row("1 MiB of bytes, 4", Workload::Blob, 4, Runtime::Pinned),
    row("a handler that awaits, 64", Workload::Await, 64, Runtime::Pinned),
    row("`add`, 64, multi-thread", Workload::Add, 64, Runtime::MultiThread),
    row("a handler that computes, 64, multi-thread", Workload::Compute, 64, Runtime::MultiThread),
];

pub fn print(words: &[String]) -> Result<()> {
    println!(
        "| Workload, calls in flight | Farcall, calls/s | p50, p99 µs | tarpc, calls/s | p50, p99 µs | tarpc at its best with | Ratio |"
    );
    println!("| --- | --: | --: | --: | --: | --- | --: |");
    for (index, row) in ROWS.iter().enumerate() {
        if !words.is_empty() && !words.iter().any(|word| row.name.contains(word)) {
            continue;
        }
        let medians = medians(index)?;
        let (_, ours) = medians[0];
        let fastest = medians[1..].iter().max_by(|a, b| a.1.rate.total_cmp(&b.1.rate));
        let (contender, theirs) = fastest.expect("there are peers");
        let ratio = ours.rate / theirs.rate;
        println!(
            "| {} | {} | {} | {} | {ratio:.2}x |",
            row.name,
            cells(ours),
            cells(*theirs),
            contender.tuning()
        );
    }
    Ok(())
}

fn medians(row: usize) -> Result<Vec<(Contender, Figures)>> {
    let mut runs = Contender::ALL.map(|_| Vec::new());
    for _ in 0..RUNS {
        for (contender, runs) in runs.iter_mut().enumerate() {
            runs.push(measure(row, contender)?);
        }
    }
    let median = |mut runs: Vec<Figures>| {
        runs.sort_by(|a, b| a.rate.total_cmp(&b.rate));
        runs[RUNS / 2]
    };
    Ok(Contender::ALL.into_iter().zip(runs.map(median)).collect())
}

fn cells(figures: Figures) -> String {
    format!("{:.0} | {:.0}, {:.0}", figures.rate, figures.p50_micros, figures.p99_micros)
}
