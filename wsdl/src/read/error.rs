//! Why an import failed, and where.

use std::fmt;

/// A document that cannot be read, is wrong, or uses what is not supported.
///
/// It displays as `shop.wsdl:12: what is wrong`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportError {
    location: String,
    line: Option<usize>,
    message: String,
}

impl ImportError {
    pub(super) fn new(location: &str, line: Option<usize>, message: impl fmt::Display) -> Self {
        Self { location: location.into(), line, message: message.to_string() }
    }

    /// The path or URL of the document at fault.
    pub fn location(&self) -> &str {
        &self.location
    }

    /// The line at fault, from 1, unless it is the whole document.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.location, self.message),
            None => write!(f, "{}: {}", self.location, self.message),
        }
    }
}

impl std::error::Error for ImportError {}
