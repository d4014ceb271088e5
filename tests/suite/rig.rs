//! A server and a client for each pair of codec and transport.

use std::sync::Arc;
use std::time::Duration;

use farcall::codec::Codec;
use farcall::tls::{ClientTls, ServerTls};
use farcall::{Builtin, Connector, Limits, Server, Stub, Transport, http};
use tempfile::TempDir;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::task::JoinHandle;

use crate::lab::{Bench, LabClient, LabServer};

/// It only keeps a broken test from hanging.
const PATIENCE: Duration = Duration::from_secs(60);
pub(crate) const GRACE_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Way {
    Local,
    Pipe,
    Tcp,
    Tls,
    Http1,
    Http2,
    Https,
    #[cfg(unix)]
    Unix,
    #[cfg(unix)]
    HttpUnix,
}

impl Way {
    pub(crate) const ALL: &[Self] = &[
        Self::Local,
        Self::Pipe,
        Self::Tcp,
        Self::Tls,
        Self::Http1,
        Self::Http2,
        Self::Https,
        #[cfg(unix)]
        Self::Unix,
        #[cfg(unix)]
        Self::HttpUnix,
    ];

    pub(crate) fn has_socket(self) -> bool {
        !matches!(self, Self::Local | Self::Pipe)
    }
}

pub(crate) struct Rig {
    pub(crate) way: Way,
    /// `None` is an address that names no codec.
    pub(crate) codec: Option<Builtin>,
    pub(crate) lab: LabClient,
    pub(crate) bench: Arc<Bench>,
    pub(crate) events: Events,
    /// Absent without a socket.
    pub(crate) running: Option<Running>,
}

pub(crate) struct Running {
    pub(crate) connector: Connector,
    pub(crate) address: String,
    /// Where the socket is, as `tcp://…` or `unix://…`.
    pub(crate) socket: String,
    pub(crate) stop: oneshot::Sender<()>,
    pub(crate) task: JoinHandle<Result<(), farcall::Error>>,
    /// The certificate and the Unix socket last as long as this.
    pub(crate) _files: TempDir,
}

pub(crate) struct Events(mpsc::UnboundedReceiver<String>);

impl Events {
    pub(crate) async fn expect(&mut self, event: &str) {
        assert_eq!(self.0.recv().await.unwrap(), event);
    }

    /// Whether `event` has already happened.
    pub(crate) fn next_is(&mut self, event: &str) -> bool {
        self.0.try_recv().is_ok_and(|next| next == event)
    }

    pub(crate) fn expect_none(&mut self) {
        assert_eq!(self.0.try_recv().ok(), None);
    }
}

/// Runs `case` on every pair.
pub(crate) async fn on_every_pair(case: impl AsyncFn(Rig)) {
    on_pairs(|_, _| true, Limits::default(), case).await;
}

/// Runs `case` on the pairs that `applies` chooses, with `limits` on the server.
pub(crate) async fn on_pairs(
    applies: impl Fn(Way, Option<Builtin>) -> bool,
    limits: Limits,
    case: impl AsyncFn(Rig),
) {
    let codecs = || [None].into_iter().chain(Builtin::ALL.iter().copied().map(Some));
    let pairs = Way::ALL.iter().flat_map(|way| codecs().map(|codec| (*way, codec)));
    let pairs: Vec<_> = pairs.filter(|(way, codec)| applies(*way, *codec)).collect();
    assert!(!pairs.is_empty());
    for (way, codec) in pairs {
        // Shown only if the case fails, and then the last line names the pair.
        println!("{codec:?} over {way:?}");
        let run = async { case(Rig::new(way, codec, limits).await).await };
        tokio::time::timeout(PATIENCE, run).await.expect("the case hangs");
    }
}

pub(crate) fn carries_streams(codec: Option<Builtin>) -> bool {
    codec.is_none_or(|codec| codec.envelope().abilities().streams)
}

impl Rig {
    async fn new(way: Way, codec: Option<Builtin>, limits: Limits) -> Self {
        let (events, received) = mpsc::unbounded_channel();
        let bench =
            Arc::new(Bench { events, gate: Semaphore::new(0), bytes_produced: Arc::default() });
        let service = LabServer::from_arc(Arc::clone(&bench));
        let server = Server::new().service(service).limits(limits).grace_period(GRACE_PERIOD);
        let with_codec = |lab: LabClient| codec.map_or(lab.clone(), |codec| lab.with_codec(codec));
        let (lab, running) = match way {
            Way::Local => {
                (with_codec(LabClient::over(Transport::local(server.into_router().unwrap()))), None)
            }
            Way::Pipe => {
                let (near, far) = tokio::io::duplex(4096);
                tokio::spawn(server.serve_io(far));
                (with_codec(Connector::new().connect_io(near).await.unwrap()), None)
            }
            _ => {
                let running = Running::new(server, way, codec).await;
                (running.connector.connect(&running.address).await.unwrap(), Some(running))
            }
        };
        Self { way, codec, lab, bench, events: Events(received), running }
    }
}

impl Running {
    async fn new(mut server: Server, way: Way, codec: Option<Builtin>) -> Self {
        let files = TempDir::new().unwrap();
        let options = http::Options::default().without_proxy();
        let options =
            if way == Way::Http2 { options.with_http2_prior_knowledge() } else { options };
        let mut connector = Connector::new().http(options);
        if matches!(way, Way::Tls | Way::Https) {
            let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
            let (certificate, key) = (files.path().join("cert.pem"), files.path().join("key.pem"));
            std::fs::write(&certificate, identity.cert.pem()).unwrap();
            std::fs::write(&key, identity.signing_key.serialize_pem()).unwrap();
            server = server.tls(ServerTls::from_pem_files(&certificate, key).unwrap());
            connector = connector.tls(ClientTls::from_ca_file(certificate).unwrap());
        }
        let place = match way {
            #[cfg(unix)]
            Way::Unix | Way::HttpUnix => format!("unix://{}/lab.sock", files.path().display()),
            _ => "127.0.0.1:0".into(),
        };
        let listening = server.bind(place).await.unwrap();
        let socket = listening.address().replace("tls://", "tcp://");
        let address = match (way, socket.split_once("://").unwrap().1) {
            (Way::Http1 | Way::Http2, port) => format!("http://{port}"),
            (Way::Https, port) => format!("https://{port}"),
            #[cfg(unix)]
            (Way::HttpUnix, path) => format!("http+unix://{}", path.replace('/', "%2F")),
            _ => listening.address(),
        };
        let prefix = codec.map_or(String::new(), |codec| format!("{}+", codec.envelope().name()));
        let (stop, stopped) = oneshot::channel();
        let task = tokio::spawn(listening.run_until(stopped));
        Self { connector, address: prefix + &address, socket, stop, task, _files: files }
    }
}
