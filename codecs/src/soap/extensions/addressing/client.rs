//! Addressing a request, and telling that a reply belongs to it.

use farcall_core::{Error, IntoHeader, Limits, Route};
use http::Extensions;
use uuid::Uuid;

use super::{ANONYMOUS, NAMESPACE, Reference, request_action, take_parameter, write_block};
use crate::soap::extensions::RawXml;
use crate::soap::extensions::raw::{invalid, root_of};
use crate::soap::header::Blocks;
use crate::xml::{self, quoted};

/// The headers of WS-Addressing 1.0 for a client: `Action`, `To`, a new `MessageID` for each call,
/// and an anonymous `ReplyTo`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Addressing {
    to: Reference,
    action: Option<String>,
}

impl Addressing {
    /// `To` is the client's address, and `Action` the method's.
    pub fn new() -> Self {
        Self::default()
    }

    /// Addresses calls to an endpoint reference, such as an ONVIF subscription's, with its
    /// parameters. They still go where the client is connected: see [`to`](Self::to).
    ///
    /// # Errors
    ///
    /// If `reference` has no `Address`.
    pub fn from_reference(reference: &RawXml) -> Result<Self, Error> {
        let read = || Reference::read(&mut root_of(reference.as_str())?);
        match read().map_err(invalid)? {
            Reference { address: None, .. } => {
                Err(invalid(xml::Error::new("the endpoint reference has no Address")))
            }
            to => Ok(Self { to, action: None }),
        }
    }

    /// The address that was given for `To`.
    pub fn to(&self) -> Option<&str> {
        self.to.address.as_deref()
    }

    /// Sends this as `To`, as when the service is behind a proxy.
    pub fn with_to(mut self, address: impl Into<String>) -> Self {
        self.to.address = Some(address.into());
        self
    }

    /// Sends this as `Action`, and as the SOAP action.
    pub fn with_action(mut self, action: impl Into<String>) -> Self {
        self.action = Some(action.into());
        self
    }

    /// Adds a reference parameter, which is sent as a header block that says so.
    pub fn with_parameter(mut self, parameter: &RawXml) -> Self {
        let marked = root_of(parameter.as_str()).and_then(|mut root| take_parameter(&mut root));
        self.to.parameters.push(marked.unwrap_or_else(|_| parameter.clone()));
        self
    }

    pub(in crate::soap) fn action(&self) -> Option<&str> {
        self.action.as_deref()
    }

    pub(in crate::soap::extensions) fn write(
        &self,
        out: &mut Vec<u8>,
        MessageId(id): &MessageId,
        route: &Route,
        action: Option<&str>,
        address: Option<&str>,
    ) -> xml::Result<()> {
        let of_method = || Some(request_action(route.schema()?, route.method()?));
        let action = action.map(str::to_owned).or_else(of_method).unwrap_or_default();
        let to = self.to().or(address).unwrap_or(ANONYMOUS);
        for (local, text) in [("Action", &*action), ("To", to), ("MessageID", id)] {
            write_block(out, local, |out| xml::write_text(out, text))?;
        }
        let address = format!("<wsa:Address>{ANONYMOUS}</wsa:Address>");
        write_block(out, "ReplyTo", |out| out.extend(address.bytes()));
        self.to.write_parameters(out);
        Ok(())
    }
}

impl IntoHeader for Addressing {
    const LABEL: &'static str = "of WS-Addressing";

    fn add_to(self, extensions: &mut Extensions) {
        extensions.insert(self);
    }
}

/// That of one call, in all its attempts.
#[derive(Clone)]
pub(in crate::soap::extensions) struct MessageId(String);

impl MessageId {
    pub(in crate::soap::extensions) fn new() -> Self {
        Self(Uuid::new_v4().urn().to_string())
    }

    /// Refuses a reply that says that it answers another request.
    pub(in crate::soap::extensions) fn check_reply(
        &self,
        text: &str,
        limits: &Limits,
    ) -> xml::Result<()> {
        const REPLY: &str = "http://www.w3.org/2005/08/addressing/reply";
        const UNSPECIFIED: &str = "http://www.w3.org/2005/08/addressing/unspecified";
        let mut blocks = Blocks::of(text, limits, |_| false)?;
        while let Some(local) = blocks.enter()? {
            let reader = &mut blocks.reader;
            let is_reply = reader.attribute("", "RelationshipType").is_none_or(|it| it == REPLY);
            if local != "RelatesTo" || reader.namespace() != Some(NAMESPACE) || !is_reply {
                reader.skip()?;
                continue;
            }
            let id = reader.text()?;
            if ![&self.0, UNSPECIFIED, ""].contains(&id.trim_ascii()) {
                let id = quoted(&id);
                return Err(xml::Error::new(format_args!("it relates to another request, {id}")));
            }
        }
        Ok(())
    }
}
