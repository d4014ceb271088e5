//! Putting large bodies back together.

use std::io;

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::frame::{Frame, violation};

/// The most that is set aside on the word of a peer, before its bytes come.
const TRUSTED_BYTES: usize = 4 << 20;

/// Messages of type `M` that wait for their bodies. Only one has begun, which bounds the memory.
pub(super) struct Assembly<M> {
    waiting: FxHashMap<u64, (M, usize)>,
    begun: Option<(u64, Vec<u8>)>,
}

impl<M> Default for Assembly<M> {
    fn default() -> Self {
        Self { waiting: FxHashMap::default(), begun: None }
    }
}

impl<M> Assembly<M> {
    pub(super) fn expect(&mut self, id: u64, message: M, body_bytes: usize) {
        self.forget(id);
        self.waiting.insert(id, (message, body_bytes));
    }

    /// Adds a `PART`, and gives the message if it is then whole.
    pub(super) fn add(&mut self, part: &Frame) -> io::Result<Option<(M, Bytes)>> {
        let id = part.header.id;
        // The parts of a call that was refused or cancelled may still be on their way.
        let Some(&(_, body_bytes)) = self.waiting.get(&id) else { return Ok(None) };
        let (begun_id, body) = self
            .begun
            .get_or_insert_with(|| (id, Vec::with_capacity(body_bytes.min(TRUSTED_BYTES))));
        if *begun_id != id || part.payload.len() > body_bytes - body.len() {
            return Err(violation("a part that is out of turn or too long"));
        }
        body.extend_from_slice(&part.payload);
        if body.len() < body_bytes {
            return Ok(None);
        }
        let whole = self.waiting.remove(&id).zip(self.begun.take());
        Ok(whole.map(|((message, _), (_, body))| (message, body.into())))
    }

    pub(super) fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    pub(super) fn forget(&mut self, id: u64) {
        self.waiting.remove(&id);
        self.begun.take_if(|(begun_id, _)| *begun_id == id);
    }
}
