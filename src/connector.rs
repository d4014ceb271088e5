//! Making clients from addresses.

use crate::{Code, Error, Stub};

/// The settings of a client's connections.
#[derive(Clone, Debug, Default)]
pub struct Connector {}

impl Connector {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Connects to the server at `address`.
    pub async fn connect<S: Stub>(&self, address: impl AsRef<str>) -> Result<S, Error> {
        Err(Error::not_run(Code::InvalidArgument, format!("no transport for {}", address.as_ref())))
    }
}
