//! A handler among the routes of an axum application.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::extract::{ConnectInfo, OriginalUri};
use farcall_core::Peer;
use http::{HeaderName, HeaderValue};

use super::{Caller, Handler};
use crate::http::{Body, headers};

const FORWARDED_PREFIX: HeaderName = HeaderName::from_static("x-forwarded-prefix");

impl<B: http_body::Body + Send + 'static> tower::Service<http::Request<B>> for Handler {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: http::Request<B>) -> Self::Future {
        if let Some(prefix) = public_prefix(&request) {
            request.headers_mut().insert(FORWARDED_PREFIX, prefix);
        }
        let (handler, caller) = (self.clone(), Caller::new(peer(&request)));
        let (mut head, body) = request.into_parts();
        Box::pin(async move { Ok(handler.respond(&mut head, Box::pin(body), &caller).await) })
    }
}

/// What axum has taken off the path, after what a proxy took off before.
fn public_prefix<B>(request: &http::Request<B>) -> Option<HeaderValue> {
    let original = request.extensions().get::<OriginalUri>()?.path();
    // At the prefix itself, axum adds the slash that is left.
    let nested = original.strip_suffix(request.uri().path()).unwrap_or(original);
    let outer = headers::text(request.headers(), FORWARDED_PREFIX).unwrap_or_default();
    let nested = Some(nested).filter(|nested| !nested.is_empty())?;
    format!("{}{nested}", outer.trim_end_matches('/')).try_into().ok()
}

fn peer<B>(request: &http::Request<B>) -> Option<Arc<Peer>> {
    let ConnectInfo(address) = request.extensions().get::<ConnectInfo<SocketAddr>>()?;
    let mut peer = Peer::default();
    peer.address = Some(*address);
    Some(Arc::new(peer))
}
