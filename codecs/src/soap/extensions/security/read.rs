//! Reading a `Security` block, and checking its times.

use std::fmt;

use farcall_core::{Error, Limits};
use subtle::ConstantTimeEq;

use super::Refusal::{
    InvalidSecurity, InvalidSecurityToken, MessageExpired, UnsupportedSecurityToken,
};
use super::{Millis, WSSE, WSU, digest, is_block};
use crate::soap::header::Blocks;
use crate::xml::{self, Reader};

/// Who a caller claims to be, for the check of [`RequireToken`](super::RequireToken).
///
/// `Debug` shows nothing of it.
pub struct UsernameToken {
    user: String,
    proof: Proof,
    pub(super) nonce: Option<Vec<u8>>,
    pub(super) created: Option<Millis>,
}

enum Proof {
    Text(String),
    /// With the time as it was written.
    Digest {
        digest: Vec<u8>,
        created: String,
    },
}

impl UsernameToken {
    /// The user that the caller names.
    pub fn user(&self) -> &str {
        &self.user
    }

    /// Whether the caller has sent `password`, or a digest of it. The time that this takes does not
    /// tell where the two differ.
    pub fn has_password(&self, password: &str) -> bool {
        match &self.proof {
            // Digests have one length, so not even that is told.
            Proof::Text(sent) => digest(&[], "", sent).ct_eq(&digest(&[], "", password)),
            Proof::Digest { digest: sent, created } => {
                sent.ct_eq(&digest(self.nonce.as_deref().unwrap_or_default(), created, password))
            }
        }
        .into()
    }

    /// The password if it was sent as text, for a server that keeps only hashes.
    pub fn text_password(&self) -> Option<&str> {
        match &self.proof {
            Proof::Text(password) => Some(password),
            Proof::Digest { .. } => None,
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let invalid = |why| InvalidSecurityToken.because(why);
        let [user, password, nonce, created] =
            read_fields(reader, ["Username", "Password", "Nonce", "Created"])?;
        let (Some(user), Some(password)) = (user, password) else {
            return Err(invalid("the UsernameToken needs a Username and a Password"));
        };
        let base64 = |field: &Field| {
            let not_base64 = |_| invalid("the Nonce or the digest is not base64");
            xml::read_base64(&field.text).map_err(not_base64)
        };
        let nonce = nonce.as_ref().map(base64).transpose()?.filter(|nonce| !nonce.is_empty());
        let proof = match (password.kind.rsplit('#').next().unwrap_or_default(), &created) {
            ("" | "PasswordText", _) => Proof::Text(password.text),
            // Trimmed, or a blank that ends a nonce could be moved here to make a new nonce.
            ("PasswordDigest", Some(created)) if nonce.is_some() => Proof::Digest {
                digest: base64(&password)?,
                created: created.text.trim_ascii().into(),
            },
            ("PasswordDigest", _) => return Err(invalid("a digest needs a Nonce and Created")),
            _ => return Err(UnsupportedSecurityToken.because("the Password's Type is unknown")),
        };
        Ok(Self { user: user.text.trim_ascii().into(), proof, nonce, created: read_time(created)? })
    }
}

impl fmt::Debug for UsernameToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UsernameToken").finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(super) struct Block {
    pub(super) token: Option<UsernameToken>,
    /// When it was created, and when it expires.
    pub(super) timestamp: Option<[Option<Millis>; 2]>,
}

impl Block {
    /// The block for a node that plays `roles`, in a message that has a Header.
    pub(super) fn read(
        text: &str,
        limits: &Limits,
        roles: &[String],
    ) -> Result<Option<Self>, Error> {
        let plays = |role: &str| roles.iter().any(|own| own == role);
        let (mut blocks, mut found) = (Blocks::of(text, limits, plays).map_err(unreadable)?, None);
        while let Some(local) = blocks.enter().map_err(unreadable)? {
            if !is_block(blocks.reader.namespace().unwrap_or_default(), local) {
                blocks.reader.skip().map_err(unreadable)?;
            } else if found.replace(Self::read_content(&mut blocks.reader)?).is_some() {
                return Err(twice());
            }
        }
        Ok(found)
    }

    fn read_content(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut block = Self::default();
        while let Some(local) = reader.child().map_err(unreadable)? {
            let was_there = match (reader.namespace().unwrap_or_default(), local) {
                (WSSE, "UsernameToken") => {
                    block.token.replace(UsernameToken::read(reader)?).is_some()
                }
                (WSU, "Timestamp") => {
                    let [created, expires] = read_fields(reader, ["Created", "Expires"])?;
                    block.timestamp.replace([read_time(created)?, read_time(expires)?]).is_some()
                }
                // To pass over a signature would be to pretend that it was checked.
                _ => {
                    let why = "the Security header holds more than a UsernameToken and a Timestamp";
                    return Err(UnsupportedSecurityToken.because(why));
                }
            };
            if was_there {
                return Err(twice());
            }
        }
        Ok(block)
    }

    /// Refuses what is not current at `now`, on a clock that may be off by `skew`.
    pub(super) fn check_times(&self, now: Millis, skew: Millis) -> Result<(), Error> {
        let of_token = self.token.as_ref().map(|token| [token.created, None]);
        for [created, expires] in self.timestamp.into_iter().chain(of_token) {
            if created.is_some_and(|created| created > now + skew) {
                return Err(
                    MessageExpired.because("the message is from the future: check the clocks")
                );
            }
            if expires.or(created).is_some_and(|end| end < now - skew) {
                return Err(MessageExpired.because("the message has expired: check the clocks"));
            }
        }
        Ok(())
    }
}

struct Field {
    text: String,
    /// Its `Type` attribute.
    kind: String,
}

/// Leaves the current element, and gives those of its children that have these local names.
fn read_fields<const N: usize>(
    reader: &mut Reader<'_>,
    names: [&str; N],
) -> Result<[Option<Field>; N], Error> {
    let mut fields = [const { None }; N];
    while let Some(local) = reader.child().map_err(unreadable)? {
        let Some(index) = names.iter().position(|name| *name == local) else {
            reader.skip().map_err(unreadable)?;
            continue;
        };
        // WCF puts the attribute in a namespace.
        let kind = reader.attributes().iter().find(|attribute| attribute.local == "Type");
        let kind = kind.map(|attribute| attribute.value.trim_ascii().into()).unwrap_or_default();
        let text = reader.text().map_err(unreadable)?.into();
        if fields[index].replace(Field { text, kind }).is_some() {
            return Err(twice());
        }
    }
    Ok(fields)
}

fn read_time(field: Option<Field>) -> Result<Option<Millis>, Error> {
    let Some(Field { text, .. }) = field else { return Ok(None) };
    let text = text.trim_ascii();
    // A signed year could take its first bytes from the end of a nonce.
    match text.parse::<jiff::Timestamp>() {
        Ok(time) if !text.starts_with(['+', '-']) => Ok(Some(time.as_millisecond().into())),
        _ => Err(InvalidSecurity.because("Created or Expires is not a dateTime with a zone")),
    }
}

/// The cause is left out, since it may quote a password.
pub(super) fn unreadable(_: xml::Error) -> Error {
    InvalidSecurity.because("the Security header cannot be read")
}

fn twice() -> Error {
    InvalidSecurity.because("the Security header, or a part of it, is given twice")
}
