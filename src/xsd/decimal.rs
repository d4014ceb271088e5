//! `xs:decimal`.

use std::cmp::Ordering;

use super::ValueError;
use super::text::{Cursor, lexical};

/// The largest exponent that is written out. Every `f64` fits.
const MOST_ZEROS: usize = 400;

/// An `xs:decimal` of any length: `19.990`.
///
/// It does no arithmetic: parse [`as_str`](Self::as_str) with the decimal crate of your choice. An
/// exponent, which XML Schema forbids but Java sends (`0E-8`), is read and written out.
#[derive(Clone)]
pub struct Decimal(Box<str>);

lexical!(Decimal, "a decimal number");

/// Whether there is a minus, the digits before and after the point, and what follows.
fn split(text: &str) -> (bool, &str, &str, &str) {
    let mut text = Cursor(text);
    let (is_negative, whole) = (text.sign(), text.digits());
    let fraction = if text.take('.') { text.digits() } else { "" };
    (is_negative, whole, fraction, text.0)
}

impl Decimal {
    fn read(text: &str) -> Option<Self> {
        let (is_negative, whole, fraction, rest) = split(text);
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        if rest.is_empty() {
            return Some(Self(text.into()));
        }
        let exponent: isize = rest.strip_prefix(['e', 'E'])?.parse().ok()?;
        let shift = Some(exponent.unsigned_abs()).filter(|shift| *shift <= MOST_ZEROS)?;
        let (digits, point) = match exponent {
            ..0 => (format!("{}{whole}{fraction}", "0".repeat(shift)), whole.len()),
            _ => (format!("{whole}{fraction:0<shift$}"), whole.len() + shift),
        };
        let (whole, fraction) = digits.split_at(point);
        let sign = if is_negative { "-" } else { "" };
        let point = if fraction.is_empty() { "" } else { "." };
        Some(Self(format!("{sign}{:0>1}{point}{fraction}", whole.trim_start_matches('0')).into()))
    }

    /// Whether it is below zero, and a magnitude that compares as the number's does.
    fn key(&self) -> (bool, (usize, &str, &str)) {
        let (is_negative, whole, fraction, _) = split(&self.0);
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        (is_negative && (whole, fraction) != ("", ""), (whole.len(), whole, fraction))
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        self.0.parse().expect("every decimal is a float's text")
    }
}

impl Default for Decimal {
    fn default() -> Self {
        0.into()
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.key(), other.key()) {
            ((true, ours), (true, theirs)) => theirs.cmp(&ours),
            ((false, ours), (false, theirs)) => ours.cmp(&theirs),
            ((ours, _), (theirs, _)) => theirs.cmp(&ours),
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Decimal {
            fn from(number: $ty) -> Self {
                Self(number.to_string().into())
            }
        }

        /// It fails if there is a fraction, or the number is out of range.
        impl TryFrom<&Decimal> for $ty {
            type Error = ValueError;

            fn try_from(decimal: &Decimal) -> Result<Self, ValueError> {
                let (is_negative, (_, whole, fraction)) = decimal.key();
                let number = format!("{}0{whole}", if is_negative { "-" } else { "" }).parse().ok();
                number.filter(|_| fraction.is_empty()).ok_or_else(|| {
                    ValueError::new(&decimal.0, concat!("does not fit ", stringify!($ty)))
                })
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

macro_rules! floats {
    ($($ty:ty),*) => {$(
        /// The shortest decimal that reads back as the number. It fails unless that is finite.
        impl TryFrom<$ty> for Decimal {
            type Error = ValueError;

            fn try_from(number: $ty) -> Result<Self, ValueError> {
                number.to_string().parse()
            }
        }
    )*};
}

floats!(f32, f64);
