//! `dateTime.iso8601` and the types of chrono and jiff.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, Utc};
use farcall::{Builtin, Stub, Value};
use jiff::{Timestamp, civil};
use serde::{Deserialize, Serialize};

use crate::support::*;

const TAG: &str = "dateTime.iso8601";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Times {
    instant: Timestamp,
    civil: civil::DateTime,
    utc: Option<DateTime<Utc>>,
    fixed: Vec<DateTime<FixedOffset>>,
    naive: NaiveDateTime,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Flattened {
    own: Timestamp,
    #[serde(flatten)]
    times: Times,
}

#[farcall::service]
trait Clock {
    async fn times(&self, value: Times) -> Times {
        value
    }

    async fn flattened(&self, value: Flattened) -> Flattened {
        value
    }
}

impl Clock for () {}

fn times(local: &str, offset: &str) -> Times {
    let zoned = format!("{local}{offset}");
    Times {
        instant: zoned.parse().unwrap(),
        civil: local.parse().unwrap(),
        utc: zoned.parse().ok(),
        fixed: vec![zoned.parse().unwrap()],
        naive: local.parse().unwrap(),
    }
}

fn clock(sent: &Sent) -> ClockClient {
    sent.watch(&ClockClient::local(()).with_codec(Builtin::XmlRpc))
}

#[tokio::test]
async fn a_whole_second_in_utc_has_the_specifications_form() {
    let (sent, value) = (Sent::default(), times("1998-07-17T14:08:55", "Z"));
    let dates = |params: String| params.matches(&typed(TAG, "19980717T14:08:55")).count();
    assert_eq!(clock(&sent).times(value.clone()).await.unwrap(), value);
    assert_eq!(dates(sent.params()), 5);
    assert_eq!(dates(write(&value).await.unwrap()), 5, "by name");

    let value = Flattened { own: value.instant, times: value };
    assert_eq!(clock(&sent).flattened(value.clone()).await.unwrap(), value);
    assert_eq!(dates(sent.params()), 5, "all but the naive one");
}

#[tokio::test]
async fn fractions_and_offsets_are_kept() {
    let (sent, value) = (Sent::default(), times("2024-02-29T12:34:56.123456789", "+05:30"));
    let back = clock(&sent).times(value.clone()).await.unwrap();
    assert_eq!((&back, back.fixed[0].offset()), (&value, value.fixed[0].offset()));
    let params = sent.params();
    assert!(params.contains(&typed(TAG, "20240229T07:04:56.123456789")), "{params}");
    assert!(params.contains(&typed(TAG, "20240229T12:34:56.123456789+05:30")), "{params}");

    for own in [Timestamp::now(), Timestamp::MIN, Timestamp::MAX] {
        let value = Flattened { own, times: Times { instant: own, ..value.clone() } };
        assert_eq!(clock(&sent).flattened(value.clone()).await.unwrap(), value);
        assert_eq!(clock(&sent).times(value.times.clone()).await.unwrap(), value.times);
    }
}

#[tokio::test]
async fn every_spelling_gives_the_same_instant() {
    let expected: Timestamp = "1998-07-17T14:08:55Z".parse().unwrap();
    let spellings = [
        typed(TAG, "19980717T14:08:55"),
        typed(TAG, "19980717T140855Z"),
        typed(TAG, "\n 1998-07-17T14:08:55 "),
        typed(TAG, "19980717T16:08:55+0200"),
        typed(TAG, "1998-07-17 09:08:55,000-05"),
        typed("ex:dateTime", "1998-07-17T14:08:55.000+00:00"),
        typed("string", "1998-07-17T14:08:55Z"),
    ];
    for value in spellings {
        assert_eq!(read::<Timestamp>(&value).await.unwrap(), expected, "{value}");
        assert_eq!(read::<DateTime<Utc>>(&value).await.unwrap().timestamp(), expected.as_second());
    }
}

#[tokio::test]
async fn a_dynamic_date_keeps_what_it_says_of_its_zone() {
    for (wire, text) in [
        ("19980717T14:08:55", "1998-07-17T14:08:55"),
        ("19980717T14:08:55Z", "1998-07-17T14:08:55Z"),
        ("00000000T00:00:00.5-01:00", "0000-00-00T00:00:00.5-01:00"),
    ] {
        let value = read::<Value>(&typed(TAG, wire)).await.unwrap();
        assert_eq!(value, Value::DateTime(text.into()));
        assert_eq!(write(value).await.unwrap(), typed(TAG, wire));
        assert_eq!(read::<serde_json::Value>(&typed(TAG, wire)).await.unwrap(), text);
    }
}

#[tokio::test]
async fn only_midnight_is_a_calendar_date() {
    let date = NaiveDate::from_ymd_opt(1998, 7, 17).unwrap();
    assert_eq!(write(date).await.unwrap(), typed("string", "1998-07-17"));
    assert_eq!(read::<NaiveDate>(&typed(TAG, "19980717T00:00:00")).await.unwrap(), date);
    read::<NaiveDate>(&typed(TAG, "19980717T14:08:55")).await.unwrap_err();
    read::<civil::Date>(&typed(TAG, "19980717T14:08:55")).await.unwrap_err();
}

#[tokio::test]
async fn what_is_no_date_is_refused() {
    for text in ["", "19980717", "19981317T14:08:55", "19980717T14:08:55 UTC", "1998é717T14:08:55"]
    {
        read::<Value>(&typed(TAG, text)).await.unwrap_err();
        write(Value::DateTime(text.into())).await.unwrap_err();
    }
    read::<Timestamp>(&typed(TAG, "19980230T14:08:55")).await.unwrap_err();
    read::<civil::DateTime>(&typed(TAG, "19980717T14:08:55+02:00")).await.unwrap_err();
}
