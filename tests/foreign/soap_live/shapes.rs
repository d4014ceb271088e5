//! The Rust types that XML Schema has no word for, which a peer's tools must still take.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date, time};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Shapes {
    figures: Vec<Figure>,
    stock: BTreeMap<String, u8>,
    pair: (i16, String),
    grid: Vec<Vec<u32>>,
    /// Not of numbers: wsdl2h makes those a plain array, which cannot hold a nil.
    gaps: Vec<Option<String>>,
    maybe: Option<Vec<i32>>,
    tree: Tree,
    clock: (Time, SignedDuration),
    local: Option<DateTime>,
    odd: Odd,
}

#[derive(Debug, Serialize, Deserialize)]
enum Figure {
    Point,
    Circle(f32),
    Line(i8, i8),
    Square { side: u16 },
}

#[derive(Debug, Serialize, Deserialize)]
struct Tree {
    leaf: char,
    branches: Vec<Tree>,
}

/// Names that are keywords elsewhere, or no names in XML.
#[derive(Debug, Serialize, Deserialize)]
struct Odd {
    class: bool,
    #[serde(rename = "2 words")]
    words: i32,
    size: Size,
}

#[derive(Debug, Serialize, Deserialize)]
enum Size {
    #[serde(rename = "x-small")]
    Small,
    #[serde(rename = "2 XL")]
    Large,
}

impl Shapes {
    pub(super) fn example() -> Self {
        use Figure::{Circle, Line, Point, Square};
        let tree = |leaf, branches| Tree { leaf, branches };
        Self {
            figures: vec![Circle(1.5), Point, Line(-128, 127), Square { side: u16::MAX }],
            stock: [("a key".into(), 255), ("é".into(), 0)].into(),
            pair: (-1, "b".into()),
            grid: vec![vec![1, u32::MAX], vec![], vec![3]],
            gaps: vec![Some("a".into()), None],
            maybe: Some(vec![]),
            tree: tree('a', vec![tree('ß', vec![tree('c', vec![])])]),
            clock: (time(23, 59, 1, 0), SignedDuration::from_secs(3661)),
            local: Some(date(2024, 2, 29).at(12, 0, 0, 0)),
            odd: Odd { class: true, words: 2, size: Size::Large },
        }
    }

    pub(super) fn report(&self) -> Vec<String> {
        let serde_json::Value::Object(fields) = serde_json::to_value(self).unwrap() else {
            unreachable!("it is a struct");
        };
        fields.iter().map(|(name, value)| format!("{name}={value}")).collect()
    }
}
