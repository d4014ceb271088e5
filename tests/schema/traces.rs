//! What a trace finds in plain serde types.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::time::Duration;

use farcall::schema::{Schema, SchemaBuilder, Type, TypeId};
use farcall::{Bytes, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

fn traced<T: Serialize + DeserializeOwned>() -> (Schema, TypeId) {
    let mut builder = SchemaBuilder::new("Test", "");
    let result = builder.method("get", "Test.get", "").result::<T>().finish().result;
    (builder.finish(), result)
}

/// The type's fields or variants, with `?` for one that may be left out and `|` before an alias.
fn outline(schema: &Schema, ty: TypeId) -> String {
    let names = |name: &String, aliases: &[String]| {
        [std::slice::from_ref(name), aliases].concat().join("|")
    };
    let parts: Vec<_> = match &schema[ty] {
        Type::Struct(found) => (found.fields.iter())
            .map(|field| {
                let optional = if field.required { "" } else { "?" };
                format!(
                    "{}{optional}: {}",
                    names(&field.name, &field.aliases),
                    schema.spell(field.ty)
                )
            })
            .collect(),
        Type::Enum(found) => (found.variants.iter())
            .map(|variant| {
                let content = variant.content.map(|ty| format!(" = {}", outline(schema, ty)));
                names(&variant.name, &variant.aliases) + &content.unwrap_or_default()
            })
            .collect(),
        _ => return schema.spell(ty),
    };
    format!("{} {{ {} }}", schema.spell(ty), parts.join(", "))
}

#[track_caller]
fn check<T: Serialize + DeserializeOwned>(expected: &str) {
    let (schema, ty) = traced::<T>();
    assert_eq!(outline(&schema, ty), expected);
}

/// Takes no value that a trace could guess.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub(crate) struct Sku(String);

impl TryFrom<String> for Sku {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.starts_with("SKU-") { Ok(Self(text)) } else { Err("not an SKU") }
    }
}

#[test]
fn scalars_and_collections() {
    #[derive(Serialize, Deserialize)]
    struct Marker;
    #[derive(Serialize, Deserialize)]
    struct Pair(i8, String);

    check::<(bool, char, f32, f64, String, (), Marker)>("(bool, char, f32, f64, String, (), ())");
    check::<(i8, i16, i32, i64, i128, isize)>("(i8, i16, i32, i64, i128, i64)");
    check::<(u8, u16, u32, u64, u128, NonZeroU32)>("(u8, u16, u32, u64, u128, u32)");
    check::<Vec<Option<BTreeSet<Box<str>>>>>("Vec<Option<Vec<String>>>");
    check::<HashMap<(u8, bool), Pair>>("Map<(u8, bool), (i8, String)>");
    check::<[u8; 3]>("(u8, u8, u8)");
    check::<Duration>("Duration { secs: u64, nanos: u32 }");
    check::<Result<u8, String>>("Result { Ok = u8, Err = String }");
    check::<IpAddr>("String");
}

#[test]
fn standard_collections_of_u8_are_bytes() {
    check::<(Vec<u8>, Box<[u8]>, VecDeque<u8>, BTreeSet<u8>, Bytes)>(
        "(Bytes, Bytes, Bytes, Bytes, Bytes)",
    );
    check::<(Vec<i8>, Vec<std::num::NonZeroU8>, Vec<Vec<u8>>)>("(Vec<i8>, Vec<u8>, Vec<Bytes>)");
}

#[test]
fn well_known_text() {
    use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};
    use jiff::civil;

    #[derive(Serialize, Deserialize)]
    struct With {
        #[serde(with = "time::serde::rfc3339")]
        standard: time::OffsetDateTime,
        #[serde(with = "time::serde::rfc2822")]
        mail: time::OffsetDateTime,
        #[serde(with = "chrono::serde::ts_seconds")]
        seconds: DateTime<Utc>,
        #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
        also_seconds: jiff::Timestamp,
    }

    let civil = "(Timestamp, LocalDateTime, Date, Time)";
    check::<(jiff::Timestamp, civil::DateTime, civil::Date, civil::Time)>(civil);
    check::<(DateTime<Utc>, NaiveDateTime, NaiveDate, NaiveTime)>(civil);
    check::<Option<DateTime<FixedOffset>>>("Option<Timestamp>");
    check::<(jiff::Span, Option<jiff::SignedDuration>)>("(Duration, Option<Duration>)");
    check::<(uuid::Uuid, rust_decimal::Decimal, jiff::ZonedDateTime)>("(Uuid, Decimal, String)");
    check::<(time::Date, time::Time)>("(Date, Time)");
    check::<With>("With { standard: Timestamp, mail: String, seconds: i64, also_seconds: i64 }");
}

#[test]
fn every_form_of_variant() {
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Shape {
        Dot,
        Circle(f64),
        Line(u8, u16),
        Box { wide: u8, high: Option<u8> },
    }
    check::<Shape>(
        "Shape { dot, circle = f64, line = (u8, u16), box = box { wide: u8, high?: Option<u8> } }",
    );
}

#[test]
fn recursion() {
    #[derive(Serialize, Deserialize)]
    enum Expr {
        Add(Box<Expr>, Box<Expr>, bool),
        List(Vec<Expr>),
        Number(i32),
    }
    #[derive(Serialize, Deserialize)]
    #[serde(transparent)]
    struct Nest(Vec<Nest>);
    #[derive(Serialize, Deserialize)]
    struct Endless(Box<Endless>);

    check::<Expr>("Expr { Add = (Expr, Expr, bool), List = Vec<Expr>, Number = i32 }");
    let (schema, nest) = traced::<Nest>();
    assert_eq!(schema[nest], Type::List(nest));
    let (schema, endless) = traced::<Endless>();
    assert_eq!(schema[endless], Type::Newtype("Endless".into(), endless));
}

