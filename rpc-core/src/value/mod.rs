//! A value whose shape is known only at run time.

pub(crate) mod described;
mod serde_impls;

use std::ops::Index;

use bytes::Bytes;
use indexmap::IndexMap;
pub use serde_impls::marker;

/// The members of a [`Value::Struct`], in the order in which they came.
pub type Members = IndexMap<String, Value>;

/// Any value of any self-describing codec.
///
/// JSON has no dates and no bytes, so there they are `{"$dateTime": "…"}` and `{"$base64": "…"}`.
/// MessagePack spells a date the same way.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Null, nil or `()`.
    #[default]
    Null,
    /// A boolean.
    Bool(bool),
    /// An integer.
    Int(i128),
    /// A floating-point number.
    Float(f64),
    /// Text.
    String(String),
    /// Binary data.
    Bytes(Bytes),
    /// A date and time in ISO 8601's extended form, with an offset if it had one.
    DateTime(String),
    /// A list.
    List(Vec<Value>),
    /// A struct, or a map whose keys are all text.
    Struct(Members),
    /// A map with a key that is not text.
    Map(Vec<(Value, Value)>),
}

impl Value {
    /// The member `name` of a struct.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.as_struct()?.get(name)
    }

    /// The boolean, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    /// The integer, if it is one and fits.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(number) = self { (*number).try_into().ok() } else { None }
    }

    /// The floating-point number, if it is one.
    pub fn as_f64(&self) -> Option<f64> {
        if let Self::Float(number) = self { Some(*number) } else { None }
    }

    /// The text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The items, if it is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The members, if it is a struct.
    pub fn as_struct(&self) -> Option<&Members> {
        if let Self::Struct(members) = self { Some(members) } else { None }
    }
}

/// The member of that name, or [`Value::Null`] if there is none.
impl Index<&str> for Value {
    type Output = Value;

    fn index(&self, name: &str) -> &Value {
        self.get(name).unwrap_or(&Value::Null)
    }
}

/// The item at that place, or [`Value::Null`] if there is none.
impl Index<usize> for Value {
    type Output = Value;

    fn index(&self, index: usize) -> &Value {
        self.as_list().and_then(|items| items.get(index)).unwrap_or(&Value::Null)
    }
}

macro_rules! from {
    ($($variant:ident: $($ty:ty),*;)*) => {$($(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

from! {
    Bool: bool;
    Int: i8, i16, i32, i64, i128, u16, u32, u64;
    Float: f32, f64;
    String: &str, String;
    Bytes: Bytes, Vec<u8>;
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// Collects names and values into a struct.
impl<K: Into<String>, V: Into<Value>> FromIterator<(K, V)> for Value {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        Self::Struct(members.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}
