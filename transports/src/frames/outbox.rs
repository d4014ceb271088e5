//! Frames waiting to be written, small ones ahead of bulk.

use std::collections::VecDeque;
use std::io::IoSlice;

use bytes::{Buf, Bytes};
use rustc_hash::FxHashMap;

use super::frame::{CHUNK_BYTES, HEADER_BYTES, Header, kind};

/// From this size on, a body is written from where it is instead of being copied.
const SHARED_BYTES: usize = 16 << 10;

/// How much bulk gets in line at once. Less costs a wake-up of the peer for each write, and more
/// holds small calls up.
const TURN_BYTES: usize = 4 * CHUNK_BYTES;

#[derive(Default)]
pub(super) struct Outbox {
    /// Next on the wire are `sealed`, then `open`.
    sealed: VecDeque<Bytes>,
    open: Vec<u8>,
    /// How large `open` grew last time. It is freed whenever it is empty, to keep idle peers cheap.
    open_hint: usize,
    /// Counts from the start of the connection, of bytes in line and of bytes written.
    lined_up: u64,
    written: u64,
    /// Large bodies, sent one after another so that the peer assembles one at a time.
    bodies: VecDeque<(u64, Bytes)>,
    /// The `DATA` frames of streams.
    data: VecDeque<(Header, Bytes)>,
    /// How much of `data` each call has.
    data_bytes: FxHashMap<u64, usize>,
    bulk_bytes: usize,
}

impl Outbox {
    /// Puts bytes that are not a frame in line.
    pub(super) fn push_bytes(&mut self, bytes: &[u8]) {
        self.open.extend_from_slice(bytes);
        self.lined_up += bytes.len() as u64;
    }

    /// Puts a frame in line whose payload is `fields`, then `body`.
    #[inline]
    pub(super) fn push(&mut self, header: Header, fields: &[u8], body: Bytes) {
        let copied = if body.len() < SHARED_BYTES { &body[..] } else { &[] };
        if self.open.capacity() == 0 {
            self.open.reserve(self.open_hint);
        }
        self.open.extend_from_slice(&header.to_bytes(fields.len() + body.len()));
        self.open.extend_from_slice(fields);
        self.open.extend_from_slice(copied);
        self.lined_up += (HEADER_BYTES + fields.len() + body.len()) as u64;
        if body.len() >= SHARED_BYTES {
            self.seal();
            self.sealed.push_back(body);
        }
    }

    /// Puts a frame with no payload in line.
    pub(super) fn signal(&mut self, kind: u8, id: u64) {
        self.push(Header::new(kind, id), &[], Bytes::new());
    }

    /// Queues a body to go in `PART` frames, whenever the line is short.
    pub(super) fn push_large(&mut self, id: u64, body: Bytes) {
        self.bulk_bytes += body.len();
        self.bodies.push_back((id, body));
    }

    /// Queues a `DATA` frame to go whenever the line is short.
    pub(super) fn push_data(&mut self, header: Header, chunk: Bytes) {
        self.bulk_bytes += chunk.len();
        *self.data_bytes.entry(header.id).or_default() += chunk.len();
        self.data.push_back((header, chunk));
    }

    /// How much of this call's stream is not yet in line.
    pub(super) fn held_data_bytes(&self, id: u64) -> usize {
        self.data_bytes.get(&id).copied().unwrap_or(0)
    }

    /// Drops the bulk of a call that is not yet in line.
    pub(super) fn forget(&mut self, id: u64) {
        let mut keep = |owner: u64, bytes: &Bytes| {
            self.bulk_bytes -= if owner == id { bytes.len() } else { 0 };
            owner != id
        };
        self.bodies.retain(|(owner, body)| keep(*owner, body));
        self.data.retain(|(header, chunk)| keep(header.id, chunk));
        self.data_bytes.remove(&id);
    }

    /// Whether some of this call's body is not yet in line.
    pub(super) fn holds_body(&self, id: u64) -> bool {
        self.bodies.iter().any(|(owner, _)| *owner == id)
    }

    /// The position in the connection's bytes at which the line ends.
    pub(super) fn lined_up(&self) -> u64 {
        self.lined_up
    }

    /// The position up to which it has been written.
    pub(super) fn written(&self) -> u64 {
        self.written
    }

    #[inline]
    pub(super) fn line_bytes(&self) -> usize {
        (self.lined_up - self.written) as usize
    }

    /// The bulk that waits behind the body that is being sent.
    pub(super) fn waiting_bulk_bytes(&self) -> usize {
        self.bulk_bytes - self.bodies.front().map_or(0, |(_, body)| body.len())
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.line_bytes() == 0 && self.bodies.is_empty() && self.data.is_empty()
    }

    /// Fills `slices` with what to write next, and says how many it filled.
    pub(super) fn slices<'a>(&'a mut self, slices: &mut [IoSlice<'a>]) -> usize {
        if self.line_bytes() < CHUNK_BYTES {
            self.line_up_bulk();
        }
        let parts = self.sealed.iter().map(|part| &part[..]).chain([&self.open[..]]);
        let filled = slices.iter_mut().zip(parts.filter(|part| !part.is_empty()));
        filled.map(|(slice, part)| *slice = IoSlice::new(part)).count()
    }

    pub(super) fn advance(&mut self, mut written: usize) {
        self.written += written as u64;
        if self.line_bytes() == 0 {
            self.sealed.clear();
            self.open_hint = std::mem::take(&mut self.open).len();
            return;
        }
        self.seal();
        while written > 0 {
            let step = written.min(self.sealed[0].len());
            self.sealed[0].advance(step);
            written -= step;
            if self.sealed[0].is_empty() {
                self.sealed.pop_front();
            }
        }
    }

    /// Gives streams and the first large body a turn each.
    fn line_up_bulk(&mut self) {
        while self.line_bytes() < TURN_BYTES
            && let Some((header, chunk)) = self.data.pop_front()
        {
            self.bulk_bytes -= chunk.len();
            match self.held_data_bytes(header.id) - chunk.len() {
                0 => self.data_bytes.remove(&header.id),
                left => self.data_bytes.insert(header.id, left),
            };
            self.push(header, &[], chunk);
        }
        let end_of_turn = self.line_bytes() + TURN_BYTES;
        while self.line_bytes() < end_of_turn
            && let Some((id, body)) = self.bodies.front_mut()
        {
            let header = Header::new(kind::PART, *id);
            let part = body.split_to(body.len().min(CHUNK_BYTES));
            if body.is_empty() {
                self.bodies.pop_front();
            }
            self.bulk_bytes -= part.len();
            self.push(header, &[], part);
        }
    }

    fn seal(&mut self) {
        if !self.open.is_empty() {
            self.open_hint = 0;
            self.sealed.push_back(std::mem::take(&mut self.open).into());
        }
    }
}
