//! The scripted peer, and the service at our end.

use std::sync::Arc;

use farcall::{Connector, Server, Stream};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, duplex};
use tokio::sync::Semaphore;

pub(crate) const HELLO: u8 = 0;
pub(crate) const BIND: u8 = 1;
pub(crate) const CALL: u8 = 2;
pub(crate) const REPLY: u8 = 3;
pub(crate) const ERROR: u8 = 4;
pub(crate) const PART: u8 = 5;
pub(crate) const DATA: u8 = 6;
pub(crate) const WINDOW: u8 = 7;
pub(crate) const CANCEL: u8 = 8;
pub(crate) const PING: u8 = 9;
pub(crate) const PONG: u8 = 10;
pub(crate) const CLOSING: u8 = 11;
pub(crate) const LAST_CALL: u8 = 12;

pub(crate) const STREAM: u8 = 4;
pub(crate) const ONEWAY: u8 = 8;

#[farcall::service]
pub(crate) trait Shop {
    async fn add(&self, a: i32, b: i32) -> i32;
    async fn wait(&self);
    #[farcall(oneway)]
    async fn note(&self);
    async fn text(&self, bytes: usize) -> String;
    async fn len(&self, text: String) -> usize;
    async fn zeros(&self) -> Stream<u8>;
}

pub(crate) struct Store(pub(crate) Arc<Semaphore>);

impl Shop for Store {
    async fn add(&self, a: i32, b: i32) -> i32 {
        a + b
    }

    async fn wait(&self) {
        self.0.acquire().await.unwrap().forget();
    }

    async fn note(&self) {
        self.wait().await;
    }

    async fn text(&self, bytes: usize) -> String {
        "x".repeat(bytes)
    }

    async fn len(&self, text: String) -> usize {
        text.len()
    }

    async fn zeros(&self) -> Stream<u8> {
        Stream::iter(std::iter::repeat(0))
    }
}

/// A server, and the gate that its `wait` calls stand at.
pub(crate) fn shop() -> (Server, Arc<Semaphore>) {
    let gate = Arc::new(Semaphore::new(0));
    (Server::new().service(ShopServer::new(Store(Arc::clone(&gate)))), gate)
}

#[derive(Debug, PartialEq)]
pub(crate) struct Frame {
    pub(crate) kind: u8,
    pub(crate) flags: u8,
    pub(crate) id: u64,
    pub(crate) payload: Vec<u8>,
}

pub(crate) struct Peer<T = DuplexStream>(pub(crate) T);

impl Peer {
    pub(crate) async fn client_of(server: Server) -> Self {
        let (near, far) = duplex(64 << 10);
        tokio::spawn(server.serve_io(far));
        Self::open(near, 1024).await
    }

    pub(crate) async fn server_of(
        connector: Connector,
        calls_in_flight: u32,
    ) -> (Self, ShopClient) {
        let (near, far) = duplex(64 << 10);
        let (peer, shop) = tokio::join!(
            Self::open(near, calls_in_flight),
            connector.connect_io::<ShopClient>(far)
        );
        (peer, farcall::Stub::with_codec(&shop.unwrap(), farcall::Builtin::Json))
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> Peer<T> {
    pub(crate) async fn open(io: T, calls_in_flight: u32) -> Self {
        let mut peer = Self(io);
        peer.0.write_all(b"\xFARC\x01").await.unwrap();
        let hello =
            [&calls_in_flight.to_le_bytes()[..], &u32::MAX.to_le_bytes(), &u64::MAX.to_le_bytes()];
        peer.send(HELLO, 0, 0, &hello.concat()).await;
        assert_eq!(peer.0.read_u32().await.unwrap(), 0xFA52_4301);
        peer.expect(HELLO, 0).await;
        peer
    }

    pub(crate) async fn send(&mut self, kind: u8, flags: u8, id: u64, payload: &[u8]) {
        let frame = [
            &(payload.len() as u32).to_le_bytes()[..],
            &[kind, flags, 0, 0],
            &id.to_le_bytes(),
            payload,
        ];
        self.0.write_all(&frame.concat()).await.unwrap();
    }

    /// Binds route 0 to a method in JSON.
    pub(crate) async fn bind(&mut self, target: &str) {
        let field = |text: &str| [&(text.len() as u16).to_le_bytes(), text.as_bytes()].concat();
        self.send(BIND, 0, 0, &[field(target), field("application/json")].concat()).await;
    }

    pub(crate) async fn call(&mut self, id: u64, target: &str, json: &str) {
        self.bind(target).await;
        self.send(CALL, 0, id, &[&[0; 4], json.as_bytes()].concat()).await;
    }

    /// `None` once the other end has closed.
    pub(crate) async fn read(&mut self) -> Option<Frame> {
        let mut payload = vec![0; self.0.read_u32_le().await.ok()? as usize];
        let [kind, flags, ..] = self.0.read_u32().await.unwrap().to_be_bytes();
        let id = self.0.read_u64_le().await.unwrap();
        self.0.read_exact(&mut payload).await.unwrap();
        Some(Frame { kind, flags, id, payload })
    }

    /// The payload of the next frame that is not a `BIND`.
    pub(crate) async fn expect(&mut self, kind: u8, id: u64) -> Vec<u8> {
        loop {
            let frame = self.read().await.expect("the connection is open");
            if frame.kind != BIND {
                assert_eq!((frame.kind, frame.id), (kind, id));
                return frame.payload;
            }
        }
    }

    /// With a paused clock, a second passes only when every task has done all that it can.
    pub(crate) async fn expect_silence(&mut self) {
        let next = tokio::time::timeout(std::time::Duration::from_secs(1), self.read()).await;
        assert!(next.is_err(), "{next:?}");
    }
}
