//! The content models and the simple types of XML Schema.

use farcall::{Builtin, Bytes, Value};
use serde::{Deserialize, Serialize};

use super::{Call, client, echo, json, wrapped};
use crate::support::{XSI, assert_contains};

const M: &str = r#"<tns:m xmlns:tns="urn:t""#;

fn sequence(elements: &str, types: &str) -> Call {
    Call::of(wrapped(&format!("<sequence>{elements}</sequence>"), types, ""))
}

#[test]
fn each_name_has_its_namespace_and_only_those_in_use_are_declared() {
    let call = Call::of(wrapped(
        "<sequence><element name='a' type='int'/><element ref='o:a' minOccurs='0'/>
           <element name='b' type='int' form='qualified'/></sequence>
         <attribute name='a' type='int'/><attribute ref='o:unit'/><attribute ref='xml:lang'/>",
        "",
        "<element name='a' type='string'/><attribute name='unit' type='string'/>",
    ));
    call.check::<Value>(r#"{"b":2,"a":1}"#, &format!("{M}><a>1</a><tns:b>2</tns:b></tns:m>"));
    let names: Vec<_> =
        call.0.params(&call.0.methods[0]).unwrap().iter().map(|it| &it.name).collect();
    let values = [json("1"), "x".into(), json("2"), json("3"), "\"m\"".into(), "en".into()];
    let all: Value = names.into_iter().zip(values).rev().collect();
    let body = call.write(&all).unwrap();
    assert_contains(&body, r#" xml:lang="en" ns1:unit="&quot;m&quot;" a="3">"#);
    assert_contains(&body, "<a>1</a><ns1:a>x</ns1:a><tns:b>2</tns:b>");
    assert_eq!(call.read::<Value>(&body).unwrap(), all);
}

#[test]
fn absent_is_not_nil_and_a_default_fills_what_is_empty() {
    let call = Call::of(wrapped(
        "<sequence><element name='n' type='int' nillable='true' minOccurs='0'/>
           <element name='d' type='int' default='7' minOccurs='0' maxOccurs='2'/></sequence>
         <attribute name='unit' type='string' default='m'/>",
        "",
        "",
    ));
    let nil = format!(r#"{M} {XSI} unit="s"><n xsi:nil="true"/></tns:m>"#);
    call.check::<Value>(r#"{"n":null,"d":[],"unit":"s"}"#, &nil);
    call.reads("<d/><d>1</d>", r#"{"d":[7,1],"unit":"m"}"#);
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct One<T> {
    v: T,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Shape { id: u8 },
    Circle { id: u8, r: u8 },
}

const SHAPES: &str = "
    <complexType name='Shape'><sequence><element name='id' type='unsignedByte'/></sequence></complexType>
    <complexType name='Circle'><complexContent><extension base='t:Shape'>
      <attribute name='r' type='unsignedByte' use='required'/></extension></complexContent></complexType>";

#[test]
fn xsi_type_chooses_a_derived_type() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Fields {
        id: u8,
        r: Option<u8>,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum AnyShape {
        Circle(Fields),
    }
    let call = sequence("<element name='v' type='t:Shape'/>", SHAPES);
    let circle = format!(r#"{M} {XSI}><v xsi:type="tns:Circle" r="2"><id>1</id></v></tns:m>"#);
    let typed: One<AnyShape> =
        call.check(r#"{"v":{"$type":"{urn:t}Circle","r":2,"id":1}}"#, &circle);
    assert_eq!(typed.v, AnyShape::Circle(Fields { id: 1, r: Some(2) }));
    assert_eq!(call.write(&json(r#"{"v":{"$type":"Circle","id":1,"r":2}}"#)).unwrap(), circle);
    assert_eq!(
        call.write(&json(r#"{"v":{"id":1}}"#)).unwrap(),
        format!("{M}><v><id>1</id></v></tns:m>")
    );
    assert_contains(call.write(&json(r#"{"v":{"$type":"Box"}}"#)).unwrap_err(), "no type of Shape");

    let newer = "<v xsi:type='t:Box'><id>1</id><side>3</side></v>";
    call.reads(newer, r#"{"v":{"$type":"{urn:t}Shape","id":1}}"#);
    let typed: One<Shape> = call.read(&format!("<t:m>{newer}</t:m>")).unwrap();
    assert_eq!(typed.v, Shape::Shape { id: 1 });
    let types = SHAPES.replace("name='Shape'", "name='Shape' abstract='true'");
    let call = sequence("<element name='v' type='t:Shape'/>", &types);
    assert_contains(call.refusal(newer), "no known type of the abstract Shape");
    assert_contains(call.refusal("<v><id>1</id></v>"), "has no xsi:type");
}

/// The name that the importer gave the parameter at `index`.
fn param(call: &Call, index: usize) -> String {
    call.0.params(&call.0.methods[0]).unwrap()[index].name.clone()
}

#[test]
fn a_repeated_choice_keeps_its_order_across_what_was_added_later() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Step {
        Go(u8),
        Say(String),
    }
    let call = sequence(
        "<choice maxOccurs='unbounded'><element name='go' type='int'/><element name='say' type='string'/></choice>
         <element name='end' type='boolean' minOccurs='0'/>",
        "",
    );
    let value = format!(r#"{{"{}":[{{"go":1}},{{"say":"a"}},{{"go":2}}]}}"#, param(&call, 0));
    let body = format!("{M}><go>1</go><say>a</say><go>2</go></tns:m>");
    let typed: std::collections::HashMap<String, Vec<Step>> = call.check(&value, &body);
    assert_eq!(typed[&param(&call, 0)], [Step::Go(1), Step::Say("a".into()), Step::Go(2)]);
    call.reads("<new/><go>1</go><jump><go>9</go></jump><say>a</say>\n<go>2</go><new/>", &value);
    assert_contains(call.refusal("<go>1</go><end>true</end><go>2</go>"), "not together");
}

#[test]
fn a_repeated_sequence_starts_anew_at_its_first_element() {
    let call = sequence(
        "<sequence maxOccurs='unbounded'><element name='k' type='string'/>
           <element name='v' type='int' minOccurs='0'/></sequence>",
        "",
    );
    let value = format!(r#"{{"{}":[{{"k":"a"}},{{"v":2,"k":"b"}}]}}"#, param(&call, 0));
    call.check::<Value>(&value, &format!("{M}><k>a</k><k>b</k><v>2</v></tns:m>"));
    assert_contains(call.refusal("<v>1</v>"), "out of its place");
}

#[test]
fn a_substitute_stands_for_its_head() {
    let call = sequence(
        "<element ref='t:head'/>",
        "<element name='head' type='string'/><element name='other' substitutionGroup='t:head'/>",
    );
    let value = format!(r#"{{"{}":{{"other":"x"}}}}"#, param(&call, 0));
    call.check::<Value>(&value, &format!("{M}><tns:other>x</tns:other></tns:m>"));
}

#[test]
fn an_enumeration_takes_a_value_that_was_added_later() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum State {
        Open,
        #[serde(rename = "$other")]
        Other(String),
    }
    let call = sequence(
        "<element name='v' maxOccurs='9'><simpleType><restriction base='string'>
           <enumeration value='Open'/></restriction></simpleType></element>",
        "",
    );
    let typed: One<Vec<State>> = call
        .check(r#"{"v":["Open","A & B"]}"#, &format!("{M}><v>Open</v><v>A &amp; B</v></tns:m>"));
    assert_eq!(typed.v, [State::Open, State::Other("A & B".into())]);
}

#[test]
fn lists_hexadecimal_bytes_and_names() {
    #[derive(Serialize, Deserialize)]
    struct Simple {
        sizes: Vec<u8>,
        hash: Bytes,
        name: String,
        names: Vec<String>,
    }
    let call = Call::of(wrapped(
        "<sequence><element name='sizes' type='t:Sizes'/><element name='hash' type='hexBinary'/>
           <element name='name' type='QName'/></sequence>
         <attribute name='names'><simpleType><list itemType='QName'/></simpleType></attribute>",
        "<simpleType name='Sizes'><list itemType='unsignedByte'/></simpleType>",
        "",
    ));
    let value =
        r#"{"sizes":[1,2],"hash":{"$base64":"AP8="},"name":"{urn:x}n","names":["{urn:t}a","b"]}"#;
    let content = "<sizes>1 2</sizes><hash>00FF</hash><name>q0:n</name>";
    call.check::<Simple>(
        value,
        &format!(r#"{M} xmlns:q0="urn:x" names="tns:a b">{content}</tns:m>"#),
    );
    call.reads(
        "<sizes>\n 1\t2 </sizes><hash> 00ff </hash><name xmlns='urn:x'> n </name>",
        r#"{"sizes":[1,2],"hash":{"$base64":"AP8="},"name":"{urn:x}n"}"#,
    );
    assert_contains(call.refusal("<name>no:n</name>"), "undeclared prefix");
    assert_contains(call.write(&json(r#"{"name":"a b"}"#)).unwrap_err(), "not an XML name");
    let words = sequence(
        "<element name='v'><simpleType><list itemType='string'/></simpleType></element>",
        "",
    );
    assert_contains(words.write(&json(r#"{"v":["a b"]}"#)).unwrap_err(), "white space");
}

#[test]
fn mixed_content_keeps_its_text_in_place() {
    let call = sequence(
        "<element name='v'><complexType mixed='true'><sequence>
           <element name='b' type='string' minOccurs='0' maxOccurs='9'/></sequence></complexType></element>",
        "",
    );
    let body = format!("{M}><v>a &lt; <b>b</b> <b>c</b>.</v></tns:m>");
    let value: Value = call.read(&body).unwrap();
    let parts = value["v"].as_struct().unwrap()[0].as_list().unwrap().iter();
    let parts: Vec<_> = parts.map(|part| part.as_struct().unwrap()[0].as_str().unwrap()).collect();
    assert_eq!(parts, ["a < ", "b", " ", "c", "."]);
    assert_eq!(call.write(&value).unwrap(), body);
}

#[test]
fn hour_24_is_the_next_midnight_and_no_zone_is_lost() {
    let call = sequence(
        "<element name='at' type='dateTime'/><element name='on' type='date'/><element name='by' type='time'/>",
        "",
    );
    call.reads(
        "<at>2023-12-31T24:00:00Z</at><on>-0044-03-15+01:00</on><by>24:00:00+02:00</by>",
        r#"{"at":{"$dateTime":"2024-01-01T00:00:00Z"},"on":"-0044-03-15+01:00","by":"00:00:00+02:00"}"#,
    );
}

#[tokio::test]
async fn a_dynamic_call_gives_hexadecimal_bytes_as_it_takes_them() {
    let types = SHAPES.replace("unsignedByte", "hexBinary");
    let call = sequence("<element name='v' type='t:Shape'/>", &types);
    let circle = json(r#"{"id":"00FF","r":"AAAA","$type":"{urn:t}Circle"}"#);
    let client = client(echo(&call.0), &call.0, Builtin::Soap11);
    assert_eq!(client.call_dynamic("m", vec![circle.clone()].into()).await.unwrap(), circle);
}
