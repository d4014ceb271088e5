//! PEM files, and configurations that follow them as they change.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use rustls::RootCertStore;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};

/// Settings that name files, and make a rustls configuration from them.
pub(super) trait Recipe: Send + Sync + 'static {
    type Config: Send + Sync + 'static;

    fn paths(&self) -> impl Iterator<Item = &PathBuf>;
    fn build(&self) -> io::Result<Self::Config>;
}

/// The configuration of a recipe, built again whenever one of its files has changed.
pub(super) struct Reloading<R: Recipe> {
    pub(super) recipe: R,
    built: Mutex<Option<Built<R::Config>>>,
}

struct Built<C> {
    config: Arc<C>,
    /// The files as last seen. Contents, since a copy or a swapped link can keep size and time.
    seen: Vec<Option<Vec<u8>>>,
}

impl<R: Recipe> Reloading<R> {
    /// Builds nothing until the first connection.
    pub(super) fn lazy(recipe: R) -> Arc<Self> {
        Arc::new(Self { recipe, built: Mutex::new(None) })
    }

    /// Builds at once, so that a wrong file is found at start-up.
    pub(super) fn checked(recipe: R) -> io::Result<Arc<Self>> {
        let reloading = Self::lazy(recipe);
        reloading.refresh().map(|_| reloading)
    }

    pub(super) async fn current(self: &Arc<Self>) -> io::Result<Arc<R::Config>> {
        let this = Arc::clone(self);
        tokio::task::spawn_blocking(move || this.refresh()).await?
    }

    fn refresh(&self) -> io::Result<Arc<R::Config>> {
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        let seen: Vec<_> = self.recipe.paths().map(|path| fs::read(path).ok()).collect();
        let built = match &mut *built {
            Some(built) => built,
            None => built.insert(Built { config: self.recipe.build()?.into(), seen: seen.clone() }),
        };
        if built.seen != seen {
            built.seen = seen;
            match self.recipe.build() {
                Ok(config) => built.config = config.into(),
                Err(error) => tracing::warn!(%error, "keeping the previous TLS certificates"),
            }
        }
        Ok(Arc::clone(&built.config))
    }
}

/// The files of a certificate chain and its private key.
#[derive(Clone, Debug)]
pub(super) struct Identity {
    pub(super) chain: PathBuf,
    pub(super) key: PathBuf,
}

impl Identity {
    pub(super) fn paths(&self) -> [&PathBuf; 2] {
        [&self.chain, &self.key]
    }

    /// Fails if the key is not the certificate's, as it is halfway through a renewal.
    pub(super) fn load(&self) -> io::Result<Arc<SingleCertAndKey>> {
        let chain = certificates(&self.chain)?;
        // The parser's error can quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(&read(&self.key)?)
            .map_err(|_| invalid(&self.key, "it holds no unencrypted private key in PEM"))?;
        let certified =
            CertifiedKey::from_der(chain, key, &super::provider()).map_err(|error| {
                invalid(&self.chain, format!("cannot use it with {}: {error}", self.key.display()))
            })?;
        Ok(Arc::new(certified.into()))
    }
}

pub(super) fn certificates(path: &Path) -> io::Result<Vec<CertificateDer<'static>>> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&read(path)?).collect();
    let found = found.ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| invalid(path, "it holds no whole certificate in PEM"))
}

pub(super) fn roots(path: &Path) -> io::Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    for certificate in certificates(path)? {
        roots.add(certificate).map_err(|error| invalid(path, error))?;
    }
    Ok(roots)
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let named = |error: io::Error| io::Error::new(error.kind(), invalid(path, error));
    let bytes = fs::read(path).map_err(named)?;
    // Windows editors put a byte order mark before the first `-----BEGIN`.
    Ok(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&bytes).to_vec())
}

pub(super) fn invalid(path: &Path, why: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("{}: {why}", path.display()))
}
