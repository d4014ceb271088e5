//! Built-in types, facets, lists, unions and enumerations.

use crate::support::{first_param, service, t, wsdl};

fn restriction(base: &str, facets: &[(&str, &str)]) -> String {
    let facets: String =
        facets.iter().map(|(facet, value)| format!("<{facet} value='{value}'/>")).collect();
    format!("<simpleType name='T'><restriction base='{base}'>{facets}</restriction></simpleType>")
}

fn sample(base: &str, facets: &[(&str, &str)]) -> String {
    first_param(&service(&wsdl(&restriction(base, facets)))).xml.sample.clone().unwrap()
}

#[test]
fn built_in_types_keep_their_meaning() {
    for (base, expected) in [
        ("boolean", "bool"),
        ("byte", "i8"),
        ("unsignedLong", "u64"),
        ("integer", "i128"),
        ("positiveInteger", "u128"),
        ("float", "f32"),
        ("decimal", "Decimal"),
        ("dateTime", "Timestamp"),
        ("duration", "Duration"),
        ("QName", "QName"),
        ("hexBinary", "Bytes"),
        ("gYearMonth", "String"),
        ("enc:int", "i32"),
        ("enc:base64", "Bytes"),
    ] {
        assert_eq!(t(&restriction(base, &[])), expected);
    }
}

#[test]
fn an_integer_is_narrowed_only_if_every_value_fits() {
    assert_eq!(t(&restriction("integer", &[("totalDigits", "9")])), "i32");
    assert_eq!(t(&restriction("integer", &[("totalDigits", "10")])), "i64");
    assert_eq!(t(&restriction("integer", &[("maxInclusive", "9")])), "i128");
    assert_eq!(t(&restriction("nonNegativeInteger", &[("maxExclusive", "4294967296")])), "u32");
    assert_eq!(t(&restriction("nonNegativeInteger", &[("maxInclusive", "4294967296")])), "u64");
}

#[test]
fn listed_names_are_an_enum_and_listed_numbers_stay_numbers() {
    let values = [("enumeration", "7"), ("enumeration", "8"), ("enumeration", "7")];
    assert_eq!(t(&restriction("token", &values)), "Enumeration T [7 | 8]");
    assert_eq!(t(&restriction("int", &values)), "i32");
    assert_eq!(sample("int", &values), "7");
    assert_eq!(sample("QName", &[("enumeration", "o:a")]), "{urn:o}a");
}

#[test]
fn a_list_is_a_sequence_and_a_union_is_text() {
    assert_eq!(t("<simpleType name='T'><list itemType='int'/></simpleType>"), "Vec<i32>");
    assert_eq!(t("<simpleType name='T'><union memberTypes='int date'/></simpleType>"), "String");
}

#[test]
fn a_sample_keeps_to_the_facets() {
    assert_eq!(sample("string", &[("maxLength", "2")]), "te");
    assert_eq!(sample("string", &[("length", "6")]), "textxx");
    assert_eq!(sample("base64Binary", &[("length", "4")]), "AAAAAA==");
    assert_eq!(sample("hexBinary", &[("length", "2")]), "0A0A");
    assert_eq!(sample("int", &[("minExclusive", "99")]), "100");
    assert_eq!(sample("int", &[("maxExclusive", "0")]), "-1");
    assert_eq!(sample("decimal", &[("minExclusive", "0"), ("maxExclusive", "1")]), "0.5");
    assert_eq!(sample("date", &[("minInclusive", "2030-01-01")]), "2030-01-01");
}

#[test]
fn a_sample_matches_a_pattern_as_xml_schema_reads_it() {
    assert_eq!(sample("string", &[("pattern", r"[A-Z]{2}-\d{3}")]), "AA-111");
    assert_eq!(sample("string", &[("pattern", "[a-z-[a-c]]+"), ("minLength", "3")]), "ddd");
    assert_eq!(sample("string", &[("pattern", r"^\i\c$")]), "^aa$");
    assert_eq!(sample("string", &[("pattern", r"\p{Lu}(|x|y)")]), "Ax");
}
