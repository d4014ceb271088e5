//! Dates, durations, decimals and names.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::HashSet;
use std::fmt::Display;
use std::hash::Hash;
use std::str::FromStr;

use farcall::xsd::{Date, DateTime, Decimal, Duration, QName, Time, ValueError};
use jiff::{SignedDuration, Timestamp, ToSpan, ZonedDateTime, civil};

fn read<T: FromStr<Err = ValueError>>(text: &str) -> T {
    text.parse().unwrap()
}

/// Each takes texts between bars.
fn check_texts<T: FromStr<Err = ValueError> + Display>(valid: &str, invalid: &str) {
    for text in valid.split('|') {
        assert_eq!(read::<T>(&format!(" {text}\n")).to_string(), text);
    }
    for text in invalid.split('|') {
        assert!(text.parse::<T>().is_err(), "{text}");
    }
}

fn check_order<T>(cases: &[(&str, Option<Ordering>, &str)])
where
    T: FromStr<Err = ValueError> + PartialOrd + Eq + Hash,
{
    for &(left, order, right) in cases {
        let (one, other) = (read::<T>(left), read::<T>(right));
        assert_eq!(one.partial_cmp(&other), order, "{left} and {right}");
        assert_eq!(other.partial_cmp(&one), order.map(Ordering::reverse), "{right} and {left}");
        assert_eq!(HashSet::from([one, other]).len() == 1, order == Some(Equal), "{left}, {right}");
    }
}

#[test]
fn a_valid_text_is_kept_and_any_other_refused() {
    check_texts::<DateTime>(
        "2024-02-29T12:00:00.123456789012000-14:00|-0044-03-15T24:00:00|123456-01-01T00:00:00Z",
        "|2023-02-29T12:00:00|2024-02-29|2024-02-29T24:00:00.1|2024-02-29T12:00:00+14:01|2024-02-29T12:00:00.Z",
    );
    check_texts::<Date>("2000-02-29|2024-01-01+05:30", "1900-02-29|24-01-01|2024-1-01|2024-01-01é");
    check_texts::<Time>("00:00:00.50Z|24:00:00", "12:00|12:60:00|12:00:60|25:00:00");
    check_texts::<Duration>("-P1Y2M3DT4H5M6.70S|PT1M|P0D", "P|PT|P1DT|P1W|P1M1Y|PT1.5M|P-1D|PD");
    check_texts::<Decimal>("+001.500|.5|5.|-0", "|.|1,5|NaN|1e|1e999|--1");
    check_texts::<QName>("{urn:a}b|b", "|a:b|{urn:a}|a b");
    for (java, plain) in [("0E-8", "0.00000000"), ("-1.25e+1", "-12.5"), ("1.5E3", "1500")] {
        assert_eq!(read::<Decimal>(java).as_str(), plain);
    }
}

/// The dates and the durations are the examples of XML Schema, part 2, 3.2.6.2 and 3.2.7.4.
#[test]
fn values_compare_by_their_meaning() {
    check_order::<DateTime>(&[
        ("2000-01-15T12:00:00", Some(Less), "2000-01-16T12:00:00Z"),
        ("2000-01-01T12:00:00", None, "1999-12-31T23:00:00Z"),
        ("2000-01-16T12:00:00", None, "2000-01-16T12:00:00Z"),
        ("2000-03-04T23:00:00.0+03:00", Some(Equal), "2000-03-04T20:00:00Z"),
        ("1999-12-31T24:00:00", Some(Equal), "2000-01-01T00:00:00"),
        ("2000-01-01T00:00:00.0000000001", Some(Greater), "2000-01-01T00:00:00"),
    ]);
    check_order::<Duration>(&[
        ("P1Y", Some(Greater), "P364D"),
        ("P1Y", None, "P365D"),
        ("P5M", None, "P153D"),
        ("P5M", Some(Less), "P154D"),
        ("P1D", Some(Equal), "PT24H"),
        ("-P0D", Some(Equal), "PT0.0S"),
        ("-PT1.5S", Some(Less), "-PT1.25S"),
    ]);
    check_order::<Decimal>(&[
        ("1.50", Some(Equal), "+01.5"),
        ("-0", Some(Equal), ".0"),
        ("9.9", Some(Less), "10"),
        ("-9.9", Some(Greater), "-10"),
        ("-1", Some(Less), "0.01"),
    ]);
}

#[test]
fn dates_convert_to_and_from_jiff() {
    let zoned: ZonedDateTime = "1969-07-20T15:17:40.5-05:00[-05:00]".parse().unwrap();
    let landing = DateTime::from(&zoned);
    assert_eq!(landing.as_str(), "1969-07-20T15:17:40.5-05:00");
    assert_eq!(landing.to_zoned().unwrap().to_string(), zoned.to_string());
    assert_eq!(DateTime::from(Timestamp::MAX).to_timestamp(), Ok(Timestamp::MAX));
    assert!(DateTime::from(zoned.datetime()).to_timestamp().is_err());
    assert!(read::<Date>("10000-01-01").to_civil().is_err());
    let ides = Date::from(civil::date(-44, 3, 15));
    assert_eq!((ides.as_str(), ides.to_civil()), ("-0044-03-15", Ok(civil::date(-44, 3, 15))));
    assert_eq!(read::<Time>("09:30:00.25+01:00").to_civil(), civil::time(9, 30, 0, 250_000_000));
}

#[test]
fn durations_and_decimals_convert() {
    let span = Duration::try_from(-(1.month().weeks(2).days(1).milliseconds(1500))).unwrap();
    assert_eq!(span.as_str(), "-P1M15DT1.5S");
    assert_eq!(span.to_span().unwrap().to_string(), span.as_str());
    assert!(span.to_signed_duration().is_err());
    let exact = SignedDuration::from_millis(-90_500);
    assert_eq!(Duration::from(exact).to_signed_duration(), Ok(exact));
    assert_eq!(Duration::from(std::time::Duration::from_secs(10)).as_str(), "PT10S");

    assert_eq!(Decimal::try_from(0.1).unwrap().as_str(), "0.1");
    assert!(Decimal::try_from(f64::INFINITY).is_err());
    assert_eq!(read::<Decimal>("-.25").to_f64(), -0.25);
    assert_eq!(i8::try_from(&read::<Decimal>("-128.00")), Ok(-128));
    assert!(i8::try_from(&Decimal::from(128)).is_err());
    assert!(i8::try_from(&read::<Decimal>("1.5")).is_err());
}
