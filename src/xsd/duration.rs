//! `xs:duration`.

use std::cmp::Ordering;

use jiff::{SignedDuration, Span};

use super::ValueError;
use super::calendar::{DAY, days};
use super::text::{Cursor, lexical, nanoseconds};

/// The months from which XML Schema measures a duration to order it (part 2, 3.2.6.2).
const STARTS: [(i128, i128); 4] = [(1696, 9), (1697, 2), (1903, 3), (1903, 7)];

/// An `xs:duration`: `P1Y2M3DT4H5M6.5S`.
///
/// `P1D` equals `PT24H`. Months differ in length, so `P1M` and `P30D` are not ordered. jiff's types
/// keep nine digits of a second's fraction.
#[derive(Clone)]
pub struct Duration(Box<str>);

lexical!(Duration, "a duration, such as P1DT2H");

struct Parts<'a> {
    sign: i8,
    /// Years, months, days, hours, minutes and seconds.
    counts: [u64; 6],
    fraction: &'a str,
}

impl<'a> Parts<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let mut rest = Cursor(text);
        let sign = if rest.take('-') { -1 } else { 1 };
        let mut parts = Self { sign, counts: [0; 6], fraction: "" };
        rest.expect('P')?;
        for (index, unit) in ['Y', 'M', 'D', 'H', 'M', 'S'].into_iter().enumerate() {
            if unit == 'H' && !rest.take('T') {
                break;
            }
            let mut ahead = rest;
            let count = ahead.digits();
            let fraction = if unit == 'S' { ahead.fraction()? } else { "" };
            if ahead.take(unit) {
                (parts.counts[index], parts.fraction, rest) =
                    (count.parse().ok()?, fraction, ahead);
            }
        }
        rest.end().filter(|()| !text.ends_with(['P', 'T'])).map(|()| parts)
    }
}

impl Duration {
    fn read(text: &str) -> Option<Self> {
        Parts::read(text).map(|_| Self(text.into()))
    }

    fn parts(&self) -> Parts<'_> {
        Parts::read(&self.0).expect("the text is valid")
    }

    /// The sign, which is 0 for zero, and the months, seconds and fraction without it.
    fn key(&self) -> (i8, i128, i128, &str) {
        let Parts { sign, counts, fraction } = self.parts();
        let [years, months, days, hours, minutes, seconds] = counts.map(i128::from);
        let sign = if counts == [0; 6] && fraction.is_empty() { 0 } else { sign };
        (sign, years * 12 + months, days * DAY + hours * 3600 + minutes * 60 + seconds, fraction)
    }

    /// How far it reaches from the first day of a month.
    fn length_from(&self, (year, month): (i128, i128)) -> Option<(i128, &str)> {
        let (sign, months, seconds, fraction) = self.key();
        let first_day = |later: i128| {
            let month = month - 1 + later;
            days(year + month.div_euclid(12), (month.rem_euclid(12) + 1).try_into().ok()?, 1)
        };
        let days = first_day(i128::from(sign) * months)? - first_day(0)?;
        Some((days.abs() * DAY + seconds, fraction))
    }

    /// The same units as a span.
    ///
    /// # Errors
    ///
    /// If one is beyond jiff's range.
    pub fn to_span(&self) -> Result<Span, ValueError> {
        let Parts { sign, counts, fraction } = self.parts();
        let [years, months, days, hours, minutes, seconds] =
            counts.map(|count| i64::try_from(count).unwrap_or(i64::MAX));
        let span = || {
            let date = Span::new().try_years(years)?.try_months(months)?.try_days(days)?;
            let time = date.try_hours(hours)?.try_minutes(minutes)?.try_seconds(seconds)?;
            time.try_nanoseconds(nanoseconds(fraction))?.checked_mul(sign.into())
        };
        span().map_err(|_| self.too_long())
    }

    /// The exact length, with days of 24 hours.
    ///
    /// # Errors
    ///
    /// If it has years or months, or is beyond jiff's range.
    pub fn to_signed_duration(&self) -> Result<SignedDuration, ValueError> {
        let (sign, 0, seconds, fraction) = self.key() else {
            return Err(ValueError::new(&self.0, "has months, which have no fixed length"));
        };
        let seconds = seconds.try_into().map_err(|_| self.too_long())?;
        Ok(SignedDuration::new(seconds, nanoseconds(fraction)) * i32::from(sign))
    }

    fn too_long(&self) -> ValueError {
        ValueError::new(&self.0, "is too long for jiff")
    }
}

impl Default for Duration {
    fn default() -> Self {
        SignedDuration::ZERO.into()
    }
}

impl PartialOrd for Duration {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let (sign, other_sign) = (self.key().0, other.key().0);
        if sign != other_sign || self == other {
            return Some(sign.cmp(&other_sign));
        }
        let orders = STARTS.map(|start| self.length_from(start).cmp(&other.length_from(start)));
        let is_certain = orders.iter().all(|order| order.is_ne() && *order == orders[0]);
        is_certain.then(|| if sign < 0 { orders[0].reverse() } else { orders[0] })
    }
}

impl From<SignedDuration> for Duration {
    fn from(duration: SignedDuration) -> Self {
        Self(duration.to_string().into())
    }
}

impl From<std::time::Duration> for Duration {
    fn from(duration: std::time::Duration) -> Self {
        let seconds = format!("{}.{:09}", duration.as_secs(), duration.subsec_nanos());
        Self(format!("PT{}S", seconds.trim_end_matches('0').trim_end_matches('.')).into())
    }
}

/// XML Schema has no weeks, so they become days. It fails if that makes too many.
impl TryFrom<Span> for Duration {
    type Error = ValueError;

    fn try_from(span: Span) -> Result<Self, ValueError> {
        let days = i64::from(span.get_weeks()) * 7 + i64::from(span.get_days());
        let in_days = span.weeks(0).try_days(days);
        in_days.map_err(|cause| ValueError::new(&span.to_string(), cause))?.to_string().parse()
    }
}
