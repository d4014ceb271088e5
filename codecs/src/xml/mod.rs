//! The XML that SOAP and XML-RPC share: bytes to text, a pull reader, and escaping.

mod binary;
mod encoding;
mod error;
mod escape;
mod general;
mod plain;
mod reader;
mod scope;
#[cfg(test)]
mod tests;

pub(crate) use binary::{read_base64, write_base64};
pub use encoding::xml_text;
pub(crate) use encoding::{has_root, to_utf8};
pub(crate) use error::{Error, Result, quoted};
pub(crate) use escape::{attribute_lossy, write_attribute, write_text, write_text_lossy};
pub(crate) use reader::{Content, Reader};

/// The namespace of `xsi:type` and `xsi:nil`.
pub(crate) const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// Whether `byte` is white space to XML.
#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}
