//! gSOAP, in rpc/encoded.

use tempfile::tempdir;
use tokio::process::Command;

use super::depot::{PARCEL, REFUSAL, style};
use crate::support::{Peer, run, script};
use crate::toolchains::{build_gsoap, tool};

style!(encoded, "rust/gsoap.rs", Option<Parcel>);

#[tokio::test]
async fn we_call_its_server() {
    let (folder, header) = (tempdir().unwrap(), script("depot/gsoap/depot.h"));
    build_gsoap(&folder, header.to_str().unwrap(), "Server", &["depot/gsoap/server.c"]).await;
    let mut peer = Peer::start(&mut Command::new(folder.path().join("peer")));
    encoded::call(encoded::connect(peer.line().await).await).await;
    assert_eq!(peer.line().await, PARCEL);
}

#[tokio::test]
async fn its_client_calls_us() {
    let (folder, wsdl) = (tempdir().unwrap(), encoded::serve().await);
    run(tool(&folder, "wsdl2h").args(["-c", "-o", "depot.h", &wsdl])).await;
    build_gsoap(&folder, "depot.h", "Client", &["depot/gsoap/client.c"]).await;
    let printed = run(&mut Command::new(folder.path().join("peer"))).await;
    assert_eq!(Vec::from_iter(printed.lines()), [PARCEL, REFUSAL]);
}
