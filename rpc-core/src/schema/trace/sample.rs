//! Made-up values, and the kinds of value that a type can ask for.

use std::borrow::Cow;
use std::rc::Rc;

use crate::schema::Integer;

/// A value in serde's data model, or the way to one place in it. Clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Sample {
    /// Note what the type asks for here, and stop.
    Hole,
    /// Note whether the type here takes this value, and stop.
    Trial(Rc<Sample>),
    /// Stands for the half of a map's entry that is never reached.
    Absent,
    /// `()`, `None`, or the content of a unit variant.
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(Cow<'static, str>),
    Bytes(Rc<[u8]>),
    /// `Some`, or a newtype.
    Inner(Rc<Sample>),
    /// A list, a tuple, or a struct by position.
    Items(Rc<[Sample]>),
    /// A map, or a struct by name: keys and values in turn.
    Entries(Rc<[Sample]>),
    /// A variant's name or index, and its content.
    Variant(Rc<[Sample; 2]>),
}

/// Which method of a deserializer a type calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Unit,
    UnitVariant,
    Bool,
    Integer(Integer),
    F32,
    F64,
    Char,
    Text,
    Bytes,
    Option,
    List,
    Tuple(usize),
    Map,
    Newtype(&'static str),
    /// The struct's name, empty for a variant, and the names and aliases of its fields.
    Struct(&'static str, &'static [&'static str]),
    /// The enum's name, and the names and aliases of its variants.
    Enum(&'static str, &'static [&'static str]),
    Identifier,
    Any,
}

pub(super) const RFC_3339: &str = "2001-02-03T04:05:06Z";

/// Text that the types which parse their input are likely to take.
const TEXTS: &[&str] = &[
    "1",
    "a",
    RFC_3339,
    "2001-02-03T04:05:06",
    "2001-02-03T04:05:06+00:00[UTC]",
    "2001-02-03",
    "2001-W05-6",
    "04:05:06",
    "PT1S",
    "1s",
    "Mon",
    "Jan",
    "UTC",
    "01234567-89ab-4def-8123-456789abcdef",
    "192.0.2.1",
    "192.0.2.1:1",
    "192.0.2.0/24",
    "2001:db8::1",
    "[2001:db8::1]:1",
    "name@example.com",
    "https://example.com/",
    "1.0.0",
    "USD",
    "",
];

impl Sample {
    pub(super) fn text(text: &'static str) -> Self {
        Self::Text(text.into())
    }

    pub(super) fn inner(self) -> Self {
        Self::Inner(self.into())
    }

    pub(super) fn trial(self) -> Self {
        Self::Trial(self.into())
    }

    /// Values to try on a type that has no parts.
    pub(super) fn guesses(kind: Kind) -> Vec<Self> {
        match kind {
            Kind::Unit | Kind::UnitVariant => vec![Self::Null],
            Kind::Bool => [true, false].map(Self::Bool).into(),
            Kind::Integer(_) => [1, 2, 0, 100, 200, 2001, -1].map(Self::Integer).into(),
            Kind::F32 | Kind::F64 => [1.0, 0.5, 0.0].map(Self::Float).into(),
            Kind::Char => ["a", "1", "A"].map(Self::text).into(),
            Kind::Text | Kind::Identifier => TEXTS.iter().copied().map(Self::text).collect(),
            Kind::Bytes => {
                let lengths = [1, 16, 4, 8, 12, 20, 32, 64, 0];
                lengths.map(|length| Self::Bytes(vec![1; length].into())).into()
            }
            _ => {
                let plain = [Self::Null, Self::Null.inner(), Self::Integer(1), Self::Bool(true)];
                let empty = [Self::Items([].into()), Self::Entries([].into())];
                plain.into_iter().chain(Self::guesses(Kind::Text)).chain(empty).collect()
            }
        }
    }
}
