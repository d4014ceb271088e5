//! Making calls to any HTTP server, however old.

mod auth;
mod http1;
mod http2;
mod message;
mod options;
mod pool;
mod proxy;
mod session;
mod url;
mod wire_log;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};
use std::time::Duration;

use auth::Authorizer;
use bytes::Bytes;
use farcall_core::{BoxError, BoxFuture, Code, Error, Limits, Outcome, Request, Response, Stream};
use http::header::{AUTHORIZATION, CONTENT_ENCODING};
use http::{Method, StatusCode};
use http_auth::DigestClient;
pub use options::Options;
use pool::{Dialer, Pool};
use proxy::Proxy;
use session::Session;
use tokio::time::{Instant, timeout_at};
pub use wire_log::masked_body;

use self::url::Url;
use super::{Body, gzip};
use crate::socket::Place;
#[cfg(feature = "tls")]
use crate::tls::ClientTls;

/// There are no TLS settings without the `tls` feature.
#[cfg(not(feature = "tls"))]
type ClientTls = std::convert::Infallible;

/// A response, with its body yet to be read.
type Received = http::Response<Stream<Bytes>>;

/// Carries calls to one URL. Clones share their connections.
///
/// Each call ends by its deadline. Its outcome is [`Outcome::NotRun`] only if the server provably
/// never took it. Redirects are not followed.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    pool: Pool,
    authorizer: Option<Authorizer>,
    session: Option<Arc<Session>>,
}

impl Client {
    /// A client of an `http://`, `https://` or `http+unix://` URL. It connects on first use.
    ///
    /// # Errors
    ///
    /// If the URL, the proxy's URL or the credentials cannot be used.
    pub fn new(
        url: &str,
        options: &Options,
        limits: Limits,
        tls: Option<ClientTls>,
    ) -> Result<Self, Error> {
        let url = Url::parse(url)?;
        #[cfg(feature = "tls")]
        let tls = url.is_secure().then(|| tls.unwrap_or_default());
        if url.is_secure() && tls.is_none() {
            return Err(invalid("https needs the cargo feature `tls`"));
        }
        let proxy = Proxy::choose(&options.proxy, &url)?;
        let authorizer = authorizer(options, &url)?;
        let (place, options) = (url.place.clone(), options.clone());
        let session = options.session.then(Arc::default);
        let pool = Pool::new(Dialer { url, place, proxy, tls, options, limits });
        Ok(Self(Arc::new(Shared { pool, authorizer, session })))
    }

    /// A client with the same URL and session, whose own connections go to `place`. Behind a
    /// proxy, which looks the host up itself, the place makes no difference.
    pub fn via(self, place: Place) -> Self {
        let dialer = Dialer { place, ..self.0.pool.dialer.clone() };
        let authorizer = authorizer(&dialer.options, &dialer.url).expect("`new` has checked it");
        Self(Arc::new(Shared {
            pool: Pool::new(dialer),
            authorizer,
            session: self.0.session.clone(),
        }))
    }

    /// Makes a call, through a shared reference.
    pub fn send(&self, request: Request) -> BoxFuture {
        let shared = Arc::clone(&self.0);
        Box::pin(async move {
            let sent = AtomicBool::new(false);
            let late = || {
                let outcome = if sent.load(Relaxed) { Outcome::Unknown } else { Outcome::NotRun };
                Err(Error::deadline_exceeded(outcome))
            };
            match request.context.deadline() {
                Some(deadline) if deadline <= Instant::now() => late(),
                Some(deadline) => timeout_at(deadline, shared.call(request, &sent))
                    .await
                    .unwrap_or_else(|_| late()),
                None => shared.call(request, &sent).await,
            }
        })
    }
}

/// Each server sets Digest challenges of its own, so places do not share this.
fn authorizer(options: &Options, url: &Url) -> Result<Option<Authorizer>, Error> {
    options
        .credentials
        .as_ref()
        .or(url.credentials.as_ref())
        .cloned()
        .map(Authorizer::new)
        .transpose()
}

