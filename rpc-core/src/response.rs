//! The answer to a call.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use http::Extensions;

use crate::{Code, Error, Metadata, Record, Stream, Verdict};

/// A reply in the call's codec: a result, the method's own error, or an envelope's fault.
///
/// A failure that no codec has written travels as `Err(Error)` instead. `Debug` leaves out the body.
#[derive(Default)]
#[non_exhaustive]
pub struct Response {
    /// The encoded reply. Empty for a one-way call and for the head of a stream.
    pub body: Bytes,
    /// The media type of the body, or `None` for that of the request.
    pub content_type: Option<Cow<'static, str>>,
    /// Set if a Farcall server says that the body is an error. A foreign server's fault has none.
    pub failure: Option<Verdict>,
    /// The HTTP status that the codec's standard asks for, or that was received.
    pub http_status: Option<u16>,
    /// What travels beside the body.
    pub metadata: Metadata,
    /// Typed values for codecs and layers. They are not sent.
    pub extensions: Extensions,
    /// The items of a stream result.
    pub stream: Option<Stream<Record>>,
}

impl Response {
    /// A successful reply.
    pub fn new(body: impl Into<Bytes>) -> Self {
        Self { body: body.into(), ..Self::default() }
    }

    /// The reply in which an envelope has written `error` as `body`.
    pub fn failed(error: &Error, body: impl Into<Bytes>) -> Self {
        Self {
            failure: Some(error.verdict()),
            metadata: error.metadata().clone(),
            ..Self::new(body)
        }
    }

    /// For a client's layers, which see a reply before its codec does: `watcher` is called if the
    /// reply turns out to be a fault or unreadable, and is dropped once it has been read.
    pub fn on_failure(&mut self, watcher: impl Fn(Code) + Send + Sync + 'static) {
        self.extensions.get_or_insert_default::<Watchers>().0.push(Arc::new(watcher));
    }
}

/// The layers that want to hear if a reply is a failure.
#[derive(Clone, Default)]
pub(crate) struct Watchers(Vec<Arc<dyn Fn(Code) + Send + Sync>>);

impl Watchers {
    pub(crate) fn tell(&self, code: Code) {
        self.0.iter().for_each(|watcher| watcher(code));
    }
}

impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response")
            .field("body_bytes", &self.body.len())
            .field("content_type", &self.content_type)
            .field("failure", &self.failure)
            .field("http_status", &self.http_status)
            .field("metadata", &self.metadata)
            .finish_non_exhaustive()
    }
}
