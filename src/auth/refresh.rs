//! A token that is fetched again when it expires or is refused.

use std::sync::Arc;
use std::time::Duration;

use farcall_core::Verdict;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{AUTHORIZATION, Pending, Secret, credentials};
use crate::{BoxService, Code, Error, Outcome, Request, Response};

const REFUSED: Verdict = Verdict { code: Code::Unauthenticated, outcome: Outcome::NotRun };

/// A bearer token, for [`Credentials::refreshed`](super::Credentials::refreshed).
#[derive(Debug)]
pub struct Token {
    authorization: Secret,
    stale_at: Option<Instant>,
}

impl Token {
    /// A token that is used until a server refuses it.
    pub fn new(token: impl AsRef<str>) -> Self {
        Self { authorization: Secret(credentials::bearer(token.as_ref())), stale_at: None }
    }

    /// Has it replaced after nine tenths of `lifetime`, so that it does not expire on its way.
    #[must_use]
    pub fn expires_in(self, lifetime: Duration) -> Self {
        Self { stale_at: Instant::now().checked_add(lifetime - lifetime / 10), ..self }
    }

    fn is_fresh(&self) -> bool {
        self.stale_at.is_none_or(|stale_at| Instant::now() < stale_at)
    }
}

type Fetch = dyn Fn() -> Pending<Token> + Send + Sync;

pub(super) struct Refresher {
    fetch: Box<Fetch>,
    /// Locked across a fetch, so that the calls that wait for it share its token.
    kept: Mutex<Option<Arc<Token>>>,
}

impl Refresher {
    pub(super) fn new(fetch: Box<Fetch>) -> Self {
        Self { fetch, kept: Mutex::new(None) }
    }

    pub(super) async fn call(
        self: Arc<Self>,
        request: Request,
        inner: BoxService,
    ) -> Result<Response, Error> {
        let (token, was_kept) = self.token().await?;
        // After the refusal of a new token, another would fare no better.
        let again = was_kept.then(|| request.try_clone()).flatten();
        let reply = self.send(request, &token, &inner).await;
        match again.filter(|_| is_refusal(&reply)) {
            Some(request) => self.send(request, &self.token().await?.0, &inner).await,
            None => reply,
        }
    }

    /// A token, and whether it was there already.
    async fn token(&self) -> Result<(Arc<Token>, bool), Error> {
        let mut kept = self.kept.lock().await;
        if let Some(token) = kept.as_ref().filter(|token| token.is_fresh()) {
            return Ok((Arc::clone(token), true));
        }
        let token = (self.fetch)().await.map_err(|error| error.with_outcome(Outcome::NotRun))?;
        Ok((Arc::clone(kept.insert(Arc::new(token))), false))
    }

    async fn send(
        &self,
        mut request: Request,
        token: &Arc<Token>,
        inner: &BoxService,
    ) -> Result<Response, Error> {
        let unsendable =
            request.context.metadata_mut().insert(AUTHORIZATION, token.authorization.expose());
        if let Err(error) = unsendable {
            self.forget(token).await;
            return Err(error);
        }
        let reply = inner.send(request).await;
        if is_refusal(&reply) {
            self.forget(token).await;
        }
        reply
    }

    /// Another call may have replaced it already.
    async fn forget(&self, token: &Arc<Token>) {
        self.kept.lock().await.take_if(|kept| Arc::ptr_eq(kept, token));
    }
}

fn is_refusal(reply: &Result<Response, Error>) -> bool {
    match reply {
        Err(error) => error.verdict() == REFUSED,
        Ok(Response { failure: Some(verdict), .. }) => *verdict == REFUSED,
        // By RFC 9110, section 15.5.2, the request has not been applied.
        Ok(response) => response.http_status == Some(401),
    }
}