#[test]
fn one_node_for_one_type_and_generics_apart() {
    #[derive(Serialize, Deserialize)]
    struct Page<T> {
        items: Vec<T>,
    }
    let mut builder = SchemaBuilder::new("Test", "");
    let (numbers, texts) = (builder.trace::<Page<u32>>(), builder.trace::<Page<String>>());
    let both = builder.trace::<(Box<Page<u32>>, Page<String>)>();
    let schema = builder.finish();
    assert_eq!(schema[both], Type::Tuple(vec![numbers, texts]));
    assert_eq!(outline(&schema, numbers), "Page { items: Vec<u32> }");
    assert_eq!(outline(&schema, texts), "Page { items: Vec<String> }");
    assert_eq!(schema.types.len(), 7);
}

#[test]
fn required_fields() {
    #[derive(Serialize, Deserialize)]
    struct Form {
        #[serde(default)]
        first: u8,
        when: jiff::Timestamp,
        maybe: Option<u8>,
        #[serde(deserialize_with = "Option::deserialize")]
        nullable: Option<u8>,
        #[serde(default)]
        tags: Vec<String>,
        #[serde(skip)]
        cache: u8,
        last: (),
    }
    #[derive(Serialize, Deserialize, Default)]
    #[serde(default)]
    struct Settings {
        size: u8,
    }
    check::<Form>(
        "Form { first?: u8, when: Timestamp, maybe?: Option<u8>, nullable: Option<u8>, \
         tags?: Vec<String>, last: () }",
    );
    check::<Settings>("Settings { size?: u8 }");
}

#[test]
fn optional_parameters() {
    #[farcall::service]
    trait Search {
        async fn find(&self, text: &str, page: Option<u32>, within: Option<&str>);
    }
    let schema = SearchServer::schema();
    assert_eq!(
        outline(schema, schema.methods[0].params),
        "find { text: String, page?: Option<u32>, within?: Option<String> }"
    );
}

#[test]
fn aliases() {
    #[derive(Serialize, Deserialize)]
    enum Colour {
        #[serde(alias = "Crimson", alias = "Scarlet")]
        Red,
        #[serde(rename = "grey", alias = "gray")]
        Grey(u8),
    }
    #[derive(Serialize, Deserialize)]
    struct Paint {
        #[serde(alias = "color", alias = "hue")]
        colour: Colour,
        #[serde(default, alias = "amount")]
        litres: u8,
        #[serde(alias = "code")]
        sku: Sku,
    }
    check::<Colour>("Colour { Red|Crimson|Scarlet, grey|gray = u8 }");
    check::<Paint>("Paint { colour|color|hue: Colour, litres|amount?: u8, sku|code: String }");
}

#[test]
fn types_that_check_their_input() {
    #[derive(Serialize, Deserialize)]
    struct Line {
        sku: Sku,
        count: NonZeroU32,
        note: Option<String>,
    }
    check::<Line>("Line { sku: String, count: u32, note?: Option<String> }");
    check::<BTreeMap<Sku, Line>>("Map<String, Line>");
    check::<[Sku; 2]>("(String, String)");
    // Only a valid item leads to the next.
    check::<(u8, Sku, u8)>("(u8, String, Value)");
}

#[test]
fn only_what_hides_its_shape_is_any() {
    #[derive(Serialize, Deserialize)]
    struct Point {
        x: f64,
        label: String,
    }
    #[derive(Serialize, Deserialize)]
    struct Flat {
        id: u32,
        #[serde(flatten)]
        point: Point,
    }
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u8),
        Point(Point),
    }
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Internal {
        Point(Point),
    }
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "t", content = "c")]
    enum Adjacent {
        Number(u8),
    }
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "t", content = "c", deny_unknown_fields)]
    enum Strict {
        Nothing,
    }
    #[derive(Serialize, Deserialize)]
    struct Outer {
        flat: Flat,
        untagged: Untagged,
        internal: Internal,
        adjacent: Adjacent,
        strict: Strict,
        ours: Value,
        json: serde_json::Value,
        #[serde(default)]
        rest: Vec<Flat>,
    }
    check::<Outer>(
        "Outer { flat: Value, untagged: Value, internal: Value, adjacent: Value, strict: Value, \
         ours: Value, json: Value, rest?: Vec<Value> }",
    );
    check::<(Flat, Internal, Adjacent, Value, u8)>("(Value, Value, Value, Value, u8)");
}

#[derive(Serialize, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Touchy(String);

impl From<String> for Touchy {
    fn from(text: String) -> Self {
        panic!("{text} will not do")
    }
}

#[test]
fn a_conversion_that_panics() {
    #[derive(Serialize, Deserialize)]
    struct Holder {
        touchy: Touchy,
        count: u8,
    }
    check::<Holder>("Holder { touchy: String, count: u8 }");
}

#[test]
fn a_panic_in_a_trace_is_not_printed_and_any_other_is() {
    let run = |test: &str| {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        let output = tests.args(["--exact", test, "--nocapture"]).output().unwrap();
        assert!(String::from_utf8(output.stdout).unwrap().contains("1 passed"));
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(run("traces::a_conversion_that_panics"), "");
    assert!(run("traces::a_panic_after_a_trace").contains("real input will not do"));
}

#[test]
#[should_panic = "real input"]
fn a_panic_after_a_trace() {
    traced::<Touchy>();
    let _ = Touchy::from("real input".to_owned());
}
