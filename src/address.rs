//! Addresses: `[CODEC+]TRANSPORT://…`.

use std::fmt;

use farcall_transports::socket::Place;

use crate::codec::Codec;
use crate::{Code, Error};

const TRANSPORTS: [&str; 6] = ["http+unix", "tcp", "tls", "unix", "http", "https"];

/// An address, split at its codec. `Display` and `Debug` leave out credentials and the query.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Address {
    codec: Option<String>,
    transport: &'static str,
    /// What follows `://`.
    rest: String,
}

impl Address {
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let Some((scheme, rest)) = text.trim().split_once("://") else {
            return Err(invalid(
                "an address starts with its transport, as in tcp://127.0.0.1:7000",
            ));
        };
        let scheme = scheme.to_ascii_lowercase();
        let split = |&transport: &&'static str| match scheme.strip_suffix(transport)? {
            "" => Some((None, transport)),
            codec => Some((Some(codec.strip_suffix('+')?.to_owned()), transport)),
        };
        let Some((codec, transport)) = TRANSPORTS.iter().find_map(split) else {
            return Err(invalid(format!(
                "{scheme:?} names no transport; there are {}",
                TRANSPORTS.join(", ")
            )));
        };
        Ok(Self { codec, transport, rest: rest.to_owned() })
    }

    /// An address to listen at, which may also be a bare `host:port`.
    pub(crate) fn parse_for_server(text: &str) -> Result<Self, Error> {
        if text.contains("://") { Self::parse(text) } else { Self::parse(&format!("tcp://{text}")) }
    }

    /// An address for a client whose codec has been chosen.
    pub(crate) fn parse_without_codec(text: &str) -> Result<Self, Error> {
        let address = Self::parse(text)?;
        match address.codec {
            None => Ok(address),
            Some(_) => {
                Err(invalid(format!("{address} names a codec, which only the client can choose")))
            }
        }
    }

    /// The codec that the address names, if it names one.
    pub(crate) fn codec<C: Codec>(&self) -> Result<Option<C>, Error> {
        let Some(name) = &self.codec else { return Ok(None) };
        let names = C::ALL.iter().map(|codec| codec.envelope().name());
        match names.clone().position(|known| known == name) {
            Some(index) => Ok(Some(C::ALL[index])),
            None => {
                let known = names.collect::<Vec<_>>().join(", ");
                Err(invalid(format!("{name:?} names no codec; there are {known}")))
            }
        }
    }

    /// Checks that calls in the codec of `first` can also go here.
    pub(crate) fn check_codec_matches(&self, first: &Self) -> Result<(), Error> {
        if self.codec.is_none() || self.codec == first.codec {
            return Ok(());
        }
        Err(invalid(format!("{self} names another codec than {first}")))
    }

    pub(crate) fn is_http(&self) -> bool {
        self.transport.starts_with("http")
    }

    pub(crate) fn is_tls(&self) -> bool {
        matches!(self.transport, "tls" | "https")
    }

    /// The address without its codec.
    #[cfg(feature = "http")]
    pub(crate) fn url(&self) -> String {
        format!("{}://{}", self.transport, self.rest)
    }

    /// The address as a message names it: without its codec, its user and its password.
    pub(crate) fn without_userinfo(&self) -> String {
        let (authority, path) = self.authority_and_path();
        let query = self.rest.find('?').map_or("", |at| &self.rest[at..]);
        format!("{}://{authority}{path}{query}", self.transport)
    }

    /// The socket that the address leads to.
    pub(crate) fn place(&self) -> Result<Place, Error> {
        let (authority, path) = self.authority_and_path();
        match self.transport {
            "unix" if self.rest.is_empty() => {
                Err(invalid("a Unix socket needs a path, as in unix:///run/app.sock"))
            }
            "unix" => Ok(Place::Unix(self.rest.as_str().into())),
            "http+unix" => Err(invalid("name this socket as unix:///path here")),
            "tcp" | "tls" if self.rest.trim_end_matches('/') != authority || path.len() > 1 => {
                Err(invalid(format!(
                    "{self} takes only a host and a port; send credentials as metadata"
                )))
            }
            _ => self.host_and_port(authority),
        }
    }

    fn host_and_port(&self, authority: &str) -> Result<Place, Error> {
        let (host, port) = match (authority.rsplit_once(':'), self.transport) {
            (Some((host, port)), _) if !port.ends_with(']') => (host, port.parse().ok()),
            (_, "http") => (authority, Some(80)),
            (_, "https") => (authority, Some(443)),
            _ => (authority, None),
        };
        match (host.trim_start_matches('[').trim_end_matches(']'), port) {
            ("", _) | (_, None) => Err(invalid(format!("{self} needs a host and a port"))),
            (host, Some(port)) => Ok(Place::Host(host.to_owned(), port)),
        }
    }

    /// Neither has the credentials, nor the query, where keys are often put.
    fn authority_and_path(&self) -> (&str, &str) {
        let start = self.rest.split(['/', '?', '#']).next().unwrap_or_default();
        // One of those in a password that was not escaped must not be taken for the host's end.
        let at = start.rfind('@').or_else(|| self.rest.find('@').filter(|_| has_password(start)));
        let rest = &self.rest[at.map_or(0, |at| at + 1)..];
        let rest = rest.split(['?', '#']).next().unwrap_or_default();
        rest.split_at(rest.find('/').unwrap_or(rest.len()))
    }
}

