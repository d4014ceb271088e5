//! The bounds that the calls of one batch share on a server.

use farcall_core::{Error, Limits, Metadata, Outcome, Request, Response};
use tokio::time::Instant;

use super::fault;

/// Collects the replies of a batch into one.
pub(crate) struct Replies {
    pub(crate) body: Vec<u8>,
    metadata: Metadata,
    /// Whether every call so far was challenged before it ran, if there has been one.
    is_challenged: Option<bool>,
    limits: Limits,
}

impl Replies {
    /// Starts the clock of `batch`: its calls have one deadline, not one each.
    pub(crate) fn begin(batch: &mut Request, limits: &Limits) -> Self {
        if batch.context.deadline().is_none() {
            batch.context.limit_timeout(Instant::now(), limits.unary_timeout());
        }
        Self { body: Vec::new(), metadata: Metadata::new(), is_challenged: None, limits: *limits }
    }

    /// Keeps the metadata of one call's reply, and refuses a result that there is no room for.
    pub(crate) fn admit(&mut self, reply: Result<Response, Error>) -> Result<Response, Error> {
        let is_challenge =
            |error: &Error| error.outcome() == Outcome::NotRun && fault::is_challenge(error);
        *self.is_challenged.get_or_insert(true) &= reply.as_ref().is_err_and(is_challenge);
        let mut response =
            reply.inspect_err(|error| self.metadata.extend(error.metadata().clone()))?;
        self.metadata.extend(std::mem::take(&mut response.metadata));
        self.limits.check_reply(self.body.len() + response.body.len()).map(|()| response)
    }

    pub(crate) fn finish(self) -> Response {
        let mut response = Response::new(self.body);
        response.metadata = self.metadata;
        // A client answers a 401 by sending the whole batch again.
        response.http_status = (self.is_challenged == Some(true)).then_some(401);
        response
    }
}
