//! The XML that SOAP and XML-RPC share: bytes to text, a pull reader, and escaping.

mod binary;
mod encoding;
mod error;
mod escape;
mod general;
mod name;
mod outer;
mod plain;
mod reader;
mod scan;
mod scope;
#[cfg(test)]
mod tests;

pub(crate) use binary::{read_base64, write_base64};
pub use encoding::xml_text;
pub(crate) use encoding::{has_root, to_utf8};
pub(crate) use error::{Error, Result, quoted};
pub(crate) use escape::{attribute_lossy, write_attribute, write_text, write_text_lossy};
pub(crate) use name::{checked_name, is_name, is_name_character, write_named_attribute};
pub(crate) use reader::{Attribute, Content, Reader};
pub(crate) use scope::Scope;

/// The namespace of `xsi:type` and `xsi:nil`.
pub(crate) const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// The namespace of the built-in types.
pub(crate) const XSD: &str = "http://www.w3.org/2001/XMLSchema";
/// The namespace of `xml:lang`, whose prefix is never declared.
pub(crate) const XML: &str = "http://www.w3.org/XML/1998/namespace";

/// Whether `byte` is white space to XML.
#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}
