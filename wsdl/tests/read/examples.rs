//! What the importer tells [`example`], so that its values are valid.

use farcall_core::schema::{example, example_result};

use crate::support::{first_param, service, wsdl};

fn example_of(attributes: &str, content: &str) -> String {
    let schema =
        service(&wsdl(&format!("<complexType name='T' {attributes}>{content}</complexType>")));
    serde_json::to_string(&example(&schema, first_param(&schema).ty, 0)).unwrap()
}

#[test]
fn a_list_has_as_many_items_as_it_needs() {
    let content = "<sequence><element name='a' type='int' minOccurs='3' maxOccurs='5'/></sequence>";
    assert_eq!(example_of("", content), r#"{"a":[1,1,1]}"#);
}

#[test]
fn mixed_content_follows_its_model() {
    let [a, b, c] = ["a", "b", "c"].map(|name| format!("<element name='{name}' type='int'/>"));
    assert_eq!(
        example_of("mixed='true'", &format!("<sequence>{a}<choice>{b}{c}</choice>{a}</sequence>")),
        r#"{"content":[{"text":"text"},{"a":1},{"b":1},{"a":1}]}"#
    );
}

#[test]
fn an_optional_wildcard_is_filled_unless_it_is_strict() {
    let any = |how| {
        let any = format!("<any minOccurs='0' namespace='urn:o urn:p' processContents='{how}'/>");
        example_of("", &format!("<sequence>{any}</sequence>"))
    };
    assert_eq!(any("lax"), r#"{"any":{"$xml":"<extension xmlns=\"urn:o\"/>"}}"#);
    assert_eq!(any("strict"), "{}");
}

#[test]
fn no_two_ids_are_the_same() {
    let content = "<attribute name='a' type='ID'/><attribute name='b' type='ID'/>
        <attribute name='c' type='IDREF'/>";
    assert_eq!(example_of("", content), r#"{"a":"id","b":"id2","c":"id"}"#);
}

#[test]
fn a_result_keeps_to_its_facets() {
    let ty = "<simpleType name='T'><restriction base='string'><length value='1'/></restriction></simpleType>";
    let echo = wsdl(ty)
        .replace("<input message='t:In'/>", "<input message='t:In'/><output message='t:In'/>");
    let schema = service(&echo);
    assert_eq!(example_result(&schema, &schema.methods[0], 0), "t".into());
}
