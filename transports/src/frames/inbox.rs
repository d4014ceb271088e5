//! Bytes that have been read, cut into frames without copying.

use std::cell::Cell;
use std::io;

use bytes::{Buf, BytesMut};

use super::frame::{Frame, HEADER_BYTES, Header, MAX_PAYLOAD_BYTES, violation};

const READ_BYTES: usize = 64 << 10;
/// Large frames seldom come alone, and each refill of the buffer copies the start of one.
const LARGE_FRAMES_TO_A_READ: usize = 4;

thread_local! {
    /// An idle connection leaves its buffer here, for whichever reads next on this thread.
    static SPARE: Cell<BytesMut> = Cell::new(BytesMut::new());
}

#[derive(Default)]
pub(super) struct Inbox {
    buffer: BytesMut,
}

impl Inbox {
    /// The header of the next frame, once all of the frame is here.
    #[inline]
    pub(super) fn peek(&self) -> io::Result<Option<Header>> {
        match self.next_header() {
            Some((_, len)) if len > MAX_PAYLOAD_BYTES => Err(violation("a frame that is too long")),
            Some((header, len)) if self.buffer.len() >= HEADER_BYTES + len => Ok(Some(header)),
            _ => Ok(None),
        }
    }

    /// Takes the frame that [`peek`](Self::peek) has seen.
    #[inline]
    pub(super) fn take(&mut self) -> Frame {
        let (header, len) = self.next_header().expect("a frame was peeked");
        self.buffer.advance(HEADER_BYTES);
        Frame { header, payload: self.buffer.split_to(len).freeze() }
    }

    /// Takes `N` bytes that are not a frame.
    pub(super) fn take_bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let bytes = *self.buffer.first_chunk()?;
        self.buffer.advance(N);
        Some(bytes)
    }

    /// The buffer to read into, with room for the rest of the current frame.
    pub(super) fn space(&mut self) -> &mut BytesMut {
        if self.buffer.capacity() == 0 {
            self.buffer = SPARE.take();
        }
        let frame_bytes =
            self.next_header().map_or(0, |(_, len)| HEADER_BYTES + len.min(MAX_PAYLOAD_BYTES));
        let missing = frame_bytes.saturating_sub(self.buffer.len());
        // Room to spare keeps the read a short one, which tells tokio that the socket is empty.
        if self.buffer.capacity() - self.buffer.len() < (missing + HEADER_BYTES).max(READ_BYTES / 4)
        {
            self.buffer.reserve(frame_bytes * LARGE_FRAMES_TO_A_READ + READ_BYTES);
        }
        &mut self.buffer
    }

    /// There is nothing to read for now.
    pub(super) fn rest(&mut self) {
        if self.buffer.is_empty() {
            SPARE.set(std::mem::take(&mut self.buffer));
        }
    }

    #[inline]
    fn next_header(&self) -> Option<(Header, usize)> {
        self.buffer.first_chunk().map(Header::from_bytes)
    }
}
