//! Opening connections to one place, and choosing one for each request.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use farcall_core::{BoxError, Code, Error, Limits, Outcome};
use http::header::{HOST, PROXY_AUTHORIZATION};
use http::{HeaderValue, StatusCode, Uri};
use tokio::sync::{Mutex, Semaphore};
use tokio::time::{Instant, timeout};

use super::proxy::{Proxy, Refused};
use super::url::Url;
use super::{ClientTls, Options, Received, caused, http1, http2, lost, notice_closes};
use crate::http::Body;
use crate::socket::{Io, Place};

/// What opening a connection takes.
#[derive(Clone)]
pub(super) struct Dialer {
    pub(super) url: Url,
    pub(super) place: Place,
    pub(super) proxy: Option<Proxy>,
    /// Set for `https` alone.
    pub(super) tls: Option<ClientTls>,
    pub(super) options: Options,
    pub(super) limits: Limits,
}

enum Connection {
    Http1(http1::Connection),
    Http2(http2::Connection),
}

impl Dialer {
    async fn open(&self, needs_http2: bool) -> Result<Connection, Error> {
        let patience = self.limits.head_timeout();
        let late = |_| Err(format!("no answer in {patience:?} (Limits::with_head_timeout)").into());
        let opening = timeout(patience, Box::pin(self.handshake(needs_http2)));
        opening.await.unwrap_or_else(late).map_err(|cause| {
            let code = match cause.downcast_ref() {
                Some(Refused(StatusCode::PROXY_AUTHENTICATION_REQUIRED)) => Code::Unauthenticated,
                Some(Refused(StatusCode::FORBIDDEN)) => Code::PermissionDenied,
                _ => Code::Unavailable,
            };
            let through = self.proxy.as_ref().map(|proxy| format!(" through {}", proxy.place));
            let what = format!("cannot connect to {}{}", self.place, through.unwrap_or_default());
            caused(code, &what, cause).with_outcome(Outcome::NotRun)
        })
    }

    async fn handshake(&self, needs_http2: bool) -> Result<Connection, BoxError> {
        let io = match &self.proxy {
            Some(proxy) if needs_http2 || self.tls.is_some() => {
                proxy.tunnel(&self.url.place).await?
            }
            Some(proxy) => proxy.place.dial().await?,
            None => self.place.dial().await?,
        };
        Ok(match self.secure(io, needs_http2).await? {
            (io, true) => {
                Connection::Http2(http2::Connection::open(io, &self.options, &self.limits).await?)
            }
            (io, false) => Connection::Http1(http1::Connection::open(io).await?),
        })
    }

    /// Starts TLS if the URL asks for it, and says whether to speak HTTP/2.
    async fn secure(
        &self,
        io: Box<dyn Io>,
        needs_http2: bool,
    ) -> Result<(Box<dyn Io>, bool), BoxError> {
        #[cfg(feature = "tls")]
        if let Some(tls) = &self.tls {
            let stream = tls.connect(io, self.url.host(), &[b"h2", b"http/1.1"]).await?;
            let agreed = stream.get_ref().1.alpn_protocol().map(|protocol| protocol == b"h2");
            return Ok((Box::new(stream), agreed.unwrap_or(self.options.http2)));
        }
        Ok((io, needs_http2))
    }
}

pub(super) struct Pool {
    pub(super) dialer: Dialer,
    host: HeaderValue,
    /// Bounds the HTTP/1 connections in use.
    permits: Arc<Semaphore>,
    idle: Arc<http1::Idle>,
    /// With the time of its last call. The lock is held while one is opened, so calls share it.
    shared: Mutex<Option<(http2::Connection, Instant)>>,
    /// Without TLS, or since the last handshake chose it.
    expects_http1: AtomicBool,
}

impl Pool {
    pub(super) fn new(dialer: Dialer) -> Self {
        let calls = dialer.limits.calls_in_flight().min(Semaphore::MAX_PERMITS);
        Self {
            host: dialer.url.authority.as_str().try_into().expect("an authority is visible ASCII"),
            permits: Arc::new(Semaphore::new(calls)),
            idle: Arc::default(),
            shared: Mutex::new(None),
            expects_http1: AtomicBool::new(dialer.tls.is_none()),
            dialer,
        }
    }

