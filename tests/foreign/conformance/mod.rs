//! The SOAP 1.2 test collection and the SOAPBuilders rounds. `docs/conformance.md` names the cases
//! that must miss, and gives the counts.

mod builders;
mod soap12;

use std::collections::BTreeMap;

use farcall::codec::Element;

use crate::support::test_data;

#[derive(serde::Deserialize)]
struct Case {
    id: String,
    wsdl: Option<String>,
    request: Option<String>,
    response: Option<String>,
    fault_code: Option<String>,
}

fn read(collection: &str, file: &str) -> Vec<u8> {
    std::fs::read(test_data(&format!("conformance/{collection}/{file}"))).unwrap()
}

fn parse(message: &[u8]) -> Element {
    String::from_utf8_lossy(message).parse().unwrap()
}

/// The names and the values in `element`, in a form that two right messages have in common.
fn outline(element: &Element) -> String {
    let mut children: Vec<_> = element.children().collect();
    children.sort_by_key(|child| &child.name().local);
    let is_ours = |namespace: &str| !namespace.contains("w3.org") && !namespace.contains("xmlsoap");
    let attributes = element.attributes().iter().filter(|(name, _)| is_ours(&name.namespace));
    let attributes: String = attributes.map(|(name, value)| format!(" {name}={value}")).collect();
    let text = element.text();
    let text = match (text.trim(), text.trim().parse::<f64>()) {
        _ if element.is_nil() => "nil".into(),
        (digits, Ok(number)) if digits.len() < 16 => number.to_string(),
        (text, _) => text.into(),
    };
    let children: String = children.into_iter().map(outline).collect();
    format!("<{}{attributes}>{text}{children}</>", element.name())
}

fn same(part: &str, ours: &Element, theirs: &Element) -> Result<(), String> {
    let [ours, theirs] = [ours, theirs].map(|message| {
        message.find_all(part).take(1).flat_map(Element::children).map(outline).collect::<String>()
    });
    if ours == theirs { Ok(()) } else { Err(format!("we write {ours}\n        and not {theirs}")) }
}

/// Checks the manual's section `title` against the outcome of each case.
fn check_manual(title: &str, outcomes: BTreeMap<String, Result<(), String>>) {
    let manual = include_str!("../../../docs/conformance.md");
    let section = manual.split("\n## ").find(|section| section.starts_with(title)).unwrap();
    let rows = section.lines().filter_map(|row| row.strip_prefix("| ")?.split(" | ").next());
    let listed: Vec<_> = rows.flat_map(|cases| cases.split('`').skip(1).step_by(2)).collect();
    let surprises =
        outcomes.iter().filter(|(id, outcome)| listed.contains(&&***id) == outcome.is_ok());
    let surprises: Vec<_> = surprises.map(|(id, outcome)| format!("{id}: {outcome:?}")).collect();
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
    let count = format!("{} of {} ", outcomes.len() - listed.len(), outcomes.len());
    assert!(section.contains(&count), "{count}pass");
}
