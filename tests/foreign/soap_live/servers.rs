//! Our client calls foreign servers through traits written by hand.

use farcall::schema::{QName, Schema};
use farcall::{CallError, Code, FaultCode, Outcome, SoapHeader, Stub};
use serde::{Deserialize, Serialize};
use tokio::process::Command;

use super::lab::{self, Receipt, Sample, Session, Shortage, label_as_attribute};
use super::quirks::*;
use super::report::{self, SERVERS_END, assert_same};
use super::{VERSIONS, toolchains};
use crate::support::{PATIENCE, Peer, free_port, node, python, script, wait_for_port};
use crate::toolchains::java;

/// In the manner of JAX-WS, which is also that of a server made from our WSDL.
#[farcall::service(
    namespace = "urn:lab",
    headers(Session),
    reply_headers(Receipt),
    refine = label_as_attribute
)]
trait Unqualified {
    async fn echo(&self, sample: &Sample) -> Sample;
    async fn reserve(&self, count: i32) -> Result<(), Shortage>;
    async fn greet(&self) -> String;
    #[farcall(oneway)]
    async fn log(&self, line: &str);
}

/// In the manner of .NET.
#[farcall::service(
    namespace = "urn:lab",
    types_namespace = "urn:lab:types",
    qualified,
    wrapped_lists,
    action = "{method}",
    result = "{method}Result",
    headers(Session),
    reply_headers(Receipt),
    refine = as_in_spyne
)]
trait Qualified {
    async fn echo(&self, sample: &Sample) -> Sample;
    async fn reserve(&self, count: i32) -> Result<(), Shortage>;
    async fn greet(&self) -> String;
    #[farcall(oneway)]
    async fn log(&self, line: &str);
}

fn as_in_spyne(schema: &mut Schema) {
    label_as_attribute(schema);
    schema.xml_type("Session").namespace("urn:lab");
    schema.xml_type("Receipt").namespace("urn:lab");
}

/// A block that no peer knows.
#[derive(Serialize, Deserialize)]
struct Audit(String);

impl SoapHeader for Audit {
    const NAME: &str = "Audit";
    const NAMESPACE: &str = "urn:audit";
    const MUST_UNDERSTAND: bool = true;
}

/// Where a server departs from the standard.
#[derive(Clone, Copy, Default)]
struct Quirks {
    reads: &'static [Changes],
    returns: &'static [Changes],
    ignores_must_understand: bool,
}

async fn lines_until_the_one_way_call(peer: &mut Peer) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    while !lines.last().is_some_and(|line| line.starts_with("line=")) {
        lines.push(peer.line().await);
    }
    lines
}

/// Makes every call through a client of either trait, and checks what both ends have seen.
macro_rules! converse {
    ($client:ty, $peer:expr, $port:expr, $version:expr, $quirks:expr) => {{
        let (version, quirks): (&str, Quirks) = ($version, $quirks);
        let address = format!("soap{}+http://127.0.0.1:{}/Lab", version.replace('.', ""), $port);
        let lab = <$client>::connect(address).await.unwrap().with_timeout(PATIENCE);

        let (mut sent, mut returned) = (report::of(&lab::samples()), Vec::new());
        for sample in lab::samples() {
            returned.push(lab.echo(&sample).await.unwrap());
        }
        let what = format!("our SOAP {version} client");
        assert_same(&what, &report::of(&returned), &sent, quirks.returns);

        lab.reserve(1).await.unwrap();
        assert_faults(version, lab.reserve(9).await, lab.reserve(-1).await);

        let session = || Session { user: "Zoë".into(), ticket: 7 };
        let reply = lab.greet().header(session()).with_reply().await.unwrap();
        assert_eq!(reply.value, "¡Hola, Zoë!");
        assert_eq!(reply.header().unwrap(), Some(Receipt { holder: "Zoë".into(), serial: 8 }));

        match lab.reserve(1).header(Audit("all".into())).await {
            Ok(()) => assert!(quirks.ignores_must_understand),
            Err(error) => {
                assert!(!quirks.ignores_must_understand, "{error}");
                let verdict = (error.code(), error.outcome());
                assert_eq!(verdict, (Code::Incompatible, Outcome::NotRun), "{error}");
            }
        }

        lab.log(" fin ✓ ").await.unwrap();
        sent.extend(SERVERS_END.map(String::from));
        let heard = lines_until_the_one_way_call(&mut $peer).await;
        assert_same(&format!("their SOAP {version} server"), &heard, &sent, quirks.reads);
    }};
}

