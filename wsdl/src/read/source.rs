//! Where a document comes from, and which others it may name.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use super::{ImportError, Importer, Result};

/// The most that the documents of one import may hold, with their entities expanded.
pub(super) const MAX_BYTES: usize = 128 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    File(PathBuf),
    Mapped(Url, PathBuf),
    Remote(Url),
}

/// Why a location gives no source.
pub(super) enum Refusal {
    Unmapped(String),
    Forbidden(String),
}

impl Source {
    pub(super) fn file(path: &Path) -> Self {
        Self::File(path.into())
    }

    pub(super) fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Mapped(_, path) => Some(path),
            Self::Remote(_) => None,
        }
    }

    pub(super) fn location(&self) -> String {
        match self {
            Self::File(path) | Self::Mapped(_, path) => path.display().to_string(),
            Self::Remote(url) => {
                // The location is shown in errors and kept in generated code.
                let mut url = url.clone();
                let _ = url.set_password(None);
                let _ = url.set_username("");
                url.into()
            }
        }
    }

    /// The same for every spelling of one document, so that a cycle of imports ends.
    pub(super) fn identity(&self) -> Self {
        match self.path() {
            Some(path) => Self::File(fs::canonicalize(path).unwrap_or_else(|_| path.into())),
            None => self.clone(),
        }
    }
}

/// A location in the one spelling under which it is mapped.
pub(super) fn map_key(location: &str) -> String {
    Url::parse(location).map_or_else(|_| location.into(), Into::into)
}

impl Importer<'_> {
    pub(super) fn entry_at(&self, url: &str) -> Result<Source> {
        let error = |message: &str| ImportError::new(url, None, message);
        let url = Url::parse(url).map_err(|cause| error(&cause.to_string()))?;
        self.source_at(url).map_err(|refusal| match refusal {
            Refusal::Unmapped(_) => error("the importer has no way to fetch a URL"),
            Refusal::Forbidden(message) => error(&message),
        })
    }

    /// The document that `parent` means by `location`.
    pub(super) fn resolve(&self, parent: &Source, location: &str) -> Result<Source, Refusal> {
        let url = match parent {
            Source::File(_) => Url::parse(location),
            Source::Mapped(base, _) | Source::Remote(base) => base.join(location),
        };
        if let Ok(url) = &url
            && let Some(path) = self.maps.get(url.as_str())
        {
            return Ok(Source::Mapped(url.clone(), path.clone()));
        }
        if let Some(path) = self.maps.get(location) {
            return Ok(Source::file(path));
        }
        let local = parent.path().and_then(|parent| local_path(parent, location));
        match (local, url) {
            (Some(path), _) if path.is_file() => Ok(Source::File(path)),
            (Some(path), Err(_)) => Err(Refusal::Forbidden(format!(
                "there is no file {}; add --map {location}=FILE",
                path.display()
            ))),
            (_, Ok(url)) => self.source_at(url),
            (None, Err(_)) => Err(Refusal::Unmapped(location.into())),
        }
    }

    fn source_at(&self, url: Url) -> Result<Source, Refusal> {
        match self.maps.get(url.as_str()) {
            Some(path) => Ok(Source::Mapped(url, path.clone())),
            None if self.fetch.is_none() => Err(Refusal::Unmapped(url.into())),
            None if matches!(url.scheme(), "http" | "https") => Ok(Source::Remote(url)),
            None => Err(Refusal::Forbidden(format!(
                "a WSDL from a URL may import only http and https URLs, and not {url}"
            ))),
        }
    }

    pub(super) fn read(&mut self, source: &Source) -> io::Result<Vec<u8>> {
        match source {
            Source::File(path) | Source::Mapped(_, path) => {
                let mut bytes = Vec::new();
                File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
                Ok(bytes)
            }
            Source::Remote(url) => {
                let fetch = self.fetch.as_mut().expect("without it, no source is remote");
                fetch(url.as_str())
            }
        }
    }
}

/// The file on this machine that `location` names in the file `parent`, if it names one.
fn local_path(parent: &Path, location: &str) -> Option<PathBuf> {
    let path = match Url::parse(location) {
        Ok(url) if url.scheme() == "file" => url.to_file_path().ok()?.to_str()?.to_owned(),
        Ok(_) => return None,
        Err(_) => percent_decode_str(location).decode_utf8().ok()?.into_owned(),
    };
    let path = path.replace('\\', "/");
    // Windows would open `//host/share` over the network.
    if path.starts_with("//") {
        return None;
    }
    Some(parent.parent()?.join(path).components().collect())
}
