//! Foreign clients, each made from our WSDL as it is served, call our server.

use tokio::process::Command;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use super::quirks::*;
use super::report::{self, SERVERS_END, assert_same};
use super::shapes::Shapes;
use super::{VERSIONS, lab, toolchains};
use crate::support::{PATIENCE, node, python, run, script};
use crate::toolchains::java;

struct Rig {
    wsdl: String,
    lines: UnboundedReceiver<String>,
}

impl Rig {
    async fn new() -> Self {
        let (wsdl, lines) = lab::start().await;
        Self { wsdl, lines }
    }

    /// Runs a client, which changes some values as it `reads` them and some as it `returns` them.
    async fn check(
        &mut self,
        client: impl Fn() -> Command,
        reads: &[Changes],
        returns: &[Changes],
    ) {
        for version in VERSIONS {
            let printed = run(client().args([&self.wsdl, version])).await;
            let printed: Vec<_> = printed.lines().map(String::from).collect();
            let (sender, receiver) =
                if version == "1.1" { ("Client", "Server") } else { ("Sender", "Receiver") };
            let mut sent = report::of(&lab::samples());
            let mut returned = sent.clone();
            sent.extend([
                format!("fault={receiver}"),
                "item=écrou <M6>".into(),
                "missing=4".into(),
                format!("fault={sender}"),
                "reason=négatif".into(),
                "greeting=¡Hola, Zoë!".into(),
                "holder=Zoë".into(),
                "serial=8".into(),
                "fault=MustUnderstand".into(),
            ]);
            assert_same(&format!("their SOAP {version} client"), &printed, &sent, reads);

            returned.extend(Shapes::example().report());
            returned.extend(SERVERS_END.map(String::from));
            let heard = self.lines_until_the_one_way_call().await;
            assert_same(&format!("our SOAP {version} server"), &heard, &returned, returns);
        }
    }

    async fn lines_until_the_one_way_call(&mut self) -> Vec<String> {
        let mut lines = Vec::<String>::new();
        while !lines.last().is_some_and(|line| line.starts_with("line=")) {
            lines.push(
                timeout(PATIENCE, self.lines.recv()).await.expect("no one-way call").unwrap(),
            );
        }
        lines
    }
}

fn interpreted(mut interpreter: Command, path: &str) -> Command {
    interpreter.arg(script(path));
    interpreter
}

#[tokio::test]
async fn zeep() {
    let client = || interpreted(python(), "soap/python/client.py");
    Rig::new()
        .await
        .check(
            client,
            &[NO_EMPTY_TEXT, NO_EMPTY_NOTE, NO_EMPTY_BYTES],
            &[NO_EMPTY_NOTE, NO_NIL_ITEM, NO_EMPTY_WRAPPER],
        )
        .await;
}

#[tokio::test]
async fn php() {
    let client = || interpreted(Command::new("php"), "soap/php/client.php");
    Rig::new().await.check(client, &[], &[]).await;
}

#[tokio::test]
async fn node_soap() {
    let client = || interpreted(node(), "soap/node/client.js");
    Rig::new()
        .await
        .check(
            client,
            &[NO_EMPTY_BYTES, NO_INFINITIES],
            &[NO_INFINITIES, NO_NEGATIVE_ZERO, NO_NIL_ITEM, NO_EMPTY_WRAPPER],
        )
        .await;
}

#[tokio::test]
async fn jaxws() {
    let mut rig = Rig::new().await;
    let folder = toolchains::jaxws_client(&rig.wsdl, "Client").await;
    rig.check(|| java(&folder, "peer.Client"), &[], &[NO_TAB_IN_AN_ATTRIBUTE]).await;
}

#[tokio::test]
async fn gsoap() {
    let mut rig = Rig::new().await;
    let folder = toolchains::gsoap(&rig.wsdl, "Client").await;
    rig.check(
        || Command::new(folder.path().join("peer")),
        &[WHOLE_SECONDS, NO_UNKNOWN_HEADER],
        &[WHOLE_SECONDS, NO_LOCAL_TIME, NO_NIL_ITEM],
    )
    .await;
}
