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
    let body = body.map_or("<stream>".into(), String::from_utf8_lossy);
    tracing::info!(target: "farcall::wire", ?head, ?body, "{what}");
}

fn is_secret(name: &HeaderName) -> bool {
    const SIGNS: [&str; 8] =
        ["auth", "cookie", "credential", "key", "password", "secret", "session", "token"];
    SIGNS.iter().any(|sign| name.as_str().contains(sign))
}
