//! The elements around every message.

use farcall_core::Limits;
use farcall_core::codec::media_type;

use super::Soap;
use crate::xml::{Error, Reader, Result, quoted};

const HEADER: &[u8] = b"<soap:Header>";

/// Writes all up to the Body's content. The Header is left out if `blocks` writes nothing.
pub(super) fn begin(
    version: Soap,
    out: &mut Vec<u8>,
    blocks: impl FnOnce(&mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    out.extend_from_slice(
        b"<?xml version=\"1.0\" encoding=\"UTF-8\"?><soap:Envelope xmlns:soap=\"",
    );
    out.extend_from_slice(version.namespace().as_bytes());
    out.extend_from_slice(b"\">");
    let header = out.len();
    out.extend_from_slice(HEADER);
    blocks(out)?;
    match out.len() - header > HEADER.len() {
        true => out.extend_from_slice(b"</soap:Header>"),
        false => out.truncate(header),
    }
    out.extend_from_slice(b"<soap:Body>");
    Ok(())
}

/// A message that [`begin`] began, with `blocks` first in its Header.
pub(super) fn with_blocks(message: &[u8], blocks: &[u8]) -> Vec<u8> {
    let after_declaration_and_envelope = memchr::memchr_iter(b'>', message).nth(1);
    let (start, rest) = message.split_at(after_declaration_and_envelope.map_or(0, |at| at + 1));
    match rest.strip_prefix(HEADER) {
        Some(rest) => [start, HEADER, blocks, rest].concat(),
        None => [start, HEADER, blocks, b"</soap:Header>", rest].concat(),
    }
}

pub(super) fn end(out: &mut Vec<u8>) {
    out.extend_from_slice(b"</soap:Body></soap:Envelope>");
}

/// Whether a message comes in MIME parts, as one with attachments does.
pub(super) fn is_multipart(content_type: &str) -> bool {
    media_type(content_type).eq_ignore_ascii_case("multipart/related")
}

/// Enters the Envelope, and gives its version unless it is of none that we know.
pub(super) fn enter<'a>(text: &'a str, limits: &Limits) -> Result<(Reader<'a>, Option<Soap>)> {
    let mut reader = Reader::new(text, limits);
    let is_envelope = reader.root()? == "Envelope";
    let version = reader.namespace().and_then(Soap::of_namespace).filter(|_| is_envelope);
    Ok((reader, version))
}

pub(super) const UNKNOWN_VERSION: &str = "the message is not an envelope of SOAP 1.1 or 1.2";

/// A message that has been read up to the content of its Body.
pub(super) struct Body<'a> {
    pub(super) reader: Reader<'a>,
    pub(super) version: Soap,
    pub(super) has_header: bool,
    /// The element that the reader has entered. With none, it has left the Body.
    pub(super) element: Option<&'a str>,
}

impl<'a> Body<'a> {
    pub(super) fn open(text: &'a str, limits: &Limits) -> Result<Self> {
        let (reader, version) = enter(text, limits)?;
        Self::within(reader, version.ok_or_else(|| Error::new(UNKNOWN_VERSION))?)
    }

    /// Goes on from a reader that has entered the Envelope.
    #[inline]
    pub(super) fn within(mut reader: Reader<'a>, version: Soap) -> Result<Self> {
        let mut child = reader.child()?;
        let has_header = child == Some("Header");
        if has_header {
            reader.skip()?;
            child = reader.child()?;
        }
        if child != Some("Body") {
            return Err(Error::new("the Envelope must hold a Body, after at most one Header"));
        }
        let element = reader.child()?;
        Ok(Self { reader, version, has_header, element })
    }

    pub(super) fn is_fault(&self) -> bool {
        let is_soap =
            |namespace: &str| namespace.is_empty() || Soap::of_namespace(namespace).is_some();
        self.element == Some("Fault") && self.reader.namespace().is_none_or(is_soap)
    }
}

/// Leaves the Body, whose one element has been read.
pub(super) fn leave_body(reader: &mut Reader<'_>) -> Result<()> {
    match reader.child()? {
        None => Ok(()),
        Some(local) => {
            Err(Error::new(format_args!("the Body has a second element, {}", quoted(local))))
        }
    }
}

/// Reads the rest of a message after its Body.
pub(super) fn finish(version: Soap, reader: &mut Reader<'_>) -> Result<()> {
    while let Some(local) = reader.child()? {
        // SOAP 1.1, section 4.1.1, lets elements of other namespaces follow the Body.
        if version == Soap::V12 || matches!(local, "Header" | "Body") {
            return Err(Error::new(format_args!("{} follows the Body", quoted(local))));
        }
        reader.skip()?;
    }
    reader.finish()
}
