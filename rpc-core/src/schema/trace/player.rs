//! The deserializer that feeds a [`Sample`] to a type.

use std::any::{TypeId, type_name};
use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::access::{Parts, Variant};
use super::sample::{Kind, Sample};
use crate::schema::Integer;

/// Why a type did not give a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stop {
    Missing(&'static str),
    Duplicate(&'static str),
    NotAmong(&'static [&'static str]),
    Other,
}

impl de::Error for Stop {
    fn custom<T>(_: T) -> Self {
        Self::Other
    }

    fn missing_field(name: &'static str) -> Self {
        Self::Missing(name)
    }

    fn duplicate_field(name: &'static str) -> Self {
        Self::Duplicate(name)
    }

    fn unknown_variant(_: &str, variants: &'static [&'static str]) -> Self {
        Self::NotAmong(variants)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the trace has stopped")
    }
}

impl std::error::Error for Stop {}

/// A seed or a visitor, and the Rust name of what it makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Maker {
    pub(super) id: TypeId,
    pub(super) makes: &'static str,
}

impl Maker {
    pub(super) fn new<M, Value>() -> Self {
        Self { id: typeid::of::<M>(), makes: type_name::<Value>() }
    }
}

/// What a type asked for at a hole. It identifies the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Request {
    pub(super) kind: Kind,
    /// Tells `Page<A>` from `Page<B>`.
    pub(super) visitor: Maker,
    /// Tells a type that checks a `String` from `String`, whose visitor it borrows.
    pub(super) seed: Maker,
}

/// What one run found. It is kept apart from the error, which a type may swallow or replace.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) request: Cell<Option<Request>>,
    pub(super) verdict: Cell<Option<Result<(), Stop>>>,
    /// The type and the discriminant of the name of a field or variant that was read last.
    pub(super) name: Cell<(&'static str, u64)>,
}

#[derive(Clone, Copy)]
pub(super) struct Player<'a> {
    sample: &'a Sample,
    seed: Maker,
    human_readable: bool,
    pub(super) findings: &'a Findings,
}

impl<'a> Player<'a> {
    pub(super) fn new(sample: &'a Sample, human_readable: bool, findings: &'a Findings) -> Self {
        Self { sample, seed: Maker::new::<(), ()>(), human_readable, findings }
    }

    pub(super) fn at(self, sample: &'a Sample) -> Self {
        Self { sample, ..self }
    }

    pub(super) fn feed<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        self.judge(seed.deserialize(self.enter(Maker::new::<S, S::Value>())))
    }

    /// The player for the type that `seed` reads. Its result goes to [`judge`](Self::judge).
    pub(super) fn enter(self, seed: Maker) -> Self {
        let sample = if let Sample::Trial(sample) = self.sample { sample } else { self.sample };
        Self { sample, seed, ..self }
    }

    pub(super) fn judge<T>(self, result: Result<T, Stop>) -> Result<T, Stop> {
        self.end_trial(result.as_ref().err().copied())?;
        result
    }

    fn end_trial(self, refusal: Option<Stop>) -> Result<(), Stop> {
        let Sample::Trial(_) = self.sample else { return Ok(()) };
        self.findings.verdict.set(Some(refusal.map_or(Ok(()), Err)));
        Err(Stop::Other)
    }

    pub(super) fn answer(self, kind: Kind, visitor: Maker) -> Result<&'a Sample, Stop> {
        let Sample::Hole = self.sample else { return Ok(self.sample) };
        self.findings.request.set(Some(Request { kind, visitor, seed: self.seed }));
        Err(Stop::Other)
    }

    fn ask<'de, V: Visitor<'de>>(self, kind: Kind) -> Result<&'a Sample, Stop> {
        self.answer(kind, Maker::new::<V, V::Value>())
    }

    fn visit_items<'de, V: Visitor<'de>>(
        self,
        items: &'a [Sample],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let mut items = Parts::new(self, items);
        let value = visitor.visit_seq(&mut items)?;
        items.end().map(|()| value)
    }
}

/// Each method asks for its kind, and takes only the samples listed.
macro_rules! answers {
    ($this:ident, $visitor:ident; $($method:ident($($argument:tt: $ty:ty),*) $kind:expr => {
        $($sample:pat => $visit:expr),*
    })*) => {$(
        fn $method<V: Visitor<'de>>($this, $($argument: $ty,)* $visitor: V) -> Result<V::Value, Stop> {
            match $this.ask::<V>($kind)? {
                $($sample => $visit,)*
                _ => Err(Stop::Other),
            }
        }
    )*};
}

macro_rules! integers {
    ($($method:ident $visit:ident $kind:ident,)*) => {
        answers! { self, visitor; $($method() Kind::Integer(Integer::$kind) => {
            Sample::Integer(number) => visitor.$visit(narrow(*number)?)
        })*}
    };
}

