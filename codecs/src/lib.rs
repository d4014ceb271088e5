//! Farcall's built-in codecs, each behind the cargo feature of its name.
//!
//! They use only the public traits of `farcall-core`, and do no I/O.

#[cfg(feature = "bincode")]
mod bincode;
mod builtin;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "jsonrpc")]
mod jsonrpc;
#[cfg(feature = "msgpack")]
mod msgpack;
#[cfg(any(feature = "jsonrpc", feature = "xmlrpc"))]
mod numbered;
#[cfg(feature = "soap")]
mod soap;
#[cfg(feature = "xml")]
#[cfg_attr(
    not(all(feature = "soap", feature = "xmlrpc")),
    allow(dead_code, unused_imports, reason = "each XML codec uses only a part of it")
)]
mod xml;
#[cfg(feature = "xmlrpc")]
mod xmlrpc;

pub use builtin::Builtin;

#[cfg(feature = "bincode")]
pub use self::bincode::Bincode;
#[cfg(feature = "json")]
pub use self::json::Json;
#[cfg(feature = "jsonrpc")]
pub use self::jsonrpc::JsonRpc;
#[cfg(feature = "msgpack")]
pub use self::msgpack::MessagePack;
#[cfg(any(feature = "jsonrpc", feature = "xmlrpc"))]
pub use self::numbered::batch::Batch;
#[cfg(feature = "soap")]
pub use self::soap::{
    Attributes, Element, Node, Soap, SoapEncoding, extensions as soap_extensions,
    mapping as xml_mapping,
};
#[cfg(feature = "xml")]
pub use self::xml::xml_text;
#[cfg(feature = "xmlrpc")]
pub use self::xmlrpc::XmlRpc;
