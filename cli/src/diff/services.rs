//! Comparing services and their methods.

use farcall::schema::{Method, Schema};

use super::types::{Comparison, Way};
use super::{BINCODE, Change, Codecs, EVERY_CODEC, SOAP};

pub(super) fn compare(old: &[Schema], new: &[Schema]) -> Vec<Change> {
    let mut changes = Vec::new();
    for before in old {
        let only_one = (old.len() == 1 && new.len() == 1).then(|| &new[0]);
        match new.iter().find(|after| after.name == before.name).or(only_one) {
            Some(after) => changes.extend(service(before, after)),
            None => changes.push(Change {
                place: before.name.clone(),
                what: "the service was removed".into(),
                breaks: EVERY_CODEC,
            }),
        }
    }
    changes
}

fn service(old: &Schema, new: &Schema) -> Vec<Change> {
    let mut comparison = Comparison::new(old, new);
    // SOAP knows a service by its namespace, and every other codec by its name.
    if old.name != new.name {
        comparison.note(
            &old.name,
            format!("the service was renamed to `{}`", new.name),
            &EVERY_CODEC[..5],
        );
    }
    if old.xml.namespace != new.xml.namespace {
        comparison.note(&old.name, format!("the namespace is now {:?}", new.xml.namespace), SOAP);
    }
    let form = |schema: &Schema| {
        (schema.xml.qualified, schema.xml.wrapped_lists, schema.xml.types_namespace.clone())
    };
    if old.xml.imported == new.xml.imported && form(old) != form(new) {
        comparison.note(
            &old.name,
            "its elements are qualified or wrapped in another way".into(),
            SOAP,
        );
    }
    if old.fault_codes.iter().any(|code| !new.fault_codes.contains(code)) {
        comparison.note(
            &old.name,
            "a fault's code was changed or removed".into(),
            &["jsonrpc", "xmlrpc"],
        );
    }
    for before in &old.methods {
        let place = format!("{}.{}", old.name, before.name);
        match new.method(&before.name) {
            Some(after) => method(&mut comparison, &place, before, after),
            None => comparison.note(&place, removed_or_renamed(old, new, before), EVERY_CODEC),
        }
    }
    comparison.changes
}

fn removed_or_renamed(old: &Schema, new: &Schema, before: &Method) -> String {
    let shape =
        |schema: &Schema, method: &Method| schema.signature(method).split_off(method.name.len());
    let is_the_same = |after: &&Method| {
        old.method(&after.name).is_none() && shape(new, after) == shape(old, before)
    };
    match new.methods.iter().find(is_the_same) {
        Some(after) => format!("the method was removed, or renamed to `{}`", after.name),
        None => "the method was removed".into(),
    }
}

fn method(comparison: &mut Comparison<'_>, place: &str, old: &Method, new: &Method) {
    let kind =
        |method: &Method| (method.oneway, method.stream_param.is_some(), method.stream_result);
    let soap = |method: &Method| (method.xml.style, method.xml.encoded, method.xml.action.clone());
    let elements = |method: &Method| {
        (method.xml.request.clone(), method.xml.response.clone(), method.xml.result.name.clone())
    };
    let is_comparable = comparison.old.xml.imported == comparison.new.xml.imported;
    let is_renamed_alone = is_comparable
        && comparison.old.name == comparison.new.name
        && old.full_name != new.full_name;
    let facts: [(bool, &str, Codecs); 6] = [
        (
            kind(old) != kind(new),
            "it gained or lost a stream, or is or is no longer one-way",
            EVERY_CODEC,
        ),
        (
            old.idempotent && !new.idempotent,
            "it is no longer idempotent, and old callers still retry it",
            EVERY_CODEC,
        ),
        (is_renamed_alone, "its prefix has changed", &["jsonrpc", "xmlrpc"]),
        (soap(old) != soap(new), "its style or its action has changed", SOAP),
        (
            is_comparable && elements(old) != elements(new),
            "its request or response element was renamed",
            SOAP,
        ),
        (
            old.fingerprint.is_ok() && old.fingerprint != new.fingerprint,
            "its fingerprint has changed",
            BINCODE,
        ),
    ];
    for (_, what, breaks) in facts.into_iter().filter(|(has_changed, ..)| *has_changed) {
        comparison.note(place, what.into(), breaks);
    }
    comparison.params(place, old.params, new.params);
    if let (Some(before), Some(after)) = (old.stream_param, new.stream_param) {
        comparison.types(&format!("{place} stream"), before, after, Way::In);
    }
    comparison.types(&format!("{place} result"), old.result, new.result, Way::Out);
    // An error that a caller cannot read still reaches it, as a fault with no type.
    if let (Some(before), Some(after)) = (old.error, new.error) {
        comparison.types(&format!("{place} error"), before, after, Way::Out);
    }
}
