//! Logging messages as they travel, for those who ask.

use std::fmt::Write;

use http::{HeaderMap, HeaderName, StatusCode, Uri};

const MASK: &str = "<masked>";

pub(super) fn request(uri: &Uri, headers: &HeaderMap, body: Option<&[u8]>) {
    // A query is a common place for an API key.
    let query = if uri.query().is_some() { ["?", MASK].concat() } else { String::new() };
    log("request", format!("POST {}{query}", uri.path()), headers, body);
}

pub(super) fn reply(status: StatusCode, headers: &HeaderMap, body: Option<&[u8]>) {
    log("reply", status.to_string(), headers, body);
}

/// Fields are logged with `Debug`, so a peer's control characters stay text.
fn log(what: &str, mut head: String, headers: &HeaderMap, body: Option<&[u8]>) {
    for (name, value) in headers {
        let value = String::from_utf8_lossy(value.as_bytes());
        _ = write!(head, "\n{name}: {}", if is_secret(name) { MASK } else { &value });
    }
    let body = body.map_or("<stream>".into(), masked_body);
    tracing::info!(target: "farcall::wire", ?head, ?body, "{what}");
}

/// A message as text for a log, without the content of XML elements that are named like a
/// credential, as WS-Security's `Password` is, and without the query of WS-Addressing's `To`.
pub fn masked_body(body: &[u8]) -> String {
    const SIGNS: [&str; 4] = ["password", "secret", "securitytoken", "sessionid"];
    let text = String::from_utf8_lossy(body);
    let (mut shown, mut rest) = (String::new(), &*text);
    while let Some(tag) = rest.find('<') {
        let (before, inside) = rest.split_at(tag + 1);
        shown += before;
        rest = inside;
        let ends_name = |it: char| it.is_ascii_whitespace() || matches!(it, '<' | '>' | '/');
        let name = inside.split(ends_name).next().unwrap_or_default();
        let lower = name.to_ascii_lowercase();
        let is_address = name == "wsa:To";
        if !is_address && !SIGNS.iter().any(|sign| lower.contains(sign)) {
            continue;
        }
        let ends_start: &[char] = if is_address { &['?', '<'] } else { &['>'] };
        let start = inside.split_inclusive(ends_start).next().unwrap_or_default();
        let content = &inside[start.len()..];
        shown += start;
        rest = content;
        if !start.ends_with("/>") && !start.ends_with('<') {
            shown += MASK;
            rest = content.find(&format!("</{name}")).map_or("", |end| &content[end..]);
        }
    }
    shown + rest
}

fn is_secret(name: &HeaderName) -> bool {
    const SIGNS: [&str; 8] =
        ["auth", "cookie", "credential", "key", "password", "secret", "session", "token"];
    SIGNS.iter().any(|sign| name.as_str().contains(sign))
}
