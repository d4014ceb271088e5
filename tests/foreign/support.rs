//! Finding, starting and stopping foreign programs.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::net::TcpStream;
use tokio::process::{Child, ChildStdout, Command};
use tokio::time::{sleep, timeout};

/// Long enough for a JVM on a busy machine. It only keeps a broken test from hanging.
pub(crate) const PATIENCE: Duration = Duration::from_secs(180);

fn directory_in(variable: &str) -> PathBuf {
    let directory = std::env::var_os(variable);
    directory.unwrap_or_else(|| panic!("{variable} is not set: see .ci/run")).into()
}

/// A file of the test data that is kept outside the project.
pub(crate) fn test_data(path: &str) -> PathBuf {
    directory_in("FARCALL_TEST_DATA").join(path)
}

/// One of our scripts for a foreign program, in `tests/foreign/peers`.
pub(crate) fn script(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/foreign/peers").join(path)
}

/// Python, with the packages of `.ci/peers`.
pub(crate) fn python() -> Command {
    let mut python = Command::new(directory_in("FARCALL_PEERS").join("python/bin/python"));
    python.env("PYTHONUNBUFFERED", "1").env("PYTHONDONTWRITEBYTECODE", "1");
    python
}

/// Node, with the packages of `.ci/peers`.
pub(crate) fn node() -> Command {
    let mut node = Command::new("node");
    node.env("NODE_PATH", directory_in("FARCALL_PEERS").join("node/node_modules"));
    node
}

/// One of our examples, which `cargo build --examples` has built.
pub(crate) fn example(name: &str) -> Command {
    let test = std::env::current_exe().unwrap();
    let example = test.ancestors().nth(2).unwrap().join("examples").join(name);
    assert!(example.exists(), "{} is missing: run `cargo build --examples`", example.display());
    Command::new(example)
}

/// Runs a program to its end, and gives what it printed. It must succeed.
pub(crate) async fn run(command: &mut Command) -> String {
    let output = timeout(PATIENCE, command.stdin(Stdio::null()).kill_on_drop(true).output()).await;
    let output = output
        .expect("the program hangs")
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
    assert!(output.status.success(), "{command:?} failed:\n{stdout}\n{stderr}");
    stdout
}

/// Starts a program, which is killed when the child is dropped.
pub(crate) fn start(command: &mut Command) -> Child {
    let child = command.stdin(Stdio::null()).kill_on_drop(true).spawn();
    child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
}

/// Starts a server whose first line of output says where it listens, and gives that line.
pub(crate) async fn start_and_read_line(command: &mut Command) -> (Child, String) {
    let mut child = start(command.stdout(Stdio::piped()));
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let line = timeout(PATIENCE, lines.next_line()).await.expect("the server hangs").unwrap();
    // A closed pipe would kill a server that prints more.
    tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
    (child, line.unwrap_or_else(|| panic!("{command:?} ended without a word")))
}

/// A server that prints what it hears.
pub(crate) struct Peer {
    _process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Peer {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut process = start(command.stdout(Stdio::piped()));
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        Self { _process: process, lines }
    }

    pub(crate) async fn line(&mut self) -> String {
        let line = timeout(PATIENCE, self.lines.next_line()).await.expect("the server hangs");
        line.unwrap().expect("the server has ended")
    }
}

/// A loopback port that is free now, for a server that cannot choose its own.
pub(crate) fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Waits until a server that says nothing listens on a loopback port.
pub(crate) async fn wait_for_port(port: u16) {
    let listens = async {
        while TcpStream::connect(("127.0.0.1", port)).await.is_err() {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(PATIENCE, listens).await.expect("the server does not listen");
}

/// Serves on a loopback port for the rest of the test, and gives `host:port`.
pub(crate) async fn serve(server: farcall::Server) -> String {
    let listening = server.bind("127.0.0.1:0").await.unwrap();
    let address = listening.local_addr().unwrap().to_string();
    tokio::spawn(listening.run());
    address
}
