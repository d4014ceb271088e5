//! Any text as an XML name, by the escapes of SOAP 1.2 part 2, appendix B: `a b` is `a_x0020_b`.

use std::borrow::Cow;
use std::fmt::Write;

/// The appendix has no spelling for it.
const EMPTY_NAME: &str = "_x_";

/// `text` as a name with no colon. A text that is such a name stays as it is.
pub fn escape_name(text: &str) -> Cow<'_, str> {
    if text.is_empty() {
        return EMPTY_NAME.into();
    }
    let is_kept = |&(at, character): &(usize, char)| match character {
        '_' => text != EMPTY_NAME && hex_digits_of_escape(&text[at..]) < 4,
        '0'..='9' | '-' | '.' => at > 0,
        'A'..='Z' | 'a'..='z' => true,
        // Letters that every edition of XML takes, as far as ranges can tell.
        '\u{C0}'..='\u{17E}' | '\u{386}'..='\u{1FFC}' | '\u{3041}'..='\u{D7A3}' => {
            character.is_alphabetic()
        }
        _ => false,
    };
    if text.char_indices().all(|each| is_kept(&each)) {
        return text.into();
    }
    let mut name = String::new();
    for each @ (_, character) in text.char_indices() {
        let _ = match u32::from(character) {
            _ if is_kept(&each) => name.write_char(character),
            code @ ..=0xFFFF => write!(name, "_x{code:04X}_"),
            code => write!(name, "_x{code:06X}_"),
        };
    }
    name.into()
}

/// The text that [`escape_name`] made `name` from.
pub fn unescape_name(name: &str) -> Cow<'_, str> {
    if !name.as_bytes().windows(2).any(|pair| pair == b"_x") {
        return name.into();
    }
    let (mut text, mut rest) = (String::new(), if name == EMPTY_NAME { "" } else { name });
    while let Some(first) = rest.chars().next() {
        let (character, bytes) = escape_at(rest).unwrap_or((first, first.len_utf8()));
        text.push(character);
        rest = &rest[bytes..];
    }
    text.into()
}

/// The character of the escape that starts `text`, and the length of that escape.
fn escape_at(text: &str) -> Option<(char, usize)> {
    let digits @ (4 | 6 | 8) = hex_digits_of_escape(text) else { return None };
    text[2 + digits..].strip_prefix('_')?;
    let character = char::from_u32(u32::from_str_radix(&text[2..2 + digits], 16).ok()?)?;
    Some((character, digits + 3))
}

fn hex_digits_of_escape(text: &str) -> usize {
    let digits = text.strip_prefix("_x").unwrap_or_default().bytes();
    digits.take_while(u8::is_ascii_hexdigit).count()
}

/// The parts of `{namespace}local`.
pub(in crate::soap) fn split_expanded(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix('{')?.split_once('}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_a_name_and_comes_back() {
        for (text, name) in [
            ("größe_x-1", "größe_x-1"),
            ("", "_x_"),
            ("_x_", "_x005F_x_x005F_"),
            ("2 a:b", "_x0032__x0020_a_x003A_b"),
            ("_x0041 ", "_x005F_x0041_x0020_"),
            ("😀", "_x01F600_"),
        ] {
            assert_eq!(escape_name(text), name);
            assert_eq!(unescape_name(name), text);
        }
    }
}
