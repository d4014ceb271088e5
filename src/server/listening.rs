//! A bound server: accepting connections, and shutting down.

use std::fmt::Display;
use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use farcall_transports::Listener;
use farcall_transports::socket::Place;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::connection::{Settings, Site};
use crate::address::{Address, invalid};
use crate::{Code, Error, Router};

/// Accepting fails while the process is out of file descriptors, and trying at once would spin.
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

/// A server whose sockets are bound. Connections wait until it is run.
#[derive(Debug)]
#[must_use = "a server does nothing until it is run"]
pub struct Listening {
    site: Arc<Site>,
    listeners: Vec<Listener>,
    places: Vec<Place>,
}

impl Listening {
    pub(super) fn new(router: Router, settings: Settings) -> Self {
        Self {
            site: Arc::new(Site::new(router, settings)),
            listeners: Vec::new(),
            places: Vec::new(),
        }
    }

    /// Listens at one more address.
    ///
    /// # Errors
    ///
    /// If the address is not valid or cannot be bound.
    pub async fn bind(mut self, address: impl Display) -> Result<Self, Error> {
        let address = Address::parse_for_server(&address.to_string())?;
        if address.is_tls() && !self.site.settings.has_tls() {
            return Err(invalid(format!(
                "{address} needs a certificate: give one to `Server::tls`"
            )));
        }
        let failed = |cause: io::Error| {
            Error::not_run(Code::Unavailable, format!("cannot listen at {address}: {cause}"))
                .with_source(cause)
        };
        let listener = Listener::bind(&address.place()?).await.map_err(failed)?;
        self.places.push(listener.place().map_err(failed)?);
        self.listeners.push(listener);
        Ok(self)
    }

    /// An address at which a Rust client reaches the first socket, such as `tcp://127.0.0.1:40123`.
    pub fn address(&self) -> String {
        match &self.places[0] {
            Place::Unix(path) => format!("unix://{}", path.display()),
            place if self.site.settings.has_tls() => format!("tls://{place}"),
            place => format!("tcp://{place}"),
        }
    }

    /// The address of the first TCP port, with the number that the system chose for port 0.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.places.iter().find_map(|place| {
            if let Place::Resolved(address) = place { Some(*address) } else { None }
        })
    }

    /// Serves for ever. Dropping the future closes every connection at once.
    pub async fn run(self) -> Result<(), Error> {
        self.run_until(std::future::pending::<()>()).await
    }

    /// Serves until `stop` ends, and then shuts down gracefully: the health check turns unready,
    /// no more connections are accepted, clients are told to call elsewhere, and calls in flight
    /// have until the end of the grace period.
    ///
    /// Cutting off calls that outlast the grace period is logged, and is no error.
    pub async fn run_until(self, stop: impl Future) -> Result<(), Error> {
        let Self { site, listeners, .. } = self;
        let mut connections = JoinSet::new();
        let unready = async {
            stop.await;
            site.settings.health.set_ready(false);
            sleep(site.settings.unready_period).await;
        };
        tokio::select! {
            () = unready => {}
            never = accept(&site, &listeners, &mut connections) => match never {},
        }
        // Those that the kernel has already accepted would be reset, with their requests unanswered.
        let _ = poll_accept(
            &site,
            &listeners,
            &mut connections,
            &mut Context::from_waker(Waker::noop()),
        );
        drop(listeners);

        site.is_closing.send_replace(true);
        let all_closed = async { while connections.join_next().await.is_some() {} };
        if timeout(site.settings.grace_period, all_closed).await.is_err() {
            tracing::warn!(
                connections = connections.len(),
                "the grace period ended with connections open"
            );
            connections.shutdown().await;
        }
        Ok(())
    }
}

async fn accept(
    site: &Arc<Site>,
    listeners: &[Listener],
    connections: &mut JoinSet<()>,
) -> std::convert::Infallible {
    loop {
        let error = poll_fn(|cx| poll_accept(site, listeners, connections, cx)).await;
        let is_one_peers_fault = matches!(
            error.kind(),
            io::ErrorKind::ConnectionAborted | io::ErrorKind::ConnectionReset
        );
        if !is_one_peers_fault {
            tracing::warn!(%error, "cannot accept a connection");
            sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
        }
    }
}

/// Starts a task for each waiting connection, and is ready only with a failure.
fn poll_accept(
    site: &Arc<Site>,
    listeners: &[Listener],
    connections: &mut JoinSet<()>,
    cx: &mut Context<'_>,
) -> Poll<io::Error> {
    while let Poll::Ready(Some(_)) = connections.poll_join_next(cx) {}
    let before = connections.len();
    for listener in listeners {
        while let Poll::Ready(accepted) = listener.poll_accept(cx) {
            match accepted {
                Ok((io, peer)) => connections.spawn(Arc::clone(site).serve(io, peer)),
                Err(error) => return Poll::Ready(error),
            };
        }
    }
    if connections.len() > before {
        // An empty set does not wake us when its first task ends.
        cx.waker().wake_by_ref();
    }
    Poll::Pending
}
