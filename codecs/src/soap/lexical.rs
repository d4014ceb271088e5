//! Where the spellings of XML Schema differ from those of Rust's types.

use std::borrow::Cow;
use std::str::FromStr;

use farcall_core::schema::Text;

use crate::xml::{Error, Result, quoted};

#[cold]
pub(super) fn invalid(text: &str, expected: &str) -> Error {
    Error::new(format_args!("expected {expected}, found {}", quoted(text)))
}

#[inline]
pub(super) fn read_bool(text: &str) -> Result<bool> {
    match text.trim_ascii() {
        // Python's own spelling leaks through some stacks.
        "true" | "1" | "True" => Ok(true),
        "false" | "0" | "False" => Ok(false),
        _ => Err(invalid(text, "a boolean")),
    }
}

#[inline]
pub(super) fn read_integer<N: FromStr>(text: &str) -> Result<N> {
    text.trim_ascii().parse().map_err(|_| invalid(text, std::any::type_name::<N>()))
}

/// Rust reads `INF`, zeep's `inf` and node's `Infinity` alike.
#[inline]
pub(super) fn read_float<F: FromStr + Into<f64> + Copy>(text: &str) -> Result<F> {
    let overflows = |number: F| number.into().is_infinite() && text.contains(char::is_numeric);
    let number = text.trim_ascii().parse().ok().filter(|number| !overflows(*number));
    number.ok_or_else(|| invalid(text, std::any::type_name::<F>()))
}

pub(super) fn read_hex(text: &str) -> Result<Vec<u8>> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let byte = |pair: &[u8]| u8::try_from(digit(pair.first()?)? << 4 | digit(pair.get(1)?)?).ok();
    let bytes: Option<_> = text.trim_ascii().as_bytes().chunks(2).map(byte).collect();
    bytes.ok_or_else(|| invalid(text, "hexadecimal bytes"))
}

pub(super) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xF]);
    digits.map(|digit| char::from(b"0123456789ABCDEF"[usize::from(digit)])).collect()
}

pub(super) fn non_finite(number: f64) -> &'static str {
    match number {
        f64::INFINITY => "INF",
        f64::NEG_INFINITY => "-INF",
        _ => "NaN",
    }
}

/// The text of an XML Schema type in ISO 8601, which has no hour 24 and pads a signed year.
pub(super) fn to_iso(kind: Text, text: Cow<'_, str>) -> Cow<'_, str> {
    let year = unusual_year(text.trim_ascii());
    match (kind, year) {
        (Text::Timestamp | Text::LocalDateTime | Text::Date, Some((year, rest))) => {
            without_hour_24(kind, format!("{year:+07}{rest}").into())
        }
        _ => without_hour_24(kind, text),
    }
}

/// The text less the blanks around it, with the end of a day as the start of the next.
pub(super) fn without_hour_24(kind: Text, text: Cow<'_, str>) -> Cow<'_, str> {
    let text = match text {
        Cow::Borrowed(text) => Cow::Borrowed(text.trim_ascii()),
        Cow::Owned(text) => text.trim_ascii().to_owned().into(),
    };
    match kind {
        Text::Time => midnight(&text).map_or(text, Cow::Owned),
        Text::Timestamp | Text::LocalDateTime => next_midnight(&text).map_or(text, Cow::Owned),
        _ => text,
    }
}

/// Fits text in ISO 8601 to a type that has no zone.
pub(super) fn without_zone(kind: Text, mut text: Cow<'_, str>) -> Result<Cow<'_, str>> {
    let zone_bytes = match text.as_bytes() {
        [.., b'0'..=b'9', b'Z'] => 1,
        [.., b'0'..=b'9', b'+' | b'-', _, _, b':', _, _] => 6,
        _ => return Ok(text),
    };
    match kind {
        // JAXB writes one on every date, and the day is the same without it.
        Text::Date => {
            let date_bytes = text.len() - zone_bytes;
            text.to_mut().truncate(date_bytes);
        }
        Text::LocalDateTime | Text::Time => return Err(invalid(&text, "a time with no zone")),
        _ => {}
    }
    Ok(text)
}

/// Text in ISO 8601 as XML Schema has it, with no `+` or padding on a year, and no weeks.
pub(super) fn from_iso(kind: Text, text: &str) -> Cow<'_, str> {
    let changed = match kind {
        Text::Timestamp | Text::LocalDateTime | Text::Date => {
            unusual_year(text).map(|(year, rest)| {
                format!("{}{:04}{rest}", if year < 0 { "-" } else { "" }, year.unsigned_abs())
            })
        }
        Text::Duration => weeks_as_days(text),
        _ => None,
    };
    changed.map_or(text.into(), Cow::Owned)
}

/// A year with a sign or over four digits, and what follows it.
fn unusual_year(text: &str) -> Option<(i32, &str)> {
    let end = text.bytes().skip(1).position(|byte| byte == b'-')? + 1;
    (end > 4).then(|| text[..end].parse().ok().map(|year| (year, &text[end..])))?
}

/// `24:00:00` and its zone as `00:00:00`.
fn midnight(time: &str) -> Option<String> {
    let rest = time.strip_prefix("24:00:00")?;
    let zone = rest.strip_prefix('.').map_or(rest, |fraction| fraction.trim_start_matches('0'));
    (!zone.starts_with(char::is_numeric)).then(|| format!("00:00:00{zone}"))
}

fn next_midnight(text: &str) -> Option<String> {
    let (date, time) = text.split_once('T')?;
    let time = midnight(time)?;
    Some(format!("{}T{time}", date.parse::<jiff::civil::Date>().ok()?.tomorrow().ok()?))
}

fn weeks_as_days(duration: &str) -> Option<String> {
    let (before, after) = duration.split_once('W')?;
    let (larger, weeks) = before.split_at(before.trim_end_matches(char::is_numeric).len());
    let (days, time) = after.split_once('D').unwrap_or(("0", after));
    let days = u64::from(weeks.parse::<u32>().ok()?) * 7 + u64::from(days.parse::<u32>().ok()?);
    Some(format!("{larger}{days}D{time}"))
}
