//! Why a document cannot be read or written.

use std::fmt::{self, Display};

use farcall_core::{BoxError, Code};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The error of the XML layer, and of the serde formats on it.
#[derive(Debug)]
pub(crate) struct Error(Box<(Code, String)>);

impl Error {
    #[cold]
    pub(crate) fn new(message: impl Display) -> Self {
        Self(Box::new((Code::Malformed, message.to_string())))
    }

    #[cold]
    pub(crate) fn over_a_limit(message: impl Display) -> Self {
        Self(Box::new((Code::TooLarge, message.to_string())))
    }

    /// As a codec gives it from `decode`.
    pub(crate) fn boxed(self) -> BoxError {
        match *self.0 {
            (Code::TooLarge, message) => farcall_core::Error::new(Code::TooLarge, message).into(),
            (_, message) => message.into(),
        }
    }

    /// `Malformed` or `TooLarge`.
    pub(crate) fn code(&self) -> Code {
        self.0.0
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

impl serde::de::Error for Error {
    #[cold]
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message)
    }
}

impl serde::ser::Error for Error {
    #[cold]
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message)
    }
}

/// A peer's text for an error message: in quotes, escaped, and cut short.
pub(crate) fn quoted(text: &str) -> String {
    const MOST_BYTES: usize = 80;
    let shown = &text[..text.floor_char_boundary(MOST_BYTES)];
    format!("{shown:?}{}", if shown.len() < text.len() { "…" } else { "" })
}
