//! The header of a frame, and the reading of its fields.

use std::{fmt, io};

use bytes::{Buf, Bytes};

/// What each end sends first. The last byte is the version.
pub(super) const PREFACE: [u8; 4] = [0xFA, b'R', b'C', 1];
pub(super) const HEADER_BYTES: usize = 16;
pub(super) const MAX_PAYLOAD_BYTES: usize = 256 << 10;
/// The most of a body or a stream that we put in one frame.
pub(super) const CHUNK_BYTES: usize = 128 << 10;

pub(super) mod kind {
    pub(in crate::frames) const HELLO: u8 = 0;
    pub(in crate::frames) const BIND: u8 = 1;
    pub(in crate::frames) const CALL: u8 = 2;
    pub(in crate::frames) const REPLY: u8 = 3;
    pub(in crate::frames) const ERROR: u8 = 4;
    pub(in crate::frames) const PART: u8 = 5;
    pub(in crate::frames) const DATA: u8 = 6;
    pub(in crate::frames) const WINDOW: u8 = 7;
    pub(in crate::frames) const CANCEL: u8 = 8;
    pub(in crate::frames) const PING: u8 = 9;
    pub(in crate::frames) const PONG: u8 = 10;
    pub(in crate::frames) const CLOSING: u8 = 11;
    pub(in crate::frames) const LAST_CALL: u8 = 12;
}

pub(super) mod flag {
    pub(in crate::frames) const METADATA: u8 = 1;
    pub(in crate::frames) const LARGE: u8 = 2;
    pub(in crate::frames) const STREAM: u8 = 4;
    /// On `CALL`.
    pub(in crate::frames) const ONEWAY: u8 = 8;
    /// On `REPLY`.
    pub(in crate::frames) const CONTENT_TYPE: u8 = 16;
    /// On `REPLY`.
    pub(in crate::frames) const FAILURE: u8 = 32;
    /// On `DATA`.
    pub(in crate::frames) const LAST: u8 = 1;
    /// On `BIND`.
    pub(in crate::frames) const FINGERPRINT: u8 = 1;
    /// On `BIND`.
    pub(in crate::frames) const ACTION: u8 = 2;
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub(super) kind: u8,
    pub(super) flags: u8,
    pub(super) route: u16,
    pub(super) id: u64,
}

impl Header {
    pub(super) fn new(kind: u8, id: u64) -> Self {
        Self { kind, flags: 0, route: 0, id }
    }

    pub(super) fn with_flag(mut self, flag: u8, is_set: bool) -> Self {
        self.flags |= if is_set { flag } else { 0 };
        self
    }

    pub(super) fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    pub(super) fn to_bytes(self, payload_bytes: usize) -> [u8; HEADER_BYTES] {
        debug_assert!(payload_bytes <= MAX_PAYLOAD_BYTES);
        let mut bytes = [0; HEADER_BYTES];
        bytes[..4].copy_from_slice(&(payload_bytes as u32).to_le_bytes());
        (bytes[4], bytes[5]) = (self.kind, self.flags);
        bytes[6..8].copy_from_slice(&self.route.to_le_bytes());
        bytes[8..].copy_from_slice(&self.id.to_le_bytes());
        bytes
    }

    /// The header, and the length of its payload.
    #[inline]
    pub(super) fn from_bytes(bytes: &[u8; HEADER_BYTES]) -> (Self, usize) {
        let mut bytes = &bytes[..];
        let payload_bytes = bytes.get_u32_le() as usize;
        let (kind, flags, route) = (bytes.get_u8(), bytes.get_u8(), bytes.get_u16_le());
        (Self { kind, flags, route, id: bytes.get_u64_le() }, payload_bytes)
    }
}

/// A frame that has been received. Reading a field takes it off the front of the payload.
pub(super) struct Frame {
    pub(super) header: Header,
    pub(super) payload: Bytes,
}

impl Frame {
    #[inline]
    pub(super) fn u32(&mut self) -> io::Result<u32> {
        self.payload.try_get_u32_le().map_err(|_| too_short())
    }

    pub(super) fn u64(&mut self) -> io::Result<u64> {
        self.payload.try_get_u64_le().map_err(|_| too_short())
    }

    pub(super) fn u16(&mut self) -> io::Result<u16> {
        self.payload.try_get_u16_le().map_err(|_| too_short())
    }

    /// A two-byte length, and that many bytes.
    pub(super) fn field(&mut self) -> io::Result<Bytes> {
        let len = usize::from(self.u16()?);
        if len > self.payload.len() {
            return Err(too_short());
        }
        Ok(self.payload.split_to(len))
    }

    pub(super) fn text(&mut self) -> io::Result<String> {
        String::from_utf8(self.field()?.into()).map_err(|_| violation("text that is not UTF-8"))
    }
}

/// Writes what [`Frame::field`] reads. The caller has checked the length.
pub(super) fn put_field(out: &mut Vec<u8>, field: impl AsRef<[u8]>) {
    let field = field.as_ref();
    out.extend_from_slice(&(field.len() as u16).to_le_bytes());
    out.extend_from_slice(field);
}

fn too_short() -> io::Error {
    violation("a frame that is too short for its fields")
}

/// The peer broke the protocol, so nothing more that it sends can be trusted.
#[cold]
pub(super) fn violation(what: impl fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("the peer sent {what}"))
}
