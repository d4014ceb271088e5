//! Typed SOAP header blocks.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A serde type that travels as a SOAP header block.
pub trait SoapHeader: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The local name of the block's element.
    const NAME: &'static str;
    /// The namespace of the block's element.
    const NAMESPACE: &'static str;
    /// Whether a receiver that does not know the block must refuse the message.
    const MUST_UNDERSTAND: bool = false;
}
