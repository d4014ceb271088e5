//! Text that stays text, and comes back as it was.

use super::scan::find_control_or;
use super::{Error, Result};

/// The first byte of U+FFFE and U+FFFF, which XML cannot carry, and of many characters that it can.
const NONCHARACTER_LEAD: u8 = 0xEF;
const MAY_NEED_ESCAPING: [u8; 5] = [b'"', b'&', b'<', b'>', NONCHARACTER_LEAD];

/// Appends `text` as the content of an element. A character that XML cannot carry is an error.
#[inline]
pub(crate) fn write_text(out: &mut Vec<u8>, text: &str) -> Result<()> {
    write(out, text, false).map_err(|(_, character)| unwritable(character))
}

/// Appends `text` as the value of an attribute in double quotes.
pub(crate) fn write_attribute(out: &mut Vec<u8>, text: &str) -> Result<()> {
    write(out, text, true).map_err(|(_, character)| unwritable(character))
}

/// Appends the message of a fault, spelling a character that XML cannot carry as `\u{1b}`.
pub(crate) fn write_text_lossy(out: &mut Vec<u8>, text: &str) {
    write_lossy(out, text, false);
}

/// A namespace or a role as the value of an attribute, spelled as the message of a fault is.
pub(crate) fn attribute_lossy(text: &str) -> String {
    let mut out = Vec::new();
    write_lossy(&mut out, text, true);
    String::from_utf8(out).expect("only ASCII was put in or taken out")
}

fn write_lossy(out: &mut Vec<u8>, mut text: &str, in_attribute: bool) {
    while let Err((at, character)) = write(out, text, in_attribute) {
        out.extend(character.escape_unicode().map(|ascii| ascii as u8));
        text = &text[at + character.len_utf8()..];
    }
}

fn unwritable(character: char) -> Error {
    Error::new(format_args!("XML cannot carry the character U+{:04X}", u32::from(character)))
}

/// Writes up to the first character that XML cannot carry, and gives that with its place.
#[inline]
fn write(out: &mut Vec<u8>, text: &str, in_attribute: bool) -> Result<(), (usize, char)> {
    let (bytes, mut written) = (text.as_bytes(), 0);
    while let Some(plain) = find_control_or(&bytes[written..], MAY_NEED_ESCAPING) {
        let at = written + plain;
        out.extend_from_slice(&bytes[written..at]);
        // A reader turns a raw CR into LF, and in an attribute any raw white space into a blank.
        out.extend_from_slice(match &bytes[at..] {
            [b'&', ..] => b"&amp;",
            [b'<', ..] => b"&lt;",
            [b'>', ..] => b"&gt;",
            [b'\r', ..] => b"&#13;",
            [b'"', ..] if in_attribute => b"&quot;",
            [b'\n', ..] if in_attribute => b"&#10;",
            [b'\t', ..] if in_attribute => b"&#9;",
            [NONCHARACTER_LEAD, 0xBF, 0xBE, ..] => return Err((at, '\u{FFFE}')),
            [NONCHARACTER_LEAD, 0xBF, 0xBF, ..] => return Err((at, '\u{FFFF}')),
            [b'"' | b'\n' | b'\t' | NONCHARACTER_LEAD, ..] => &bytes[at..=at],
            _ => return Err((at, bytes[at].into())),
        });
        written = at + 1;
    }
    out.extend_from_slice(&bytes[written..]);
    Ok(())
}
