//! Farcall's built-in codecs, each behind the cargo feature of its name.
//!
//! They use only the public traits of `farcall-core`, and do no I/O.

#[cfg(feature = "bincode")]
mod bincode;
mod builtin;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "msgpack")]
mod msgpack;
#[cfg(feature = "xml")]
#[allow(dead_code, unused_imports, reason = "each XML codec uses only a part of it")]
mod xml;

pub use builtin::Builtin;

#[cfg(feature = "bincode")]
pub use self::bincode::Bincode;
#[cfg(feature = "json")]
pub use self::json::Json;
#[cfg(feature = "msgpack")]
pub use self::msgpack::MessagePack;
