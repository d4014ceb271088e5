//! SOAP encoding: section 5 of SOAP 1.1, and section 3 of SOAP 1.2 part 2.

mod references;

use farcall_core::codec::Message;
pub(super) use references::resolved;

use super::Soap;

/// The namespaces of SOAP encoding, in 1.1 and in 1.2.
pub(super) const ENCODINGS: [&str; 2] =
    ["http://schemas.xmlsoap.org/soap/encoding/", "http://www.w3.org/2003/05/soap-encoding"];
/// The namespace of `rpc:result`.
pub(super) const RPC: &str = "http://www.w3.org/2003/05/soap-rpc";
/// The namespace of the `Map` of Apache SOAP, which Axis and PHP write too.
pub(super) const APACHE: &str = "http://xml.apache.org/xml-soap";

/// Given to a client or a call as an extension, it has the arguments written in SOAP encoding.
///
/// It is for an rpc/encoded service with no WSDL. An imported service needs none, and an encoded
/// message is read without it.
#[derive(Clone, Copy, Debug)]
pub struct SoapEncoding;

impl Soap {
    pub(super) fn encoding_namespace(self) -> &'static str {
        ENCODINGS[usize::from(self == Self::V12)]
    }

    /// This version, if `message` is to be written in its encoding.
    #[inline]
    pub(super) fn encoding_of(self, message: &Message<'_>) -> Option<Self> {
        (message.method.xml.encoded || message.extensions.get::<SoapEncoding>().is_some())
            .then_some(self)
    }
}

/// Whether an `encodingStyle` is SOAP's own, or says that there is none.
pub(super) fn is_known(style: &str) -> bool {
    const NONE: &str = "http://www.w3.org/2003/05/soap-envelope/encoding/none";
    let style = style.trim_ascii();
    ENCODINGS.contains(&style) || matches!(style, "" | NONE)
}
