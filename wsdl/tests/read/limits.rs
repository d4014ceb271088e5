//! Documents that would never end, or would fill the memory or the stack.

use farcall_wsdl::read::Importer;

use crate::support::{error, first_param, schema, service, wsdl};

fn numbered(count: usize, item: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| item(index, index + 1)).collect()
}

#[test]
fn a_circular_definition_is_refused() {
    for definition in [
        "<simpleType name='T'><restriction base='t:T'/></simpleType>",
        "<complexType name='T'><complexContent><extension base='t:T'/></complexContent></complexType>",
        "<complexType name='T'><group ref='t:T'/></complexType>
         <group name='T'><sequence><group ref='t:T'/></sequence></group>",
        "<complexType name='T'><attributeGroup ref='t:T'/></complexType>
         <attributeGroup name='T'><attributeGroup ref='t:T'/></attributeGroup>",
        "<complexType name='T'><all><element ref='t:T'/></all></complexType>
         <element name='T' substitutionGroup='t:T'/>",
        "<complexType name='T'><complexContent><restriction base='enc:Array'>
         <attribute ref='enc:arrayType' w:arrayType='t:T[]'/></restriction></complexContent></complexType>",
    ] {
        assert!(error(&wsdl(definition)).contains("`T` is defined by itself"), "{definition}");
    }
}

#[test]
fn a_long_chain_of_types_needs_no_stack() {
    let link = |name: &str, next| {
        format!(
            "<complexType name='{name}'><all><element name='a' type='t:T{next}'/></all></complexType>"
        )
    };
    let chain = numbered(5_000, |this, next| link(&format!("T{this}"), next));
    let schema = service(&wsdl(&(link("T", 0) + &chain + "<complexType name='T5000'/>")));
    assert_eq!(schema.types.len(), 5_004);
}

#[test]
fn groups_that_double_at_each_level_are_refused() {
    let groups = numbered(28, |this, next| {
        let inner = format!("<group ref='t:G{next}'/>").repeat(2);
        format!("<group name='G{this}'><sequence>{inner}</sequence></group>")
    });
    let last =
        format!("<group name='G28'><all><element name='{}'/></all></group>", "a".repeat(100_000));
    let found = error(&wsdl(&format!(
        "<complexType name='T'><group ref='t:G0'/></complexType>{groups}{last}"
    )));
    assert!(found.contains("the types expand to more than"), "{found}");
}

#[test]
fn a_long_entity_that_is_used_often_is_refused() {
    let dtd = format!("<!DOCTYPE d [<!ENTITY e '{}'>]>", "a".repeat(50_000));
    assert!(error(&(dtd + &wsdl(&"&e;".repeat(5_000)))).contains("entities included"));
}

#[test]
fn imports_that_never_end_are_refused() {
    let mut fetched = 0;
    let endless = |_: &str| {
        fetched += 1;
        Ok(schema("", &format!("<include schemaLocation='{fetched}'/>")).into())
    };
    let found = Importer::new().fetch(endless).url("http://test.invalid/").unwrap_err();
    assert!(found.to_string().ends_with("at most 2000 documents"), "{found}");
    assert_eq!(fetched, 2_000);
}

#[test]
fn a_huge_length_gives_no_sample() {
    for facet in ["<minLength value='4000000000'/>", "<pattern value='((a{999}){999}){999}'/>"] {
        let ty = format!(
            "<simpleType name='T'><restriction base='string'>{facet}</restriction></simpleType>"
        );
        assert_eq!(first_param(&service(&wsdl(&ty))).xml.sample, None);
    }
}
