//! What surrounds a call's arguments.

use std::sync::Arc;
use std::time::Duration;

use http::Extensions;
use tokio::time::Instant;

use crate::codec::ReceivedHeaders;
use crate::progress::Progress;
use crate::{Code, Error, IntoHeader, Metadata, Peer, SoapHeader};

/// As good as no deadline, and safe to add to any instant.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// The deadline, metadata, peer and extensions of a call.
///
/// A handler gets it by taking a `&Context` parameter, and a layer from [`Request`](crate::Request).
#[derive(Clone, Debug, Default)]
pub struct Context {
    deadline: Option<Instant>,
    metadata: Metadata,
    peer: Option<Arc<Peer>>,
    extensions: Extensions,
    /// Set by the router, so absent on a client.
    pub(crate) progress: Option<Arc<Progress>>,
}

impl Context {
    /// A context with nothing in it, as for calling a handler in a unit test.
    pub fn new() -> Self {
        Self::default()
    }

    /// When the caller stops waiting.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// The time until the deadline, or zero once it has passed.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Brings the deadline forward to `deadline`. It never moves back.
    pub fn limit_deadline(&mut self, deadline: Instant) {
        self.deadline = Some(self.deadline.map_or(deadline, |earlier| earlier.min(deadline)));
    }

    /// Brings the deadline forward to `timeout` after `now`.
    pub fn limit_timeout(&mut self, now: Instant, timeout: Duration) {
        self.limit_deadline(now + timeout.min(LONGEST_TIMEOUT));
    }

    /// What the caller sent beside the arguments.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The metadata, for a layer to change.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        &mut self.metadata
    }

    /// The caller, unless it is in this process or the transport cannot tell.
    pub fn peer(&self) -> Option<&Peer> {
        self.peer.as_deref()
    }

    /// For transports: names the caller.
    pub fn set_peer(&mut self, peer: Arc<Peer>) {
        self.peer = Some(peer);
    }

    /// Typed values that layers put here, such as the caller's identity. They are not sent.
    pub fn extensions(&self) -> &Extensions {
        &self.extensions
    }

    /// The extensions, for a layer to change.
    pub fn extensions_mut(&mut self) -> &mut Extensions {
        &mut self.extensions
    }

    /// Whether the caller has given up, gone away or run out of time.
    pub fn is_cancelled(&self) -> bool {
        self.progress.as_ref().is_some_and(|progress| progress.is_cancelled())
            || self.time_left().is_some_and(|left| left.is_zero())
    }

    /// Waits until the caller has given up, gone away or run out of time.
    pub async fn cancelled(&self) {
        match &self.progress {
            Some(progress) => progress.cancelled().await,
            None => std::future::pending().await,
        }
    }

    /// Sends `value` back with the reply, or with the error.
    ///
    /// # Errors
    ///
    /// As [`Metadata::insert`].
    pub fn set_reply_metadata(&self, name: &str, value: &str) -> Result<(), Error> {
        let Some(progress) = &self.progress else { return Ok(()) };
        progress.with_extras(|extras| extras.metadata.insert(name, value))
    }

    /// The SOAP header block `H`, if the caller sent one.
    ///
    /// # Errors
    ///
    /// If the block does not fit `H`, or is there twice.
    pub fn header<H: SoapHeader>(&self) -> Result<Option<H>, Error> {
        ReceivedHeaders::get(&self.extensions, Code::InvalidArgument)
    }

    /// Sends a header block to a SOAP caller, with the result or the method's own error.
    pub fn set_reply_header(&self, header: impl IntoHeader) {
        self.update_reply_extensions(|extensions| header.add_to(extensions));
    }

    /// Changes the typed values that the codec and the layers find with the reply.
    pub fn update_reply_extensions(&self, change: impl FnOnce(&mut Extensions)) {
        if let Some(progress) = &self.progress {
            progress.with_extras(|extras| change(&mut extras.extensions));
        }
    }
}
