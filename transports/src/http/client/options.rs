//! The settings of an HTTP client.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use farcall_core::{BoxError, Stream};
use tower::{Service, ServiceExt};

use super::auth::Credentials;
use super::{Received, lost};
use crate::http::Body;
use crate::http::body::poll_data;

type Replying = Pin<Box<dyn Future<Output = Result<Received, farcall_core::Error>> + Send>>;
pub(super) type Replacement = Arc<dyn Fn(http::Request<Body>) -> Replying + Send + Sync>;

/// The settings of an HTTP client. `Debug` leaves out credentials.
#[derive(Clone)]
pub struct Options {
    pub(super) credentials: Option<Credentials>,
    pub(super) session: bool,
    pub(super) proxy: ProxyChoice,
    pub(super) http2: bool,
    pub(super) gzip: bool,
    pub(super) wire_log: bool,
    pub(super) ping_interval: Duration,
    pub(super) ping_timeout: Duration,
    pub(super) replacement: Option<Replacement>,
}

#[derive(Clone)]
pub(super) enum ProxyChoice {
    Environment,
    Direct,
    Url(String),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            credentials: None,
            session: false,
            proxy: ProxyChoice::Environment,
            http2: false,
            gzip: false,
            wire_log: false,
            ping_interval: Duration::from_secs(15),
            ping_timeout: Duration::from_secs(10),
            replacement: None,
        }
    }
}

impl Options {
    /// Sends Basic credentials with every call, in place of any in the URL.
    pub fn with_basic_auth(self, user: impl Into<String>, password: impl Into<String>) -> Self {
        Self { credentials: Some(Credentials::Basic(user.into(), password.into())), ..self }
    }

    /// Answers the server's Digest challenges. The password itself is never sent.
    pub fn with_digest_auth(self, user: impl Into<String>, password: impl Into<String>) -> Self {
        Self { credentials: Some(Credentials::Digest(user.into(), password.into())), ..self }
    }

    /// Sends a Bearer token with every call.
    pub fn with_bearer_auth(self, token: impl Into<String>) -> Self {
        Self { credentials: Some(Credentials::Bearer(token.into())), ..self }
    }

    /// Keeps the server's cookies and sends them back. Each client has a session of its own, which
    /// its clones share.
    pub fn with_session(self) -> Self {
        Self { session: true, ..self }
    }

    /// Goes through the proxy at `http://[user:password@]host:port`, whatever the environment says.
    pub fn with_proxy(self, url: impl Into<String>) -> Self {
        Self { proxy: ProxyChoice::Url(url.into()), ..self }
    }

    /// Ignores `HTTP_PROXY`, `HTTPS_PROXY` and `ALL_PROXY`.
    pub fn without_proxy(self) -> Self {
        Self { proxy: ProxyChoice::Direct, ..self }
    }

    /// Speaks only HTTP/2, also without TLS, where it cannot be negotiated.
    pub fn with_http2_prior_knowledge(self) -> Self {
        Self { http2: true, ..self }
    }

    /// Compresses requests, which not every server can read. Replies may be compressed either way.
    pub fn with_request_gzip(self) -> Self {
        Self { gzip: true, ..self }
    }

    /// Logs each request and reply to the `tracing` target `farcall::wire`, at level INFO.
    /// Credentials and cookies in the head are masked, but bodies are logged as they are.
    pub fn with_wire_log(self) -> Self {
        Self { wire_log: true, ..self }
    }

    /// Pings an HTTP/2 server each `interval`, and drops the connection if no answer comes within
    /// `timeout`. The defaults are 15 s and 10 s.
    pub fn with_keep_alive(self, interval: Duration, timeout: Duration) -> Self {
        Self { ping_interval: interval, ping_timeout: timeout, ..self }
    }

    /// Sends requests, with absolute URLs, through `service` in place of our own connections.
    /// Authentication, cookies, gzip and logging still apply. When it fails, the outcome is unknown.
    pub fn with_service<S, B>(self, service: S) -> Self
    where
        S: Service<http::Request<Body>, Response = http::Response<B>, Future: Send>,
        S: Clone + Send + Sync + 'static,
        S::Error: Into<BoxError>,
        B: http_body::Body<Error: Into<BoxError>> + Send + 'static,
    {
        let chunks = |body: B| {
            let mut body = Box::pin(body);
            Stream::from_poll(move |cx| poll_data(body.as_mut(), cx).map_err(lost))
        };
        let replacement = move |request| -> Replying {
            let replying = service.clone().oneshot(request);
            Box::pin(async move { Ok(replying.await.map_err(lost)?.map(chunks)) })
        };
        Self { replacement: Some(Arc::new(replacement)), ..self }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("session", &self.session)
            .field("http2", &self.http2)
            .field("gzip", &self.gzip)
            .field("wire_log", &self.wire_log)
            .finish_non_exhaustive()
    }
}
