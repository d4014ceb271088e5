//! From the text of a document to its tree.

use roxmltree::{Document, ParsingOptions};

use super::{ImportError, Result};

/// How many references roxmltree follows below one in the document.
const NESTED_REFERENCES: usize = 255;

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