fn narrow<N: TryFrom<i128>>(number: i128) -> Result<N, Stop> {
    number.try_into().map_err(|_| Stop::Other)
}

/// By serde's custom, a newtype whose name starts with `$` is a signal to formats.
fn newtype(name: &'static str) -> Kind {
    if name.starts_with('$') { Kind::Any } else { Kind::Newtype(name) }
}

impl<'de> Deserializer<'de> for Player<'_> {
    type Error = Stop;

    integers! {
        deserialize_i8 visit_i8 I8, deserialize_i16 visit_i16 I16, deserialize_i32 visit_i32 I32,
        deserialize_i64 visit_i64 I64, deserialize_i128 visit_i128 I128,
        deserialize_u8 visit_u8 U8, deserialize_u16 visit_u16 U16, deserialize_u32 visit_u32 U32,
        deserialize_u64 visit_u64 U64, deserialize_u128 visit_u128 U128,
    }

    answers! { self, visitor;
        deserialize_unit() Kind::Unit => { Sample::Null => visitor.visit_unit() }
        deserialize_unit_struct(_: &'static str) Kind::Unit => { Sample::Null => visitor.visit_unit() }
        deserialize_bool() Kind::Bool => { Sample::Bool(flag) => visitor.visit_bool(*flag) }
        deserialize_f32() Kind::F32 => { Sample::Float(number) => visitor.visit_f32(*number as f32) }
        deserialize_f64() Kind::F64 => { Sample::Float(number) => visitor.visit_f64(*number) }
        deserialize_char() Kind::Char => {
            Sample::Text(text) => visitor.visit_char(text.parse().map_err(|_| Stop::Other)?)
        }
        deserialize_str() Kind::Text => { Sample::Text(text) => visitor.visit_str(text) }
        deserialize_string() Kind::Text => { Sample::Text(text) => visitor.visit_string(text.to_string()) }
        deserialize_bytes() Kind::Bytes => { Sample::Bytes(bytes) => visitor.visit_bytes(bytes) }
        deserialize_byte_buf() Kind::Bytes => { Sample::Bytes(bytes) => visitor.visit_bytes(bytes) }
        deserialize_identifier() Kind::Identifier => {
            Sample::Text(name) => visitor.visit_str(name),
            Sample::Integer(index) => visitor.visit_u64(narrow(*index)?)
        }
        deserialize_option() Kind::Option => {
            Sample::Null => visitor.visit_none(),
            Sample::Inner(value) => {
                let value = self.at(value);
                value.judge(visitor.visit_some(value.enter(Maker::new::<V, V::Value>())))
            }
        }
        deserialize_newtype_struct(name: &'static str) newtype(name) => {
            Sample::Inner(value) => {
                let value = self.at(value);
                value.judge(visitor.visit_newtype_struct(value.enter(Maker::new::<V, V::Value>())))
            }
        }
        deserialize_seq() Kind::List => { Sample::Items(items) => self.visit_items(items, visitor) }
        deserialize_tuple(length: usize) Kind::Tuple(length) => {
            Sample::Items(items) => self.visit_items(items, visitor)
        }
        deserialize_tuple_struct(_: &'static str, length: usize) Kind::Tuple(length) => {
            Sample::Items(items) => self.visit_items(items, visitor)
        }
        deserialize_map() Kind::Map => {
            Sample::Entries(entries) => visitor.visit_map(&mut Parts::new(self, entries))
        }
        deserialize_struct(name: &'static str, fields: &'static [&'static str]) Kind::Struct(name, fields) => {
            Sample::Items(items) => self.visit_items(items, visitor),
            Sample::Entries(entries) => visitor.visit_map(&mut Parts::new(self, entries))
        }
        deserialize_enum(name: &'static str, variants: &'static [&'static str]) Kind::Enum(name, variants) => {
            Sample::Variant(variant) => visitor.visit_enum(Variant::new(self, &variant[0], &variant[1])),
            name @ Sample::Text(_) => visitor.visit_enum(Variant::new(self, name, &Sample::Null))
        }
        deserialize_ignored_any() Kind::Any => { Sample::Null => visitor.visit_unit() }
        deserialize_any() Kind::Any => {
            Sample::Null => visitor.visit_unit(),
            Sample::Bool(flag) => visitor.visit_bool(*flag),
            Sample::Integer(number) => visitor.visit_u64(narrow(*number)?),
            Sample::Text(text) => visitor.visit_str(text),
            Sample::Items(items) => self.visit_items(items, visitor),
            Sample::Entries(entries) => visitor.visit_map(&mut Parts::new(self, entries))
        }
    }

    fn is_human_readable(&self) -> bool {
        self.human_readable
    }
}
