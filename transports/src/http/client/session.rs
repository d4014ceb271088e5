//! The cookies of one client.

use std::sync::{Mutex, MutexGuard, PoisonError};

use cookie_store::CookieStore;
use http::header::{COOKIE, SET_COOKIE};
use http::{HeaderMap, HeaderValue, Uri};

use crate::http::headers;

#[derive(Default)]
pub(super) struct Session(Mutex<CookieStore>);

impl Session {
    /// Adds the cookies for `uri` to any that the call has of its own, in one header.
    pub(super) fn add_cookies(&self, uri: &Uri, headers: &mut HeaderMap) {
        let Ok(url) = url::Url::parse(&uri.to_string()) else { return };
        let mut cookies: Vec<_> = headers::texts(headers, COOKIE).map(str::to_owned).collect();
        let store = self.store();
        cookies
            .extend(store.get_request_values(&url).map(|(name, value)| format!("{name}={value}")));
        if let Ok(mut value) = HeaderValue::try_from(cookies.join("; "))
            && !value.is_empty()
        {
            value.set_sensitive(true);
            headers.insert(COOKIE, value);
        }
    }

    pub(super) fn keep_cookies(&self, uri: &Uri, headers: &HeaderMap) {
        let Ok(url) = url::Url::parse(&uri.to_string()) else { return };
        for cookie in headers::texts(headers, SET_COOKIE) {
            // As in a browser, a cookie that is malformed or for another domain is passed over.
            _ = self.store().parse(cookie, &url);
        }
    }

    fn store(&self) -> MutexGuard<'_, CookieStore> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
