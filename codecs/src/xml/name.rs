//! Names that come from a user or a peer, and are written as markup.

use super::{Error, Result, quoted, write_attribute};

pub(crate) fn is_name_character(character: char) -> bool {
    character.is_alphanumeric()
        || matches!(character, '_' | '-' | '.' | '\u{B7}' | '\u{300}'..='\u{36F}')
}

/// Whether `text` is a name with no colon.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(is_name_character)
}

pub(crate) fn checked_name(text: &str) -> Result<&str> {
    let refusal = || Error::new(format_args!("{} is not an XML name", quoted(text)));
    Some(text).filter(|text| is_name(text)).ok_or_else(refusal)
}

/// Appends ` prefix:local="value"`. The prefix may be empty.
pub(crate) fn write_named_attribute(
    out: &mut Vec<u8>,
    prefix: &str,
    local: &str,
    value: &str,
) -> Result<()> {
    let colon = if prefix.is_empty() { "" } else { ":" };
    for part in [" ", prefix, colon, checked_name(local)?, "=\""] {
        out.extend_from_slice(part.as_bytes());
    }
    write_attribute(out, value).map(|()| out.push(b'"'))
}
