//! Types that cover serde's data model, a service that echoes them, and strategies for the values
//! that every codec must carry.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Debug;
use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::time::{Duration, SystemTime};

use farcall::{Bytes, Value};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::num::{f32 as single, f64 as double};
use proptest::option;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde::{Deserialize, Serialize};

#[farcall::service]
pub(crate) trait Echo {
    async fn scalars(&self, value: Scalars) -> Scalars {
        value
    }
    async fn lists(&self, value: Lists) -> Lists {
        value
    }
    async fn maps(&self, value: Maps) -> Maps {
        value
    }
    async fn enums(&self, value: Vec<Shape>) -> Vec<Shape> {
        value
    }
    async fn tagged(&self, value: Tagged) -> Tagged {
        value
    }
    async fn well_known(&self, value: WellKnown) -> WellKnown {
        value
    }
    async fn decimal(&self, value: rust_decimal::Decimal) -> rust_decimal::Decimal {
        value
    }
    async fn tree(&self, value: Tree) -> Tree {
        value
    }
    async fn dynamic(&self, value: Value) -> Value {
        value
    }
    async fn optional_list(
        &self,
        value: Option<Vec<Option<String>>>,
    ) -> Option<Vec<Option<String>>> {
        value
    }
    async fn fail(&self, error: Shape) -> Result<(), Shape> {
        Err(error)
    }
}

pub(crate) struct Mirror;

impl Echo for Mirror {}

/// A runner that makes the same values every time.
pub(crate) fn runner(cases: u32) -> TestRunner {
    let rng_seed = RngSeed::Fixed(2027);
    TestRunner::new(Config { cases, rng_seed, failure_persistence: None, ..Config::default() })
}

