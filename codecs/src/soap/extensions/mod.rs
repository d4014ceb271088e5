//! What SOAP endpoints ask for beyond the envelope: WS-Security, WS-Addressing, MTOM and raw XML.
//!
//! They work alike for hand-written, imported and dynamic services.

pub(super) mod addressing;
mod mtom;
mod raw;
pub(super) mod security;

use std::sync::Arc;

use farcall_core::{Code, Error, Limits, Outcome, Request, Response, Route};
use http::Extensions;

pub use self::addressing::Addressing;
use self::addressing::{Asked, MessageId};
pub use self::mtom::Mtom;
pub(super) use self::mtom::{Parts, action_of_package, unpack};
use self::raw::RawCall;
pub(super) use self::raw::raw_body;
pub use self::raw::{RawBody, RawMessage, RawXml, call_raw};
pub use self::security::{RequireToken, Security, UsernameToken};
use super::{Soap, client, envelope};
use crate::xml;

#[inline]
pub(super) fn begin_call(extensions: &mut Extensions) {
    if extensions.get::<Addressing>().is_some() {
        extensions.insert(MessageId::new());
    }
    if extensions.get::<Mtom>().is_some() {
        extensions.insert(Parts::default());
    }
}

/// Adds the header blocks that are not typed, and packs the message if it goes as MTOM.
pub(super) fn finish_request(
    version: Soap,
    Request { route, context, body, .. }: &mut Request,
    address: Option<&str>,
) -> Result<(), Error> {
    let extensions = context.extensions();
    let addressing = extensions.get::<Addressing>();
    let raw_action = extensions.get().map(|RawCall(action)| action.as_str());
    // WS-Addressing wants the SOAP action to be the same as its own.
    let action = addressing.and_then(Addressing::action).or(raw_action);
    if let Some(action) = action {
        let labels = client::route(version, action);
        *route = Arc::new(route.relabelled(labels.content_type, labels.action));
    }
    let mut blocks = blocks_in(extensions)?;
    if let Some((addressing, id)) = addressing.zip(extensions.get()) {
        addressing.write(&mut blocks, id, route, action, address).map_err(unencodable)?;
    }
    if !blocks.is_empty() {
        *body = envelope::with_blocks(body, &blocks).into();
    }
    if let Some(parts) = extensions.get::<Parts>() {
        let (package, content_type) = parts.pack(body, &route.content_type);
        *route = Arc::new(route.relabelled(content_type, route.action.clone()));
        *body = package.into();
    }
    Ok(())
}

/// Those that a request and a reply can both have.
fn blocks_in(extensions: &Extensions) -> Result<Vec<u8>, Error> {
    let mut blocks = Vec::new();
    if let Some(security) = extensions.get::<Security>() {
        security.write(&mut blocks).map_err(unencodable)?;
    }
    raw::write_blocks(extensions, &mut blocks);
    Ok(blocks)
}

fn unencodable(cause: xml::Error) -> Error {
    Error::not_run(Code::Unencodable, format!("cannot write a header: {cause}"))
}

/// On a client: what a call expects of its reply.
pub(super) struct Awaited<'a> {
    request: &'a Extensions,
    must_check_security: bool,
}

impl<'a> Awaited<'a> {
    pub(super) fn by(request: &'a Extensions) -> Self {
        Self { request, must_check_security: false }
    }

    /// Whether [`check`](Self::check) sees to this mandatory block.
    pub(super) fn takes(&mut self, namespace: &str, local: &str) -> bool {
        let is_security =
            security::is_block(namespace, local) && self.request.get::<Security>().is_some();
        self.must_check_security |= is_security;
        is_security || addressing::is_block(namespace, local)
    }

    /// Checks a reply that has a Header.
    pub(super) fn check(&self, text: &str, limits: &Limits) -> Result<(), Error> {
        if let Some(id) = self.request.get::<MessageId>() {
            id.check_reply(text, limits).map_err(|cause| {
                Error::new(Code::InvalidReply, format!("the reply is refused: {cause}"))
            })?;
        }
        let security = self.request.get::<Security>().filter(|_| self.must_check_security);
        security.map_or(Ok(()), |security| security.check_reply(text, limits)).map_err(|refusal| {
            let message = format!("the reply is refused: {}", refusal.message());
            Error::new(Code::InvalidReply, message).with_outcome(Outcome::Ran)
        })
    }

    /// Sets the reply to a raw call aside, and leaves an empty one to be decoded.
    #[inline]
    pub(super) fn keep_raw(&self, response: &mut Response, limits: &Limits) -> xml::Result<()> {
        if self.request.get::<RawCall>().is_some() {
            let mut empty = Vec::new();
            envelope::begin(Soap::V11, &mut empty, |_| Ok(()))?;
            envelope::end(&mut empty);
            let whole = std::mem::replace(&mut response.body, empty.into());
            response.extensions.insert(RawMessage::new(whole, limits));
        }
        Ok(())
    }
}

/// On a server: how a request wants to be answered.
pub(super) struct Manner {
    is_mtom: bool,
    pub(super) addressing: Option<Box<Asked>>,
}

impl Manner {
    #[inline]
    pub(super) fn of(route: &Route) -> Self {
        Self { is_mtom: mtom::is_package(&route.content_type), addressing: None }
    }

    /// What the encoder of the reply needs to find.
    #[inline]
    pub(super) fn reply_extensions(&self) -> Option<Extensions> {
        self.is_mtom.then(|| {
            let mut extensions = Extensions::new();
            extensions.insert(Parts::default());
            extensions
        })
    }

    /// Completes a result or a fault.
    #[inline]
    pub(super) fn finish(&self, response: Response, limits: &Limits) -> Result<Response, Error> {
        let is_plain = !self.is_mtom && self.addressing.is_none() && response.extensions.is_empty();
        if is_plain || response.body.is_empty() {
            return Ok(response);
        }
        self.extend(response, limits).map_err(|error| error.with_outcome(Outcome::Ran))
    }

    fn extend(&self, mut response: Response, limits: &Limits) -> Result<Response, Error> {
        let mut blocks = blocks_in(&response.extensions)?;
        if let Some(asked) = &self.addressing {
            let is_fault = response.failure.is_some();
            if !asked.wants_answer(is_fault) {
                let mut accepted = Response::default();
                accepted.http_status = Some(202);
                return Ok(accepted);
            }
            asked.write_answer(&mut blocks, is_fault);
        }
        if !blocks.is_empty() {
            response.body = envelope::with_blocks(&response.body, &blocks).into();
        }
        if self.is_mtom {
            let parts = response.extensions.get::<Parts>().cloned().unwrap_or_default();
            let plain_type = response.content_type.as_deref().unwrap_or_default();
            let (package, content_type) = parts.pack(&response.body, plain_type);
            (response.body, response.content_type) = (package.into(), Some(content_type.into()));
        }
        if response.failure.is_none() {
            limits.check_reply(response.body.len())?;
        }
        Ok(response)
    }
}
