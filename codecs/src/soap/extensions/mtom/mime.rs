//! The multipart format of RFC 2046, section 5.1.

use bytes::Bytes;
use farcall_core::codec::parameter;
use memchr::memmem;

use crate::xml::{self, Error, Result, quoted};

pub(super) const MOST_PARTS: usize = 1000;
const LONGEST_HEAD: usize = 16 << 10;

pub(super) struct Part {
    /// The Content-ID without its angle brackets, or empty.
    pub(super) id: String,
    pub(super) content_type: String,
    /// With its transfer encoding undone.
    pub(super) content: Bytes,
}

pub(super) fn bare_id(id: &str) -> &str {
    id.trim_ascii().trim_start_matches('<').trim_end_matches('>')
}

pub(super) fn write_part(out: &mut Vec<u8>, boundary: &str, id: &str, kind: &str, content: &[u8]) {
    let head = format!(
        "--{boundary}\r\nContent-ID: <{id}>\r\nContent-Type: {kind}\r\n\
         Content-Transfer-Encoding: binary\r\n\r\n"
    );
    for piece in [head.as_bytes(), content, b"\r\n"] {
        out.extend_from_slice(piece);
    }
}

pub(super) fn write_end(out: &mut Vec<u8>, boundary: &str) {
    out.extend(format!("--{boundary}--\r\n").bytes());
}

pub(super) fn read(package: &Bytes, content_type: &str) -> Result<Vec<Part>> {
    let boundary = parameter(content_type, "boundary").filter(|boundary| !boundary.is_empty());
    let boundary = boundary.ok_or_else(|| Error::new("the content type names no MIME boundary"))?;
    let dashed = format!("--{boundary}");
    let text = package.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(package);
    let mut delimiters =
        memmem::find_iter(text, &dashed).filter_map(|at| Delimiter::at(text, at, dashed.len()));
    let cut_short = || Error::new("the message ends before its last MIME boundary");
    let mut before = delimiters.next().ok_or_else(cut_short)?;
    let mut parts = Vec::new();
    while !before.is_last {
        if parts.len() == MOST_PARTS {
            return Err(Error::over_a_limit(format_args!("over {MOST_PARTS} MIME parts")));
        }
        let after = delimiters.next().ok_or_else(cut_short)?;
        let part = &text[before.end..after.start];
        parts.push(read_part(package, part, before.has_cr || after.has_cr)?);
        before = after;
    }
    Ok(parts)
}

/// A line that holds the boundary.
struct Delimiter {
    start: usize,
    end: usize,
    is_last: bool,
    has_cr: bool,
}

impl Delimiter {
    /// `None` if the `len` bytes of the boundary at `start` are only a piece of their line.
    fn at(text: &[u8], start: usize, len: usize) -> Option<Self> {
        if start > 0 && text[start - 1] != b'\n' {
            return None;
        }
        let rest = &text[start + len..];
        let (is_last, rest) = rest.strip_prefix(b"--").map_or((false, rest), |rest| (true, rest));
        let padding = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
        let rest = match &rest[padding..] {
            [b'\n', rest @ ..] => rest,
            [] => &[],
            _ => return None,
        };
        let end = text.len() - rest.len();
        Some(Self { start, end, is_last, has_cr: text[start..end].ends_with(b"\r\n") })
    }
}

/// `part` ends with the line break that belongs to the next delimiter.
fn read_part(package: &Bytes, part: &[u8], is_amid_crlf: bool) -> Result<Part> {
    let (mut fields, mut head_len) = (Vec::<(String, String)>::new(), 0);
    for line in part.split_inclusive(|byte| *byte == b'\n') {
        head_len += line.len();
        if head_len > LONGEST_HEAD {
            let message = format_args!("the head of a MIME part is over {LONGEST_HEAD} bytes");
            return Err(Error::over_a_limit(message));
        }
        let line = String::from_utf8_lossy(line);
        match (line.trim_end_matches(['\r', '\n']), fields.last_mut()) {
            ("", _) => break,
            (folded, Some((_, value))) if folded.starts_with([' ', '\t']) => *value += folded,
            (line, _) => {
                let no_colon = || Error::new("a line in the head of a MIME part has no colon");
                let (name, value) = line.split_once(':').ok_or_else(no_colon)?;
                fields.push((name.trim_ascii().to_ascii_lowercase(), value.into()));
            }
        }
    }
    let field = |name: &str| {
        fields.iter().find(|(found, _)| found == name).map_or("", |(_, value)| value.trim_ascii())
    };
    let (head, content) = part.split_at(head_len);
    // Only where every line ends in a bare LF is a CR before it the last byte of the content.
    let has_crlf = is_amid_crlf || head.contains(&b'\r');
    let content = content.strip_suffix(b"\n").unwrap_or(content);
    let content = content.strip_suffix(b"\r").filter(|_| has_crlf).unwrap_or(content);
    let content = match &*field("content-transfer-encoding").to_ascii_lowercase() {
        "" | "binary" | "8bit" | "7bit" => package.slice_ref(content),
        "base64" => xml::read_base64(&String::from_utf8_lossy(content))?.into(),
        other => {
            let message = format_args!("the MIME transfer encoding {} is not read", quoted(other));
            return Err(Error::new(message));
        }
    };
    let id = bare_id(field("content-id")).into();
    Ok(Part { id, content_type: field("content-type").into(), content })
}
