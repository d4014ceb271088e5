//! Whom a client trusts, and who it says that it is.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio_rustls::TlsConnector;

use super::files::{self, Identity, Recipe, Reloading};
use super::pinned::Pinned;
use crate::socket::Io;

/// A client's stream under TLS.
pub type TlsStream = tokio_rustls::client::TlsStream<Box<dyn Io>>;

/// A client's TLS settings. By default it trusts the system's roots, and shows no certificate.
///
/// Each method that takes a file fails, with the file's name, if it cannot be used.
#[derive(Clone)]
pub struct ClientTls {
    config: Arc<Reloading<Settings>>,
    server_name: Option<String>,
}

#[derive(Clone, Debug)]
struct Settings {
    trust: Trust,
    identity: Option<Identity>,
}

#[derive(Clone, Debug)]
enum Trust {
    System,
    Authority(PathBuf),
    Pinned(PathBuf),
    Custom(Arc<ClientConfig>),
}

impl ClientTls {
    /// Trusts the certificate authorities in a PEM file, in place of the system's.
    pub fn from_ca_file(path: impl Into<PathBuf>) -> io::Result<Self> {
        Reloading::checked(Settings::new(Trust::Authority(path.into()))).map(Self::new)
    }

    /// Trusts only a server that shows a certificate from this PEM file, whatever its names and
    /// dates. That suits a device that has signed its own.
    pub fn from_pinned_file(path: impl Into<PathBuf>) -> io::Result<Self> {
        Reloading::checked(Settings::new(Trust::Pinned(path.into()))).map(Self::new)
    }

    /// Uses a configuration of your own. The transport chooses the ALPN protocols.
    pub fn from_config(config: impl Into<Arc<ClientConfig>>) -> Self {
        Self::new(Reloading::lazy(Settings::new(Trust::Custom(config.into()))))
    }

    /// Shows servers the certificate chain in one PEM file, whose private key is in the other.
    /// The two may be the same file.
    pub fn with_identity(
        self,
        chain: impl Into<PathBuf>,
        key: impl Into<PathBuf>,
    ) -> io::Result<Self> {
        let identity = Some(Identity { chain: chain.into(), key: key.into() });
        let config = Reloading::checked(Settings { identity, ..self.config.recipe.clone() })?;
        Ok(Self { config, ..self })
    }

    /// Asks for and verifies this name, in place of the host in the address.
    pub fn with_server_name(self, name: impl Into<String>) -> Self {
        Self { server_name: Some(name.into()), ..self }
    }

    /// For transports: shakes hands with `host`, offering the protocols in `alpn`.
    pub async fn connect(
        &self,
        io: Box<dyn Io>,
        host: &str,
        alpn: &[&[u8]],
    ) -> io::Result<TlsStream> {
        let name = ServerName::try_from(self.server_name.as_deref().unwrap_or(host).to_owned())
            .map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
        let alpn = alpn.iter().map(|protocol| protocol.to_vec()).collect();
        TlsConnector::from(self.config.current().await?).with_alpn(alpn).connect(name, io).await
    }

    fn new(config: Arc<Reloading<Settings>>) -> Self {
        Self { config, server_name: None }
    }
}

impl Default for ClientTls {
    fn default() -> Self {
        Self::new(Reloading::lazy(Settings::new(Trust::System)))
    }
}

impl fmt::Debug for ClientTls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files: Vec<_> = self.config.recipe.paths().collect();
        f.debug_struct("ClientTls")
            .field("files", &files)
            .field("server_name", &self.server_name)
            .finish_non_exhaustive()
    }
}

impl Settings {
    fn new(trust: Trust) -> Self {
        Self { trust, identity: None }
    }
}

impl Recipe for Settings {
    type Config = ClientConfig;

    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let trusted = match &self.trust {
            Trust::Authority(path) | Trust::Pinned(path) => Some(path),
            Trust::System | Trust::Custom(_) => None,
        };
        self.identity.iter().flat_map(Identity::paths).chain(trusted)
    }

    fn build(&self) -> io::Result<ClientConfig> {
        let builder = ClientConfig::builder_with_provider(super::provider())
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?;
        let mut config = match &self.trust {
            Trust::System => {
                let system = rustls_platform_verifier::Verifier::new(super::provider());
                let system = Arc::new(system.map_err(io::Error::other)?);
                builder.dangerous().with_custom_certificate_verifier(system).with_no_client_auth()
            }
            Trust::Authority(path) => {
                builder.with_root_certificates(files::roots(path)?).with_no_client_auth()
            }
            Trust::Pinned(path) => {
                let pinned = Arc::new(Pinned::load(path)?);
                builder.dangerous().with_custom_certificate_verifier(pinned).with_no_client_auth()
            }
            Trust::Custom(config) => ClientConfig::clone(config),
        };
        if let Some(identity) = &self.identity {
            config.client_auth_cert_resolver = identity.load()?;
        }
        Ok(config)
    }
}
