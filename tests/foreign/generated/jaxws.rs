//! JAX-WS, in document/literal, in rpc/literal and with MTOM.

use farcall::Stub;
use farcall::soap::Mtom;
use tempfile::tempdir;

use super::depot::{PARCEL, REFUSAL, style};
use crate::support::{Peer, run};
use crate::toolchains::{java, javac, tool};

style!(document, "rust/document.rs", Option<Parcel>);
style!(rpc, "rust/rpc.rs", Parcel);
style!(mtom, "rust/mtom.rs", Option<Parcel>);

const PLAIN: &str = "text/xml";
const MULTIPART: &str = "multipart/related";

async fn check_its_server(style: &str, media_type: &str, call: impl AsyncFnOnce(String)) {
    let folder = tempdir().unwrap();
    javac(&folder, "depot/java/Server.java").await;
    // Debian's runtime cannot make the wrapper classes itself.
    run(tool(&folder, "wsgen").args(["-cp", ".", &format!("peer.Server${style}")])).await;
    let mut peer = Peer::start(java(&folder, "peer.Server").arg(style));
    call(peer.line().await).await;
    assert_eq!([peer.line().await, peer.line().await], [media_type, PARCEL]);
}

async fn check_its_client(style: &str, media_type: &str, wsdl: &str) {
    let folder = tempdir().unwrap();
    let said = run(tool(&folder, "wsimport").args(["-p", "depot", wsdl])).await;
    assert!(!said.contains("[WARNING]"), "{said}");
    javac(&folder, "depot/java/Client.java").await;
    let printed = run(java(&folder, "peer.Client").args([wsdl, style])).await;
    assert_eq!(Vec::from_iter(printed.lines()), [media_type, PARCEL, REFUSAL]);
}

#[tokio::test]
async fn we_call_its_document_server() {
    let call = async |port| document::call(document::connect(port).await).await;
    check_its_server("Document", PLAIN, call).await;
}

#[tokio::test]
async fn we_call_its_rpc_server() {
    check_its_server("Rpc", PLAIN, async |port| rpc::call(rpc::connect(port).await).await).await;
}

#[tokio::test]
async fn we_call_its_mtom_server() {
    let call = async |port| mtom::call(mtom::connect(port).await.with_extension(Mtom)).await;
    check_its_server("Mtom", MULTIPART, call).await;
}

#[tokio::test]
async fn its_document_client_calls_us() {
    check_its_client("Document", PLAIN, &document::serve().await).await;
}

#[tokio::test]
async fn its_rpc_client_calls_us() {
    check_its_client("Rpc", PLAIN, &rpc::serve().await).await;
}

/// The policy in the WSDL that we serve is all that tells it to use MTOM.
#[tokio::test]
async fn its_mtom_client_calls_us() {
    check_its_client("Mtom", MULTIPART, &mtom::serve().await).await;
}
