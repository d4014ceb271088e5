//! One accepted connection, from its handshake to the protocol that it speaks.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use farcall_transports::socket::Io;
use farcall_transports::{frames, peek};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::{Health, KeepAlive, Peer, Router};

/// What a server's sockets speak.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protocols {
    /// Frames, HTTP/1.1 and HTTP/2, told apart by their first bytes.
    #[default]
    All,
    /// Only Farcall's frames.
    Frames,
    /// Only HTTP/1.1 and HTTP/2.
    Http,
}

#[derive(Debug)]
pub(super) struct Settings {
    pub(super) protocols: Protocols,
    pub(super) keep_alive: KeepAlive,
    pub(super) max_connection_age: Option<Duration>,
    pub(super) grace_period: Duration,
    pub(super) unready_period: Duration,
    pub(super) health: Health,
    #[cfg(feature = "tls")]
    pub(super) tls: Option<crate::tls::ServerTls>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            protocols: Protocols::All,
            keep_alive: KeepAlive::default(),
            max_connection_age: None,
            grace_period: Duration::from_secs(25),
            unready_period: Duration::ZERO,
            health: Health::default(),
            #[cfg(feature = "tls")]
            tls: None,
        }
    }
}

impl Settings {
    pub(super) fn has_tls(&self) -> bool {
        #[cfg(feature = "tls")]
        return self.tls.is_some();
        #[cfg(not(feature = "tls"))]
        false
    }
}

/// What all connections of a server share.
#[derive(Debug)]
pub(super) struct Site {
    router: Router,
    pub(super) settings: Settings,
    /// Turns true when a shutdown stops accepting.
    pub(super) is_closing: watch::Sender<bool>,
    #[cfg(feature = "http")]
    http: crate::http::Handler,
}

impl Site {
    pub(super) fn new(router: Router, settings: Settings) -> Self {
        Self {
            #[cfg(feature = "http")]
            http: crate::http::Handler::new(router.clone(), settings.health.clone()),
            router,
            settings,
            is_closing: watch::Sender::new(false),
        }
    }

    pub(super) async fn serve(self: Arc<Self>, io: Box<dyn Io>, peer: Peer) {
        let address = peer.address;
        if let Err(error) = self.try_serve(io, peer).await {
            tracing::debug!(?address, %error, "a connection failed");
        }
    }

    /// Each stage is boxed, so that a connection holds the state of only the one that it is in.
    async fn try_serve(&self, io: Box<dyn Io>, mut peer: Peer) -> io::Result<()> {
        let greeting = timeout(self.router.limits().head_timeout(), self.greet(io, &mut peer));
        let (first_byte, io) = Box::pin(greeting).await??;
        let peer = Arc::new(peer);
        match (first_byte == frames::FIRST_BYTE, self.settings.protocols) {
            (true, Protocols::All | Protocols::Frames) => {
                let (router, keep_alive) = (self.router.clone(), self.settings.keep_alive);
                Box::pin(frames::serve(io, router, Some(peer), keep_alive, self.closing())).await
            }
            #[cfg(feature = "http")]
            (false, Protocols::All | Protocols::Http) => {
                Box::pin(crate::http::serve(io, self.http.clone(), peer, self.closing())).await;
                Ok(())
            }
            _ => Err(io::Error::other("it speaks a protocol that is turned off")),
        }
    }

    #[cfg_attr(not(feature = "tls"), expect(unused_variables))]
    async fn greet(&self, io: Box<dyn Io>, peer: &mut Peer) -> io::Result<(u8, impl Io + use<>)> {
        #[cfg(feature = "tls")]
        let io = match &self.settings.tls {
            Some(tls) if peer.address.is_some() => tls.accept(io, peer).await?,
            _ => io,
        };
        peek(io).await
    }

    /// Ends when the server shuts down, or the connection has grown old.
    async fn closing(&self) {
        let mut is_closing = self.is_closing.subscribe();
        let shutdown = async { drop(is_closing.wait_for(|is_closing| *is_closing).await) };
        match self.settings.max_connection_age {
            // Connections that came together should not all leave together.
            Some(age) => {
                drop(Box::pin(timeout(age - age.mul_f64(fastrand::f64() / 5.0), shutdown)).await)
            }
            None => shutdown.await,
        }
    }
}
