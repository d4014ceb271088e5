//! Running the program, and the service that it is pointed at.

use std::process::Stdio;

use farcall::{Context, Server};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    /// The JSON that a successful run printed.
    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        assert_eq!(self.status, 0, "{self:?}");
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_fails(&self, status: i32, clue: &str) {
        assert!(
            self.status == status && self.stderr.contains(clue) && self.stdout.is_empty(),
            "{self:?}"
        );
    }
}

pub(crate) async fn farcall(arguments: &[&str]) -> Run {
    farcall_with_input(arguments, b"").await
}

pub(crate) async fn farcall_with_input(arguments: &[&str], input: &[u8]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_farcall"));
    command
        .args(arguments)
        .env("NO_PROXY", "*")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.kill_on_drop(true).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).await.unwrap();
    let output = child.wait_with_output().await.unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
}

/// Serves for the rest of the test, and gives `host:port`.
pub(crate) async fn serve(server: Server) -> String {
    let listening = server.bind("127.0.0.1:0").await.unwrap();
    let port = listening.local_addr().unwrap().to_string();
    tokio::spawn(listening.run());
    port
}

pub(crate) fn shop() -> Server {
    Server::new().service(ShopServer::new(Store))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    id: u64,
    created: jiff::Timestamp,
    scan: Vec<u8>,
    note: Option<String>,
    parts: Vec<Order>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ShopError {
    DivideByZero { dividend: i32 },
}

/// Sells things.
#[farcall::service(namespace = "urn:shop")]
pub(crate) trait Shop {
    /// Adds two numbers.
    async fn add(&self, a: i32, b: i32) -> i32;
    async fn echo(&self, order: Order) -> Order;
    async fn divide(&self, a: i32, b: i32) -> Result<i32, ShopError>;
    async fn header(&self, cx: &Context, name: &str) -> Option<String>;
    async fn any(&self, value: farcall::Value) -> farcall::Value;
    #[farcall(idempotent)]
    async fn hang(&self);
}

struct Store;

impl Shop for Store {
    async fn add(&self, a: i32, b: i32) -> i32 {
        a + b
    }

    async fn echo(&self, order: Order) -> Order {
        order
    }

    async fn divide(&self, a: i32, b: i32) -> Result<i32, ShopError> {
        a.checked_div(b).ok_or(ShopError::DivideByZero { dividend: a })
    }

    async fn header(&self, cx: &Context, name: &str) -> Option<String> {
        cx.metadata().get(name).map(str::to_owned)
    }

    async fn any(&self, value: farcall::Value) -> farcall::Value {
        value
    }

    async fn hang(&self) {
        std::future::pending().await
    }
}
