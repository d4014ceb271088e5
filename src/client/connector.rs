//! Making clients from addresses.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use farcall_transports::frames::Connection;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::Instant;

use super::discovery::Discovery;
use super::member::Target;
use super::pool::Pool;
use super::retry::Retrier;
use crate::address::{Address, invalid};
use crate::{CallLayer, Client, Code, Error, KeepAlive, Limits, Stub, Transport};

/// The settings of a client's connections, and the ways to make one.
///
/// ```no_run
/// # #[farcall::service] trait Shop { async fn add(&self, a: i32, b: i32) -> i32; }
/// # async fn connect() -> Result<(), farcall::Error> {
/// let connector = farcall::Connector::new().retries(1);
/// let servers = ["tcp://127.0.0.1:7001", "tcp://127.0.0.1:7002"];
/// let shop: ShopClient = connector.connect_all(servers).await?;
/// # Ok(()) }
/// ```
///
/// A client from an address reconnects by itself, and sends a call again if it did not run or is
/// idempotent.
#[derive(Clone)]
pub struct Connector {
    pub(super) limits: Limits,
    pub(super) keep_alive: KeepAlive,
    pub(super) patience: Duration,
    pub(super) retries: u32,
    dns_interval: Option<Duration>,
    layers: Vec<Arc<dyn CallLayer>>,
    #[cfg(feature = "http")]
    http: crate::http::Options,
    #[cfg(feature = "tls")]
    pub(super) tls: crate::tls::ClientTls,
}

impl Default for Connector {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            keep_alive: KeepAlive::default(),
            patience: Duration::from_secs(5),
            retries: 3,
            dns_interval: None,
            layers: Vec::new(),
            #[cfg(feature = "http")]
            http: crate::http::Options::default(),
            #[cfg(feature = "tls")]
            tls: crate::tls::ClientTls::default(),
        }
    }
}

impl Connector {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the default limits.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Sets how soon a server that has gone without a word is noticed.
    pub fn keep_alive(mut self, keep_alive: KeepAlive) -> Self {
        self.keep_alive = keep_alive;
        self
    }

    /// Sets how long a call waits while every server is down, within its deadline: 5 s. Longer
    /// rides out slower restarts, and zero fails at once.
    pub fn patience(mut self, patience: Duration) -> Self {
        const LONGEST: Duration = Duration::from_secs(365 * 24 * 60 * 60);
        self.patience = patience.min(LONGEST);
        self
    }

    /// Sets how often a call that a server shed, or an idempotent one that was lost, is sent again:
    /// 3 times. A call that reached no server is not counted.
    pub fn retries(mut self, retries: u32) -> Self {
        self.retries = retries;
        self
    }

    /// Balances over every address of a host name, and looks it up again after each `interval`.
    /// Without this a name is looked up for each new connection, and the first address that
    /// answers is used.
    pub fn balance_over_dns(mut self, interval: Duration) -> Self {
        self.dns_interval = Some(interval);
        self
    }

    /// Passes every call through a tower layer, once however often it is sent. The layer added
    /// first sees a request first.
    pub fn layer(mut self, layer: impl CallLayer) -> Self {
        self.layers.push(Arc::new(layer));
        self
    }

    /// Sets authentication, cookies, a proxy and the like for `http`, `https` and `http+unix`.
    #[cfg(feature = "http")]
    pub fn http(mut self, options: crate::http::Options) -> Self {
        self.http = options;
        self
    }

    /// Sets whom to trust, and who we are, for `tls` and `https`.
    #[cfg(feature = "tls")]
    pub fn tls(mut self, tls: crate::tls::ClientTls) -> Self {
        self.tls = tls;
        self
    }

    /// Connects to the server at `address`. Over HTTP, the first call opens the connection.
    ///
    /// # Errors
    ///
    /// If the address is not valid, or the server cannot be reached.
    pub async fn connect<S: Stub>(&self, address: impl AsRef<str>) -> Result<S, Error> {
        self.connect_all([address]).await
    }

