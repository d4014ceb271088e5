//! Serving: one port for frames, HTTP/1.1 and HTTP/2.

mod connection;
mod listening;
mod signal;

use std::fmt::Display;
use std::time::Duration;

pub use connection::Protocols;
use connection::Settings;
use farcall_core::router::RouterBuilder;
use farcall_transports::frames;
pub use listening::Listening;
pub use signal::termination;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::{CallLayer, Code, Error, Health, KeepAlive, Limits, Mount, Router};

/// Services, the layers around them, and how to serve them.
///
/// ```no_run
/// # #[farcall::service] trait Shop { async fn add(&self, a: i32, b: i32) -> i32; }
/// # struct Store;
/// # impl Shop for Store { async fn add(&self, a: i32, b: i32) -> i32 { a + b } }
/// # async fn serve() -> Result<(), farcall::Error> {
/// let server = farcall::Server::new().service(ShopServer::new(Store));
/// server.bind("127.0.0.1:7000").await?.run_until(farcall::termination()).await
/// # }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Server {
    router: RouterBuilder,
    has_reflection: bool,
    settings: Settings,
}

impl Default for Server {
    fn default() -> Self {
        let router = Router::builder();
        #[cfg(feature = "soap")]
        let router = router.envelope(&crate::wsdl::Publisher);
        Self { router, has_reflection: true, settings: Settings::default() }
    }
}

impl Server {
    /// A server with no services yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Serves `service` under its name.
    pub fn service(self, service: impl Into<Mount>) -> Self {
        Self { router: self.router.service(service), ..self }
    }

    /// Serves `service` at the HTTP path `path`, and nowhere else.
    pub fn service_at(self, path: &str, service: impl Into<Mount>) -> Self {
        Self { router: self.router.service_at(path, service), ..self }
    }

    /// Passes every call of every service through a tower layer: each call of a batch, and each
    /// request for a description too. The layer added first sees a request first.
    pub fn layer(self, layer: impl CallLayer) -> Self {
        Self { router: self.router.layer(layer), ..self }
    }

    /// Replaces the default limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { router: self.router.limits(limits), ..self }
    }

    /// Turns off every codec but those with these names, such as `["bincode", "msgpack"]`.
    pub fn only_codecs(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { router: self.router.only_codecs(names), ..self }
    }

    /// Turns off [`reflection`](crate::reflection), which `farcall describe` uses.
    pub fn without_reflection(self) -> Self {
        Self { has_reflection: false, ..self }
    }

    /// Turns off frames, or HTTP.
    pub fn protocols(mut self, protocols: Protocols) -> Self {
        self.settings.protocols = protocols;
        self
    }

    /// Takes only TLS on TCP ports, for frames and HTTP alike.
    #[cfg(feature = "tls")]
    pub fn tls(mut self, tls: crate::tls::ServerTls) -> Self {
        self.settings.tls = Some(tls);
        self
    }

    /// Sets how soon a client that has gone without a word is noticed.
    pub fn keep_alive(mut self, keep_alive: KeepAlive) -> Self {
        self.settings.keep_alive = keep_alive;
        self
    }

    /// Gracefully closes each connection at about this age, so that clients behind a load balancer
    /// find new servers. By default a connection may stay for ever.
    pub fn max_connection_age(mut self, age: Duration) -> Self {
        self.settings.max_connection_age = Some(age);
        self
    }

    /// Sets how long a shutdown waits for calls in flight: 25 s, within the 30 that Kubernetes gives.
    pub fn grace_period(mut self, period: Duration) -> Self {
        self.settings.grace_period = period;
        self
    }

    /// Sets how long a shutdown goes on serving with the health check unready, for load balancers
    /// to notice. By default it does not wait.
    pub fn unready_period(mut self, period: Duration) -> Self {
        self.settings.unready_period = period;
        self
    }

    /// The switch behind `GET /healthz`.
    pub fn health(&self) -> Health {
        self.settings.health.clone()
    }

    /// Listens at `host:port`, or at an address such as `unix:///run/app.sock`.
    ///
    /// # Errors
    ///
    /// If the address is not valid or cannot be bound, or two services or methods have one name.
    pub async fn bind(self, address: impl Display) -> Result<Listening, Error> {
        let (router, settings) = self.build()?;
        Listening::new(router, settings).bind(address).await
    }

    /// Serves frames on one byte stream, such as standard input and output, until it ends.
    ///
    /// # Errors
    ///
    /// If the stream fails, or as [`into_router`](Self::into_router).
    pub async fn serve_io(
        self,
        io: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), Error> {
        let (router, settings) = self.build()?;
        let served = frames::serve(io, router, None, settings.keep_alive, std::future::pending());
        served.await.map_err(|cause| {
            Error::new(Code::Unavailable, format!("the connection failed: {cause}"))
        })
    }

    /// A tower service of HTTP requests, to mount in axum beside other routes.
    ///
    /// # Errors
    ///
    /// As [`into_router`](Self::into_router).
    #[cfg(feature = "http")]
    pub fn into_http(self) -> Result<crate::http::Handler, Error> {
        self.build().map(|(router, settings)| crate::http::Handler::new(router, settings.health))
    }

    /// What a transport from elsewhere, or [`Transport::local`](crate::Transport::local), feeds.
    ///
    /// # Errors
    ///
    /// If two services or methods have one name, or a codec was named that no service has.
    pub fn into_router(self) -> Result<Router, Error> {
        self.build().map(|(router, _)| router)
    }

    fn build(self) -> Result<(Router, Settings), Error> {
        let router = if self.has_reflection {
            self.router.envelope(&crate::reflection::Reflector)
        } else {
            self.router
        };
        Ok((router.build()?, self.settings))
    }
}