    /// Sends `request`, whose URL is absolute. `sent` is set once the server may have seen it.
    pub(super) async fn send(
        &self,
        mut request: http::Request<Body>,
        sent: &AtomicBool,
    ) -> Result<Received, Error> {
        let needs_http2 = self.dialer.options.http2 || request.body().as_whole().is_none();
        let mut opened = None;
        if needs_http2 || !self.expects_http1.load(Relaxed) {
            match self.shared(needs_http2).await? {
                Some(Connection::Http2(connection)) => {
                    sent.store(true, Relaxed);
                    return connection.send(request).await;
                }
                Some(Connection::Http1(_)) if needs_http2 => {
                    let message = "the call needs HTTP/2, which the server does not offer";
                    return Err(Error::not_run(Code::Unimplemented, message));
                }
                Some(Connection::Http1(connection)) => opened = Some(connection),
                None => {}
            }
        }
        let permit = Arc::clone(&self.permits).acquire_owned().await?;
        let uri = request.uri().clone();
        loop {
            let reused = if opened.is_none() { self.idle.take().await } else { None };
            let is_reused = reused.is_some();
            let mut connection = match reused.or(opened.take()) {
                Some(connection) => connection,
                None => match self.dialer.open(false).await? {
                    Connection::Http1(connection) => connection,
                    Connection::Http2(connection) => {
                        *self.shared.lock().await = Some((connection.clone(), Instant::now()));
                        self.expects_http1.store(false, Relaxed);
                        *request.uri_mut() = uri;
                        request.headers_mut().remove(HOST);
                        sent.store(true, Relaxed);
                        return connection.send(request).await;
                    }
                },
            };
            self.address_in_http1(&mut request);
            sent.store(true, Relaxed);
            let mut failure = match connection.sender.try_send_request(request).await {
                Ok(response) => return Ok(self.idle.receive(response, connection, permit)),
                Err(failure) => failure,
            };
            // hyper gives a request back only if it has written none of it.
            let Some(unsent) = failure.take_message() else {
                return Err(lost(failure.into_error()));
            };
            if !is_reused {
                return Err(lost(failure.into_error()).with_outcome(Outcome::NotRun));
            }
            sent.store(false, Relaxed);
            request = unsent;
        }
    }

    /// The HTTP/2 connection or a new one, unless another call has just found the server to have none.
    async fn shared(&self, needs_http2: bool) -> Result<Option<Connection>, Error> {
        let mut shared = self.shared.lock().await;
        if let Some((connection, last_call)) = &mut *shared {
            let now = Instant::now();
            notice_closes(now - std::mem::replace(last_call, now)).await;
            if connection.is_open() {
                return Ok(Some(Connection::Http2(connection.clone())));
            }
            *shared = None;
        }
        if !needs_http2 && self.expects_http1.load(Relaxed) {
            return Ok(None);
        }
        let opened = self.dialer.open(needs_http2).await?;
        match &opened {
            Connection::Http1(_) => self.expects_http1.store(true, Relaxed),
            Connection::Http2(connection) => *shared = Some((connection.clone(), Instant::now())),
        }
        Ok(Some(opened))
    }

    /// A server gets the path alone, and a proxy that is not tunnelling gets the whole URL.
    fn address_in_http1(&self, request: &mut http::Request<Body>) {
        request.headers_mut().insert(HOST, self.host.clone());
        match self.dialer.proxy.as_ref().filter(|_| self.dialer.tls.is_none()) {
            Some(Proxy { authorization: Some(authorization), .. }) => {
                request.headers_mut().insert(PROXY_AUTHORIZATION, authorization.clone());
            }
            Some(_) => {}
            None => {
                let path = request.uri().path_and_query().cloned();
                *request.uri_mut() = path.map(Uri::from).unwrap_or_default();
            }
        }
    }
}
