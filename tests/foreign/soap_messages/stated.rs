//! Comparing what was read with the JSON that states it.

use farcall::Value;
use serde_json::{Value as Json, json};

/// What the reader knew of the types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Knowledge {
    /// Nothing, so a number may be text, and a list of one just its item.
    NoSchema,
    /// The schema, so every value has its type.
    Schema,
    /// The WSDL, by which an element that is not there has no member.
    Wsdl,
    /// The Rust types, which have no `$type` and whose dates are text.
    Types,
}

/// Panics, naming `path`, unless `found` is the value that `stated` spells.
pub(super) fn check(found: &Value, stated: &Json, knowledge: Knowledge, path: &str) {
    let is_loose = knowledge == Knowledge::NoSchema;
    let fits = match (found, stated) {
        (Value::List(found), Json::Array(stated)) => {
            for (index, (found, stated)) in found.iter().zip(stated).enumerate() {
                check(found, stated, knowledge, &format!("{path}[{index}]"));
            }
            found.len() == stated.len()
        }
        (_, Json::Array(_)) if is_loose => {
            return check(&as_list(found), stated, knowledge, path);
        }
        // What is stated as a list may have a wrapper in the WSDL.
        (Value::Struct(wrapper), Json::Array(_))
            if knowledge == Knowledge::Wsdl && wrapper.len() == 1 =>
        {
            return check(&wrapper[0], stated, knowledge, path);
        }
        (Value::Struct(found), Json::Object(stated)) => {
            for (name, stated) in stated {
                let local = name.rsplit('}').next().unwrap();
                match found.get(local) {
                    Some(found) => check(found, stated, knowledge, &format!("{path}.{name}")),
                    None if is_loose && *stated == json!([]) => {}
                    None if knowledge == Knowledge::Wsdl && stated.is_null() => {}
                    None if knowledge == Knowledge::Types && name == "$type" => {}
                    None => panic!("{path}.{name} is missing ({knowledge:?})"),
                }
            }
            let is_stated =
                |name: &str| stated.keys().any(|it| it.rsplit('}').next() == Some(name));
            found.iter().all(|(name, value)| {
                is_stated(name) || *value == Value::Null || is_loose && name == "$type"
            })
        }
        (_, Json::Object(tagged)) => {
            let (tag, text) = tagged.iter().next().unwrap();
            text.as_str().is_some_and(|text| fits_tagged(found, tag, text, knowledge))
        }
        (Value::String(text), Json::Number(number)) if is_loose => match number.as_i64() {
            Some(number) => text.parse() == Ok(number),
            None => text.parse().ok() == number.as_f64(),
        },
        (Value::String(text), Json::Bool(flag)) if is_loose => text.parse() == Ok(*flag),
        _ => serde_json::to_value(found).unwrap() == *stated,
    };
    assert!(fits, "{path} is {found:?}, not {stated} ({knowledge:?})");
}

/// With no schema, a list is a lone item, or a wrapper around none, one or several.
fn as_list(found: &Value) -> Value {
    match found {
        Value::List(_) => found.clone(),
        Value::String(text) if text.is_empty() => Value::List(Vec::new()),
        Value::Struct(wrapper) if wrapper.len() == 1 => as_list(&wrapper[0]),
        item => Value::List(vec![item.clone()]),
    }
}

fn fits_tagged(found: &Value, tag: &str, stated: &str, knowledge: Knowledge) -> bool {
    let instant = |text: &str| text.parse::<jiff::Timestamp>().unwrap();
    match (tag, found) {
        // Only a schema can say that this text is a time.
        (_, Value::String(text))
            if knowledge == Knowledge::NoSchema && text.contains("24:00:00") =>
        {
            true
        }
        ("$dateTime" | "$datetime", Value::DateTime(text)) => instant(text) == instant(stated),
        ("$dateTime" | "$datetime", Value::String(text)) => {
            matches!(knowledge, Knowledge::NoSchema | Knowledge::Types)
                && instant(text) == instant(stated)
        }
        ("$double", Value::Float(number)) => stated.parse() == Ok(*number),
        ("$double", Value::String(text)) => {
            knowledge == Knowledge::NoSchema && stated.parse::<f64>() == text.parse()
        }
        ("$base64", Value::Bytes(_)) => serde_json::to_value(found).unwrap()[tag] == stated,
        ("$base64", Value::String(text)) => knowledge == Knowledge::NoSchema && text == stated,
        ("$decimal" | "$time", Value::String(text)) => text == stated,
        _ => false,
    }
}
