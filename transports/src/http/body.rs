//! The bodies that are sent, and the reading of those received.

use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes};
use farcall_core::{Record, Slot, Stream};
use http_body::{Frame, SizeHint};

use crate::records::Encoder;

/// The body of a request from [`Client`](super::Client) or a reply from [`Handler`](super::Handler).
pub struct Body {
    content: Content,
    /// Keeps a server's connection from looking idle while a stream is open.
    _open: Option<Slot>,
}

enum Content {
    Whole(Bytes),
    Records(Box<Encoder>),
    Chunks(Stream<Bytes>),
}

impl Body {
    pub(super) fn whole(bytes: impl Into<Bytes>) -> Self {
        Self { content: Content::Whole(bytes.into()), _open: None }
    }

    pub(super) fn records(items: Stream<Record>) -> Self {
        Self { content: Content::Records(Box::new(Encoder::new(items))), _open: None }
    }

    /// `chunks` must not fail.
    pub(super) fn chunks(chunks: Stream<Bytes>) -> Self {
        Self { content: Content::Chunks(chunks), _open: None }
    }

    pub(super) fn holding(self, open: Slot) -> Self {
        Self { _open: Some(open), ..self }
    }

    /// All of the body, unless it is a stream.
    pub(super) fn as_whole(&self) -> Option<&Bytes> {
        match &self.content {
            Content::Whole(bytes) => Some(bytes),
            Content::Records(_) | Content::Chunks(_) => None,
        }
    }

    pub(super) fn poll_chunk(&mut self, cx: &mut Context<'_>) -> Poll<Option<Bytes>> {
        match &mut self.content {
            Content::Whole(bytes) => {
                Poll::Ready((!bytes.is_empty()).then(|| std::mem::take(bytes)))
            }
            Content::Records(encoder) => encoder.poll_chunk(cx),
            Content::Chunks(chunks) => chunks.poll_item(cx).map(|chunk| chunk?.ok()),
        }
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        self.poll_chunk(cx).map(|chunk| chunk.map(|chunk| Ok(Frame::data(chunk))))
    }

    fn is_end_stream(&self) -> bool {
        match &self.content {
            Content::Whole(bytes) => bytes.is_empty(),
            Content::Records(encoder) => encoder.is_done(),
            Content::Chunks(_) => false,
        }
    }

    fn size_hint(&self) -> SizeHint {
        self.as_whole().map(|bytes| SizeHint::with_exact(bytes.len() as u64)).unwrap_or_default()
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Body").finish_non_exhaustive()
    }
}

/// Polls any HTTP body for its next bytes, passing over trailers.
pub(super) fn poll_data<B: http_body::Body>(
    mut body: Pin<&mut B>,
    cx: &mut Context<'_>,
) -> Poll<Option<Result<Bytes, B::Error>>> {
    while let Some(frame) = ready!(body.as_mut().poll_frame(cx)?) {
        if let Ok(mut data) = frame.into_data() {
            return Poll::Ready(Some(Ok(data.copy_to_bytes(data.remaining()))));
        }
    }
    Poll::Ready(None)
}

/// Joins the chunks of a body. The usual single chunk is not copied, and memory follows what has
/// arrived, not what a peer announces.
#[derive(Default)]
pub(super) struct Joined {
    first: Bytes,
    all: Vec<u8>,
}

impl Joined {
    pub(super) fn len(&self) -> usize {
        self.first.len() + self.all.len()
    }

    pub(super) fn push(&mut self, chunk: Bytes) {
        if self.len() == 0 {
            self.first = chunk;
        } else {
            self.all.reserve(self.first.len() + chunk.len());
            self.all.extend_from_slice(&std::mem::take(&mut self.first));
            self.all.extend_from_slice(&chunk);
        }
    }

    pub(super) fn into_bytes(self) -> Bytes {
        if self.all.is_empty() { self.first } else { self.all.into() }
    }
}
