//! A service whose handlers a test can watch and hold, and ways to reach it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use farcall::http::{Client, Options};
use farcall::tls::ClientTls;
use farcall::{Builtin, Bytes, Code, Context, Error, Limits, Server, Stream, Stub, Transport};
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinHandle;

#[farcall::service]
pub(crate) trait Lab {
    async fn add(&self, a: i32, b: i32) -> i32;
    async fn echo(&self, text: String) -> String;
    async fn nothing(&self);
    async fn own_error(&self) -> Result<(), String>;
    async fn deny(&self) -> Result<(), Error>;
    /// The request's values for `name`. The reply carries `name: forged`.
    async fn reflect(&self, cx: &Context, name: String) -> Vec<String>;
    async fn certificate(&self, cx: &Context) -> Option<Bytes>;
    async fn address(&self, cx: &Context) -> Option<SocketAddr>;
    async fn hold(&self);
    #[farcall(idempotent)]
    async fn hold_idempotent(&self);
    #[farcall(oneway)]
    async fn hold_oneway(&self);
    async fn count(&self, to: u32, then_fail: bool) -> Stream<u32>;
    /// Items of 1 KiB without end.
    async fn flood(&self) -> Stream<Bytes>;
    async fn double(&self, numbers: Stream<u32>) -> Stream<u32>;
    /// Holds without reading its stream.
    async fn hoard(&self, items: Stream<Bytes>);
}

/// A count of events that a test can wait for.
pub(crate) struct Events(Semaphore);

impl Default for Events {
    fn default() -> Self {
        Self(Semaphore::new(0))
    }
}

impl Events {
    pub(crate) fn add(&self, events: usize) {
        self.0.add_permits(events);
    }

    pub(crate) async fn wait(&self, events: u32) {
        self.0.acquire_many(events).await.unwrap().forget();
    }

    pub(crate) fn unseen(&self) -> usize {
        self.0.available_permits()
    }
}

#[derive(Default)]
pub(crate) struct Probes {
    pub(crate) started: Events,
    /// Each lets one held handler return.
    pub(crate) released: Events,
    /// A held handler or a flood has returned or been dropped.
    pub(crate) ended: Events,
    pub(crate) produced: AtomicU64,
}

#[derive(Clone, Default)]
pub(crate) struct Bench(pub(crate) Arc<Probes>);

struct Ending(Arc<Probes>);

impl Drop for Ending {
    fn drop(&mut self) {
        self.0.ended.add(1);
    }
}

impl Bench {
    pub(crate) fn server(&self) -> Server {
        Server::new().service(LabServer::new(self.clone()))
    }

    pub(crate) fn endless(&self) -> Stream<Bytes> {
        let ending = Ending(Arc::clone(&self.0));
        Stream::iter(std::iter::repeat_with(move || {
            ending.0.produced.fetch_add(1, Ordering::Relaxed);
            Bytes::from_static(&[7; 1024])
        }))
    }
}

impl Lab for Bench {
    async fn add(&self, a: i32, b: i32) -> i32 {
        self.0.started.add(1);
        a + b
    }

    async fn echo(&self, text: String) -> String {
        text
    }

    async fn nothing(&self) {}

    async fn own_error(&self) -> Result<(), String> {
        Err("out of stock".into())
    }

    async fn deny(&self) -> Result<(), Error> {
        Err(Error::new(Code::PermissionDenied, "not \"yours\"\nat all"))
    }

    async fn reflect(&self, cx: &Context, name: String) -> Vec<String> {
        cx.set_reply_metadata(&name, "forged").unwrap();
        cx.metadata().get_all(&name).map(str::to_owned).collect()
    }

    async fn certificate(&self, cx: &Context) -> Option<Bytes> {
        cx.peer().filter(|peer| peer.tls)?.certificates.first().cloned()
    }

    async fn address(&self, cx: &Context) -> Option<SocketAddr> {
        cx.peer()?.address
    }

    async fn hold(&self) {
        let _ending = Ending(Arc::clone(&self.0));
        self.0.started.add(1);
        self.0.released.wait(1).await;
    }

    async fn hold_idempotent(&self) {
        self.hold().await;
    }

    async fn hold_oneway(&self) {
        self.hold().await;
    }

    async fn count(&self, to: u32, then_fail: bool) -> Stream<u32> {
        let failure = then_fail.then(|| Err(Error::new(Code::Aborted, "lost count")));
        Stream::new(futures_util::stream::iter((1..=to).map(Ok).chain(failure)))
    }

    async fn flood(&self) -> Stream<Bytes> {
        self.endless()
    }

    async fn double(&self, mut numbers: Stream<u32>) -> Stream<u32> {
        Stream::from_poll(move |cx| numbers.poll_item(cx).map_ok(|number| number * 2))
    }

    async fn hoard(&self, _items: Stream<Bytes>) {
        self.hold().await;
    }
}

/// A server on loopback, which shuts down when this is dropped.
pub(crate) struct Running {
    pub(crate) address: SocketAddr,
    pub(crate) probes: Arc<Probes>,
    stop: oneshot::Sender<()>,
    task: JoinHandle<Result<(), Error>>,
}

impl Running {
    pub(crate) async fn start() -> Self {
        Self::with(|server| server).await
    }

    pub(crate) async fn with(configure: impl FnOnce(Server) -> Server) -> Self {
        let bench = Bench::default();
        let listening = configure(bench.server()).bind("127.0.0.1:0").await.unwrap();
        let (address, (stop, stopped)) = (listening.local_addr().unwrap(), oneshot::channel());
        Self { address, probes: bench.0, stop, task: tokio::spawn(listening.run_until(stopped)) }
    }

    pub(crate) fn client(&self, options: &Options) -> LabClient {
        client(&format!("http://{}", self.address), options)
    }

    /// Starts a graceful shutdown, and gives the task that ends with it.
    pub(crate) fn shut_down(self) -> JoinHandle<Result<(), Error>> {
        self.stop.send(()).unwrap();
        self.task
    }
}

/// A JSON client with no retries, so that each failure is seen as the transport reports it.
pub(crate) fn client(url: &str, options: &Options) -> LabClient {
    over(Client::new(url, options, Limits::default(), None).unwrap())
}

pub(crate) fn secure_client(url: &str, options: &Options, tls: ClientTls) -> LabClient {
    over(Client::new(url, options, Limits::default(), Some(tls)).unwrap())
}

pub(crate) fn over(client: Client) -> LabClient {
    LabClient::over(Transport::new(client)).with_codec(Builtin::Json)
}

pub(crate) fn http1() -> Options {
    Options::default()
}

pub(crate) fn http2() -> Options {
    Options::default().with_http2_prior_knowledge()
}
