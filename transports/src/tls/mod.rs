//! TLS for frames and for HTTP, on rustls.
//!
//! PEM files are read again for each new connection, so a renewed certificate needs no restart.

mod client;
mod files;
mod pinned;
mod server;

use std::sync::Arc;

pub use client::{ClientTls, TlsStream};
/// The release of rustls whose configurations are accepted here.
pub use rustls;
use rustls::crypto::CryptoProvider;
pub use server::ServerTls;

/// The provider that the program has installed, or else ring. It is always named, since rustls
/// panics rather than choose when a build enables two.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
fn provider() -> Arc<CryptoProvider> {
    let installed = CryptoProvider::get_default().cloned();
    installed.unwrap_or_else(|| Arc::new(rustls::crypto::ring::default_provider()))
}
