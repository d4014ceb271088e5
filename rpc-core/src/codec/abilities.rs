//! What a format can say.

use crate::schema::Method;
use crate::{Code, Error};

/// What a format can say by itself. What it cannot is translated or refused before it gets there,
/// so that no value comes back as another.
///
/// Start from [`Abilities::BINARY`] and change what differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abilities {
    /// Fields and variants travel by name. Without that, a method needs a fingerprint on which
    /// both ends agree, and no field may be skipped.
    pub names: bool,
    /// `Some(None)` and `Some(())` differ from `None`. Without that, they are refused.
    pub nested_options: bool,
    /// NaN and the infinities. Without them, they are refused.
    pub non_finite_floats: bool,
    /// Bytes have a type of their own. Without that, they are a list of numbers.
    pub bytes: bool,
    /// A map's keys can be any value. Without that, other keys than text are written as JSON text.
    pub any_keys: bool,
    /// The format deals with 128-bit integers. Without that, one beyond 64 bits is decimal text.
    pub wide_integers: bool,
    /// A dynamic value's dates and bytes are told apart by the format, which also deals with its
    /// integers beyond 64 bits. Without that, a value that would be read back as another is refused.
    pub dynamic_types: bool,
    /// Streams, which need bare values: an envelope is one whole document.
    pub streams: bool,
    /// SOAP header blocks. Without them, a call that was given one is refused.
    pub header_blocks: bool,
}

impl Abilities {
    /// A self-describing binary format of bare values, such as MessagePack or CBOR.
    pub const BINARY: Self = Self {
        names: true,
        nested_options: false,
        non_finite_floats: true,
        bytes: true,
        any_keys: true,
        wide_integers: false,
        dynamic_types: false,
        streams: true,
        header_blocks: false,
    };

    /// Refuses a streaming method if the codec has no streams.
    #[inline]
    pub(crate) fn check_streams(&self, codec: &str, method: &Method) -> Result<(), Error> {
        if self.streams || !method.is_streaming() {
            return Ok(());
        }
        let name = &method.full_name;
        let message =
            format!("{name} has a stream, which {codec} cannot carry: use json or msgpack");
        Err(Error::not_run(Code::Unimplemented, message))
    }
}
