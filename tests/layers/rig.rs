//! A service whose handlers the tests can watch and hold, and a server for it.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};

use farcall::{Code, Connector, Context, Error, Outcome, Server, Stream, Transport, http};
use futures_util::{StreamExt, stream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::{Semaphore, mpsc};
use tracing::subscriber::{DefaultGuard, NoSubscriber};
use tracing::{Dispatch, Subscriber};

/// Frames and HTTP, with bare values and with envelopes.
pub(crate) const SCHEMES: [&str; 7] =
    ["tcp", "jsonrpc+tcp", "http", "json+http", "jsonrpc+http", "xmlrpc+http", "soap11+http"];

#[derive(Clone)]
pub(crate) struct User(pub(crate) String);

#[farcall::service]
pub(crate) trait Desk {
    async fn add(&self, a: i32, b: i32) -> i32;
    async fn halve(&self, number: i32) -> Result<i32, String>;
    async fn whoami(&self, cx: &Context) -> Option<String>;
    async fn header(&self, cx: &Context, name: String) -> Option<String>;
    /// Waits at the gate.
    async fn work(&self);
    #[farcall(idempotent)]
    async fn hang(&self);
    #[farcall(oneway)]
    async fn note(&self, number: i32);
    /// Gives one item, and after the gate ends or fails.
    async fn watch(&self, then_fail: bool) -> Stream<u32>;
    async fn sum(&self, numbers: Stream<u32>) -> Result<u32, Error>;
}

pub(crate) struct Clerk {
    events: mpsc::UnboundedSender<&'static str>,
    gate: Arc<Semaphore>,
}

struct SaysDropped(mpsc::UnboundedSender<&'static str>);

impl Drop for SaysDropped {
    fn drop(&mut self) {
        let _ = self.0.send("dropped");
    }
}

impl Desk for Clerk {
    async fn add(&self, a: i32, b: i32) -> i32 {
        a + b
    }

    async fn halve(&self, number: i32) -> Result<i32, String> {
        if number % 2 == 0 { Ok(number / 2) } else { Err(format!("{number} is odd")) }
    }

    async fn whoami(&self, cx: &Context) -> Option<String> {
        cx.extensions().get::<User>().map(|user| user.0.clone())
    }

    async fn header(&self, cx: &Context, name: String) -> Option<String> {
        cx.metadata().get(&name).map(Into::into)
    }

    async fn work(&self) {
        self.events.send("started").unwrap();
        self.gate.acquire().await.unwrap().forget();
        self.events.send("finished").unwrap();
    }

    async fn hang(&self) {
        let _guard = SaysDropped(self.events.clone());
        self.events.send("started").unwrap();
        std::future::pending().await
    }

    async fn note(&self, _: i32) {
        self.events.send("noted").unwrap();
    }

    async fn watch(&self, then_fail: bool) -> Stream<u32> {
        let (gate, guard) = (Arc::clone(&self.gate), SaysDropped(self.events.clone()));
        let rest = async move {
            let _held = guard;
            gate.acquire().await.unwrap().forget();
            if then_fail { Err(Error::new(Code::Aborted, "no more")) } else { Ok(2) }
        };
        Stream::new(stream::iter([Ok(1)]).chain(stream::once(rest)))
    }

    async fn sum(&self, numbers: Stream<u32>) -> Result<u32, Error> {
        Ok(numbers.into_vec().await?.into_iter().sum())
    }
}

pub(crate) struct Bench {
    events: mpsc::UnboundedReceiver<&'static str>,
    gate: Arc<Semaphore>,
}

impl Bench {
    fn new(server: Server) -> (Server, Self) {
        let ((sender, events), gate) = (mpsc::unbounded_channel(), Arc::new(Semaphore::new(0)));
        let clerk = Clerk { events: sender, gate: Arc::clone(&gate) };
        (server.service(DeskServer::new(clerk)), Self { events, gate })
    }

    pub(crate) async fn expect(&mut self, event: &str) {
        assert_eq!(self.events.recv().await, Some(event));
    }

    pub(crate) fn expect_none(&mut self) {
        assert_eq!(self.events.try_recv().ok(), None);
    }

    pub(crate) fn open_gate(&self) {
        self.gate.add_permits(1);
    }

    /// Has the handlers at the gate panic.
    pub(crate) fn break_gate(&self) {
        self.gate.close();
    }
}

/// Serves in this process, where the clock can be paused.
pub(crate) fn local(server: Server) -> (DeskClient, Bench) {
    let (server, bench) = Bench::new(server);
    (DeskClient::over(Transport::local(server.into_router().unwrap())), bench)
}

/// Serves on loopback until the runtime ends.
pub(crate) async fn serve(server: Server) -> (SocketAddr, Bench) {
    let (server, bench) = Bench::new(server);
    let listening = server.bind("127.0.0.1:0").await.unwrap();
    let address = listening.local_addr().unwrap();
    tokio::spawn(listening.run());
    (address, bench)
}

pub(crate) async fn connect(scheme: &str, address: SocketAddr) -> DeskClient {
    // Shown only if the test fails.
    println!("over {scheme}");
    let connector = Connector::new().retries(0).http(http::Options::default().without_proxy());
    connector.connect(format!("{scheme}://{address}")).await.unwrap()
}

/// The whole reply to a POST as a foreign client makes it. Each line of `headers` has its ending.
pub(crate) async fn post(address: SocketAddr, path: &str, headers: &str, body: &str) -> String {
    let content_type = if body.starts_with('<') { "text/xml" } else { "application/json" };
    let request = format!(
        "POST {path} HTTP/1.1\r\nhost: desk\r\nconnection: close\r\n{headers}\
         content-type: {content_type}\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    let (mut socket, mut reply) = (TcpStream::connect(address).await.unwrap(), String::new());
    socket.write_all(request.as_bytes()).await.unwrap();
    socket.read_to_string(&mut reply).await.unwrap();
    reply
}

/// Sets this thread's subscriber.
pub(crate) fn subscribe(subscriber: impl Subscriber + Send + Sync) -> DefaultGuard {
    // While there is only one, a test without any could turn a span off for all threads.
    static SECOND: OnceLock<Dispatch> = OnceLock::new();
    SECOND.get_or_init(|| Dispatch::new(NoSubscriber::new()));
    tracing::subscriber::set_default(subscriber)
}

#[track_caller]
pub(crate) fn failure<T: std::fmt::Debug>(reply: Result<T, Error>) -> (Code, Outcome) {
    let error = reply.unwrap_err();
    (error.code(), error.outcome())
}

pub(crate) const JSON_BATCH: &str = r#"[
    {"jsonrpc":"2.0","id":1,"method":"Desk.add","params":[2,3]},
    {"jsonrpc":"2.0","id":2,"method":"Desk.whoami"}]"#;

pub(crate) const MULTICALL: &str = "<methodCall><methodName>system.multicall</methodName>\
    <params><param><value><array><data><value><struct>\
    <member><name>methodName</name><value>Desk.whoami</value></member>\
    <member><name>params</name><value><array><data/></array></value></member>\
    </struct></value></data></array></value></param></params></methodCall>";

pub(crate) const LIST_METHODS: &str =
    "<methodCall><methodName>system.listMethods</methodName></methodCall>";
