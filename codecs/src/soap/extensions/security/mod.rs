//! The `UsernameToken` and the `Timestamp` of WS-Security.

mod nonces;
mod read;
mod require;
mod send;

use std::time::Duration;

use farcall_core::schema::{QName, Schema};
use farcall_core::{Code, Error, Fault};
use sha1::{Digest, Sha1};

pub use self::read::UsernameToken;
pub use self::require::RequireToken;
pub use self::send::Security;
use crate::soap::Soap;
use crate::soap::fault::Class;

const WSSE: &str =
    "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd";
const WSU: &str =
    "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-utility-1.0.xsd";

/// The token profile's guideline for how long a token is fresh.
const CLOCK_SKEW: Duration = Duration::from_secs(5 * 60);

pub(in crate::soap) fn name() -> QName {
    QName::new(WSSE, "Security")
}

pub(in crate::soap) fn is_block(namespace: &str, local: &str) -> bool {
    (namespace, local) == (WSSE, "Security")
}

/// Whether the author of a service has declared the block. A WSDL's word is no proof of a check.
pub(in crate::soap) fn is_read_by(schema: &Schema) -> bool {
    let mut declared = schema.xml.headers.iter().map(|header| &header.name);
    !schema.xml.imported && declared.any(|name| is_block(&name.namespace, &name.local))
}

/// The digest of the token profile, section 3.1.
fn digest(nonce: &[u8], created: &str, password: &str) -> [u8; 20] {
    Sha1::new().chain_update(nonce).chain_update(created).chain_update(password).finalize().into()
}

/// Milliseconds since 1970. They are wide enough for any sum of a time and a duration.
type Millis = i128;

fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond().into()
}

fn millis(duration: Duration) -> Millis {
    duration.as_millis().cast_signed()
}

/// The fault codes of SOAP Message Security, section 12, which are spelled as these variants are.
#[derive(Clone, Copy, Debug)]
enum Refusal {
    UnsupportedSecurityToken,
    InvalidSecurity,
    InvalidSecurityToken,
    FailedAuthentication,
    MessageExpired,
}

impl Refusal {
    /// `why` is a constant, so it cannot quote a credential.
    fn because(self, why: &'static str) -> Error {
        let subcode = QName::new(WSSE, format!("{self:?}"));
        let fault = Fault::new(Class::Sender.name(Soap::V12)).with_subcode(subcode);
        Error::not_run(Code::Unauthenticated, why).with_fault(fault)
    }
}
