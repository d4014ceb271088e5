//! WSDL 1.1 and XML Schema into a [`Schema`].
//!
//! ```no_run
//! use farcall_wsdl::read::Importer;
//!
//! let import = Importer::new()
//!     .map("https://example.com/shop?xsd=1", "wsdl/shop.xsd")
//!     .file("wsdl/shop.wsdl")?;
//! for service in &import.services {
//!     println!("{} has {} operations", service.name, service.methods.len());
//! }
//! # Ok::<(), farcall_wsdl::read::ImportError>(())
//! ```

mod binding;
mod definitions;
mod error;
mod load;
mod node;
mod operation;
mod prune;
mod service;
mod source;
mod text;
mod xsd;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, io};

pub use error::ImportError;
use farcall_core::schema::{Port, Schema};
use load::{Arenas, Loader};
use source::Source;
use typed_arena::Arena;

type Result<T, E = ImportError> = std::result::Result<T, E>;
type Fetch<'f> = Box<dyn FnMut(&str) -> io::Result<Vec<u8>> + 'f>;

/// Reads a WSDL and everything that it imports.
///
/// It never opens a connection itself. A WSDL that is a file may import files and
/// [mapped](Self::map) URLs. One that is a URL may import URLs, and no file that is not mapped.
#[derive(Default)]
pub struct Importer<'f> {
    maps: HashMap<String, PathBuf>,
    fetch: Option<Fetch<'f>>,
}

impl<'f> Importer<'f> {
    /// An importer with no mapped URLs, and no way to fetch one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads `file` wherever `url` is imported.
    #[must_use]
    pub fn map(mut self, url: impl Into<String>, file: impl Into<PathBuf>) -> Self {
        self.maps.insert(source::map_key(&url.into()), file.into());
        self
    }

    /// Sets how [`url`](Self::url) gets the body at an `http` or `https` URL.
    #[must_use]
    pub fn fetch(mut self, fetch: impl FnMut(&str) -> io::Result<Vec<u8>> + 'f) -> Self {
        self.fetch = Some(Box::new(fetch));
        self
    }

    /// Imports the WSDL in the file at `path`, and fetches nothing.
    ///
    /// # Errors
    ///
    /// If a document is unreadable, wrong or unsupported, or imports a URL that is not mapped.
    pub fn file(mut self, path: impl AsRef<Path>) -> Result<Import> {
        self.fetch = None;
        self.import(Source::file(path.as_ref()))
    }

    /// Imports the WSDL at `url`.
    ///
    /// # Errors
    ///
    /// If a document cannot be fetched, is wrong or unsupported, or imports a local file.
    pub fn url(self, url: impl AsRef<str>) -> Result<Import> {
        let entry = self.entry_at(url.as_ref())?;
        self.import(entry)
    }

    fn import(self, entry: Source) -> Result<Import> {
        let (texts, trees, scopes) = (Arena::new(), Arena::new(), Arena::new());
        let arenas = Arenas { texts: &texts, trees: &trees, scopes: &scopes };
        let (definitions, documents) = Loader::new(self, arenas).load(entry)?;
        Ok(Import { services: service::read(&definitions, &documents[0].location)?, documents })
    }
}

impl fmt::Debug for Importer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Importer").field("maps", &self.maps).finish_non_exhaustive()
    }
}

/// What a WSDL describes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Import {
    /// One for each port type that has a SOAP binding. All have the same [`Schema::types`].
    pub services: Vec<Schema>,
    /// The WSDL, and then every document that it imports.
    pub documents: Vec<Document>,
}

impl Import {
    /// Keeps the operations with these names, and the types that they reach.
    ///
    /// # Errors
    ///
    /// If no service has an operation of one of the names.
    pub fn only(mut self, operations: &[impl AsRef<str>]) -> Result<Self> {
        let names: Vec<&str> = operations.iter().map(AsRef::as_ref).collect();
        let is_known = |name| self.services.iter().any(|service| service.method(name).is_some());
        if let Some(name) = names.iter().find(|name| !is_known(name)) {
            let methods = self.services.iter().flat_map(|service| &service.methods);
            let hint =
                farcall_core::schema::did_you_mean(name, methods.map(|method| &*method.name));
            let message = format!("there is no operation `{name}`{hint}");
            return Err(ImportError::new(&self.documents[0].location, None, message));
        }
        self.services.retain_mut(|service| {
            service.methods.retain(|method| names.contains(&method.name.as_str()));
            !service.methods.is_empty()
        });
        if let Some(first) = self.services.first_mut() {
            let types = std::mem::take(&mut first.types);
            self.services = prune::with_reached_types(self.services, types);
        }
        Ok(self)
    }
}

/// A WSDL or a schema, as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Document {
    /// Its URL or path.
    pub location: String,
    /// The file that it was read from, unless it was fetched.
    pub file: Option<PathBuf>,
    /// Its text. Its declaration still names the encoding that it came in.
    pub text: String,
    /// Where `text` has the location of another document, and that one's index in
    /// [`Import::documents`].
    pub imports: Vec<(std::ops::Range<usize>, usize)>,
    /// Where `text` has the address of a port.
    pub addresses: Vec<(std::ops::Range<usize>, Port)>,
}
