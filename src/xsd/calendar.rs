//! Points in time as XML Schema has them: in any year, with any precision, and perhaps in no zone.

use std::cmp::Ordering;

use jiff::tz::Offset;
use jiff::{SignedDuration, civil};

use super::text::{Cursor, nanoseconds};

pub(super) const DAY: i128 = 24 * 60 * 60;
const WIDEST_OFFSET: i32 = 14 * 60 * 60;
const EPOCH: civil::DateTime = civil::date(2000, 1, 1).at(0, 0, 0, 0);

/// The days from 2000-01-01 to a date. The calendar repeats after 400 years, so jiff's are enough.
pub(super) fn days(year: i128, month: i8, day: i8) -> Option<i128> {
    const DAYS_IN_400_YEARS: i128 = 146_097;
    let alike = civil::Date::new(2000 + i16::try_from(year.rem_euclid(400)).ok()?, month, day);
    let within = alike.ok()?.duration_since(EPOCH.date()).as_secs();
    Some((year.div_euclid(400) - 5) * DAYS_IN_400_YEARS + i128::from(within) / DAY)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    DateTime,
    Date,
    Time,
}

#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    /// From the start of 2000, by the local clock.
    seconds: i128,
    fraction: &'a str,
    /// In seconds east of UTC.
    offset: Option<i32>,
}

impl<'a> Moment<'a> {
    pub(super) fn read(text: &'a str, form: Form) -> Option<Self> {
        let mut text = Cursor(text);
        let days = if form == Form::Time { 0 } else { read_date(&mut text)? };
        if form == Form::DateTime {
            text.expect('T')?;
        }
        let (seconds, fraction) = if form == Form::Date { (0, "") } else { read_time(&mut text)? };
        // A time of day has no next day for `24:00:00` to begin.
        let seconds = if form == Form::Time { seconds % DAY } else { days * DAY + seconds };
        let offset = if text.0.is_empty() { None } else { Some(read_offset(text)?) };
        Some(Self { seconds, fraction, offset })
    }

    pub(super) fn key(self) -> (bool, (i128, &'a str)) {
        (self.offset.is_some(), self.in_utc(0))
    }

    /// One with no zone may be in any, so it is ordered only if all of them give the same answer.
    pub(super) fn compare(self, other: Self) -> Option<Ordering> {
        let [east, west] = [WIDEST_OFFSET, -WIDEST_OFFSET]
            .map(|assumed| self.in_utc(assumed).cmp(&other.in_utc(assumed)));
        (east == west).then_some(east)
    }

    fn in_utc(self, assumed: i32) -> (i128, &'a str) {
        (self.seconds - i128::from(self.offset.unwrap_or(assumed)), self.fraction)
    }

    pub(super) fn offset(self) -> Option<Offset> {
        Offset::from_seconds(self.offset?).ok()
    }

    /// `None` for a year that jiff does not have.
    pub(super) fn civil(self) -> Option<civil::DateTime> {
        let since = SignedDuration::new(self.seconds.try_into().ok()?, nanoseconds(self.fraction));
        EPOCH.checked_add(since).ok()
    }
}

/// The zone as XML Schema spells it, if it can.
pub(super) fn spell_offset(offset: Offset) -> Option<String> {
    let (seconds, sign) = (offset.seconds().abs(), if offset.is_negative() { '-' } else { '+' });
    match seconds {
        0 => Some("Z".into()),
        _ if seconds > WIDEST_OFFSET || seconds % 60 != 0 => None,
        _ => Some(format!("{sign}{:02}:{:02}", seconds / 3600, seconds / 60 % 60)),
    }
}

/// A valid text without the `+` and the padding that ISO 8601 gives an unusual year.
pub(super) fn with_plain_year(text: &str) -> Box<str> {
    let mut rest = Cursor(text);
    let sign = if rest.sign() { "-" } else { "" };
    let year = rest.digits();
    match year.len() {
        ..=4 if !text.starts_with('+') => text.into(),
        _ => format!("{sign}{:0>4}{}", year.trim_start_matches('0'), rest.0).into(),
    }
}

fn read_date(text: &mut Cursor<'_>) -> Option<i128> {
    let sign = if text.sign() { -1 } else { 1 };
    let year: i64 = Some(text.digits()).filter(|year| year.len() >= 4)?.parse().ok()?;
    let mut part = || text.expect('-').and_then(|()| text.two_digits());
    days(sign * i128::from(year), part()?, part()?)
}

fn read_time<'a>(text: &mut Cursor<'a>) -> Option<(i128, &'a str)> {
    let minutes = read_hours_and_minutes(text)?;
    text.expect(':')?;
    let second = text.two_digits().filter(|second| *second < 60)?;
    let time = (i128::from(minutes) * 60 + i128::from(second), text.fraction()?);
    (time <= (DAY, "")).then_some(time)
}

fn read_offset(mut text: Cursor<'_>) -> Option<i32> {
    if text.0 == "Z" {
        return Some(0);
    }
    let sign = if text.take('+') { 1 } else { text.expect('-').map(|()| -1)? };
    let seconds = read_hours_and_minutes(&mut text)? * 60;
    text.end().filter(|()| seconds <= WIDEST_OFFSET).map(|()| sign * seconds)
}

/// `hh:mm` in minutes.
fn read_hours_and_minutes(text: &mut Cursor<'_>) -> Option<i32> {
    let hours = text.two_digits()?;
    text.expect(':')?;
    let minutes = text.two_digits().filter(|minutes| *minutes < 60)?;
    Some(i32::from(hours) * 60 + i32::from(minutes))
}
