//! The choice among the built-in codecs, made once for a message.

use farcall_core::BoxError;
use farcall_core::codec::{Codec, Envelope, Message, Seed};
use serde::Serialize;

macro_rules! builtin {
    ($($(#[$doc:meta])* $variant:ident($codec:expr) if $feature:literal,)*) => {
        /// Every codec whose cargo feature is on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Builtin {
            $($(#[$doc])* #[cfg(feature = $feature)] $variant,)*
        }

        #[cfg_attr(not(any($(feature = $feature),*)), expect(unused_variables))]
        impl Codec for Builtin {
            const ALL: &'static [Self] = &[$(#[cfg(feature = $feature)] Self::$variant,)*];

            #[inline]
            fn envelope(self) -> &'static dyn Envelope {
                match self {
                    $(#[cfg(feature = $feature)] Self::$variant => $codec.envelope(),)*
                }
            }

            #[cfg(all(feature = "bincode", feature = "msgpack"))]
            #[inline]
            fn fallback(self) -> Option<Self> {
                (self == Self::Bincode).then_some(Self::MessagePack)
            }

            #[inline]
            fn encode<T: Serialize + ?Sized>(
                self,
                value: &T,
                message: &Message<'_>,
                out: &mut Vec<u8>,
            ) -> Result<(), BoxError> {
                match self {
                    $(#[cfg(feature = $feature)] Self::$variant => $codec.encode(value, message, out),)*
                }
            }

            #[inline]
            fn decode<T>(
                self,
                seed: impl Seed<T>,
                message: &Message<'_>,
                body: &[u8],
            ) -> Result<T, BoxError> {
                match self {
                    $(#[cfg(feature = $feature)] Self::$variant => $codec.decode(seed, message, body),)*
                }
            }
        }
    };
}

builtin! {
    /// `bincode`, with MessagePack as its fallback.
    Bincode(crate::Bincode) if "bincode",
    /// `msgpack`.
    MessagePack(crate::MessagePack) if "msgpack",
    /// `json`.
    Json(crate::Json) if "json",
    /// `jsonrpc`.
    JsonRpc(crate::JsonRpc) if "jsonrpc",
    /// `xmlrpc`.
    XmlRpc(crate::XmlRpc) if "xmlrpc",
    /// `soap11`.
    Soap11(crate::Soap::V11) if "soap",
    /// `soap12`.
    Soap12(crate::Soap::V12) if "soap",
}
