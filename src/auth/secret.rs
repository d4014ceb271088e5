//! Text that must stay out of logs.

use std::fmt;

use subtle::ConstantTimeEq;

/// A token or a password. `Debug` hides it, and `==` takes the same time wherever two texts of one
/// length differ.
#[derive(Clone)]
pub struct Secret(pub(super) String);

impl Secret {
    /// The text itself, as for a password hash or a JWT library.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl<T: AsRef<str> + ?Sized> PartialEq<T> for Secret {
    fn eq(&self, other: &T) -> bool {
        self.0.as_bytes().ct_eq(other.as_ref().as_bytes()).into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secret").finish_non_exhaustive()
    }
}
