//! Choosing a forward proxy, and tunnelling through it.

use farcall_core::{BoxError, Error};
use http::header::{HOST, PROXY_AUTHORIZATION};
use http::{HeaderValue, StatusCode};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;

use super::options::ProxyChoice;
use super::url::Url;
use super::{http1, invalid};
use crate::http::Body;
use crate::socket::{Io, Place};

#[derive(Clone)]
pub(super) struct Proxy {
    pub(super) place: Place,
    pub(super) authorization: Option<HeaderValue>,
}

impl Proxy {
    /// The proxy that calls to `url` go through, if any.
    pub(super) fn choose(choice: &ProxyChoice, url: &Url) -> Result<Option<Self>, Error> {
        let unusable = || invalid("a proxy's URL is http://[USER:PASSWORD@]HOST:PORT");
        let matcher = match (choice, &url.place) {
            (ProxyChoice::Direct, _) | (_, Place::Unix(_)) => return Ok(None),
            // A proxy's loopback is not ours.
            (ProxyChoice::Environment, _) if is_loopback(url.host()) => return Ok(None),
            (ProxyChoice::Environment, _) => Matcher::from_env(),
            (ProxyChoice::Url(proxy), _) => {
                Matcher::builder().all(proxy.clone()).build_strict().map_err(|_| unusable())?
            }
        };
        let Some(chosen) = matcher.intercept(&url.of_target("")?) else { return Ok(None) };
        let proxy = Url::parse(&chosen.uri().to_string()).ok().filter(|proxy| !proxy.is_secure());
        let place = proxy.ok_or_else(unusable)?.place;
        Ok(Some(Self { place, authorization: chosen.basic_auth().cloned() }))
    }

    /// Has the proxy open a stream to `server`.
    pub(super) async fn tunnel(&self, server: &Place) -> Result<Box<dyn Io>, BoxError> {
        let server = server.to_string();
        let mut request = http::Request::connect(&server).header(HOST, &server);
        if let Some(authorization) = &self.authorization {
            request = request.header(PROXY_AUTHORIZATION, authorization);
        }
        let io = TokioIo::new(self.place.dial().await?);
        let (mut sender, connection) = http1::builder().handshake(io).await?;
        tokio::spawn(connection.with_upgrades());
        let response = sender.send_request(request.body(Body::whole(""))?).await?;
        match response.status() {
            status if status.is_success() => {
                Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await?)))
            }
            status => Err(Box::new(Refused(status))),
        }
    }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

/// The proxy's answer to a CONNECT that it did not carry out.
#[derive(Debug)]
pub(super) struct Refused(pub(super) StatusCode);

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the proxy answered {}", self.0)
    }
}

impl std::error::Error for Refused {}