    /// Connects to several servers, and balances calls over those that are up.
    ///
    /// # Errors
    ///
    /// If an address is not valid or names another codec than the first, or no server can be reached.
    pub async fn connect_all<S: Stub>(
        &self,
        addresses: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<S, Error> {
        let addresses = parse_all(addresses)?;
        let pool = self.pool(&addresses)?;
        let client = self.client(&addresses[0], &pool, !addresses[0].is_http())?;
        let now = Instant::now();
        pool.wait(now, now + 2 * self.limits.head_timeout()).await?;
        Ok(client)
    }

    /// A client that connects on its first call, so that it can be made before its server is up.
    ///
    /// # Errors
    ///
    /// If the address is not valid.
    ///
    /// # Panics
    ///
    /// With [`balance_over_dns`](Self::balance_over_dns), outside a tokio runtime.
    pub fn lazy<S: Stub>(&self, address: impl AsRef<str>) -> Result<S, Error> {
        let addresses = parse_all([address])?;
        self.client(&addresses[0], &self.pool(&addresses)?, true)
    }

    /// A client whose servers are, at each moment, the last list of addresses from `lists`.
    ///
    /// The addresses name no codec: [`Stub::with_codec`] does. A list with a mistake in it is
    /// logged and ignored.
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime.
    pub fn discover<S: Stub>(
        &self,
        lists: impl futures_core::Stream<Item = Vec<String>> + Send + 'static,
    ) -> S {
        let pool = Arc::new(Pool::new(Arc::new(self.clone())));
        pool.keep(Discovery::by_stream(&pool, lists));
        S::from_client(&self.layered(Retrier::transport(pool, true)))
    }

    /// Calls over any byte stream, such as a pipe to a child process, at whose other end is
    /// [`Server::serve_io`](crate::Server::serve_io). It cannot reconnect.
    ///
    /// # Errors
    ///
    /// If the stream fails, or the peer does not speak Farcall's frames.
    pub async fn connect_io<S: Stub>(
        &self,
        io: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    ) -> Result<S, Error> {
        let failed = |cause| Error::not_run(Code::Unavailable, format!("cannot connect: {cause}"));
        let connection =
            Connection::open(io, self.limits, self.keep_alive).await.map_err(failed)?;
        Ok(S::from_client(&self.layered(connection.into())))
    }

    fn pool(&self, addresses: &[Address]) -> Result<Arc<Pool>, Error> {
        let pool = Arc::new(Pool::new(Arc::new(self.clone())));
        pool.set_targets(addresses.iter().cloned().map(Target::from).collect())?;
        if let Some(interval) = self.dns_interval {
            pool.keep(Discovery::by_dns(&pool, addresses.to_vec(), interval));
        }
        Ok(pool)
    }

    fn client<S: Stub>(
        &self,
        first: &Address,
        pool: &Arc<Pool>,
        is_patient: bool,
    ) -> Result<S, Error> {
        let (connector, original) = (Arc::clone(&pool.connector), first.clone());
        let transport =
            Retrier::transport(Arc::clone(pool), is_patient).with_dial(move |address| {
                let address = Address::parse(address)?;
                address.check_codec_matches(&original)?;
                let named = address.without_userinfo();
                Ok(Retrier::transport(connector.pool(&[address])?, false).with_address(&named))
            });
        let client = self.layered(transport.with_address(&first.without_userinfo()));
        Ok(S::from_client(
            &first.codec()?.into_iter().fold(client, |client, codec| client.with_codec(codec)),
        ))
    }

    fn layered<C: crate::codec::Codec>(&self, transport: Transport) -> Client<C> {
        let transport = self.layers.iter().cloned().rfold(transport, Transport::layer);
        Client::new(transport).with_limits(self.limits)
    }

    #[cfg(feature = "http")]
    pub(super) fn http_client(&self, address: &Address) -> Result<crate::http::Client, Error> {
        #[cfg(feature = "tls")]
        let tls = Some(self.tls.clone());
        #[cfg(not(feature = "tls"))]
        let tls = None;
        let mut options = self.http.clone();
        if self.keep_alive != KeepAlive::default() {
            options =
                options.with_keep_alive(self.keep_alive.interval(), self.keep_alive.timeout());
        }
        crate::http::Client::new(&address.url(), &options, self.limits, tls)
    }
}

fn parse_all(texts: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<Address>, Error> {
    let addresses: Vec<_> =
        texts.into_iter().map(|text| Address::parse(text.as_ref())).collect::<Result<_, _>>()?;
    let first = addresses.first().ok_or_else(|| invalid("no address was given"))?;
    addresses.iter().try_for_each(|address| address.check_codec_matches(first))?;
    Ok(addresses)
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connector").field("limits", &self.limits).finish_non_exhaustive()
    }
}
