//! XML-RPC and JSON-RPC with other implementations, as client and as server.
//!
//! Each end has its own copy of one sample. `swap` checks what it gets against its copy, and answers
//! with that, so that a mistake made in both directions does not cancel out.

use farcall::codec::Batch;
use farcall::{CallError, Code, Error, Server, Stub};
use serde::{Deserialize, Serialize};
use tokio::process::Command;

use crate::support::{
    free_port, node, python, run, script, serve, start, start_and_read_line, wait_for_port,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Sample {
    texts: Vec<String>,
    ints: (i32, i32),
    long: Option<i64>,
    doubles: Vec<f64>,
    flag: bool,
    absent: Option<String>,
    holes: Vec<Option<i32>>,
    lists: Vec<Vec<i32>>,
    when: jiff::Timestamp,
    bytes: Vec<u8>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Refusal {
    Sealed(String),
}

#[farcall::service(prefix = "", fault_codes(Sealed = 7))]
trait Peer {
    async fn swap(&self, sample: Sample) -> Result<Sample, Error>;
    async fn greet(&self, name: &str, title: Option<&str>) -> String;
    async fn refuse(&self) -> Result<(), Refusal>;
}

impl Peer for Sample {
    async fn swap(&self, sample: Sample) -> Result<Sample, Error> {
        if sample != *self {
            return Err(Error::new(Code::InvalidArgument, format!("{sample:?} is not {self:?}")));
        }
        Ok(self.clone())
    }

    async fn greet(&self, name: &str, title: Option<&str>) -> String {
        format!("{} {name}", title.unwrap_or("Dear"))
    }

    async fn refuse(&self) -> Result<(), Refusal> {
        Err(Refusal::Sealed("Zoë <b>".into()))
    }
}

fn sample() -> Sample {
    let texts =
        ["", "  padded  ", "Zoë 日本語", "<a href=\"x\">&'</a>]]>", "one\ntwo\tthree", "😀"];
    Sample {
        texts: texts.map(String::from).into(),
        ints: (i32::MIN, i32::MAX),
        long: Some(i64::MIN),
        doubles: vec![1.5, 3.0, 1e300, 1e-7, 0.1 + 0.2],
        flag: true,
        absent: None,
        holes: vec![None, Some(0)],
        lists: vec![vec![], vec![1], vec![1, 2, 3]],
        when: "2024-02-29T12:34:56Z".parse().unwrap(),
        bytes: (0..=255).collect(),
    }
}

/// Runs a foreign client, which takes our server's URL as its last argument.
async fn is_called_by(client: &mut Command, sample: Sample) {
    let address = serve(Server::new().service(PeerServer::new(sample))).await;
    assert_eq!(run(client.arg(format!("http://{address}/RPC2"))).await, "ok\n");
}

async fn calls(codec: &str, port: impl std::fmt::Display, sample: Sample) -> PeerClient {
    let peer = PeerClient::connect(format!("{codec}+http://127.0.0.1:{port}/RPC2")).await.unwrap();
    assert_eq!(peer.swap(sample.clone()).await.unwrap(), sample);
    let changed = peer.swap(Sample { flag: false, ..sample }).await.unwrap_err();
    assert!(changed.fault().is_some(), "{changed}");
    assert_eq!(peer.greet("Zoë", None).await.unwrap(), "Dear Zoë");
    check_refusal(peer.refuse().await);
    assert!(peer.as_client().call::<()>("nothing", ()).await.unwrap_err().fault().is_some());
    peer
}

async fn calls_together(peer: PeerClient) {
    let peer = peer.with_layer(Batch);
    let (greeting, refusal) = tokio::join!(peer.greet("Ada", Some("Lady")), peer.refuse());
    assert_eq!(greeting.unwrap(), "Lady Ada");
    check_refusal(refusal);
}

fn check_refusal(reply: Result<(), CallError<Refusal>>) {
    let error = reply.unwrap_err();
    assert_eq!(error.service(), Some(&Refusal::Sealed("Zoë <b>".into())), "{error}");
}

/// Both directions with a program that serves when it is given no URL, and then prints its port.
async fn both_ways(codec: &str, program: impl Fn() -> Command, sample: Sample) {
    is_called_by(&mut program(), sample.clone()).await;
    let (_server, port) = start_and_read_line(&mut program()).await;
    calls_together(calls(codec, port, sample).await).await;
}

fn running(mut interpreter: Command, path: &str) -> Command {
    interpreter.arg(script(path));
    interpreter
}

#[tokio::test]
async fn python_xmlrpc() {
    both_ways("xmlrpc", || running(python(), "xmlrpc/peer.py"), sample()).await;
}

#[tokio::test]
async fn php_xmlrpc() {
    // It has no `i8` and no nil, and writes six decimals.
    let (long, doubles, holes) = (None, vec![1.5, 3.0, 1e300], vec![Some(0)]);
    let sample = Sample { long, doubles, holes, ..sample() };
    is_called_by(&mut running(Command::new("php"), "xmlrpc/peer.php"), sample.clone()).await;

    let (port, mut php) = (free_port(), Command::new("php"));
    php.args(["-q", "-S", &format!("127.0.0.1:{port}")]).stderr(std::process::Stdio::null());
    let _server = start(&mut running(php, "xmlrpc/peer.php"));
    wait_for_port(port).await;
    calls("xmlrpc", port, sample).await;
}

#[tokio::test]
async fn xmlrpc_c() {
    let directory = tempfile::tempdir().unwrap();
    let program = directory.path().join("peer");
    let libraries = ["", "_util", "_client", "_server", "_server_abyss"];
    let mut gcc = running(Command::new("gcc"), "xmlrpc/peer.c");
    gcc.args(["-Wall", "-Werror", "-o"]).arg(&program);
    run(gcc.args(libraries.map(|part| format!("-lxmlrpc{part}")))).await;

    // It refuses emoji, and rounds doubles that have many digits.
    let mut sample = Sample { doubles: vec![1.5, 3.0, -0.25, 1e15], ..sample() };
    sample.texts.pop();
    both_ways("xmlrpc", || Command::new(&program), sample).await;
}

#[tokio::test]
async fn jayson() {
    let sample = Sample { long: Some(1 - (1 << 53)), ..sample() };
    both_ways("jsonrpc", || running(node(), "jsonrpc/peer.js"), sample).await;
}

#[tokio::test]
async fn jsonrpclib_pelix() {
    both_ways("jsonrpc", || running(python(), "jsonrpc/peer.py"), sample()).await;
}
