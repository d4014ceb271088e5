//! `dateTime.iso8601`, which has no zone and no fraction, and the dates of Rust, which have both.
//!
//! A date with no zone is taken for UTC. A fraction or another offset is written after the
//! standard's form, as ISO 8601 allows, since leaving it out would change the value.

use farcall_core::schema::Text;

use crate::xml::{Error, Result, quoted};

/// The kind of date that a type stands for, or that a private type of chrono's displays.
pub(super) fn kind_of(rust_type: &str) -> Text {
    let path = rust_type.split('<').next().unwrap_or_default();
    match path.split_once("::") {
        Some(("jiff", rest)) if rest.ends_with("::Timestamp") => Text::Timestamp,
        Some(("jiff", rest)) if rest.ends_with("::DateTime") => Text::LocalDateTime,
        Some(("chrono", rest)) if rest.starts_with("datetime::") => Text::Timestamp,
        Some(("chrono", rest)) if rest.starts_with("naive::datetime::") => Text::LocalDateTime,
        _ => Text::Plain,
    }
}

/// A date and time, as the digits that it was written with.
pub(super) struct DateTime<'a> {
    /// From the year to the second.
    parts: [&'a str; 6],
    fraction: &'a str,
    zone: Zone<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Zone<'a> {
    Unstated,
    Utc,
    Offset { sign: char, hours: &'a str, minutes: &'a str },
}

/// Takes `count` digits, after `separator` if it is there, that make at most `most`.
fn digits<'a>(rest: &mut &'a str, separator: &str, count: usize, most: u16) -> Option<&'a str> {
    let (digits, after) = rest.strip_prefix(separator).unwrap_or(rest).split_at_checked(count)?;
    *rest = after;
    let fits = digits.bytes().all(|b| b.is_ascii_digit()) && digits.parse::<u16>().ok()? <= most;
    fits.then_some(digits)
}

impl<'a> DateTime<'a> {
    /// Reads ISO 8601 with or without its separators, in any mix.
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let invalid = || Error::new(format_args!("{} is not a date and time", quoted(text)));
        Self::parse_parts(text.trim_ascii()).ok_or_else(invalid)
    }

    fn parse_parts(mut text: &'a str) -> Option<Self> {
        let rest = &mut text;
        let (year, month) = (digits(rest, "", 4, 9999)?, digits(rest, "-", 2, 12)?);
        let day = digits(rest, "-", 2, 31)?;
        *rest = rest.strip_prefix(['T', 't', ' '])?;
        let (hour, minute) = (digits(rest, "", 2, 24)?, digits(rest, ":", 2, 59)?);
        let parts = [year, month, day, hour, minute, digits(rest, ":", 2, 60)?];
        let mut fraction = "";
        if let Some(after) = rest.strip_prefix(['.', ',']) {
            (fraction, *rest) =
                after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        }
        let mut zone = rest.chars();
        let zone = match (zone.next(), &mut zone.as_str()) {
            (None, _) => Zone::Unstated,
            (Some('Z' | 'z'), &mut "") => Zone::Utc,
            (Some(sign @ ('+' | '-')), rest) => {
                let hours = digits(rest, "", 2, 25)?;
                let minutes = if rest.is_empty() { "00" } else { digits(rest, ":", 2, 59)? };
                rest.is_empty().then_some(Zone::Offset { sign, hours, minutes })?
            }
            _ => return None,
        };
        Some(Self { parts, fraction, zone })
    }

    /// Leaves UTC unsaid, for a reader whose type will take it for that.
    pub(super) fn with_utc_implied(mut self) -> Self {
        if matches!(self.zone, Zone::Utc | Zone::Offset { hours: "00", minutes: "00", .. }) {
            self.zone = Zone::Unstated;
        }
        self
    }

    /// `19980717T14:08:55`.
    pub(super) fn to_wire(&self) -> String {
        self.spell("")
    }

    /// The text that a Rust type of this kind reads. jiff would drop what its type has no room for.
    pub(super) fn to_text(&self, kind: Text) -> Result<String> {
        let mut text = self.spell("-");
        match kind {
            // jiff's civil types refuse `Z`, and read this.
            Text::Timestamp if self.zone == Zone::Unstated => text.push_str("+00:00"),
            // XML-RPC has no date without a time, so midnight stands for one.
            Text::Date if text.ends_with("T00:00:00") => text.truncate("1998-07-17".len()),
            Text::LocalDateTime if self.zone == Zone::Unstated => {}
            Text::Date | Text::Time | Text::LocalDateTime => {
                return Err(Error::new(format_args!("{text} says more than a {kind:?} can hold")));
            }
            _ => {}
        }
        Ok(text)
    }

    fn spell(&self, dash: &str) -> String {
        let [year, month, day, hour, minute, second] = self.parts;
        let point = if self.fraction.is_empty() { "" } else { "." };
        let mut text = [
            year,
            dash,
            month,
            dash,
            day,
            "T",
            hour,
            ":",
            minute,
            ":",
            second,
            point,
            self.fraction,
        ]
        .concat();
        match self.zone {
            Zone::Unstated => {}
            Zone::Utc => text.push('Z'),
            Zone::Offset { sign, hours, minutes } => {
                text.push(sign);
                text.extend([hours, ":", minutes]);
            }
        }
        text
    }
}
