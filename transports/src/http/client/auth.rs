//! Basic, Bearer and Digest authentication.

use std::sync::{Mutex, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use farcall_core::Error;
use http::header::WWW_AUTHENTICATE;
use http::{HeaderMap, HeaderValue, Uri};
use http_auth::{ChallengeParser, DigestClient, PasswordParams};

use super::invalid;
use crate::http::headers;

/// A token, or a user and a password.
#[derive(Clone)]
pub(super) enum Credentials {
    Basic(String, String),
    Digest(String, String),
    Bearer(String),
}

/// Makes the `Authorization` of each request.
pub(super) enum Authorizer {
    Fixed(HeaderValue),
    Digest(Box<Digest>),
}

pub(super) struct Digest {
    user: String,
    password: String,
    /// The server's last challenge, which later calls answer without being asked.
    challenge: Mutex<Option<DigestClient>>,
}

impl Authorizer {
    pub(super) fn new(credentials: Credentials) -> Result<Self, Error> {
        match credentials {
            Credentials::Basic(user, password) => {
                let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
                secret(format!("Basic {encoded}")).map(Self::Fixed)
            }
            // A token read from a file ends in a line break.
            Credentials::Bearer(token) => {
                secret(format!("Bearer {}", token.trim())).map(Self::Fixed)
            }
            Credentials::Digest(user, password) => {
                Ok(Self::Digest(Box::new(Digest { user, password, challenge: Mutex::new(None) })))
            }
        }
    }

    /// The header for a request. `fresh` is a challenge that this very call was given: it is used
    /// first here, since some servers take each nonce only once.
    pub(super) fn authorize(
        &self,
        uri: &Uri,
        body: Option<&[u8]>,
        fresh: Option<DigestClient>,
    ) -> Result<Option<HeaderValue>, Error> {
        let Digest { user, password, challenge } = match self {
            Self::Fixed(value) => return Ok(Some(value.clone())),
            Self::Digest(digest) => &**digest,
        };
        let mut challenge = challenge.lock().unwrap_or_else(PoisonError::into_inner);
        *challenge = fresh.or(challenge.take());
        let Some(challenge) = &mut *challenge else { return Ok(None) };
        let uri = uri.path_and_query().map_or("/", |path| path.as_str());
        let params = PasswordParams { username: user, password, uri, method: "POST", body };
        let unanswerable = |_| invalid("the server's Digest challenge cannot be answered");
        secret(challenge.respond(&params).map_err(unanswerable)?).map(Some)
    }

    /// The challenge in the headers of a 401, if it is one that these credentials can answer.
    pub(super) fn challenge(&self, headers: &HeaderMap) -> Option<DigestClient> {
        let Self::Digest(_) = self else { return None };
        headers::texts(headers, WWW_AUTHENTICATE)
            .flat_map(ChallengeParser::new)
            .find_map(|challenge| DigestClient::try_from(&challenge.ok()?).ok())
    }
}

fn secret(text: String) -> Result<HeaderValue, Error> {
    let unsendable = |_| invalid("the credentials hold a control character");
    let mut value = HeaderValue::try_from(text).map_err(unsendable)?;
    value.set_sensitive(true);
    Ok(value)
}
