//! Farcall beside its peers, on loopback. `docs/speed.md` has the method and the figures.
//!
//! ```text
//! cargo run --release --manifest-path benches/Cargo.toml [-- WORD...]
//! ```
//!
//! Words keep only the rows whose names hold one of them.

mod load;
mod payload;
mod peers;
mod process;
mod table;

use anyhow::Result;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match process::Role::from_arguments(&arguments)? {
        Some(role) => role.play(),
        None => table::print(&arguments),
    }
}
