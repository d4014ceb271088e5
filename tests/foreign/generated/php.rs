//! PHP, in rpc/encoded.

use tokio::process::Command;

use super::checked_in;
use super::depot::{PARCEL, REFUSAL, style};
use crate::support::{Peer, free_port, run, script, wait_for_port};

style!(encoded, "rust/php.rs", Option<Parcel>);

#[tokio::test]
async fn we_call_its_server() {
    let (mut php, port) = (Command::new("php"), free_port());
    php.args(["-q", "-S", &format!("127.0.0.1:{port}")]).arg(script("depot/php/server.php"));
    let mut peer = Peer::start(php.current_dir(checked_in("wsdl")));
    wait_for_port(port).await;
    encoded::call(encoded::connect(port).await).await;
    assert_eq!(peer.line().await, PARCEL);
}

#[tokio::test]
async fn its_client_calls_us() {
    let wsdl = encoded::serve().await;
    let printed = run(Command::new("php").arg(script("depot/php/client.php")).arg(wsdl)).await;
    assert_eq!(Vec::from_iter(printed.lines()), [PARCEL, REFUSAL]);
}
