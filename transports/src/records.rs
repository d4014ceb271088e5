//! The items of a stream as bytes, alike in frames and in HTTP bodies.
//!
//! A record is a kind (one byte), a length (four, little-endian) and that many bytes. The last one
//! says how the stream ended, so one that was cut short never looks complete.

use std::task::{Context, Poll, ready};

use bytes::{Buf, BufMut, Bytes, BytesMut};
use farcall_core::{Code, Error, Outcome, Record, Stream, Verdict};

const ITEM: u8 = 0;
const FALLBACK_ITEM: u8 = 1;
const END: u8 = 2;
const ERROR: u8 = 3;

const HEAD_BYTES: usize = 5;
/// Items that are ready go out together, up to this many or [`BATCH_BYTES`].
const BATCH_ITEMS: usize = 256;
const BATCH_BYTES: usize = 16 << 10;

/// Turns a stream's items into chunks of bytes.
pub(crate) struct Encoder {
    /// `None` once the last record is made.
    items: Option<Stream<Record>>,
    /// A large item, which follows its head without being copied.
    held: Option<Bytes>,
}

impl Encoder {
    pub(crate) fn new(items: Stream<Record>) -> Self {
        Self { items: Some(items), held: None }
    }

    /// Whether the last chunk has been given.
    pub(crate) fn is_done(&self) -> bool {
        self.items.is_none() && self.held.is_none()
    }

    pub(crate) fn poll_chunk(&mut self, cx: &mut Context<'_>) -> Poll<Option<Bytes>> {
        if self.items.is_none() || self.held.is_some() {
            return Poll::Ready(self.held.take());
        }
        let mut chunk = Vec::new();
        for _ in 0..BATCH_ITEMS {
            let Some(items) = self.items.as_mut().filter(|_| chunk.len() < BATCH_BYTES) else {
                break;
            };
            let Poll::Ready(item) = items.poll_item(cx) else { break };
            let (kind, body) = match item {
                Some(Ok(Record { body, fallback })) => {
                    (if fallback { FALLBACK_ITEM } else { ITEM }, body)
                }
                Some(Err(error)) => (ERROR, write_failure(&error).into()),
                None => (END, Bytes::new()),
            };
            if kind == END || kind == ERROR {
                self.items = None;
            }
            chunk.put_u8(kind);
            // A length beyond four bytes is over any limit of the reader's, which then ends the call.
            chunk.put_u32_le(body.len().try_into().unwrap_or(u32::MAX));
            if body.len() >= BATCH_BYTES {
                self.held = Some(body);
                break;
            }
            chunk.extend_from_slice(&body);
        }
        if chunk.is_empty() { Poll::Pending } else { Poll::Ready(Some(chunk.into())) }
    }
}

/// Reads items from `chunks`, taking no more of them than the next item needs.
pub(crate) fn decode(
    mut chunks: Stream<Bytes>,
    check_size: impl Fn(usize) -> Result<(), Error> + Send + 'static,
) -> Stream<Record> {
    let mut buffer = BytesMut::new();
    Stream::from_poll(move |cx| {
        loop {
            if let Some(mut head) = buffer.get(..HEAD_BYTES) {
                let (kind, len) = (head.get_u8(), head.get_u32_le() as usize);
                check_size(len)?;
                if buffer.len() - HEAD_BYTES >= len {
                    buffer.advance(HEAD_BYTES);
                    return Poll::Ready(read_record(kind, buffer.split_to(len).freeze()));
                }
            }
            let cut_short = || broken(Code::Unavailable, "the stream was cut short");
            buffer.extend_from_slice(&ready!(chunks.poll_item(cx)).ok_or_else(cut_short)??);
        }
    })
}

fn read_record(kind: u8, body: Bytes) -> Option<Result<Record, Error>> {
    match kind {
        ITEM | FALLBACK_ITEM => Some(Ok(Record { body, fallback: kind == FALLBACK_ITEM })),
        END => None,
        ERROR => Some(Err(read_failure(&body))),
        _ => Some(Err(broken(Code::Malformed, "the stream holds a record of an unknown kind"))),
    }
}

fn broken(code: Code, message: &'static str) -> Error {
    Error::new(code, message).with_outcome(Outcome::Unknown)
}

/// The names of the code and the outcome, then the message, with a blank between each.
pub(crate) fn write_failure(error: &Error) -> String {
    format!("{} {} {}", error.code(), error.outcome().name(), error.message())
}

pub(crate) fn read_failure(text: &[u8]) -> Error {
    let text = String::from_utf8_lossy(text);
    let mut parts = text.splitn(3, ' ');
    let [code, outcome, message] = [(); 3].map(|()| parts.next().unwrap_or_default());
    Error::remote(Verdict::from_names(code, outcome), message.to_owned())
}
