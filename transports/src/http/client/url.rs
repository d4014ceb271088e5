//! The parts of a client's URL. No error quotes it, since it may hold a password.

use std::borrow::Cow;

use farcall_core::Error;
use http::Uri;
use http::uri::{Authority, PathAndQuery, Scheme};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::auth::Credentials;
use super::invalid;
use crate::socket::Place;

/// What cannot stand in a request line. All else in a URL is sent as it was given.
const UNSENDABLE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');
/// A target is plain text, so what means something in a URL is escaped too.
const IN_TARGET: &AsciiSet = &UNSENDABLE.add(b'%').add(b'?').add(b'#');

#[derive(Clone)]
pub(super) struct Url {
    pub(super) scheme: Scheme,
    /// Without credentials. `localhost` for a Unix socket.
    pub(super) authority: Authority,
    pub(super) place: Place,
    path: PathAndQuery,
    pub(super) credentials: Option<Credentials>,
}

impl Url {
    pub(super) fn parse(url: &str) -> Result<Self, Error> {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (userinfo, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (scheme, (authority, place)) = match &*scheme.to_ascii_lowercase() {
            "http" => (Scheme::HTTP, host_and_port(host, 80)?),
            "https" => (Scheme::HTTPS, host_and_port(host, 443)?),
            "http+unix" if !host.is_empty() => {
                let socket = Place::Unix(decoded(host)?.into());
                (Scheme::HTTP, (Authority::from_static("localhost"), socket))
            }
            _ => return Err(invalid("a URL starts http://HOST, https://HOST or http+unix://PATH")),
        };
        let slash = if path.starts_with('/') { "" } else { "/" };
        let path = parse_path(format!("{slash}{}", utf8_percent_encode(path, UNSENDABLE)))?;
        let credentials = match userinfo.split_once(':').unwrap_or((userinfo, "")) {
            ("", "") => None,
            (user, password) => Some(Credentials::Basic(decoded(user)?, decoded(password)?)),
        };
        Ok(Self { scheme, authority, place, path, credentials })
    }

    pub(super) fn is_secure(&self) -> bool {
        self.scheme == Scheme::HTTPS
    }

    /// The host, without the brackets of an IPv6 address.
    pub(super) fn host(&self) -> &str {
        self.authority.host().trim_matches(['[', ']'])
    }

    /// The absolute URL of a call to `target`.
    pub(super) fn of_target(&self, target: &str) -> Result<Uri, Error> {
        let path = if target.is_empty() {
            self.path.clone()
        } else {
            let base = self.path.path().trim_end_matches('/');
            let target = Cow::from(utf8_percent_encode(target, IN_TARGET));
            let (mark, query) = self.path.query().map_or(("", ""), |query| ("?", query));
            parse_path([base, "/", &target, mark, query].concat())?
        };
        let builder = Uri::builder().scheme(self.scheme.clone()).authority(self.authority.clone());
        Ok(builder.path_and_query(path).build()?)
    }
}

fn host_and_port(text: &str, default_port: u16) -> Result<(Authority, Place), Error> {
    let wrong = || invalid("the URL has no valid host and port (escape any / ? # in a password)");
    let authority: Authority = text.parse().map_err(|_| wrong())?;
    let port = match &text[authority.host().len()..] {
        "" | ":" => default_port,
        _ => authority.port_u16().ok_or_else(wrong)?,
    };
    match authority.host().trim_matches(['[', ']']).to_owned() {
        host if host.is_empty() => Err(wrong()),
        host => Ok((authority, Place::Host(host, port))),
    }
}

fn parse_path(path: String) -> Result<PathAndQuery, Error> {
    path.try_into().map_err(|error| invalid(format!("the URL's path is not valid: {error}")))
}

fn decoded(text: &str) -> Result<String, Error> {
    let decoded = percent_decode_str(text).decode_utf8();
    decoded.map(Cow::into_owned).map_err(|_| invalid("an escape in the URL is not UTF-8"))
}
