//! The traits that a codec implements.
//!
//! A codec has two halves. Its [`Envelope`] is object-safe: it recognises a message, finds the
//! method and writes a failure. [`Codec`] is generic, and maps values. Both see only bytes.

mod abilities;
mod envelope;
mod message;

pub use abilities::Abilities;
pub use envelope::Envelope;
pub use message::{Message, Part};
use serde::Serialize;
use serde::de::DeserializeSeed;

use crate::BoxError;
pub use crate::guard::{KeyFromText, as_byte, key_to_text};
pub use crate::header::{HeaderBlock, HeaderSeed, ReceivedHeaders};

/// A format for values, or an enum that chooses among several at run time.
///
/// The values and seeds that it is given already enforce the nesting limit, refuse what its
/// [`Abilities`] rule out, and note the path of a field that fails.
pub trait Codec: Copy + Send + Sync + 'static {
    /// Every codec of this type. The first serves an address that names none.
    const ALL: &'static [Self];

    /// The half that does not depend on the types of a call.
    fn envelope(self) -> &'static dyn Envelope;

    /// The codec to use where this one, having no field names, is not proved safe.
    fn fallback(self) -> Option<Self> {
        None
    }

    /// Appends `value` to `out`, as the part of a call that `message` describes.
    fn encode<T: Serialize + ?Sized>(
        self,
        value: &T,
        message: &Message<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), BoxError>;

    /// Reads the whole of `body` with `seed`. Bytes left over are an error.
    ///
    /// A limit of the format's own is an [`Error`](crate::Error) with the code `TooLarge`.
    fn decode<T>(
        self,
        seed: impl Seed<T>,
        message: &Message<'_>,
        body: &[u8],
    ) -> Result<T, BoxError>;
}

/// A [`DeserializeSeed`] whose value borrows nothing, so that a codec may convert its input first.
pub trait Seed<T>: for<'de> DeserializeSeed<'de, Value = T> {}

impl<T, S: for<'de> DeserializeSeed<'de, Value = T>> Seed<T> for S {}

/// A content type without its parameters.
pub fn media_type(content_type: &str) -> &str {
    let end = content_type.bytes().position(|byte| byte == b';').unwrap_or(content_type.len());
    content_type[..end].trim_ascii()
}

/// The value of a content type's parameter, such as `charset`, without its quotes.
pub fn parameter<'a>(content_type: &'a str, name: &str) -> Option<&'a str> {
    let (mut start, mut in_quotes) = (0, false);
    let mut parameters = content_type.as_bytes().split(|byte| {
        in_quotes ^= *byte == b'"';
        *byte == b';' && !in_quotes
    });
    parameters.find_map(|parameter| {
        let end = start + parameter.len();
        let parameter = &content_type[std::mem::replace(&mut start, end + 1)..end];
        let (found, value) = parameter.trim_ascii_start().split_at_checked(name.len())?;
        let value = value.trim_ascii().strip_prefix('=')?.trim_ascii();
        let unquoted = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
        found.eq_ignore_ascii_case(name).then(|| unquoted.unwrap_or(value))
    })
}
