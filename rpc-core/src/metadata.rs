//! Named text that travels beside a request or a reply.

use std::fmt;

use http::{HeaderMap, HeaderName, HeaderValue};

use crate::{Code, Error};

/// Names and values that travel beside a message; over HTTP, its headers.
///
/// Names ignore case. `Debug` leaves out the values, since they are often credentials.
#[derive(Clone, Default)]
pub struct Metadata(Option<Box<HeaderMap>>);

impl Metadata {
    /// No entries, and no allocation.
    pub const fn new() -> Self {
        Self(None)
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_none_or(|headers| headers.is_empty())
    }

    /// The first value of `name`, if it is text.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_all(name).next()
    }

    /// Every value of `name` that is text.
    pub fn get_all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let values = self.0.as_ref().map(|headers| headers.get_all(name));
        values.into_iter().flatten().filter_map(|value| str::from_utf8(value.as_bytes()).ok())
    }

    /// Sets `name` to `value` alone.
    ///
    /// # Errors
    ///
    /// If HTTP could not carry it: a name with a blank, or a value with a line break.
    pub fn insert(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let (name, value) = entry(name, value.as_bytes())?;
        self.headers_mut().try_insert(name, value).map(drop).map_err(too_many)
    }

    /// Adds a value to those of `name`. Fails as [`insert`](Self::insert) does.
    pub fn append(&mut self, name: &str, value: impl AsRef<[u8]>) -> Result<(), Error> {
        let (name, value) = entry(name, value.as_ref())?;
        self.headers_mut().try_append(name, value).map(drop).map_err(too_many)
    }

    /// Removes every value of `name`.
    pub fn remove(&mut self, name: &str) {
        if let Some(headers) = &mut self.0 {
            headers.remove(name);
        }
    }

    /// Takes the entries of `other`, in place of ours with the same names.
    pub fn extend(&mut self, other: Self) {
        match (&mut self.0, other.0) {
            (_, None) => {}
            (Some(ours), Some(theirs)) => ours.extend(*theirs),
            (ours @ None, theirs) => *ours = theirs,
        }
    }

    /// Every entry, with its name in lower case.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let entries = self.0.iter().flat_map(|headers| headers.iter());
        entries.map(|(name, value)| (name.as_str(), value.as_bytes()))
    }

    fn headers_mut(&mut self) -> &mut HeaderMap {
        self.0.get_or_insert_default()
    }
}

fn entry(name: &str, value: &[u8]) -> Result<(HeaderName, HeaderValue), Error> {
    let invalid = |why| Error::not_run(Code::InvalidArgument, format!("metadata {name:?} {why}"));
    Ok((
        HeaderName::try_from(name).map_err(|_| invalid("is not a valid name"))?,
        HeaderValue::from_bytes(value).map_err(|_| invalid("holds a control character"))?,
    ))
}

fn too_many(_: http::header::MaxSizeReached) -> Error {
    Error::not_run(Code::TooLarge, "too many metadata entries")
}

impl From<HeaderMap> for Metadata {
    fn from(headers: HeaderMap) -> Self {
        Self((!headers.is_empty()).then(|| Box::new(headers)))
    }
}

impl From<Metadata> for HeaderMap {
    fn from(metadata: Metadata) -> Self {
        metadata.0.map_or_else(Self::new, |headers| *headers)
    }
}

impl fmt::Debug for Metadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(|(name, _)| name)).finish()
    }
}
