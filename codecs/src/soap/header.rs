//! Header blocks: whom they are for, whether they must be understood, and their values.

use std::sync::Arc;

use bytes::Bytes;
use farcall_core::Limits;
use farcall_core::codec::{HeaderBlock, HeaderSeed, Message, ReceivedHeaders};
use farcall_core::schema::{QName, Schema};

use super::de::Decoder;
use super::mapping::{Mapping, Member, escape_name};
use super::ser::{Encoder, Style};
use super::{Soap, envelope, lexical};
use crate::xml::{self, Error, Reader, Result};

/// The roles that every final receiver plays, beside having none named.
const OWN_ROLES: [&str; 3] = [
    "http://schemas.xmlsoap.org/soap/actor/next",
    "http://www.w3.org/2003/05/soap-envelope/role/next",
    "http://www.w3.org/2003/05/soap-envelope/role/ultimateReceiver",
];

/// A fault names no more blocks than this.
const MOST_NAMED: usize = 16;

fn role_attribute(version: Soap) -> &'static str {
    if version == Soap::V11 { "actor" } else { "role" }
}

/// The mapping that has a block, and the block's element. It is the service's if that declares it.
fn declaring(
    service: &Arc<Mapping>,
    namespace: &str,
    name: &str,
    own_schema: impl FnOnce() -> Arc<Schema>,
) -> (Arc<Mapping>, Member) {
    if let Some(element) = service.header(namespace, &escape_name(name)) {
        return (Arc::clone(service), element.clone());
    }
    let own = Arc::clone(Mapping::of(&own_schema()));
    let element = own.headers[0].clone();
    (own, element)
}

pub(super) fn write_blocks(version: Soap, message: &Message<'_>, out: &mut Vec<u8>) -> Result<()> {
    for block in HeaderBlock::all_in(message.extensions) {
        let own_schema = || (block.schema)(message.schema.xml.qualified);
        let (mapping, mut element) =
            declaring(Mapping::of(message.schema), block.namespace, block.name, own_schema);
        if block.must_understand {
            let yes = if version == Soap::V11 { "1" } else { "true" };
            element.open += &format!(" soap:mustUnderstand=\"{yes}\"");
        }
        if let Some(role) = block.role {
            let (name, role) = (role_attribute(version), xml::attribute_lossy(role));
            element.open += &format!(" soap:{name}=\"{role}\"");
        }
        Encoder::new(out, &mapping, Style::Described)
            .encoded(version.encoding_of(message))
            .element(&element, block)
            .map_err(|cause| Error::new(format_args!("in the header {}: {cause}", block.name)))?;
    }
    Ok(())
}

/// The blocks of a message that are meant for this node.
pub(super) struct Blocks<'a, F> {
    pub(super) reader: Reader<'a>,
    version: Soap,
    plays: F,
}

impl<'a, F: Fn(&str) -> bool> Blocks<'a, F> {
    /// Those of `text`, which has a Header, for a node that also `plays` roles of its own.
    pub(super) fn of(text: &'a str, limits: &Limits, plays: F) -> Result<Self> {
        let (mut reader, version) = envelope::enter(text, limits)?;
        reader.expect("Header")?;
        Ok(Self { reader, version: version.unwrap_or(Soap::V11), plays })
    }

    /// Enters the next block, which the caller then leaves.
    pub(super) fn enter(&mut self) -> Result<Option<&'a str>> {
        while let Some(local) = self.reader.child()? {
            let role =
                self.attribute(role_attribute(self.version)).unwrap_or_default().trim_ascii();
            if role.is_empty() || OWN_ROLES.contains(&role) || (self.plays)(role) {
                return Ok(Some(local));
            }
            self.reader.skip()?;
        }
        Ok(None)
    }

    fn attribute(&self, local: &str) -> Option<&str> {
        self.reader.attribute(self.version.namespace(), local)
    }

    /// Whether the block that was entered must be understood.
    pub(super) fn is_mandatory(&self) -> Result<bool> {
        let is_mandatory = self.attribute("mustUnderstand").map_or(Ok(false), lexical::read_bool);
        is_mandatory.map_err(|cause| Error::new(format_args!("in mustUnderstand: {cause}")))
    }

    /// Whether the block that was entered is `local` in `namespace`. PHP can leave that out.
    fn is_at(&self, namespace: &str, local: &str) -> bool {
        self.reader.local_name() == local
            && self.reader.namespace().is_some_and(|found| found == namespace || found.is_empty())
    }
}

/// The mandatory blocks in `text` that none of the `services` declares, and that the codec does not
/// see to itself: `takes` is asked about each, by its namespace and local name.
pub(super) fn not_understood(
    text: &str,
    limits: &Limits,
    services: &[&Mapping],
    mut takes: impl FnMut(&str, &str) -> bool,
) -> Result<Vec<QName>> {
    let plays = |role: &str| services.iter().flat_map(|it| &it.roles).any(|own| own == role);
    let (mut blocks, mut unknown) = (Blocks::of(text, limits, plays)?, Vec::new());
    while let Some(local) = blocks.enter()? {
        let mut declared =
            services.iter().flat_map(|it| it.headers.iter().chain(&it.reply_headers));
        if blocks.is_mandatory()?
            && !takes(blocks.reader.namespace().unwrap_or_default(), local)
            && unknown.len() < MOST_NAMED
            && !declared.any(|header| blocks.is_at(&header.name.namespace, &header.name.local))
        {
            unknown.push(QName::new(blocks.reader.namespace().unwrap_or_default(), local));
        }
        blocks.reader.skip()?;
    }
    Ok(unknown)
}

pub(super) fn describe_not_understood(unknown: &[QName]) -> String {
    let names: Vec<_> = unknown.iter().map(|name| xml::quoted(&name.to_string())).collect();
    format!("a mandatory header is not understood: {}", names.join(", "))
}

/// The blocks of `body`, which is in UTF-8 and has a Header. One is read when it is asked for.
pub(super) fn received(body: Bytes, limits: Limits, mapping: Arc<Mapping>) -> ReceivedHeaders {
    ReceivedHeaders::new(move |seed| {
        Ok(read_block(str::from_utf8(&body)?, &limits, &mapping, seed)?)
    })
}

fn read_block(
    text: &str,
    limits: &Limits,
    mapping: &Arc<Mapping>,
    seed: HeaderSeed<'_>,
) -> Result<()> {
    let (namespace, local) = (seed.namespace, escape_name(seed.name));
    let mut blocks = Blocks::of(text, limits, |role| mapping.roles.iter().any(|own| own == role))?;
    let mut at_block = None;
    while blocks.enter()?.is_some() {
        if blocks.is_at(namespace, &local) && at_block.replace(blocks.reader.clone()).is_some() {
            return Err(Error::new("it is given twice"));
        }
        blocks.reader.skip()?;
    }
    let Some(reader) = at_block else { return Ok(()) };
    let (mapping, element) = declaring(mapping, namespace, seed.name, || (seed.schema)(false));
    let mut decoder = Decoder::new(reader, &mapping);
    let found = decoder.member(&element)?;
    decoder.read(seed, found)
}
