//! A server in this process that can be stopped, killed and started again.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use farcall::{Code, Connector, Context, Error, Server, Stream, http};
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinHandle;

/// The transports on which a client knows what a server did not take, and HTTP/1.1.
pub(crate) fn ways() -> [(&'static str, Connector); 3] {
    let options = http::Options::default().without_proxy();
    let http2 = Connector::new().http(options.clone().with_http2_prior_knowledge());
    [("tcp", Connector::new()), ("http", http2), ("http", Connector::new().http(options))]
}

#[farcall::service]
pub(crate) trait Work {
    async fn name(&self) -> u16;
    async fn client_port(&self, cx: &Context) -> u16;
    async fn charge(&self) -> u16;
    async fn echo(&self, numbers: Stream<u16>) -> Stream<u16>;
    #[farcall(idempotent)]
    async fn look(&self) -> u16;
    #[farcall(idempotent)]
    async fn fail(&self) -> Result<(), Error>;
}

pub(crate) struct Worker {
    name: u16,
    /// `charge` and `look` add a permit here, and then wait for one of `gate`.
    pub(crate) started: Semaphore,
    pub(crate) gate: Semaphore,
    pub(crate) runs: AtomicU32,
}

impl Work for Worker {
    async fn name(&self) -> u16 {
        self.name
    }

    async fn client_port(&self, cx: &Context) -> u16 {
        cx.peer().unwrap().address.unwrap().port()
    }

    async fn charge(&self) -> u16 {
        self.runs.fetch_add(1, SeqCst);
        self.started.add_permits(1);
        self.gate.acquire().await.unwrap().forget();
        self.name
    }

    async fn echo(&self, numbers: Stream<u16>) -> Stream<u16> {
        numbers
    }

    async fn look(&self) -> u16 {
        self.charge().await
    }

    async fn fail(&self) -> Result<(), Error> {
        self.runs.fetch_add(1, SeqCst);
        Err(Error::new(Code::Unavailable, "the database is down"))
    }
}

pub(crate) struct Node {
    pub(crate) port: u16,
    pub(crate) worker: Arc<Worker>,
    stop: oneshot::Sender<()>,
    task: JoinHandle<Result<(), Error>>,
}

impl Node {
    pub(crate) async fn start(name: u16, port: u16) -> Self {
        Self::start_with(Server::new(), name, port).await
    }

    pub(crate) async fn start_with(server: Server, name: u16, port: u16) -> Self {
        let worker = Arc::new(Worker {
            name,
            started: Semaphore::new(0),
            gate: Semaphore::new(0),
            runs: 0.into(),
        });
        let server = server.service(WorkServer::from_arc(Arc::clone(&worker)));
        let listening = server.bind(format!("127.0.0.1:{port}")).await.unwrap();
        let (port, (stop, stopped)) = (listening.local_addr().unwrap().port(), oneshot::channel());
        Self { port, worker, stop, task: tokio::spawn(listening.run_until(stopped)) }
    }

    pub(crate) fn address(&self, scheme: &str) -> String {
        address(scheme, self.port)
    }

    pub(crate) async fn wait_until_started(&self, calls: u32) {
        self.worker.started.acquire_many(calls).await.unwrap().forget();
    }

    pub(crate) async fn shut_down(self) {
        drop(self.stop);
        self.task.await.unwrap().unwrap();
    }

    pub(crate) async fn kill(self) {
        self.task.abort();
        assert!(self.task.await.unwrap_err().is_cancelled());
    }
}

pub(crate) fn address(scheme: &str, port: u16) -> String {
    format!("{scheme}://127.0.0.1:{port}")
}

/// A free port below those that the system gives out, so that nothing takes it while its server is down.
pub(crate) fn reserved_port() -> u16 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let next = || (20_000 + (std::process::id() * 100 + NEXT.fetch_add(1, SeqCst)) % 10_000) as u16;
    std::iter::repeat_with(next)
        .find(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .unwrap()
}
