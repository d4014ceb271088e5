//! What the types that keep their text have in common.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{self, Deserializer, Visitor};

/// A text is not a value of its type, or a value does not fit another type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueError(String);

impl ValueError {
    pub(super) fn new(value: &str, problem: impl fmt::Display) -> Self {
        let shown: String = value.chars().take(64).collect();
        Self(format!("{shown:?} {problem}"))
    }
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ValueError {}

/// Implements all that follows from a type's valid text, its `read` and its `key`.
macro_rules! lexical {
    ($ty:ident, $expected:literal) => {
        impl $ty {
            /// The text, as XML Schema spells it.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::str::FromStr for $ty {
            type Err = $crate::xsd::ValueError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::read(text.trim_ascii())
                    .ok_or_else(|| Self::Err::new(text, concat!("is not ", $expected)))
            }
        }

        impl std::fmt::Display for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }

        impl std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }

        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.key() == other.key()
            }
        }

        impl Eq for $ty {}

        impl std::hash::Hash for $ty {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.key().hash(state);
            }
        }

        impl serde::Serialize for $ty {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.0)
            }
        }

        impl<'de> serde::Deserialize<'de> for $ty {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::xsd::text::deserialize(deserializer, $expected)
            }
        }
    };
}
pub(super) use lexical;

pub(super) fn deserialize<'de, T: FromStr<Err = ValueError>, D: Deserializer<'de>>(
    deserializer: D,
    expected: &'static str,
) -> Result<T, D::Error> {
    struct Parser<T>(&'static str, PhantomData<T>);

    impl<T: FromStr<Err = ValueError>> Visitor<'_> for Parser<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(self.0)
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }
    }

    deserializer.deserialize_str(Parser(expected, PhantomData))
}

/// The part of a text that is yet to be read.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a str);

impl<'a> Cursor<'a> {
    /// Passes `wanted` if that comes next.
    pub(super) fn take(&mut self, wanted: char) -> bool {
        self.0.strip_prefix(wanted).map(|rest| self.0 = rest).is_some()
    }

    pub(super) fn expect(&mut self, wanted: char) -> Option<()> {
        self.take(wanted).then_some(())
    }

    /// Passes a sign if there is one, and tells whether it is a minus.
    pub(super) fn sign(&mut self) -> bool {
        !self.take('+') && self.take('-')
    }

    pub(super) fn digits(&mut self) -> &'a str {
        let count = self.0.bytes().take_while(u8::is_ascii_digit).count();
        let digits;
        (digits, self.0) = self.0.split_at(count);
        digits
    }

    pub(super) fn two_digits(&mut self) -> Option<i8> {
        Some(self.digits()).filter(|digits| digits.len() == 2)?.parse().ok()
    }

    /// The digits after a point, less trailing zeros, so that they compare as text.
    pub(super) fn fraction(&mut self) -> Option<&'a str> {
        if !self.take('.') {
            return Some("");
        }
        Some(self.digits()).filter(|it| !it.is_empty()).map(|it| it.trim_end_matches('0'))
    }

    pub(super) fn end(self) -> Option<()> {
        self.0.is_empty().then_some(())
    }
}

/// The first nine digits of the fraction of a second.
pub(super) fn nanoseconds(fraction: &str) -> i32 {
    let digits = fraction.bytes().chain(std::iter::repeat(b'0')).take(9);
    digits.fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0'))
}
