//! Writing a `Security` block.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use farcall_core::{Error, IntoHeader, Limits, Renewal};
use http::Extensions;
use jiff::Timestamp;
use memchr::memmem;
use uuid::Uuid;

use super::read::Block;
use super::{CLOCK_SKEW, Millis, Refusal, WSSE, WSU, digest, millis, now};
use crate::xml;

const OASIS: &str = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss";
const START: &str = "<wsse:Security ";
const END: &str = "</wsse:Security>";

/// A WS-Security header for a client. Each call, and each retry, gets a new nonce and time.
///
/// `Debug` leaves out the user and the password.
#[derive(Clone)]
#[must_use]
pub struct Security {
    login: Option<Arc<Login>>,
    lifetime: Option<Duration>,
    clock_offset: Millis,
    must_understand: bool,
}

struct Login {
    user: String,
    password: String,
    is_digest: bool,
}

impl Security {
    /// A `UsernameToken` with the password as it is. Use it only over TLS.
    pub fn text(user: impl Into<String>, password: impl Into<String>) -> Self {
        Self::new(Some(Login { user: user.into(), password: password.into(), is_digest: false }))
    }

    /// A `UsernameToken` with a digest of the password, the nonce and the time.
    pub fn digest(user: impl Into<String>, password: impl Into<String>) -> Self {
        Self::new(Some(Login { user: user.into(), password: password.into(), is_digest: true }))
    }

    /// Only a `Timestamp`, which expires after `lifetime`.
    pub fn timestamp(lifetime: Duration) -> Self {
        Self::new(None).with_timestamp(lifetime)
    }

    fn new(login: Option<Login>) -> Self {
        Self { login: login.map(Arc::new), lifetime: None, clock_offset: 0, must_understand: true }
    }

    /// Adds a `Timestamp`, which expires after `lifetime`.
    pub fn with_timestamp(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }

    /// Writes times by a server's clock that is this many seconds ahead, or if negative behind.
    pub fn with_clock_offset(self, seconds: i64) -> Self {
        Self { clock_offset: Millis::from(seconds) * 1000, ..self }
    }

    /// Leaves out `mustUnderstand`, so that a server may ignore the block.
    pub fn optional(self) -> Self {
        Self { must_understand: false, ..self }
    }

    pub(in crate::soap::extensions) fn write(&self, out: &mut Vec<u8>) -> xml::Result<()> {
        let now = now() + self.clock_offset;
        let created = format!("{:.3}", time(now)?);
        let mandatory = if self.must_understand { " soap:mustUnderstand=\"1\"" } else { "" };
        out.extend(format!("{START}xmlns:wsse=\"{WSSE}\" xmlns:wsu=\"{WSU}\"{mandatory}>").bytes());
        if let Some(lifetime) = self.lifetime {
            let expires = time(now + millis(lifetime))?;
            let timestamp = format!(
                "<wsu:Timestamp><wsu:Created>{created}</wsu:Created>\
                 <wsu:Expires>{expires:.3}</wsu:Expires></wsu:Timestamp>"
            );
            out.extend(timestamp.bytes());
        }
        if let Some(login) = &self.login {
            // The cause would name a character of the password.
            let unwritable = |_| xml::Error::new("XML cannot carry the user or the password");
            login.write(out, &created).map_err(unwritable)?;
        }
        out.extend(END.bytes());
        Ok(())
    }

    /// `message` with a new block in place of the one that was written first in its Header.
    fn rewrite(&self, message: &Bytes) -> Option<Bytes> {
        let start = memmem::find(message, START.as_bytes())?;
        let end = start + memmem::find(&message[start..], END.as_bytes())? + END.len();
        let mut renewed = message[..start].to_vec();
        self.write(&mut renewed).ok()?;
        renewed.extend_from_slice(&message[end..]);
        Some(renewed.into())
    }

    /// Checks the block of a reply, as WCF sends one with a `Timestamp`.
    pub(in crate::soap::extensions) fn check_reply(
        &self,
        text: &str,
        limits: &Limits,
    ) -> Result<(), Error> {
        match Block::read(text, limits, &[])? {
            Some(block @ Block { token: None, .. }) => {
                block.check_times(now() + self.clock_offset, millis(CLOCK_SKEW))
            }
            _ => Err(Refusal::InvalidSecurity.because("its Security header cannot be checked")),
        }
    }
}

impl Login {
    fn write(&self, out: &mut Vec<u8>, created: &str) -> xml::Result<()> {
        let nonce = Uuid::new_v4().into_bytes();
        let kind = if self.is_digest { "PasswordDigest" } else { "PasswordText" };
        out.extend(b"<wsse:UsernameToken><wsse:Username>");
        xml::write_text(out, &self.user)?;
        let password =
            format!("<wsse:Password Type=\"{OASIS}-username-token-profile-1.0#{kind}\">");
        out.extend(["</wsse:Username>", &password].concat().bytes());
        if self.is_digest {
            xml::write_base64(out, &digest(&nonce, created, &self.password));
        } else {
            xml::write_text(out, &self.password)?;
        }
        let encoding = format!("{OASIS}-soap-message-security-1.0#Base64Binary");
        out.extend(format!("</wsse:Password><wsse:Nonce EncodingType=\"{encoding}\">").bytes());
        xml::write_base64(out, &nonce);
        let end = format!("</wsse:Nonce><wsu:Created>{created}</wsu:Created></wsse:UsernameToken>");
        out.extend(end.bytes());
        Ok(())
    }
}

fn time(millis: Millis) -> xml::Result<Timestamp> {
    let time = millis.try_into().ok().and_then(|millis| Timestamp::from_millisecond(millis).ok());
    time.ok_or_else(|| xml::Error::new("the clock offset or the lifetime is out of range"))
}

impl IntoHeader for Security {
    const LABEL: &'static str = "Security";

    fn add_to(self, extensions: &mut Extensions) {
        extensions.insert(self.clone());
        extensions.insert(Renewal::new(move |sent| self.rewrite(sent).unwrap_or(sent.clone())));
    }
}

impl fmt::Debug for Security {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Security").field("lifetime", &self.lifetime).finish_non_exhaustive()
    }
}
