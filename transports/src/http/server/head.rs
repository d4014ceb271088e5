//! What the head of a request says of its call.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use farcall_core::{Code, Error, Route};
use http::request::Parts;
use http::{HeaderMap, HeaderValue};
use percent_encoding::percent_decode_str;

use crate::http::{gzip, headers};

/// The headers that the transport reads. One pass finds them sooner than a lookup for each.
#[derive(Default)]
pub(super) struct Known<'a> {
    content_type: &'a [u8],
    record_type: &'a [u8],
    action: Option<&'a [u8]>,
    fingerprint: Option<&'a HeaderValue>,
    timeout: Option<&'a HeaderValue>,
    pub(super) content_encoding: Option<&'a HeaderValue>,
    pub(super) expects_continue: bool,
    pub(super) accepts_gzip: bool,
    pub(super) accepts_records: bool,
    pub(super) is_forwarded: bool,
}

impl<'a> Known<'a> {
    pub(super) fn find(headers: &'a HeaderMap) -> Self {
        let mut known = Self::default();
        for (name, value) in headers {
            match name.as_str() {
                "content-type" => known.content_type = value.as_bytes(),
                "content-encoding" => known.content_encoding = Some(value),
                "accept" => known.accepts_records |= value == headers::RECORDS,
                "accept-encoding" => known.accepts_gzip |= gzip::is_accepted(value),
                "expect" => known.expects_continue = true,
                "forwarded" | "x-forwarded-for" => known.is_forwarded = true,
                headers::SOAP_ACTION => known.action = Some(unquoted(value.as_bytes())),
                headers::RECORD_TYPE => known.record_type = value.as_bytes(),
                headers::FINGERPRINT => known.fingerprint = Some(value),
                headers::TIMEOUT => known.timeout = Some(value),
                _ => {}
            }
        }
        known
    }

    pub(super) fn has_records(&self) -> bool {
        self.content_type == headers::RECORDS.as_bytes()
    }

    pub(super) fn timeout(&self) -> Result<Option<Duration>, Error> {
        let millis = self.timeout.map(|value| number(headers::TIMEOUT, value, 10)).transpose()?;
        Ok(millis.map(Duration::from_millis))
    }
}

fn unquoted(value: &[u8]) -> &[u8] {
    value.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(value)
}

fn number(name: &str, value: &HeaderValue, radix: u32) -> Result<u64, Error> {
    value.to_str().ok().and_then(|text| u64::from_str_radix(text, radix).ok()).ok_or_else(|| {
        let message = format!("{name} is {value:?}, not a whole number in base {radix}");
        Error::not_run(Code::Malformed, message)
    })
}

/// The path, decoded and without its first slash.
pub(super) fn target(head: &Parts) -> Cow<'_, str> {
    let path = head.uri.path();
    percent_decode_str(path.strip_prefix('/').unwrap_or(path)).decode_utf8_lossy()
}

/// A route, with its path and its content type as HTTP has them.
pub(super) struct Routed {
    pub(super) route: Arc<Route>,
    path: String,
    pub(super) content_type: Option<HeaderValue>,
}

impl Routed {
    pub(super) fn new(route: Route, head: &Parts) -> Self {
        let content_type =
            route.content_type.parse().ok().filter(|_| !route.content_type.is_empty());
        Self { route: Arc::new(route), path: head.uri.path().to_owned(), content_type }
    }
}

/// The route of a connection's last call, which the next is likely to have too.
#[derive(Default)]
pub(super) struct LastRoute(Mutex<Option<Arc<Routed>>>);

impl LastRoute {
    pub(super) fn update(&self, head: &Parts, known: &Known<'_>) -> Result<Arc<Routed>, Error> {
        let content_type = if known.has_records() { known.record_type } else { known.content_type };
        let fingerprint =
            known.fingerprint.map(|value| number(headers::FINGERPRINT, value, 16)).transpose()?;
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(last) = &*last
            && last.path == head.uri.path()
            && last.route.content_type.as_bytes() == content_type
            && last.route.action.as_deref().map(str::as_bytes) == known.action
            && last.route.fingerprint == fingerprint
        {
            return Ok(Arc::clone(last));
        }
        let mut route = Route::new(target(head), String::from_utf8_lossy(content_type));
        route.action = known.action.map(|action| String::from_utf8_lossy(action).into_owned());
        route.fingerprint = fingerprint;
        Ok(Arc::clone(last.insert(Arc::new(Routed::new(route, head)))))
    }
}
