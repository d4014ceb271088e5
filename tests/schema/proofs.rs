//! Which types bincode is trusted with.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::{NonZeroI64, NonZeroU8};
use std::ops::{Bound, Range};
use std::time::{Duration, SystemTime};

use serde::de::{DeserializeOwned, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::fingerprint;
use crate::traces::{Sku, Touchy};

#[track_caller]
fn proved<T: Serialize + DeserializeOwned>() {
    fingerprint::<T>().unwrap();
}

#[track_caller]
fn unproved<T: Serialize + DeserializeOwned>(reason: &str) {
    assert_eq!(fingerprint::<T>(), Err(reason.to_owned()));
}

fn as_text<S: Serializer>(number: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(number)
}

#[test]
fn common_types() {
    use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};
    use jiff::civil;

    proved::<((), bool, char, f32, f64, i128, u128, usize, String, std::path::PathBuf)>();
    proved::<(DateTime<Utc>, DateTime<FixedOffset>, NaiveDate, NaiveDateTime, NaiveTime)>();
    proved::<(chrono::Weekday, chrono::Month, chrono::TimeDelta)>();
    proved::<(jiff::Timestamp, jiff::ZonedDateTime, jiff::Span, jiff::SignedDuration)>();
    proved::<(civil::DateTime, civil::Date, civil::Time, civil::ISOWeekDate)>();
    proved::<(time::OffsetDateTime, time::Date, time::Time, time::Duration)>();
    proved::<(uuid::Uuid, IpAddr, Ipv6Addr, SocketAddr, Duration, SystemTime)>();
    proved::<(NonZeroU8, NonZeroI64, Range<u8>, Bound<u8>, Result<(), String>)>();
    proved::<(farcall::Bytes, Vec<u8>, BTreeSet<u8>, [u8; 32], [String; 0], std::ffi::CString)>();
    proved::<HashMap<(uuid::Uuid, bool), BTreeMap<String, Vec<Option<Option<u8>>>>>>();
}

#[test]
fn attributes_that_hold_both_ways() {
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    struct Line {
        #[serde(alias = "code", alias = "article")]
        item_code: String,
        #[serde(skip)]
        cache: u8,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        kinds: Vec<Kind>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        urgent: bool,
        #[serde(with = "chrono::serde::ts_milliseconds_option")]
        when: Option<chrono::DateTime<chrono::Utc>>,
    }
    #[derive(Serialize, Deserialize)]
    enum Kind {
        #[serde(alias = "Basic")]
        Plain,
        Parts(Box<Kind>, Vec<Line>),
        #[serde(skip)]
        Local,
    }
    proved::<Line>();
}

#[test]
fn a_type_that_checks_its_fields_against_each_other() {
    #[derive(Serialize, Deserialize)]
    #[serde(try_from = "(u8, u8)")]
    struct Span(u8, u8);

    impl TryFrom<(u8, u8)> for Span {
        type Error = &'static str;

        fn try_from((start, end): (u8, u8)) -> Result<Self, Self::Error> {
            if start < end { Ok(Self(start, end)) } else { Err("empty") }
        }
    }
    proved::<Vec<Span>>();
}

#[test]
fn types_that_hide_their_shape() {
    #[derive(Serialize, Deserialize)]
    struct Order {
        prices: Vec<rust_decimal::Decimal>,
    }
    #[derive(Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "t", content = "c")]
    enum Adjacent {
        One(u8),
    }
    let needs_names = |what| format!("{what} needs a format that describes its values");
    unproved::<Order>(&needs_names("`Decimal` in `Order.prices`"));
    unproved::<Flat>(&needs_names("`Flat`"));
    unproved::<Vec<Adjacent>>(&needs_names("`Adjacent`"));
    unproved::<farcall::Value>(&needs_names("`Value`"));
    unproved::<Vec<serde_json::Value>>(&needs_names("`Value`"));
}

#[test]
fn types_without_a_test_value() {
    unproved::<Vec<Sku>>("`Sku` takes none of the test values");
    unproved::<(Touchy, u8)>("`Touchy` takes none of the test values");
}

