//! Bytes as base64.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};

use super::{Error, Result, is_space};

/// Reads base64, which may be wrapped or indented.
pub(crate) fn read_base64(text: &str) -> Result<Vec<u8>> {
    let decoded = STANDARD_PAD_INDIFFERENT.decode(text).or_else(|_| {
        let joined: Vec<u8> = text.bytes().filter(|byte| !is_space(*byte)).collect();
        STANDARD_PAD_INDIFFERENT.decode(joined)
    });
    decoded.map_err(|cause| Error::new(format_args!("invalid base64: {cause}")))
}

/// Appends `bytes` as one line of base64.
pub(crate) fn write_base64(out: &mut Vec<u8>, bytes: &[u8]) {
    let start = out.len();
    out.resize(start + bytes.len().div_ceil(3) * 4, 0);
    STANDARD.encode_slice(bytes, &mut out[start..]).expect("there is room for it");
}
