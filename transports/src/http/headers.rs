//! The headers that carry the parts of a call.

use farcall_core::{Metadata, Verdict};
use http::{HeaderMap, HeaderName, HeaderValue, header};

pub(super) const SOAP_ACTION: &str = "soapaction";
pub(super) const KEEP_ALIVE: HeaderName = HeaderName::from_static("keep-alive");
/// The time left, in milliseconds.
pub(super) const TIMEOUT: &str = "farcall-timeout";
/// The caller's fingerprint of the method, in hexadecimal.
pub(super) const FINGERPRINT: &str = "farcall-fingerprint";
/// The content type of the records in a request whose own is [`RECORDS`].
pub(super) const RECORD_TYPE: &str = "farcall-record-type";
const CODE: HeaderName = HeaderName::from_static("farcall-code");
const OUTCOME: HeaderName = HeaderName::from_static("farcall-outcome");

/// The content type of a stream of records.
pub(super) const RECORDS: &str = "application/vnd.farcall.records";

/// The first value of `name`, if it is text.
pub(super) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

/// Every value of `name` that is text.
pub(super) fn texts(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers.get_all(name).into_iter().filter_map(|value| str::from_utf8(value.as_bytes()).ok())
}

/// The elements of a header that is a list.
pub(super) fn list(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    texts(headers, name).flat_map(|value| value.split(',')).map(str::trim)
}

/// The headers for `metadata`, without any that would change how the message is framed or read.
pub(super) fn from_metadata(metadata: Metadata) -> HeaderMap {
    if metadata.is_empty() {
        return HeaderMap::new();
    }
    let mut headers = HeaderMap::from(metadata);
    let reserved: Vec<_> = headers.keys().filter(|name| is_reserved(name)).cloned().collect();
    for name in reserved {
        headers.remove(name);
    }
    headers
}

fn is_reserved(name: &HeaderName) -> bool {
    const RESERVED: [HeaderName; 15] = [
        header::ACCEPT_ENCODING,
        header::CONNECTION,
        header::CONTENT_ENCODING,
        header::CONTENT_LENGTH,
        header::CONTENT_TYPE,
        header::EXPECT,
        header::HOST,
        header::PROXY_AUTHORIZATION,
        header::TE,
        header::TRAILER,
        header::TRANSFER_ENCODING,
        header::UPGRADE,
        HeaderName::from_static("proxy-connection"),
        KEEP_ALIVE,
        HeaderName::from_static(SOAP_ACTION),
    ];
    RESERVED.contains(name) || name.as_str().starts_with("farcall-")
}

pub(super) fn write_verdict(headers: &mut HeaderMap, verdict: Verdict) {
    headers.insert(CODE, HeaderValue::from_static(verdict.code.name()));
    headers.insert(OUTCOME, HeaderValue::from_static(verdict.outcome.name()));
}

pub(super) fn read_verdict(headers: &HeaderMap) -> Option<Verdict> {
    Some(Verdict::from_names(text(headers, CODE)?, text(headers, OUTCOME).unwrap_or_default()))
}
