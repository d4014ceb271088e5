//! The lean derive reads what serde's does, and refuses what that refuses.

macro_rules! types {
    ($module:ident, $derive:path) => {
        mod $module {
            #[derive(Debug, serde::Serialize, $derive)]
            pub(super) struct Order {
                #[serde(rename = "ID")]
                id: u8,
                note: Option<String>,
                #[serde(default)]
                states: Vec<State>,
                #[serde(default, skip_serializing_if = "farcall::xsd::Nillable::is_absent")]
                parent: farcall::xsd::Nillable<Box<Order>>,
            }

            #[derive(Debug, serde::Serialize, $derive)]
            enum State {
                Open,
                #[serde(rename = "paid")]
                Paid(u8),
            }
        }
    };
}

types!(by_serde, serde::Deserialize);
types!(by_lean, farcall::lean::Deserialize);

#[test]
fn both_give_the_same_value_or_the_same_error() {
    for (json, is_valid) in [
        (r#"{"ID": 1}"#, true),
        (r#"{"parent": {"parent": null, "ID": 2}, "new": [1], "note": "a", "ID": 1}"#, true),
        (r#"{"ID": 1, "states": ["Open", {"paid": 3}]}"#, true),
        (r#"{"note": null}"#, false),
        (r#"{"ID": 1, "note": null, "note": "a"}"#, false),
        (r#"{"ID": 1, "states": ["Lost"]}"#, false),
        (r#"{"ID": 1, "states": ["paid"]}"#, false),
        ("7", false),
    ] {
        let lean = serde_json::from_str::<by_lean::Order>(json);
        let serde = serde_json::from_str::<by_serde::Order>(json);
        assert_eq!((lean.is_ok(), format!("{lean:?}")), (is_valid, format!("{serde:?}")));
    }
}
