//! What a server does with its sockets.

use farcall::{Code, Protocols, Server};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::peer::{CLOSING, HELLO, Peer, ShopClient, ShopServer, Store, shop};

async fn add_at(address: &str) -> Result<i32, Code> {
    let add = async { ShopClient::connect(address).await?.add(2, 3).await };
    add.await.map_err(|error| error.code())
}

async fn port_of(server: Server) -> String {
    let listening = server.bind("127.0.0.1:0").await.unwrap();
    let port = listening.local_addr().unwrap().to_string();
    tokio::spawn(listening.run());
    port
}

#[tokio::test]
async fn codecs_and_protocols_can_be_turned_off() {
    let port = port_of(shop().0.only_codecs(["msgpack"]).protocols(Protocols::Frames)).await;
    assert_eq!(add_at(&format!("tcp://{port}")).await, Ok(5));
    assert_eq!(add_at(&format!("json+tcp://{port}")).await, Err(Code::Incompatible));
    assert_eq!(add_at(&format!("http://{port}")).await, Err(Code::Unavailable));
    let port = port_of(shop().0.protocols(Protocols::Http)).await;
    assert_eq!(add_at(&format!("tcp://{port}")).await, Err(Code::Unavailable));
    assert_eq!(add_at(&format!("http://{port}")).await, Ok(5));
    let error = shop().0.only_codecs(["yaml"]).into_router().unwrap_err();
    assert!(error.message().contains("\"yaml\""), "{error}");
}

#[farcall::service]
trait Clock {
    async fn hour(&self) -> u8;
}

impl Clock for u8 {
    async fn hour(&self) -> u8 {
        *self
    }
}

#[tokio::test]
async fn several_services_share_a_server_and_a_connection() {
    let server =
        shop().0.service(ClockServer::new(9)).service_at("/v2/clock", ClockServer::new(10));
    let port = port_of(server).await;
    let shop = ShopClient::connect(format!("tcp://{port}")).await.unwrap();
    let clock: ClockClient = farcall::Stub::from_client(farcall::Stub::as_client(&shop));
    assert_eq!((shop.add(2, 3).await.unwrap(), clock.hour().await.unwrap()), (5, 9));
    for codec in ["json", "xmlrpc"] {
        let mounted =
            ClockClient::connect(format!("{codec}+http://{port}/v2/clock")).await.unwrap();
        assert_eq!(mounted.hour().await.unwrap(), 10);
    }
}

#[test]
fn one_name_cannot_be_served_twice() {
    let (server, gate) = shop();
    let error = server.service(ShopServer::new(Store(gate))).into_router().unwrap_err();
    assert!(error.message().contains("\"Shop\""), "{error}");
}

#[cfg(unix)]
#[tokio::test]
async fn a_unix_socket_is_private_and_replaces_only_a_stale_one() {
    use std::os::unix::fs::PermissionsExt;

    let files = tempfile::tempdir().unwrap();
    let path = files.path().join("shop.sock");
    let address = format!("unix://{}", path.display());
    drop(std::os::unix::net::UnixListener::bind(&path).unwrap());

    let running = tokio::spawn(shop().0.bind(&address).await.unwrap().run());
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(shop().0.bind(&address).await.is_err(), "a live socket was replaced");
    assert_eq!(add_at(&address).await, Ok(5));
    running.abort();
    assert!(running.await.unwrap_err().is_cancelled() && !path.exists());

    std::fs::write(&path, "a file").unwrap();
    assert!(shop().0.bind(&address).await.is_err());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "a file");
}

#[tokio::test]
async fn a_server_that_closes_each_connection_at_once_counts_as_down() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let connector = farcall::Connector::new().patience(std::time::Duration::from_millis(100));
    let shop: ShopClient =
        connector.lazy(format!("tcp://{}", listener.local_addr().unwrap())).unwrap();
    let close_each = async {
        for _ in 0..20 {
            let mut peer = Peer(listener.accept().await.unwrap().0);
            peer.0.read_exact(&mut [0; 36]).await.unwrap();
            peer.0.write_all(b"\xFARC\x01").await.unwrap();
            peer.send(HELLO, 0, 0, &[0xFF; 16]).await;
            peer.send(CLOSING, 0, 0, &[]).await;
        }
    };
    tokio::select! {
        sum = shop.add(2, 3) => assert_eq!(sum.unwrap_err().code(), Code::Unavailable),
        () = close_each => panic!("the client dials without a pause"),
    }
}