/// Whether `text` has a colon that is no part of a host and a port.
fn has_password(text: &str) -> bool {
    text.rsplit_once(':')
        .is_some_and(|(_, port)| port.parse::<u16>().is_err() && !port.ends_with(']'))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(codec) = &self.codec {
            write!(f, "{codec}+")?;
        }
        let (authority, path) = self.authority_and_path();
        write!(f, "{}://{authority}{path}", self.transport)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(crate) fn invalid(message: impl Into<std::borrow::Cow<'static, str>>) -> Error {
    Error::not_run(Code::InvalidArgument, message)
}

/// The error for an address whose transport was not compiled.
#[cfg(not(all(feature = "http", feature = "tls")))]
pub(crate) fn needs_feature(address: &Address, feature: &str) -> Error {
    invalid(format!("{address} needs the `{feature}` feature of farcall"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(text: &str) -> Result<Place, String> {
        Address::parse(text)
            .and_then(|address| address.place())
            .map_err(|error| error.message().to_owned())
    }

    #[test]
    fn a_codec_is_told_from_a_transport_with_a_plus() {
        let address = Address::parse("xmlrpc+http+unix://%2Frun%2Fa.sock/RPC2").unwrap();
        assert_eq!((address.codec.as_deref(), address.transport), (Some("xmlrpc"), "http+unix"));
        let address = Address::parse("HTTP+UNIX://%2Frun%2Fa.sock").unwrap();
        assert_eq!((address.codec, address.transport), (None, "http+unix"));
    }

    #[test]
    fn places_are_found() {
        assert_eq!(place("json+tcp://[::1]:7000/"), Ok(Place::Host("::1".into(), 7000)));
        assert_eq!(place("https://ada:p%40ss@[::1]/a@b?c"), Ok(Place::Host("::1".into(), 443)));
        assert_eq!(place("http://host:81/a@b"), Ok(Place::Host("host".into(), 81)));
        assert_eq!(place("unix:///run/a.sock"), Ok(Place::Unix("/run/a.sock".into())));
    }

    #[test]
    fn mistakes_are_named() {
        assert!(place("localhost:7000").unwrap_err().contains("tcp://"));
        assert!(place("ftcp://host:1").unwrap_err().contains("names no transport"));
        assert!(place("tcp://host").unwrap_err().contains("needs a host and a port"));
        assert!(place("tcp://host:1/Shop").unwrap_err().contains("only a host and a port"));
    }

    #[test]
    fn credentials_are_never_shown() {
        for text in ["http://ada:secret@host/rpc?key=secret", "http://ada:secret/x@host/rpc"] {
            assert_eq!(Address::parse(text).unwrap().to_string(), "http://host/rpc");
        }
        for password in ["secret", "se@cret", "se?cret", "se#cret", "se/cret"] {
            for place in ["host/a@b", "host:81/a@b", "[::1]/a@b"] {
                let address = Address::parse(&format!("http://ada:{password}@{place}?to=c@d"));
                assert_eq!(address.unwrap().to_string(), format!("http://{place}"));
            }
        }
        assert!(!place("tcp://ada:secret@host:1").unwrap_err().contains("secret"));
    }
}
