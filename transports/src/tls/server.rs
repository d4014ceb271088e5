//! A server's certificate, and which clients it lets in.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use bytes::Bytes;
use farcall_core::Peer;
use rustls::ServerConfig;
use rustls::server::WebPkiClientVerifier;
use tokio_rustls::TlsAcceptor;

use super::files::{self, Identity, Recipe, Reloading};
use crate::socket::Io;

/// In order of preference. A client that offers none, as one that sends frames does, is let in.
const PROTOCOLS: [&[u8]; 3] = [b"h2", b"http/1.1", b"http/1.0"];

/// A server's TLS settings.
///
/// Each method that takes a file fails, with the file's name, if it cannot be used. A file that
/// goes bad later is logged, and the last good certificates stay in use.
#[derive(Clone)]
pub struct ServerTls(Arc<Reloading<Settings>>);

enum Settings {
    Files { identity: Identity, client_ca: Option<PathBuf> },
    Custom(Arc<ServerConfig>),
}

impl ServerTls {
    /// Shows the certificate chain in one PEM file, whose private key is in the other. The two may
    /// be the same file.
    pub fn from_pem_files(chain: impl Into<PathBuf>, key: impl Into<PathBuf>) -> io::Result<Self> {
        let identity = Identity { chain: chain.into(), key: key.into() };
        Reloading::checked(Settings::Files { identity, client_ca: None }).map(Self)
    }

    /// Uses a configuration of your own. If it names no ALPN protocols, it gets those of HTTP.
    pub fn from_config(config: impl Into<Arc<ServerConfig>>) -> Self {
        Self(Reloading::lazy(Settings::Custom(config.into())))
    }

    /// Lets in only clients with a certificate from an authority in this PEM file.
    ///
    /// Fails after [`from_config`](Self::from_config), whose configuration has its own verifier.
    pub fn with_client_ca(self, path: impl Into<PathBuf>) -> io::Result<Self> {
        let Settings::Files { identity, .. } = &self.0.recipe else {
            let message = "a rustls configuration brings its own verifier of clients";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        };
        let settings = Settings::Files { identity: identity.clone(), client_ca: Some(path.into()) };
        Reloading::checked(settings).map(Self)
    }

    /// For listeners: shakes hands, and notes in `peer` who the client proved to be.
    pub async fn accept(&self, io: Box<dyn Io>, peer: &mut Peer) -> io::Result<Box<dyn Io>> {
        let stream = TlsAcceptor::from(self.0.current().await?).accept(io).await?;
        let chain = stream.get_ref().1.peer_certificates().unwrap_or_default();
        peer.tls = true;
        peer.certificates = chain.iter().map(|der| Bytes::copy_from_slice(der)).collect();
        Ok(Box::new(stream))
    }
}

impl fmt::Debug for ServerTls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files: Vec<_> = self.0.recipe.paths().collect();
        f.debug_struct("ServerTls").field("files", &files).finish_non_exhaustive()
    }
}

impl Recipe for Settings {
    type Config = ServerConfig;

    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let files = match self {
            Self::Files { identity, client_ca } => Some((identity, client_ca)),
            Self::Custom(_) => None,
        };
        files.into_iter().flat_map(|(identity, ca)| identity.paths().into_iter().chain(ca))
    }

    fn build(&self) -> io::Result<ServerConfig> {
        let mut config = match self {
            Self::Files { identity, client_ca } => {
                let clients = match client_ca {
                    Some(path) => {
                        let roots = files::roots(path)?.into();
                        WebPkiClientVerifier::builder_with_provider(roots, super::provider())
                            .build()
                            .map_err(|error| files::invalid(path, error))?
                    }
                    None => WebPkiClientVerifier::no_client_auth(),
                };
                ServerConfig::builder_with_provider(super::provider())
                    .with_safe_default_protocol_versions()
                    .map_err(io::Error::other)?
                    .with_client_cert_verifier(clients)
                    .with_cert_resolver(identity.load()?)
            }
            Self::Custom(config) => ServerConfig::clone(config),
        };
        if config.alpn_protocols.is_empty() {
            config.alpn_protocols = PROTOCOLS.map(<[u8]>::to_vec).into();
        }
        Ok(config)
    }
}
