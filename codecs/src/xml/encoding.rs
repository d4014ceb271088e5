//! From the bytes of a message to its text.

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use memchr::memmem;

use super::{Error, Result, is_space, quoted};

/// Turns `body` into UTF-8 with no byte order mark, and gives its text.
///
/// Its declaration is left as it was, so a body is converted once and from then on read as UTF-8.
pub(crate) fn to_utf8<'a>(body: &'a mut Bytes, content_type: &str) -> Result<&'a str> {
    let (encoding, mark_bytes) = match marked_encoding(body) {
        Some(marked) => marked,
        None => (labelled_encoding(body, content_type)?, 0),
    };
    let invalid = || Error::new(format_args!("the text is not valid {}", encoding.name()));
    if encoding != UTF_8 {
        let text =
            encoding.decode_without_bom_handling_and_without_replacement(&body[mark_bytes..]);
        *body = text.ok_or_else(invalid)?.into_owned().into();
    } else if mark_bytes > 0 {
        *body = body.slice(mark_bytes..);
    }
    str::from_utf8(body).map_err(|_| invalid())
}

/// The text of an XML document, by its byte order mark or else its declaration.
///
/// # Errors
///
/// If its encoding is unknown, or its bytes are not in that encoding.
pub fn xml_text(document: Vec<u8>) -> Result<String, impl std::error::Error> {
    to_utf8(&mut document.into(), "").map(str::to_owned)
}

/// Whether the root element of `body`, as it came, has the local name `local`.
///
/// A DTD counts by the root that it names, so that the codec it was meant for can refuse it.
pub(crate) fn has_root(body: &[u8], local: &str) -> bool {
    let (encoding, mark_bytes) = marked_encoding(body).unwrap_or((UTF_8, 0));
    let is_root = |text: &[u8]| root_name(text) == Some(local.as_bytes());
    if encoding == UTF_8 {
        return is_root(&body[mark_bytes..]);
    }
    is_root(encoding.decode_without_bom_handling(&body[mark_bytes..]).0.as_bytes())
}

fn root_name(mut rest: &[u8]) -> Option<&[u8]> {
    let name = loop {
        rest = match rest.trim_ascii_start().strip_prefix(b"<")? {
            [b'?', rest @ ..] => &rest[memchr::memchr(b'>', rest)? + 1..],
            [b'!', b'-', b'-', rest @ ..] => &rest[memmem::find(rest, b"-->")? + 3..],
            tag => break tag.strip_prefix(b"!DOCTYPE").map_or(tag, <[u8]>::trim_ascii_start),
        };
    };
    let name = name.split(|byte| is_space(*byte) || matches!(byte, b'>' | b'/' | b'[')).next()?;
    name.rsplit(|byte| *byte == b':').next()
}

/// The encoding that the first bytes show (XML 1.0, appendix F), and the length of its mark.
fn marked_encoding(body: &[u8]) -> Option<(&'static Encoding, usize)> {
    match body {
        [b'<', 0, ..] => Some((UTF_16LE, 0)),
        [0, b'<', ..] => Some((UTF_16BE, 0)),
        _ => Encoding::for_bom(body),
    }
}

/// The charset outranks the declaration (RFC 7303, section 3.2), unless the body cannot be in it.
fn labelled_encoding(body: &[u8], content_type: &str) -> Result<&'static Encoding> {
    let charset = farcall_core::codec::parameter(content_type, "charset");
    let (charset, declared) = (charset.map(str::as_bytes), declared_label(body));
    let (Some(charset), Some(declared)) = (charset, declared) else {
        return charset.or(declared).map_or(Ok(UTF_8), encoding_for);
    };
    match (encoding_for(charset), encoding_for(declared)) {
        (Ok(charset), Ok(declared)) if charset == declared => Ok(charset),
        (Ok(charset), _) if charset != UTF_8 || str::from_utf8(body).is_ok() => Ok(charset),
        (_, declared) => declared,
    }
}

fn encoding_for(label: &[u8]) -> Result<&'static Encoding> {
    if label.eq_ignore_ascii_case(b"utf-8") {
        return Ok(UTF_8);
    }
    let unknown =
        || Error::new(format_args!("unknown encoding {}", quoted(&String::from_utf8_lossy(label))));
    // Real UTF-16 shows in its first bytes. .NET declares it for text that is then sent as UTF-8.
    Encoding::for_label_no_replacement(label).map(Encoding::output_encoding).ok_or_else(unknown)
}

fn declared_label(body: &[u8]) -> Option<&[u8]> {
    let declaration = body.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration = &declaration[..memchr::memchr(b'>', declaration)?];
    let mut parts = declaration.split(|byte| matches!(byte, b'"' | b'\''));
    parts.find(|part| part.trim_ascii_start().starts_with(b"encoding"))?;
    parts.next()
}