/// The first values of `strategy`, for a test that does not shrink.
pub(crate) fn examples<T: Debug>(strategy: impl Strategy<Value = T>, count: u32) -> Vec<T> {
    let mut runner = runner(count);
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// Declares a struct, and a strategy for it from those of its fields.
macro_rules! shape {
    ($strategy:ident -> $name:ident { $($(#[$attr:meta])* $field:ident: $ty:ty = $values:expr,)* }) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub(crate) struct $name {
            $($(#[$attr])* pub(crate) $field: $ty,)*
        }

        prop_compose! {
            pub(crate) fn $strategy()($($field in $values.boxed()),*) -> $name {
                $name { $($field),* }
            }
        }
    };
}

const FEW: std::ops::Range<usize> = 0..3;

/// Any character that XML can hold.
fn letter() -> impl Strategy<Value = char> {
    any::<char>().prop_filter(
        "XML has no such character",
        |letter| matches!(letter, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..),
    )
}

/// Text that looks like markup, like another type, or like nothing.
pub(crate) fn text() -> impl Strategy<Value = String> {
    const ODD: &[&str] = &[
        "",
        " ",
        "  padded\t",
        "\r\n",
        "\r",
        "<a>&amp;</a>",
        "]]>",
        "\"'\\",
        "null",
        "true",
        "007",
        "1e3",
        "{\"Circle\":1}",
        "[1,2]",
        "$dateTime",
        "\u{FEFF}",
        "\u{85}\u{2028}",
        "😀",
    ];
    prop_oneof![
        proptest::sample::select(ODD).prop_map(String::from),
        vec(letter(), 0..12).prop_map(String::from_iter),
    ]
}

/// Any finite number, with both zeros and the subnormals.
fn finite() -> double::Any {
    double::POSITIVE | double::NEGATIVE | double::NORMAL | double::SUBNORMAL | double::ZERO
}

/// Any integer, and often one at an end of its range or near zero.
macro_rules! integer {
    ($ty:ty) => {
        prop_oneof![any::<$ty>(), Just(<$ty>::MIN), Just(<$ty>::MAX), 0..3 as $ty]
    };
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marker;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Id(u64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pair(i8, String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Empty {}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Point {
    x: i16,
    label: String,
}

fn point() -> impl Strategy<Value = Point> {
    (any::<i16>(), text()).prop_map(|(x, label)| Point { x, label })
}

shape!(scalars -> Scalars {
    flag: bool = any::<bool>(),
    small: (i8, u8, i16, u16) = (integer!(i8), integer!(u8), integer!(i16), integer!(u16)),
    medium: (i32, u32) = (integer!(i32), integer!(u32)),
    long: (i64, u64) = (integer!(i64), integer!(u64)),
    wide: (i128, u128) = (integer!(i128), integer!(u128)),
    single: f32 = single::POSITIVE | single::NEGATIVE | single::NORMAL | single::SUBNORMAL | single::ZERO,
    double: f64 = finite(),
    letter: char = letter(),
    text: String = text(),
    optional: Option<String> = option::of(text()),
    unit: () = Just(()),
    marker: Marker = Just(Marker),
    empty: Option<Empty> = option::of(Just(Empty {})),
    id: Id = any::<u64>().prop_map(Id),
    pair: Pair = (any::<i8>(), text()).prop_map(|(number, text)| Pair(number, text)),
    #[serde(rename = "odd name/1")]
    renamed: u8 = any::<u8>(),
    #[serde(default, skip_serializing_if = "Option::is_none")]
    skipped: Option<u8> = option::weighted(0.8, any::<u8>()),
});

// A codec that leaves out an empty list or a `None` would have these defaults read in its place.
fn one_item() -> Vec<u16> {
    vec![1]
}

fn some() -> Option<u16> {
    Some(1)
}

shape!(lists -> Lists {
    texts: Vec<String> = vec(text(), FEW),
    nested: Vec<Vec<Vec<i32>>> = vec(vec(vec(any::<i32>(), FEW), FEW), FEW),
    holes: Vec<Option<String>> = vec(option::of(text()), FEW),
    optional: Option<Vec<u32>> = option::of(vec(any::<u32>(), FEW)),
    optionals: Vec<Option<Vec<bool>>> = vec(option::of(vec(any::<bool>(), FEW)), FEW),
    #[serde(default = "one_item")]
    with_default: Vec<u16> = vec(any::<u16>(), FEW),
    #[serde(default = "some")]
    some_by_default: Option<u16> = any::<Option<u16>>(),
    units: Vec<()> = vec(Just(()), FEW),
    points: VecDeque<Point> = vec(point(), FEW).prop_map(VecDeque::from),
    set: BTreeSet<i64> = btree_set(any::<i64>(), FEW),
    array: [Option<u16>; 3] = any::<[Option<u16>; 3]>(),
    tuple: (Vec<u16>, Vec<u16>, (bool,)) = (vec(any::<u16>(), FEW), vec(any::<u16>(), FEW), any::<(bool,)>()),
    bytes: Bytes = vec(any::<u8>(), 0..80).prop_map(Bytes::from),
    byte_vec: Vec<u8> = vec(any::<u8>(), FEW),
    byte_set: BTreeSet<u8> = btree_set(any::<u8>(), FEW),
    byte_array: [u8; 4] = any::<[u8; 4]>(),
    blobs: Vec<Option<Vec<u8>>> = vec(option::of(vec(any::<u8>(), FEW)), FEW),
});

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Key {
    Plain,
    Named(String),
    At { x: i8 },
}

fn key() -> impl Strategy<Value = Key> {
    prop_oneof![
        Just(Key::Plain),
        text().prop_map(Key::Named),
        any::<i8>().prop_map(|x| Key::At { x })
    ]
}

shape!(maps -> Maps {
    by_text: BTreeMap<String, Option<u8>> = btree_map(text(), any::<Option<u8>>(), FEW),
    by_letter: BTreeMap<char, ()> = btree_map(letter(), Just(()), FEW),
    by_integer: BTreeMap<i64, Vec<u16>> = btree_map(integer!(i64), vec(any::<u16>(), FEW), FEW),
    by_wide: BTreeMap<u128, bool> = btree_map(integer!(u128), any::<bool>(), FEW),
    by_bool: BTreeMap<bool, String> = btree_map(any::<bool>(), text(), FEW),
    by_tuple: BTreeMap<(u8, String), u8> = btree_map((any::<u8>(), text()), any::<u8>(), FEW),
    by_struct: BTreeMap<Point, Point> = btree_map(point(), point(), FEW),
    by_enum: BTreeMap<Key, Key> = btree_map(key(), key(), FEW),
    by_newtype: BTreeMap<Id, u8> = btree_map(any::<u64>().prop_map(Id), any::<u8>(), FEW),
    by_option: BTreeMap<Option<String>, u8> = btree_map(option::of(text()), any::<u8>(), FEW),
    by_bytes: BTreeMap<Vec<u8>, u8> = btree_map(vec(any::<u8>(), FEW), any::<u8>(), FEW),
    by_uuid: BTreeMap<uuid::Uuid, u8> = btree_map(uuid(), any::<u8>(), FEW),
    nested: Option<BTreeMap<u8, BTreeMap<String, u8>>> =
        option::of(btree_map(any::<u8>(), btree_map(text(), any::<u8>(), FEW), FEW)),
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Shape {
    Dot,
    #[serde(rename = "two words", alias = "other")]
    Renamed,
    Circle(f64),
    Void(()),
    Maybe(Option<String>),
    Path(Vec<Point>),
    At(Point),
    Keyed(Key),
    Line(i32, Option<String>),
    Box {
        width: u16,
        tags: Vec<String>,
    },
    Bare {},
}

pub(crate) fn shape() -> impl Strategy<Value = Shape> {
    prop_oneof![
        proptest::sample::select(vec![Shape::Dot, Shape::Renamed, Shape::Void(()), Shape::Bare {}]),
        finite().prop_map(Shape::Circle),
        option::of(text()).prop_map(Shape::Maybe),
        vec(point(), FEW).prop_map(Shape::Path),
        point().prop_map(Shape::At),
        key().prop_map(Shape::Keyed),
        (any::<i32>(), option::of(text())).prop_map(|(x, text)| Shape::Line(x, text)),
        (any::<u16>(), vec(text(), FEW)).prop_map(|(width, tags)| Shape::Box { width, tags }),
    ]
}

shape!(buffered -> Buffered {
    count: i64 = integer!(i64),
    ratio: f64 = finite(),
    note: Option<String> = option::of(text()),
    data: Vec<u8> = vec(any::<u8>(), FEW),
    bytes: Bytes = vec(any::<u8>(), FEW).prop_map(Bytes::from),
    rows: Vec<Vec<bool>> = vec(vec(any::<bool>(), FEW), FEW),
    shape: Shape = shape(),
    uuid: uuid::Uuid = uuid(),
    when: jiff::Timestamp = timestamp(),
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
pub(crate) enum Internal {
    Nothing,
    Whole(Buffered),
    Fields { text: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "t", content = "c")]
pub(crate) enum Adjacent {
    Nothing,
    Whole(Buffered),
    Two(i64, String),
    Fields { key: Key },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Untagged {
    Nothing,
    Flag(bool),
    Number(i64),
    Real(f64),
    Text(String),
    List(Vec<u16>),
    Point(Point),
}

shape!(flat -> Flat {
    id: u32 = any::<u32>(),
    #[serde(flatten)]
    inner: Buffered = buffered(),
    #[serde(flatten)]
    rest: BTreeMap<String, i32> = btree_map(text().prop_map(|name| format!("x-{name}")), any::<i32>(), FEW),
});

shape!(tagged -> Tagged {
    internal: Internal = prop_oneof![
        Just(Internal::Nothing),
        buffered().prop_map(Internal::Whole),
        text().prop_map(|text| Internal::Fields { text }),
    ],
    adjacent: Adjacent = prop_oneof![
        Just(Adjacent::Nothing),
        buffered().prop_map(Adjacent::Whole),
        (any::<i64>(), text()).prop_map(|(number, text)| Adjacent::Two(number, text)),
        key().prop_map(|key| Adjacent::Fields { key }),
    ],
    untagged: Vec<Untagged> = vec(prop_oneof![
        Just(Untagged::Nothing),
        any::<bool>().prop_map(Untagged::Flag),
        integer!(i64).prop_map(Untagged::Number),
        finite().prop_map(Untagged::Real),
        text().prop_map(Untagged::Text),
        vec(any::<u16>(), FEW).prop_map(Untagged::List),
        point().prop_map(Untagged::Point),
    ], FEW),
    flat: Option<Flat> = option::of(flat()),
});

fn uuid() -> impl Strategy<Value = uuid::Uuid> {
    any::<u128>().prop_map(uuid::Uuid::from_u128)
}

/// Seconds and nanoseconds from 1970, in the years 2 to 9892.
fn instant() -> impl Strategy<Value = (i64, u32)> {
    (-62_100_000_000..250_000_000_000_i64, prop_oneof![Just(0), 0..1_000_000_000_u32])
}

fn timestamp() -> impl Strategy<Value = jiff::Timestamp> {
    instant().prop_map(|(seconds, nanos)| jiff::Timestamp::new(seconds, nanos as i32).unwrap())
}

fn civil() -> impl Strategy<Value = jiff::civil::DateTime> {
    timestamp().prop_map(|time| jiff::tz::Offset::UTC.to_datetime(time))
}

fn utc() -> impl Strategy<Value = chrono::DateTime<chrono::Utc>> {
    instant().prop_map(|(seconds, nanos)| chrono::DateTime::from_timestamp(seconds, nanos).unwrap())
}

shape!(well_known -> WellKnown {
    timestamp: jiff::Timestamp = timestamp(),
    civil: (jiff::civil::DateTime, jiff::civil::Date, jiff::civil::Time) =
        civil().prop_map(|time| (time, time.date(), time.time())),
    signed: jiff::SignedDuration = any::<i64>().prop_map(jiff::SignedDuration::from_nanos),
    utc: Option<chrono::DateTime<chrono::Utc>> = option::of(utc()),
    offset: chrono::DateTime<chrono::FixedOffset> = (utc(), -48..=48).prop_map(|(time, quarters)| {
        time.with_timezone(&chrono::FixedOffset::east_opt(quarters * 900).unwrap())
    }),
    naive: (chrono::NaiveDateTime, chrono::NaiveDate, chrono::NaiveTime) =
        utc().prop_map(|time| (time.naive_utc(), time.date_naive(), time.time())),
    uuid: uuid::Uuid = uuid(),
    ip: IpAddr = any::<IpAddr>(),
    socket: SocketAddr = any::<(IpAddr, u16)>().prop_map(SocketAddr::from),
    duration: Duration = any::<Duration>(),
    system_time: SystemTime = any::<u64>().prop_map(|nanos| SystemTime::UNIX_EPOCH + Duration::from_nanos(nanos)),
    positive: NonZeroU32 = any::<NonZeroU32>(),
    result: Result<u8, String> = proptest::result::maybe_ok(any::<u8>(), text()),
});

pub(crate) fn decimal() -> impl Strategy<Value = rust_decimal::Decimal> {
    const MOST: i128 = (1 << 96) - 1;
    (prop_oneof![-MOST..=MOST, -1000..1000_i128], 0..=28_u32)
        .prop_map(|(digits, scale)| rust_decimal::Decimal::from_i128_with_scale(digits, scale))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Tree {
    Pair(Box<Tree>, Box<Tree>),
    Named { children: BTreeMap<String, Tree>, next: Option<Box<Tree>> },
    List(Vec<Tree>),
    Leaf(i32),
}

pub(crate) fn tree() -> impl Strategy<Value = Tree> {
    any::<i32>().prop_map(Tree::Leaf).prop_recursive(4, 24, 3, |tree| {
        let boxed = || tree.clone().prop_map(Box::new);
        prop_oneof![
            (boxed(), boxed()).prop_map(|(left, right)| Tree::Pair(left, right)),
            (btree_map(text(), tree.clone(), FEW), option::of(boxed()))
                .prop_map(|(children, next)| Tree::Named { children, next }),
            vec(tree.clone(), FEW).prop_map(Tree::List),
        ]
    })
}

pub(crate) fn dynamic() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        integer!(i64).prop_map(Value::from),
        finite().prop_map(Value::from),
        text().prop_map(Value::from),
        vec(any::<u8>(), FEW).prop_map(Value::from),
        civil().prop_map(|time| Value::DateTime(time.to_string())),
        timestamp().prop_map(|time| Value::DateTime(time.to_string())),
    ];
    leaf.prop_recursive(3, 16, 3, |value| {
        // A struct whose one member is `$dateTime` is how JSON spells a date.
        let name = text().prop_filter("reserved", |name| name != "$dateTime");
        prop_oneof![
            vec(value.clone(), FEW).prop_map(Value::List),
            btree_map(name, value, FEW).prop_map(Value::from_iter),
        ]
    })
}

pub(crate) fn optional_list() -> impl Strategy<Value = Option<Vec<Option<String>>>> {
    option::of(vec(option::of(text()), FEW))
}
