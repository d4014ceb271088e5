//! Values as the program reads and prints them.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use farcall::Value;

use crate::Failure;

/// The arguments of a call: JSON itself, `@FILE`, or `-` for standard input.
pub(crate) fn arguments(given: Option<&str>) -> Result<Value, Failure> {
    let text = match given {
        None => return Ok(Value::Null),
        Some("-" | "@-") => {
            let mut bytes = Vec::new();
            let read = std::io::stdin().read_to_end(&mut bytes);
            read.map_err(|error| {
                Failure::usage(format_args!("cannot read standard input: {error}"))
            })?;
            decode(&bytes)?
        }
        Some(given) => match given.strip_prefix('@') {
            Some(path) => decode(&crate::source::read(path)?)?,
            None => given.to_owned(),
        },
    };
    match serde_json::from_str(&text) {
        Ok(arguments @ (Value::List(_) | Value::Struct(_))) => Ok(arguments),
        Ok(_) => Err(Failure::usage("the arguments must be a JSON array or object, as in [2, 3]")),
        Err(error) => Err(Failure::usage(format_args!("the arguments are not JSON: {error}"))),
    }
}

/// UTF-8, or the UTF-16 with a byte order mark that PowerShell's `>` saves.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, Failure> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => Err(Failure::usage("the JSON is not in UTF-8")),
    }
}

/// Where a schema says what they are, dates and bytes are plain strings.
pub(crate) fn described(value: Value) -> Value {
    spell(value, &|leaf| match leaf {
        Value::DateTime(text) => text.into(),
        Value::Bytes(bytes) => BASE64_STANDARD.encode(bytes).into(),
        other => other,
    })
}

/// Indented JSON, and the end of a line.
pub(crate) fn text(value: &Value) -> String {
    // JSON has no such numbers, and serde_json would print them as null.
    let value = spell(value.clone(), &|leaf| match leaf {
        Value::Float(f64::INFINITY) => "INF".into(),
        Value::Float(f64::NEG_INFINITY) => "-INF".into(),
        Value::Float(number) if number.is_nan() => "NaN".into(),
        other => other,
    });
    serde_json::to_string_pretty(&value).expect("every key is text") + "\n"
}

/// Replaces each leaf, and makes each key text.
fn spell(value: Value, leaf: &impl Fn(Value) -> Value) -> Value {
    match value {
        Value::List(items) => {
            Value::List(items.into_iter().map(|item| spell(item, leaf)).collect())
        }
        Value::Struct(members) => {
            members.into_iter().map(|(name, value)| (name, spell(value, leaf))).collect()
        }
        Value::Map(entries) => {
            let name = |key| match spell(key, leaf) {
                Value::String(name) => name,
                key => serde_json::to_string(&key).expect("every key is text"),
            };
            entries.into_iter().map(|(key, value)| (name(key), spell(value, leaf))).collect()
        }
        other => leaf(other),
    }
}
