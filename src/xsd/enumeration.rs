//! The text of a generated enumeration.

/// Implements `Display` and `From<&str>` by serde's names, given the variant for any other text.
#[doc(hidden)]
#[macro_export]
macro_rules! enumeration_text {
    ($name:ident::$other:ident) => {
        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                match self {
                    Self::$other(text) => f.pad(text),
                    #[allow(unreachable_patterns)]
                    listed => ::serde::Serialize::serialize(listed, f),
                }
            }
        }

        impl ::std::convert::From<&str> for $name {
            fn from(text: &str) -> Self {
                use ::serde::de::value::{Error, StrDeserializer};
                ::serde::Deserialize::deserialize(StrDeserializer::<Error>::new(text))
                    .unwrap_or_else(|_| Self::$other(text.into()))
            }
        }
    };
}