#[test]
fn a_skipped_variant_shifts_those_after_it() {
    #[derive(Serialize, Deserialize)]
    enum State {
        Open,
        #[serde(skip)]
        Local,
        Paid,
        Refunded,
    }
    #[derive(Serialize, Deserialize)]
    enum Unwritten {
        Fine,
        #[serde(skip_serializing)]
        Secret,
    }
    unproved::<Option<Vec<State>>>("`State` would not read its variant `Paid` as such");
    unproved::<Unwritten>(
        "`Unwritten` cannot be written: the enum variant Unwritten::Secret cannot be serialized",
    );
}

#[test]
fn one_sided_attributes() {
    macro_rules! with {
        ($($attribute:tt)*) => {{
            #[derive(Serialize, Deserialize)]
            struct Row {
                before: u32,
                #[serde($($attribute)*)]
                odd: u32,
                after: u32,
            }
            fingerprint::<BTreeMap<u8, Option<Row>>>().unwrap_err()
        }};
    }
    let other_fields = "`Row` does not write the fields that it reads, in their order";
    assert_eq!(with!(skip_serializing), other_fields);
    assert_eq!(with!(skip_deserializing), other_fields);
    assert_eq!(with!(rename(serialize = "even")), other_fields);
    let other_form = "`u32` in `Row.odd` is not written in the form in which it is read";
    assert_eq!(with!(serialize_with = "as_text"), other_form);

    fn is_one(number: &u32) -> bool {
        *number == 1
    }
    fn is_small(number: &u32) -> bool {
        *number < 1000
    }
    assert_eq!(with!(serialize_with = "as_text", skip_serializing_if = "is_one"), other_form);
    assert_eq!(
        with!(serialize_with = "as_text", skip_serializing_if = "is_small"),
        "`u32` in `Row.odd` is written for none of the test values"
    );
}

/// Serde tells a format of a named field that is skipped, but of no other.
#[test]
fn an_unnamed_field_that_may_be_skipped() {
    fn is_default<T: Default + PartialEq>(value: &T) -> bool {
        *value == T::default()
    }
    #[derive(Serialize, Deserialize)]
    struct Pair<T: Default + PartialEq>(u8, #[serde(skip_serializing_if = "is_default")] T);

    let reasons = [
        fingerprint::<Pair<u32>>(),
        fingerprint::<Pair<String>>(),
        fingerprint::<Pair<Option<u8>>>(),
        fingerprint::<Pair<Duration>>(),
    ];
    for reason in reasons {
        assert!(reason.unwrap_err().ends_with(">` is not written in the form in which it is read"));
    }
}

#[test]
fn a_struct_that_writes_a_tag() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    struct Tagged {
        name: String,
    }
    unproved::<Tagged>("`Tagged` does not write the fields that it reads, in their order");
}

#[test]
fn a_visitor_that_reads_equal_types_in_another_order() {
    #[derive(Serialize)]
    struct Swapped(u8, u8);

    impl<'de> Deserialize<'de> for Swapped {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_tuple(2, Self(0, 0))
        }
    }

    impl<'de> Visitor<'de> for Swapped {
        type Value = Self;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("two bytes")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
            let (second, first) = (items.next_element()?, items.next_element()?);
            Ok(Self(first.unwrap_or_default(), second.unwrap_or_default()))
        }
    }
    unproved::<Swapped>("`Swapped` does not read back the value that it wrote");
}

#[test]
fn a_verdict_does_not_depend_on_the_methods_before_it() {
    #[derive(Serialize, Deserialize)]
    enum Sound {
        Leaf(u8),
        Pair(Box<Sound>, Box<Sound>),
    }
    #[derive(Serialize, Deserialize)]
    enum Shifted {
        First,
        Second,
        #[serde(skip)]
        Local,
        Last,
    }
    #[farcall::service]
    trait Mixed {
        async fn behind_no_value(&self) -> (Sound, Shifted, Sku);
        async fn sound(&self) -> Vec<Sound>;
        async fn shifted(&self) -> (Sound, Shifted);
        async fn shifted_again(&self) -> Vec<Shifted>;
    }
    let alone = [
        fingerprint::<(Sound, Shifted, Sku)>(),
        fingerprint::<Vec<Sound>>(),
        fingerprint::<(Sound, Shifted)>(),
        fingerprint::<Vec<Shifted>>(),
    ];
    assert_eq!(alone.each_ref().map(Result::is_ok), [false, true, false, false]);
    let together = MixedServer::schema().methods.iter().map(|method| method.fingerprint.clone());
    assert_eq!(together.collect::<Vec<_>>(), alone);
}
