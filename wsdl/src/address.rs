//! The address at which the caller reached us, which behind a reverse proxy is the proxy's.

use farcall_core::codec::parameter;
use farcall_core::{Code, Context, Error};
use http::uri::Authority;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// A prefix comes as part of a URL already, while our own path has been decoded.
const IN_A_PREFIX: &AsciiSet = &IN_A_PATH.remove(b'%');

/// The URL of `path`, by `Forwarded` (RFC 7239), then `X-Forwarded-*`, then `Host`.
pub(crate) fn public_address(context: &Context, path: &str) -> Result<String, Error> {
    // Each proxy adds to the end, so the first is what the caller used.
    let first = |name| {
        let value = context.metadata().get(name)?.split(',').next()?.trim();
        Some(value).filter(|value| !value.is_empty())
    };
    let forwarded = |name| parameter(first("forwarded")?, name);
    let is_secure = match forwarded("proto").or(first("x-forwarded-proto")) {
        Some(scheme) => scheme.eq_ignore_ascii_case("https"),
        None => context.peer().is_some_and(|peer| peer.tls),
    };
    let (scheme, usual_port) = if is_secure { ("https", 443) } else { ("http", 80) };

    let host = forwarded("host").or(first("x-forwarded-host")).or(first("host"));
    let host = host.and_then(|host| host.parse::<Authority>().ok()).ok_or_else(|| {
        Error::not_run(Code::Malformed, "the request names no valid host for the WSDL's address")
    })?;
    let forwarded_port = || first("x-forwarded-port")?.parse().ok();
    // A port in a forwarded host is the caller's own, while that in `Host` may be ours.
    let port = match forwarded("host").or(first("x-forwarded-host")) {
        Some(_) => host.port_u16().or_else(forwarded_port),
        None => forwarded_port().or(host.port_u16()),
    };
    let port = port.filter(|port| *port != usual_port);
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();

    let prefix = first("x-forwarded-prefix").unwrap_or_default().trim_matches('/');
    let slash = if prefix.is_empty() { "" } else { "/" };
    let (prefix, path) =
        (utf8_percent_encode(prefix, IN_A_PREFIX), utf8_percent_encode(path, IN_A_PATH));
    Ok(format!("{scheme}://{}{port}{slash}{prefix}/{path}", host.host()))
}
