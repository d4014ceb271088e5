//! The text of scalar values, both ways.

use std::borrow::Cow;
use std::fmt::Display;
use std::num::ParseFloatError;
use std::str::FromStr;

use super::date::DateTime;
use crate::xml::{self, Error, Result, quoted};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    Nil,
    Boolean,
    Int,
    Double,
    String,
    DateTime,
    Base64,
}

impl Tag {
    /// The specification's tags, and those of the extensions that Apache, xmlrpc-c and Python read.
    #[inline]
    pub(super) fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "string" | "bigdecimal" => Self::String,
            "int" | "i4" | "i8" | "i1" | "i2" | "biginteger" => Self::Int,
            "double" | "float" => Self::Double,
            "boolean" => Self::Boolean,
            "dateTime.iso8601" | "dateTime" => Self::DateTime,
            "base64" => Self::Base64,
            "nil" => Self::Nil,
            _ => return Err(Error::new(format_args!("XML-RPC has no type {}", quoted(name)))),
        })
    }
}

/// A scalar that has been read. Its text is parsed only if it is wanted.
pub(super) struct Scalar<'a> {
    pub(super) tag: Tag,
    pub(super) text: Cow<'a, str>,
}

impl Scalar<'_> {
    pub(super) const NIL: Self = Self { tag: Tag::Nil, text: Cow::Borrowed("") };

    pub(super) fn nil(&self) -> Result<()> {
        if self.text.trim_ascii().is_empty() { Ok(()) } else { Err(self.invalid("nil")) }
    }

    pub(super) fn boolean(&self) -> Result<bool> {
        match self.text.trim_ascii() {
            "1" | "true" => Ok(true),
            "0" | "false" => Ok(false),
            _ => Err(self.invalid("a boolean")),
        }
    }

    #[inline]
    pub(super) fn integer<N: FromStr>(&self) -> Option<N> {
        self.text.trim_ascii().parse().ok()
    }

    /// Python's `inf` and `nan` are read too, but a number is not rounded to infinity.
    pub(super) fn float<F>(&self) -> Result<F>
    where
        F: FromStr<Err = ParseFloatError> + Into<f64> + Copy,
    {
        let number: F = self.text.trim_ascii().parse().map_err(|_| self.invalid("a number"))?;
        if number.into().is_infinite() && self.text.contains(|c: char| c.is_ascii_digit()) {
            return Err(self.invalid("within the range of its type"));
        }
        Ok(number)
    }

    #[cold]
    pub(super) fn invalid(&self, what: &str) -> Error {
        Error::new(format_args!("{} is not {what}", quoted(&self.text)))
    }
}

macro_rules! write_value {
    ($out:ident, $tag:literal, $write:expr) => {{
        $out.extend_from_slice(concat!("<value><", $tag, ">").as_bytes());
        $write;
        $out.extend_from_slice(concat!("</", $tag, "></value>").as_bytes());
    }};
}

pub(super) const NIL: &str = "<value><nil/></value>";

pub(super) fn write_boolean(out: &mut Vec<u8>, flag: bool) {
    write_value!(out, "boolean", out.push(b'0' + u8::from(flag)));
}

pub(super) fn write_integer(out: &mut Vec<u8>, number: i64) {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(number).as_bytes();
    if i32::try_from(number).is_ok() {
        write_value!(out, "int", out.extend_from_slice(digits));
    } else {
        write_value!(out, "i8", out.extend_from_slice(digits));
    }
}

/// Writes a finite number. The specification has a decimal point, and no exponent.
pub(super) fn write_double(out: &mut Vec<u8>, number: impl zmij::Float + Display + Copy) {
    let mut buffer = zmij::Buffer::new();
    let mut digits = Cow::Borrowed(buffer.format_finite(number));
    if digits.bytes().any(|byte| byte == b'e') {
        let in_full = number.to_string();
        digits = if in_full.contains('.') { in_full } else { in_full + ".0" }.into();
    }
    write_value!(out, "double", out.extend_from_slice(digits.as_bytes()));
}

pub(super) fn write_string(out: &mut Vec<u8>, text: &str) -> Result<()> {
    write_value!(out, "string", xml::write_text(out, text)?);
    Ok(())
}

/// Writes text for people, in which a character that XML cannot carry is spelled out.
pub(super) fn write_prose(out: &mut Vec<u8>, text: &str) {
    write_value!(out, "string", xml::write_text_lossy(out, text));
}

pub(super) fn write_date(out: &mut Vec<u8>, date: &DateTime<'_>) {
    write_value!(out, "dateTime.iso8601", out.extend_from_slice(date.to_wire().as_bytes()));
}

pub(super) fn write_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    write_value!(out, "base64", xml::write_base64(out, bytes));
}
