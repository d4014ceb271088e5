//! `xs:any`, `xs:anyType` and `xs:anyAttribute`.

use farcall::codec::{Attributes, Element};
use farcall::schema::QName;
use farcall::{Code, Limits, Value};
use serde::{Deserialize, Serialize};

use super::{Call, json, wrapped};
use crate::support::assert_contains;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Record {
    #[serde(rename = "Id")]
    id: String,
    any: Vec<Element>,
    end: Option<bool>,
    #[serde(default, rename = "anyAttributes")]
    attributes: Attributes,
}

fn records() -> Call {
    Call::of(wrapped(
        "<sequence><element name='Id' type='string'/><any minOccurs='0' maxOccurs='unbounded'/>
           <element name='end' type='boolean' minOccurs='0'/></sequence><anyAttribute/>",
        "",
        "",
    ))
}

#[test]
fn wildcard_content_keeps_the_namespaces_of_its_names_and_its_values() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Account {
        name: String,
        size: Option<u32>,
    }
    let body = "<t:m xmlns:ns1='urn:kinds' o:kind='ns1:big' plain='1'><Id>7</Id><Id>7</Id>
        <o:Name xml:lang='en' path='ns1:a/xs:b'>A &amp; B</o:Name><o:Size xsi:nil='true'/>
        <o:Owner xmlns='urn:people' xsi:type='User'><Name>Ada</Name></o:Owner><end>true</end></t:m>";
    let call = records();
    let record: Record = call.read(body).unwrap();
    let [id, name, size, owner] = &record.any[..] else { panic!("{record:?}") };
    assert!(id.is("Id") && name.is("{urn:other}Name") && size.is_nil() && record.end == Some(true));
    assert_eq!(name.resolve("ns1:a"), Some(QName::new("urn:kinds", "a")));
    assert_eq!(owner.xsi_type(), Some(QName::new("urn:people", "User")));
    let kind = record.attributes.get("{urn:other}kind").unwrap();
    assert_eq!(record.attributes.resolve(kind), Some(QName::new("urn:kinds", "big")));
    assert_eq!(record.attributes.iter().count(), 2);

    let whole = Element::new("Account").with_children(record.any.clone());
    assert_eq!(whole.find_all("Name").map(Element::text).collect::<Vec<_>>(), ["A & B", "Ada"]);
    assert_eq!(whole.decode::<Account>().unwrap(), Account { name: "A & B".into(), size: None });

    let written = call.write(&record).unwrap();
    assert_eq!(call.read::<Record>(&written).unwrap(), record);
    let dynamic: Value = call.read(body).unwrap();
    assert_eq!(call.read::<Record>(&call.write(&dynamic).unwrap()).unwrap(), record);
}

#[test]
fn what_is_built_stays_text_and_names() {
    let element = Element::new("{urn:a}row")
        .with_type("{urn:b}Row")
        .with_attribute("{urn:c}note", "\"<")
        .with_child(Element::new("cell").with_text("</cell>"));
    assert_eq!(element.to_xml().unwrap().parse::<Element>().unwrap(), element);
    let untyped = Element::new("{urn:a}row").with_type("Row").to_xml().unwrap();
    assert_eq!(untyped.parse::<Element>().unwrap().xsi_type(), Some(QName::new("", "Row")));
    for bad in [Element::new("a><b"), Element::new("a").with_attribute("b='' c", "")] {
        assert_contains(bad.to_xml().unwrap_err(), "not an XML name");
    }
    assert_contains(
        Element::new("a").with_attribute("xmlns", "urn:a").to_xml().unwrap_err(),
        "xmlns",
    );
    for (xml, cause) in
        [("<a/><b/>", "the end"), ("<a>", "never closed"), ("<p:a/>", "not declared")]
    {
        let value = Value::from_iter([("any", vec![Value::from_iter([("$xml", xml)])])]);
        assert_contains(records().write(&value).unwrap_err(), cause);
    }
}

#[test]
fn a_dynamic_wildcard_may_be_given_by_its_names() {
    let body = records().write(&json(r#"{"Id":"7","any":[{"{urn:other}Name":"Acme"}]}"#)).unwrap();
    let record: Record = records().read(&body).unwrap();
    assert!(record.any[0].is("{urn:other}Name") && record.any[0].text() == "Acme", "{body}");
}

#[test]
fn any_type_is_a_plain_value_where_that_loses_nothing() {
    let call = Call::of(wrapped("<sequence><element name='v' maxOccurs='9'/></sequence>", "", ""));
    let value = json(r#"{"v":[5,"<a/>",{"$xml":"<v><a xmlns=\"urn:other\">1</a></v>"}]}"#);
    let body = call.write(&value).unwrap();
    assert_contains(&body, r#"<v xsi:type="xs:int">5</v><v xsi:type="xs:string">&lt;a/&gt;</v>"#);
    assert_eq!(call.read::<Value>(&body).unwrap(), value);
    let built = std::collections::HashMap::from([("v", [Element::default().with_text("x")])]);
    assert_contains(call.write(&built).unwrap(), "<v>x</v>");
}

#[test]
fn copies_of_a_long_namespace_count_against_the_limit() {
    let call = Call(records().0, Limits::default().with_request_bytes(100_000));
    let content = format!("<Id/><a xmlns='urn:{}'>{}</a>", "n".repeat(1000), "<b/>".repeat(1000));
    assert_eq!(call.refusal(&content).code(), Code::TooLarge);
}
