//! `xs:dateTime`, `xs:date` and `xs:time`.

use std::cmp::Ordering;

use jiff::tz::Offset;
use jiff::{Timestamp, ZonedDateTime, civil};

use super::ValueError;
use super::calendar::{Form, Moment, spell_offset, with_plain_year};
use super::text::lexical;

/// An `xs:dateTime`, with or without a zone: `2024-02-29T12:00:00+01:00`.
///
/// Two are equal if they are the same instant. One with no zone never equals one with a zone, and
/// the two are ordered only if they are more than 14 hours apart. jiff's types keep nine digits of
/// a second's fraction.
#[derive(Clone)]
pub struct DateTime(Box<str>);

/// An `xs:date`, with or without a zone: `2024-02-29`. It compares as its first instant does.
#[derive(Clone)]
pub struct Date(Box<str>);

/// An `xs:time`, with or without a zone: `12:00:00Z`. Times compare as if on one date.
#[derive(Clone)]
pub struct Time(Box<str>);

lexical!(DateTime, "a date and time, such as 2024-02-29T12:00:00Z");
lexical!(Date, "a date, such as 2024-02-29");
lexical!(Time, "a time, such as 12:00:00");

macro_rules! moments {
    ($($ty:ident: $spell:expr),*) => {$(
        impl $ty {
            fn read(text: &str) -> Option<Self> {
                Moment::read(text, Form::$ty).map(|_| Self($spell(text)))
            }

            fn moment(&self) -> Moment<'_> {
                Moment::read(&self.0, Form::$ty).expect("the text is valid")
            }

            fn key(&self) -> (bool, (i128, &str)) {
                self.moment().key()
            }

            /// The zone, if it has one.
            pub fn offset(&self) -> Option<Offset> {
                self.moment().offset()
            }
        }

        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.moment().compare(other.moment())
            }
        }

        /// It has no zone.
        impl From<civil::$ty> for $ty {
            fn from(civil: civil::$ty) -> Self {
                Self($spell(civil.to_string().as_str()))
            }
        }
    )*};
}

moments!(DateTime: with_plain_year, Date: with_plain_year, Time: Box::from);

fn out_of_range(text: &str) -> ValueError {
    ValueError::new(text, "is outside the years -9999 to 9999")
}

impl DateTime {
    /// The present instant, in UTC.
    pub fn now() -> Self {
        Timestamp::now().into()
    }

    /// What the local calendar and clock show, whatever the zone.
    ///
    /// # Errors
    ///
    /// If the year has more than four digits.
    pub fn to_civil(&self) -> Result<civil::DateTime, ValueError> {
        self.moment().civil().ok_or_else(|| out_of_range(&self.0))
    }

    /// The instant, at its fixed offset.
    ///
    /// # Errors
    ///
    /// If it has no zone, or is outside jiff's range.
    pub fn to_zoned(&self) -> Result<ZonedDateTime, ValueError> {
        let offset = self.offset().ok_or_else(|| ValueError::new(&self.0, "has no zone"))?;
        self.to_civil()?.to_zoned_datetime(offset.to_time_zone()).map_err(|_| out_of_range(&self.0))
    }

    /// The instant.
    ///
    /// # Errors
    ///
    /// As [`to_zoned`](Self::to_zoned).
    pub fn to_timestamp(&self) -> Result<Timestamp, ValueError> {
        Ok(self.to_zoned()?.timestamp())
    }
}

impl From<Timestamp> for DateTime {
    fn from(instant: Timestamp) -> Self {
        Self(with_plain_year(&instant.to_string()))
    }
}

/// It keeps the offset, or is in UTC if XML Schema cannot spell that.
impl From<&ZonedDateTime> for DateTime {
    fn from(zoned: &ZonedDateTime) -> Self {
        match spell_offset(zoned.offset()) {
            Some(offset) => Self(with_plain_year(&format!("{}{offset}", zoned.datetime()))),
            None => zoned.timestamp().into(),
        }
    }
}

impl From<ZonedDateTime> for DateTime {
    fn from(zoned: ZonedDateTime) -> Self {
        Self::from(&zoned)
    }
}

impl Date {
    /// The day, whatever the zone.
    ///
    /// # Errors
    ///
    /// If the year has more than four digits.
    pub fn to_civil(&self) -> Result<civil::Date, ValueError> {
        self.moment().civil().map(|civil| civil.date()).ok_or_else(|| out_of_range(&self.0))
    }
}

impl Time {
    /// What the local clock shows, whatever the zone.
    pub fn to_civil(&self) -> civil::Time {
        self.moment().civil().expect("a time is on the first day of 2000").time()
    }
}
