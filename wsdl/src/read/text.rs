//! From the bytes of a document to its tree.

use encoding_rs::{Encoding, UTF_8};
use roxmltree::{Document, ParsingOptions};

use super::{ImportError, Result};

/// How many references roxmltree follows below one in the document.
const NESTED_REFERENCES: usize = 255;

/// The text of `bytes`, by their byte order mark or else their declaration.
pub(super) fn decode(bytes: &[u8], location: &str) -> Result<String> {
    let encoding = match declared_encoding(bytes) {
        // Real UTF-16 has a mark. .NET declares it for text that is then saved as UTF-8.
        Some(label) => Encoding::for_label(label).map(Encoding::output_encoding),
        None => Some(UTF_8),
    };
    let encoding =
        encoding.ok_or_else(|| ImportError::new(location, Some(1), "unknown encoding"))?;
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    if is_malformed {
        let line = text.find(char::REPLACEMENT_CHARACTER).map(|offset| line_at(&text, offset));
        let message = format!("the text is not valid {}", encoding.name());
        return Err(ImportError::new(location, line, message));
    }
    Ok(text.into_owned())
}

fn declared_encoding(bytes: &[u8]) -> Option<&[u8]> {
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration = declaration.split(|byte| *byte == b'>').next()?;
    let mut parts = declaration.split(|byte| matches!(byte, b'"' | b'\''));
    parts.find(|part| part.trim_ascii_start().starts_with(b"encoding"))?;
    parts.next()
}

/// An upper bound on the length of `text` with its entities expanded, or `None` past `limit`.
///
/// roxmltree bounds how entities nest, but not how often a long one is used.
pub(super) fn expanded_len(text: &str, limit: usize) -> Option<usize> {
    let mut declarations = text.match_indices("<!ENTITY").peekable();
    let uses = declarations.peek().map_or(0, |_| text.matches(['&', '!']).count());
    let (mut longest, mut fan_out, mut len) = (0, 1, text.len());
    for (start, _) in declarations {
        let declaration = &text[start..];
        let Some(open) = declaration.find(['"', '\'']) else { break };
        let (quote, rest) = declaration[open..].split_at(1);
        let value = rest.split(quote).next().unwrap_or(rest);
        longest = longest.max(open + value.len());
        if value.contains('&') {
            fan_out = 1 + NESTED_REFERENCES;
        }
        len = uses.checked_mul(longest)?.checked_mul(fan_out)?.checked_add(text.len())?;
        if len > limit {
            return None;
        }
    }
    (len <= limit).then_some(len)
}

/// Parses `text` from its first markup: XML allows no space before the declaration, but templates
/// put some there. External entities are never read.
pub(super) fn parse<'a>(text: &'a str, location: &str) -> Result<Document<'a>> {
    let markup = text.trim_start();
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(markup, options).map_err(|cause| {
        let line = line_at(text, text.len() - markup.len()) + cause.pos().row as usize - 1;
        ImportError::new(location, Some(line), format_args!("malformed XML: {cause}"))
    })
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