impl Shared {
    async fn call(&self, mut request: Request, sent: &AtomicBool) -> Result<Response, Error> {
        let Dialer { url, options, limits, .. } = &self.pool.dialer;
        limits.check_request(request.body.len())?;
        let uri = url.of_target(&request.route.target)?;
        // Credentials in a call's own metadata come before the client's.
        let authorizer = self.authorizer.as_ref();
        let authorizer =
            authorizer.filter(|_| request.context.metadata().get("authorization").is_none());
        let mut may_repeat = request.stream.is_none();
        let mut challenge = None;
        loop {
            let outgoing = self.prepare(&mut request, &uri, authorizer, challenge)?;
            let received = match &options.replacement {
                Some(replacement) => {
                    sent.store(true, Relaxed);
                    replacement(outgoing).await?
                }
                None => self.pool.send(outgoing, sent).await?,
            };
            let (head, chunks) = received.into_parts();
            if let Some(session) = &self.session {
                session.keep_cookies(&uri, &head.headers);
            }
            if message::is_stream(&head) {
                if options.wire_log {
                    wire_log::reply(head.status, &head.headers, None);
                }
                return Ok(message::stream(head, chunks, *limits));
            }
            let body = message::read_whole(&head, chunks, limits).await?;
            if options.wire_log {
                wire_log::reply(head.status, &head.headers, Some(&body));
            }
            // A handler of ours that has run can answer 401 too.
            let is_refusal = head.status == StatusCode::UNAUTHORIZED
                && super::headers::read_verdict(&head.headers)
                    .is_none_or(|verdict| verdict.outcome == Outcome::NotRun);
            challenge = authorizer
                .filter(|_| is_refusal && std::mem::take(&mut may_repeat))
                .and_then(|authorizer| authorizer.challenge(&head.headers));
            if challenge.is_none() {
                return message::reply(head, body);
            }
            sent.store(false, Relaxed);
            request.renew();
        }
    }

    fn prepare(
        &self,
        request: &mut Request,
        uri: &http::Uri,
        authorizer: Option<&Authorizer>,
        challenge: Option<DigestClient>,
    ) -> Result<http::Request<Body>, Error> {
        let options = &self.pool.dialer.options;
        let compresses = options.gzip && request.stream.is_none();
        let body = match request.stream.take() {
            Some(items) => Body::records(message::with_arguments(request.body.clone(), items)),
            None if compresses => Body::whole(gzip::compress(&request.body)),
            None => Body::whole(request.body.clone()),
        };
        let whole = body.as_whole().map(|whole| &**whole);
        let mut head = message::head(&request.route, &request.context, whole.map(<[u8]>::len))?;
        if compresses {
            head.insert(CONTENT_ENCODING, gzip::GZIP);
        }
        if let Some(authorizer) = authorizer
            && let Some(value) = authorizer.authorize(uri, whole, challenge)?
        {
            head.insert(AUTHORIZATION, value);
        }
        if let Some(session) = &self.session {
            session.add_cookies(uri, &mut head);
        }
        if options.wire_log {
            wire_log::request(uri, &head, whole.map(|_| &*request.body));
        }
        let mut outgoing = http::Request::new(body);
        // As on a server, a request with no content type asks for a document, such as a WSDL.
        *outgoing.method_mut() =
            if request.route.content_type.is_empty() { Method::GET } else { Method::POST };
        (*outgoing.uri_mut(), *outgoing.headers_mut()) = (uri.clone(), head);
        Ok(outgoing)
    }
}

impl tower::Service<Request> for Client {
    type Response = Response;
    type Error = Error;
    type Future = BoxFuture;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> BoxFuture {
        self.send(request)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("place", &self.0.pool.dialer.place).finish_non_exhaustive()
    }
}

/// Lets the runtime look at its sockets before a connection that was `idle` is used again. One that
/// runs only during calls, as a blocking client's does, has not yet seen the server close it.
async fn notice_closes(idle: Duration) {
    if idle >= Duration::from_millis(1) {
        tokio::task::yield_now().await;
    }
}

fn invalid(message: impl Into<Cow<'static, str>>) -> Error {
    Error::not_run(Code::InvalidArgument, message)
}

/// The error for a request that the server may have taken.
fn lost(cause: impl Into<BoxError>) -> Error {
    let cause = cause.into();
    if cause.downcast_ref().is_some_and(hyper::Error::is_parse) {
        return caused(Code::InvalidReply, "the reply is not HTTP", cause);
    }
    caused(Code::Unavailable, "the connection was lost", cause)
}

/// An error whose message ends with the root of its cause, which is what people need to read.
fn caused(code: Code, what: &str, cause: BoxError) -> Error {
    let mut root: &dyn std::error::Error = &*cause;
    while let Some(deeper) = root.source() {
        root = deeper;
    }
    Error::new(code, format!("{what}: {root}")).with_source(cause)
}
