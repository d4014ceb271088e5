//! WSDL 1.1 for Farcall services.
//!
//! [`write()`] gives the document of a service, and [`Publisher`] serves it at `GET /Shop?wsdl`.

mod address;
#[doc(hidden)]
pub mod embedded;
mod publisher;
#[cfg(feature = "read")]
pub mod read;
#[cfg(feature = "rust")]
pub mod rust;
mod write;

pub use publisher::Publisher;
pub use write::write;
