//! The XML of each shape of type. That every value comes back is tested with the other codecs.

use std::collections::BTreeMap;

use farcall::Builtin;
use jiff::civil::{Date, DateTime, Time};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Figure {
    Dot,
    Line(i8, Option<i8>),
    Box { side: u8 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Shapes {
    rows: Vec<Vec<u16>>,
    gaps: Vec<Option<bool>>,
    maybe: Option<Vec<String>>,
    by_id: BTreeMap<u8, Vec<u8>>,
    figures: Vec<Figure>,
    #[serde(rename = "2 a")]
    odd: u128,
    #[serde(default = "five")]
    limit: Option<u8>,
}

fn five() -> Option<u8> {
    Some(5)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Times {
    at: Option<jiff::Timestamp>,
    local: Option<DateTime>,
    date: Option<Date>,
    old: Option<chrono::NaiveDate>,
    time: Option<Time>,
}

#[farcall::service]
trait Mirror {
    async fn shapes(&self, it: Shapes) -> Shapes {
        it
    }
    async fn times(&self, it: Times) -> Times {
        it
    }
    async fn span(&self, it: jiff::Span) -> String {
        it.to_string()
    }
}

impl Mirror for () {}

fn mirror() -> farcall::Router {
    farcall::Router::builder().service(MirrorServer::new(())).build().unwrap()
}

#[tokio::test]
async fn each_shape_has_the_xml_that_the_manual_gives() {
    let shapes = Shapes {
        rows: vec![vec![1], vec![]],
        gaps: vec![None, Some(true)],
        maybe: Some(vec![]),
        by_id: [(1, vec![0, 1, 2])].into(),
        figures: vec![Figure::Dot, Figure::Line(-1, None), Figure::Box { side: 2 }],
        odd: u128::MAX,
        limit: None,
    };
    let xml = concat!(
        "<rows><unsignedShort>1</unsignedShort></rows><rows></rows>",
        r#"<gaps xsi:nil="true"/><gaps>true</gaps><maybe></maybe>"#,
        "<by_id><entry><key>1</key><value>AAEC</value></entry></by_id>",
        "<figures><Dot/></figures>",
        r#"<figures><Line><item1>-1</item1><item2 xsi:nil="true"/></Line></figures>"#,
        "<figures><Box><side>2</side></Box></figures>",
        "<_x0032__x0020_a>340282366920938463463374607431768211455</_x0032__x0020_a>",
        r#"<limit xsi:nil="true"/>"#,
    );
    let server =
        Scripted::replying(&format!("<shapesResponse><return>{xml}</return></shapesResponse>"));
    assert_eq!(server.client::<MirrorClient>().shapes(shapes.clone()).await.unwrap(), shapes);
    assert_eq!(between(&server.request(), "<it>", "</it>"), xml);

    let bare = "<shapes><it><by_id/><_x0032__x0020_a>0</_x0032__x0020_a></it></shapes>";
    assert_contains(text(&post(&mirror(), bare).await), "<limit>5</limit>");
}

#[tokio::test]
async fn dates_are_read_and_written_as_xml_schema_has_them() {
    for (field, sent, returned) in [
        ("at", " 2023-12-31T24:00:00.000+01:00\n", "2023-12-31T23:00:00Z"),
        ("local", "2024-02-28T24:00:00", "2024-02-29T00:00:00"),
        ("date", "2024-02-29+02:00", "2024-02-29"),
        ("date", "-0044-03-15", "-0044-03-15"),
        ("old", "12024-02-29Z", "12024-02-29"),
        ("time", "24:00:00", "00:00:00"),
    ] {
        let reply =
            post(&mirror(), &format!("<times><it><{field}>{sent}</{field}></it></times>")).await;
        assert_contains(text(&reply), &format!("<return><{field}>{returned}</{field}></return>"));
    }
    let mirror: MirrorClient = client(&mirror(), Builtin::Soap11);
    assert_eq!(mirror.span("-P1Y2W3DT4H".parse().unwrap()).await.unwrap(), "-P1Y17DT4H");
}

#[tokio::test]
async fn a_zone_is_neither_dropped_nor_made_up() {
    for (field, sent) in [
        ("at", "2024-02-29T12:00:00"),
        ("local", "2024-02-29T12:00:00+02:00"),
        ("time", "12:00:00Z"),
        ("at", ""),
    ] {
        let reply =
            post(&mirror(), &format!("<times><it><{field}>{sent}</{field}></it></times>")).await;
        assert_contains(text(&reply), &format!("at `it.{field}`"));
    }
}
