//! Sending credentials.

use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::refresh::Refresher;
use super::{AUTHORIZATION, Token};
use crate::{BoxFuture, BoxService, CallService, Code, Error, Request};

/// A client's layer that sends `authorization` with each call that has none yet.
///
/// ```
/// # #[farcall::service] trait Shop { async fn add(&self, a: i32, b: i32) -> i32; }
/// # use farcall::{Stub, auth::Credentials};
/// # fn sign_in(shop: ShopClient) {
/// let shop = shop.with_layer(Credentials::bearer("opensesame"));
/// # }
/// ```
///
/// Credentials that cannot be sent fail each call with [`Code::InvalidArgument`].
#[derive(Clone)]
pub struct Credentials(Source);

#[derive(Clone)]
enum Source {
    Fixed(String),
    Invalid(&'static str),
    Refreshed(Arc<Refresher>),
}

impl Credentials {
    /// A token. White space around it, as from a file, is left out.
    pub fn bearer(token: impl AsRef<str>) -> Self {
        Self(Source::Fixed(bearer(token.as_ref())))
    }

    /// A user and a password.
    pub fn basic(user: &str, password: &str) -> Self {
        if user.contains(':') {
            return Self(Source::Invalid("the user of Basic credentials cannot hold a colon"));
        }
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        Self(Source::Fixed(format!("Basic {encoded}")))
    }

    /// A token from `fetch`, which runs for the first call, shortly before the token expires, and
    /// after a server has refused it. A call that was refused for a kept token is sent once more,
    /// unless it has a stream parameter.
    ///
    /// Clones share the token, and only one fetch runs at a time, as a part of the call that needs
    /// it. So `fetch` must not call through this layer itself.
    pub fn refreshed<F>(fetch: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Token, Error>> + Send + 'static,
    {
        Self(Source::Refreshed(Arc::new(Refresher::new(Box::new(move || Box::pin(fetch()))))))
    }

    fn send(&self, mut request: Request, inner: &BoxService) -> Result<BoxFuture, Error> {
        match &self.0 {
            _ if request.context.metadata().get(AUTHORIZATION).is_some() => {}
            Source::Fixed(value) => request.context.metadata_mut().insert(AUTHORIZATION, value)?,
            Source::Invalid(why) => return Err(Error::not_run(Code::InvalidArgument, *why)),
            Source::Refreshed(refresher) => {
                return Ok(Box::pin(Arc::clone(refresher).call(request, inner.clone())));
            }
        }
        Ok(inner.send(request))
    }
}

/// The `authorization` for `token`.
pub(super) fn bearer(token: &str) -> String {
    format!("Bearer {}", token.trim())
}

impl<S: CallService> tower::Layer<S> for Credentials {
    type Service = BoxService;

    fn layer(&self, inner: S) -> BoxService {
        let (credentials, inner) = (self.clone(), BoxService::new(inner));
        BoxService::from_fn(move |request| {
            credentials.send(request, &inner).unwrap_or_else(|error| Box::pin(async { Err(error) }))
        })
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}
