//! The `farcall` program. `docs/cli.md` is its manual.

mod call;
mod connection;
mod describe;
mod diff;
mod failure;
mod import;
mod json;
mod soap;
mod source;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use failure::Failure;

/// Calls, describes, imports and compares remote services.
#[derive(Parser)]
#[command(name = "farcall", version, after_help = failure::STATUSES)]
struct Program {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: connection::Options,
    /// Reads FILE wherever a WSDL imports URL
    #[arg(long, global = true, value_name = "URL=FILE", value_parser = source::parse_map)]
    map: Vec<source::Map>,
}

#[derive(Subcommand)]
enum Command {
    /// Calls a method, and prints its result as JSON
    Call(call::Arguments),
    /// Prints the methods and types of a server or a WSDL
    Describe(describe::Arguments),
    /// Turns a WSDL into one file of Rust: a trait for each service, and its types
    Import(import::Arguments),
    /// Prints what a change to a service breaks for its old callers
    Diff(diff::Arguments),
}

fn main() -> ExitCode {
    let Program { command, connection, map } = Program::parse();
    let run = || {
        let connection = connection::Connection::new(connection)?;
        let sources = source::Sources { connection: &connection, maps: &map };
        match command {
            Command::Call(arguments) => call::run(&arguments, &sources),
            Command::Describe(arguments) => describe::run(&arguments, &sources),
            Command::Import(arguments) => import::run(&arguments, &sources),
            Command::Diff(arguments) => diff::run(&arguments, &sources),
        }
    };
    run().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// Writes to standard output. A reader that has had enough, such as `head`, is no failure.
fn print(output: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(output.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::usage(format_args!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// A peer's or a file's text, which must not steer the terminal.
fn printable(text: &str) -> String {
    text.chars()
        .filter(|character| !character.is_control() || matches!(character, '\n' | '\t'))
        .collect()
}
