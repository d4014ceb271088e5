//! The bounds that the calls of one batch share on a server.

use farcall_core::{Error, Limits, Metadata, Request, Response};
use tokio::time::Instant;

/// Collects the replies of a batch into one.
pub(crate) struct Replies {
    pub(crate) body: Vec<u8>,
    metadata: Metadata,
    limits: Limits,
}

impl Replies {
    /// Starts the clock of `batch`: its calls have one deadline, not one each.
    pub(crate) fn begin(batch: &mut Request, limits: &Limits) -> Self {
        if batch.context.deadline().is_none() {
            batch.context.limit_timeout(Instant::now(), limits.unary_timeout());
        }
        Self { body: Vec::new(), metadata: Metadata::new(), limits: *limits }
    }

    /// Keeps the metadata of one call's reply, and refuses a result that there is no room for.
    pub(crate) fn admit(&mut self, reply: Result<Response, Error>) -> Result<Response, Error> {
        let mut response =
            reply.inspect_err(|error| self.metadata.extend(error.metadata().clone()))?;
        self.metadata.extend(std::mem::take(&mut response.metadata));
        self.limits.check_reply(self.body.len() + response.body.len()).map(|()| response)
    }

    pub(crate) fn finish(self) -> Response {
        let mut response = Response::new(self.body);
        response.metadata = self.metadata;
        response
    }
}