type Reserved = Result<(), CallError<Shortage>>;

fn assert_faults(version: &str, typed: Reserved, plain: Reserved) {
    let (typed, shortage) =
        (typed.unwrap_err(), Shortage { item: "écrou <M6>".into(), missing: 4 });
    assert_eq!(typed.service(), Some(&shortage), "{typed:?}");

    let Err(CallError::Call(plain)) = plain else { panic!("{plain:?}") };
    let sender = match version {
        "1.1" => QName::new("http://schemas.xmlsoap.org/soap/envelope/", "Client"),
        _ => QName::new("http://www.w3.org/2003/05/soap-envelope", "Sender"),
    };
    assert_eq!(plain.message(), "négatif");
    assert_eq!(plain.fault().unwrap().code, FaultCode::Name(sender));
}

#[tokio::test]
async fn jaxws() {
    let folder = toolchains::jaxws_server("Server").await;
    let quirks = Quirks { returns: &[NO_TAB_IN_AN_ATTRIBUTE], ..Quirks::default() };
    for version in VERSIONS {
        let mut peer = Peer::start(java(&folder, "peer.Server").arg(version));
        converse!(UnqualifiedClient, peer, peer.line().await, version, quirks);
    }
}

#[tokio::test]
async fn spyne() {
    let quirks =
        Quirks { reads: &[NO_EMPTY_BYTES], ignores_must_understand: true, ..Quirks::default() };
    for version in VERSIONS {
        let mut peer = Peer::start(python().arg(script("soap/python/server.py")).arg(version));
        converse!(QualifiedClient, peer, peer.line().await, version, quirks);
    }
}

#[tokio::test]
async fn php() {
    let (folder, port) = (lab::folder_with_wsdl().await, free_port());
    let mut php = Command::new("php");
    php.args(["-q", "-S", &format!("127.0.0.1:{port}")]).arg(script("soap/php/server.php"));
    let mut peer = Peer::start(php.current_dir(&folder));
    wait_for_port(port).await;
    let quirks = Quirks { reads: &[NO_BLANK_TEXT], returns: &[NO_BLANK_TEXT], ..Quirks::default() };
    for version in VERSIONS {
        converse!(UnqualifiedClient, peer, port, version, quirks);
    }
}

#[tokio::test]
async fn node_soap() {
    let folder = lab::folder_with_wsdl().await;
    let quirks = Quirks {
        reads: &[TRIMMED_TEXT, TRIMMED_LINE, NO_EMPTY_BYTES, NO_INFINITIES],
        returns: &[TRIMMED_TEXT, NO_INFINITIES, NO_NEGATIVE_ZERO],
        ignores_must_understand: true,
    };
    for version in VERSIONS {
        let server = script("soap/node/server.js");
        let mut peer = Peer::start(node().arg(server).arg(version).current_dir(&folder));
        converse!(UnqualifiedClient, peer, peer.line().await, version, quirks);
    }
}

#[tokio::test]
async fn gsoap() {
    let folder = toolchains::gsoap(&lab::start().await.0, "Server").await;
    let mut peer = Peer::start(&mut Command::new(folder.path().join("peer")));
    let port = peer.line().await;
    let quirks = Quirks { reads: &[WHOLE_SECONDS], returns: &[WHOLE_SECONDS], ..Quirks::default() };
    for version in VERSIONS {
        converse!(UnqualifiedClient, peer, port, version, quirks);
    }
}
