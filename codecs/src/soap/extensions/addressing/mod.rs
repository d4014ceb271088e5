//! WS-Addressing 1.0, with each reply on the connection of its request.

mod client;
mod server;

use farcall_core::schema::{Method, Schema};

pub use self::client::Addressing;
pub(super) use self::client::MessageId;
pub(in crate::soap) use self::server::Asked;
use super::RawXml;
use crate::xml::{self, Reader, Result};

const NAMESPACE: &str = "http://www.w3.org/2005/08/addressing";
const ANONYMOUS: &str = "http://www.w3.org/2005/08/addressing/anonymous";
/// The blocks that a message has at most one of.
const SINGLE_BLOCKS: [&str; 6] = ["Action", "To", "From", "ReplyTo", "FaultTo", "MessageID"];

pub(in crate::soap) fn is_block(namespace: &str, local: &str) -> bool {
    namespace == NAMESPACE && (local == "RelatesTo" || SINGLE_BLOCKS.contains(&local))
}

pub(in crate::soap) fn request_action(schema: &Schema, method: &Method) -> String {
    match &method.xml.request_action {
        Some(action) => action.clone(),
        None if !method.xml.action.is_empty() => method.xml.action.clone(),
        None => default_action(schema, method, if method.oneway { "" } else { "Request" }),
    }
}

fn reply_action(schema: &Schema, method: &Method) -> String {
    method.xml.reply_action.clone().unwrap_or_else(|| default_action(schema, method, "Response"))
}

/// The pattern for WSDL 1.1 in WS-Addressing Metadata, section 4.4.4.
fn default_action(schema: &Schema, method: &Method, suffix: &str) -> String {
    let namespace = &schema.xml.namespace;
    let is_urn = namespace.get(..4).is_some_and(|scheme| scheme.eq_ignore_ascii_case("urn:"));
    let delimiter = if is_urn { ':' } else { '/' };
    let namespace = namespace.strip_suffix('/').filter(|_| !is_urn).unwrap_or(namespace);
    format!("{namespace}{delimiter}{}{delimiter}{}{suffix}", schema.name, method.name)
}

/// Writes the block `local` around what `content` writes.
fn write_block<T>(out: &mut Vec<u8>, local: &str, content: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    out.extend(format!("<wsa:{local} xmlns:wsa=\"{NAMESPACE}\">").bytes());
    let written = content(out);
    out.extend(format!("</wsa:{local}>").bytes());
    written
}

/// An endpoint reference.
#[derive(Clone, Debug, Default)]
struct Reference {
    address: Option<String>,
    /// As the header blocks that they become.
    parameters: Vec<RawXml>,
}

impl Reference {
    /// Reads the one that `reader` has entered.
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let mut reference = Self::default();
        while let Some(local) = reader.child()? {
            match local {
                "Address" => reference.address = Some(reader.text()?.trim_ascii().into()),
                "ReferenceParameters" if reference.parameters.is_empty() => {
                    reference.parameters = read_parameters(reader)?;
                }
                _ => reader.skip()?,
            }
        }
        Ok(reference)
    }

    fn write_parameters(&self, out: &mut Vec<u8>) {
        self.parameters.iter().for_each(|it| out.extend_from_slice(it.as_str().as_bytes()));
    }
}

/// A server copies them for any caller, so they are kept small.
fn read_parameters(reader: &mut Reader<'_>) -> Result<Vec<RawXml>> {
    const MOST_PARAMETERS: usize = 64;
    const MOST_BYTES: usize = 64 << 10;
    let mut ahead = reader.clone();
    ahead.skip()?;
    if ahead.position() - reader.position() > MOST_BYTES {
        let message = format_args!("the reference parameters are over {MOST_BYTES} bytes");
        return Err(xml::Error::over_a_limit(message));
    }
    RawXml::children(reader, MOST_PARAMETERS, take_parameter)
}

fn take_parameter(reader: &mut Reader<'_>) -> Result<RawXml> {
    const MARK: &str = "IsReferenceParameter";
    // The element may well have a prefix `wsa` of its own.
    let mark = format!(" xmlns:wsaMark=\"{NAMESPACE}\" wsaMark:{MARK}=\"true\"");
    let is_marked = reader.attribute(NAMESPACE, MARK).is_some();
    RawXml::take(reader, if is_marked { "" } else { &mark })
}
