//! XML that is sent and read as it is.

use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use farcall_core::client::Client;
use farcall_core::codec::{Codec, Message, Part};
use farcall_core::schema::QName;
use farcall_core::{Code, Error, IntoHeader, Limits};
use http::Extensions;

use crate::soap::envelope;
use crate::xml::{self, Reader};

/// Each element that is taken out of a message gets copies of its ancestors' namespaces. Together
/// they may grow by this much, beyond doubling.
const MOST_GROWTH: usize = 1 << 20;
/// Finding those namespaces takes time for each element of a Header or a Body.
const MOST_ELEMENTS: usize = 1000;

/// One well-formed element. As a header it is a block that is sent as it is.
///
/// It declares its own namespaces, but for `soap:`, which is the envelope's. `Debug` shows only its
/// name.
#[derive(Clone, PartialEq, Eq)]
pub struct RawXml {
    name: QName,
    text: Arc<str>,
}

impl RawXml {
    /// The root element of `document`, without any declaration or comment around it.
    ///
    /// # Errors
    ///
    /// Unless `document` is one well-formed element with no DTD.
    pub fn new(document: &str) -> Result<Self, Error> {
        let read = || {
            let mut reader = root_of(document)?;
            let element = Self::take(&mut reader, "")?;
            reader.finish().map(|()| element)
        };
        read().map_err(invalid)
    }

    /// The element's name.
    pub fn name(&self) -> &QName {
        &self.name
    }

    /// The element, from its start tag to its end tag.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Leaves the element that `reader` has just entered. The copy also gets `attributes`.
    pub(super) fn take(reader: &mut Reader<'_>, attributes: &str) -> xml::Result<Self> {
        let name = QName::new(reader.namespace().unwrap_or_default(), reader.local_name());
        Ok(Self { name, text: reader.outer_xml(attributes)?.into() })
    }

    /// Leaves the current element, and gives what `take` makes of each of its children, which may
    /// be `most`.
    pub(super) fn children(
        reader: &mut Reader<'_>,
        most: usize,
        take: impl Fn(&mut Reader<'_>) -> xml::Result<Self>,
    ) -> xml::Result<Vec<Self>> {
        let (start, mut children, mut bytes) = (reader.position(), Vec::new(), 0);
        while reader.child()?.is_some() {
            if children.len() == most {
                return Err(xml::Error::over_a_limit(format_args!("over {most} raw elements")));
            }
            let child = take(reader)?;
            bytes += child.text.len();
            if bytes > 2 * (reader.position() - start) + MOST_GROWTH {
                return Err(xml::Error::over_a_limit("too many elements inherit namespaces"));
            }
            children.push(child);
        }
        Ok(children)
    }
}

/// A reader that has entered the root of a document that is the user's own.
pub(super) fn root_of(document: &str) -> xml::Result<Reader<'_>> {
    let mut reader = Reader::new(document.trim_start_matches('\u{FEFF}'), &Limits::default());
    reader.root().map(|_| reader)
}

pub(super) fn invalid(cause: xml::Error) -> Error {
    Error::not_run(Code::InvalidArgument, format!("cannot read the XML: {cause}"))
}

impl fmt::Display for RawXml {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for RawXml {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawXml").field("name", &self.name).finish_non_exhaustive()
    }
}

#[derive(Clone, Default)]
struct RawBlocks(Vec<RawXml>);

/// It is sent after those that were added before, also those of the same name.
impl IntoHeader for RawXml {
    const LABEL: &'static str = "of raw XML";

    fn add_to(self, extensions: &mut Extensions) {
        extensions.get_or_insert_default::<RawBlocks>().0.push(self);
    }
}

pub(super) fn write_blocks(extensions: &Extensions, out: &mut Vec<u8>) {
    for block in extensions.get().iter().flat_map(|RawBlocks(blocks)| blocks) {
        out.extend_from_slice(block.text.as_bytes());
    }
}

/// An extension of a call or of a reply: the elements to send as its Body, in place of the
/// arguments or the result.
#[derive(Clone, Debug)]
pub struct RawBody(pub Vec<RawXml>);

#[inline]
pub(in crate::soap) fn raw_body(message: &Message<'_>) -> Option<String> {
    let RawBody(elements) = message.extensions.get().filter(|_| message.part != Part::Error)?;
    Some(elements.iter().map(RawXml::as_str).collect())
}

/// A call whose reply is kept as it is, with its action.
#[derive(Clone)]
pub(super) struct RawCall(pub(super) String);

impl IntoHeader for RawCall {
    const LABEL: &'static str = "and the Body of a raw call";

    fn add_to(self, extensions: &mut Extensions) {
        extensions.insert(self);
    }
}

/// Sends `body` as the content of a SOAP Body, with the client's headers and settings.
///
/// # Errors
///
/// As any call does. A fault is an error with [`fault`](farcall_core::ErrorDetails::fault).
pub async fn call_raw<C: Codec>(
    client: &Client<C>,
    action: &str,
    body: impl IntoIterator<Item = RawXml>,
) -> Result<RawMessage, Error> {
    let body = RawBody(body.into_iter().collect());
    let call = client.call::<()>("raw", ()).header(RawCall(action.into())).extension(body);
    let mut reply = call.with_reply().await?;
    reply.extensions.remove().ok_or_else(|| Error::internal("the codec has kept no raw reply"))
}

/// A whole envelope that has arrived, in UTF-8 and with any MTOM parts in place as base64.
///
/// [`call_raw`] gives one. It is also in the extensions of a handler's context and of a call's reply
/// if the message has a Header. `Debug` leaves out its content.
#[derive(Clone)]
pub struct RawMessage {
    bytes: Bytes,
    pub(super) limits: Limits,
}

impl RawMessage {
    /// The message in `envelope`, such as the body of a SOAP request in a server's layer.
    pub fn new(envelope: Bytes, limits: &Limits) -> Self {
        Self { bytes: envelope, limits: *limits }
    }

    /// All of the message.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The header blocks, whatever their roles.
    ///
    /// # Errors
    ///
    /// If the message is not a well-formed envelope.
    pub fn headers(&self) -> Result<Vec<RawXml>, Error> {
        self.children_of("Header").map_err(invalid)
    }

    /// The elements in the Body.
    ///
    /// # Errors
    ///
    /// If the message is not a well-formed envelope.
    pub fn body(&self) -> Result<Vec<RawXml>, Error> {
        self.children_of("Body").map_err(invalid)
    }

    pub(super) fn text(&self) -> xml::Result<&str> {
        str::from_utf8(&self.bytes).map_err(xml::Error::new)
    }

    fn children_of(&self, part: &str) -> xml::Result<Vec<RawXml>> {
        let (mut reader, version) = envelope::enter(self.text()?, &self.limits)?;
        version.ok_or_else(|| xml::Error::new(envelope::UNKNOWN_VERSION))?;
        while let Some(local) = reader.child()? {
            if local == part {
                let take = |reader: &mut Reader<'_>| RawXml::take(reader, "");
                return RawXml::children(&mut reader, MOST_ELEMENTS, take);
            }
            reader.skip()?;
        }
        Ok(Vec::new())
    }
}

impl fmt::Debug for RawMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawMessage").field("bytes", &self.bytes.len()).finish_non_exhaustive()
    }
}
