//! Imports, where they may come from, and files as people save them.

use std::fs;

use farcall_wsdl::read::Importer;

use crate::support::{
    SEND_T, definitions, error, import, import_all, outline_of_t, schema, service, types, wsdl,
};

const T: &str =
    "<complexType name='T'><sequence><element name='é' type='int'/></sequence></complexType>";
const OUTLINE: &str = "T { é: i32 }";

fn including(location: &str) -> String {
    wsdl(&format!("<include schemaLocation='{location}'/>"))
}

fn outline(documents: &[(&str, &str)]) -> String {
    outline_of_t(&import_all(documents).unwrap().services[0])
}

#[test]
fn a_cycle_of_imports_reads_each_document_once() {
    let back = "<import location='../a.wsdl'/>";
    let documents = [
        ("a.wsdl", &*definitions(&format!("<import location='in/b.wsdl'/>{SEND_T}"))),
        (
            "in/b.wsdl",
            &definitions(&format!("{back}{}", types("<include schemaLocation='?xsd=1'/>"))),
        ),
        ("in/b.wsdl?xsd=1", &schema("targetNamespace='urn:t'", T)),
    ];
    assert_eq!(outline(&documents), OUTLINE);
    let read = import_all(&documents).unwrap().documents;
    let links = read[1].imports.iter().map(|(range, index)| (&read[1].text[range.clone()], *index));
    assert_eq!((read.len(), links.collect()), (3, vec![("../a.wsdl", 0), ("?xsd=1", 2)]));
}

#[test]
fn a_chameleon_takes_the_namespace_of_each_includer() {
    let chameleon =
        "<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema' elementFormDefault='qualified'>
        <xs:complexType name='C'><xs:all><xs:element name='c' type='N'/></xs:all></xs:complexType>
        <xs:simpleType name='N'><xs:list itemType='xs:int'/></xs:simpleType></xs:schema>";
    let include = "<include schemaLocation='c.xsd'/>";
    let own = format!(
        "{include}<import namespace='urn:o' schemaLocation='o.xsd'/><complexType name='T'><all>
        <element name='a' type='t:C'/><element name='b' type='o:C'/></all></complexType>"
    );
    let other = schema("targetNamespace='urn:o'", include);
    assert_eq!(
        outline(&[("a.wsdl", &wsdl(&own)), ("o.xsd", &other), ("c.xsd", chameleon)]),
        "T { a: C, b: C }; C { t:c: Vec<i32> }; C { o:c: Vec<i32> }"
    );
}

#[test]
fn a_redefinition_builds_on_the_original() {
    let redefine = "<redefine schemaLocation='b.xsd'><complexType name='T'><complexContent>
        <extension base='t:T'><sequence><element name='next' type='t:T' minOccurs='0'/></sequence></extension>
        </complexContent></complexType></redefine>";
    assert_eq!(
        outline(&[("a.wsdl", &wsdl(redefine)), ("b.xsd", &schema("targetNamespace='urn:t'", T))]),
        "T { é: i32, next?: Option<T> }"
    );
}

#[test]
fn imports_may_be_misplaced_or_need_no_document() {
    let imports = "<xs:import schemaLocation='b.xsd'/><xs:import namespace='urn:unused'/>
        <xs:import namespace='http://www.w3.org/XML/1998/namespace' schemaLocation='http://test.invalid/xml.xsd'/>";
    let entry = definitions(&format!("{SEND_T}<types>{imports}</types>"));
    assert_eq!(
        outline(&[("a.wsdl", &entry), ("b.xsd", &schema("targetNamespace='urn:t'", T))]),
        OUTLINE
    );
}

#[test]
fn some_namespaces_are_built_in() {
    let ty = "<complexType name='T' xmlns:l='http://www.w3.org/1999/xlink'
        xmlns:a='http://xml.apache.org/xml-soap' xmlns:old='http://www.w3.org/1999/XMLSchema'>
        <all><element name='a' type='a:Vector'/><element name='b' type='old:timeInstant'/></all>
        <attribute ref='l:href' use='required'/><attributeGroup ref='enc:commonAttributes'/>
        </complexType>";
    assert_eq!(
        outline_of_t(&service(&wsdl(ty))),
        "T { a: Vector, b: Timestamp, @http://www.w3.org/1999/xlink:href: String }; \
         Vector { item?: Vec<Element> }"
    );
}

#[test]
fn a_file_fetches_nothing_and_names_every_map_that_it_lacks() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let (first, second) = ("http://test.invalid/s?xsd=1", "//test.invalid/2.xsd");
    let includes =
        format!("\n<include schemaLocation='{first}'/><include schemaLocation='{second}'/>");
    fs::write(path("a.wsdl"), wsdl(&includes)).unwrap();
    fs::write(path("1.xsd"), schema("", r"<include schemaLocation='.\the%20rest.xsd'/>")).unwrap();
    fs::write(path("the rest.xsd"), schema("", T)).unwrap();

    let importer = || Importer::new().fetch(|url| panic!("{url} was fetched"));
    let error = importer().file(path("a.wsdl")).unwrap_err();
    assert_eq!((error.location(), error.line()), (path("a.wsdl").to_str().unwrap(), Some(2)));
    assert!(
        error.to_string().ends_with(&format!("--map '{first}=FILE' --map '{second}=FILE'")),
        "{error}"
    );

    let mapped = importer().map(first, path("1.xsd")).map(second, path("1.xsd"));
    assert_eq!(outline_of_t(&mapped.file(path("a.wsdl")).unwrap().services[0]), OUTLINE);
}

#[test]
fn a_url_imports_no_local_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, schema("", T)).unwrap();
    let path = file.path().to_str().unwrap();
    assert!(
        error(&including(&format!("file://{path}")))
            .contains("may import only http and https URLs")
    );
    assert!(error(&including(path)).ends_with("not found"));
}

#[test]
fn a_dtd_may_declare_entities_but_not_external_ones() {
    let with_entity = |value: &str| format!("<!DOCTYPE d [<!ENTITY e {value}>]>{}", wsdl("&e;"));
    assert_eq!(outline_of_t(&service(&with_entity(&format!("\"{T}\"")))), OUTLINE);
    let documents = [("a.wsdl", &*with_entity("SYSTEM 'b.xml'")), ("b.xml", T)];
    assert!(import_all(&documents).unwrap_err().to_string().contains("unknown entity"));
}

#[test]
fn an_encoding_or_a_blank_line_changes_nothing() {
    let declared = |encoding| format!("<?xml version='1.0' encoding='{encoding}'?>\r\n{}", wsdl(T));
    let saved: [Vec<u8>; 5] = [
        format!("\u{feff}{}", declared("utf-8")).into(),
        format!("\n\n{}", declared("UTF-8")).into(),
        declared("utf-16").into(),
        format!("\u{feff}{}", declared("utf-16"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        declared("ISO-8859-1").chars().map(|c| u8::try_from(c).unwrap()).collect(),
    ];
    for bytes in saved {
        let import = Importer::new().fetch(|_| Ok(bytes.clone())).url("http://test.invalid/");
        assert_eq!(import.unwrap().services, [service(&wsdl(T))]);
    }
}

#[test]
fn a_mistake_is_reported_where_it_stands() {
    let broken =
        schema("", "\n\n<complexType name='T'><attribute name='a' type='t:U'/></complexType>");
    let found = import_all(&[("a.wsdl", &including("b.xsd")), ("b.xsd", &broken)]).unwrap_err();
    assert_eq!(found.to_string(), "http://test.invalid/b.xsd:3: the type {urn:t}U is not defined");
    assert!(error("\n<a>\n</b>").starts_with("3: malformed XML"));
    assert_eq!(error("<html/>"), "1: <html> is neither a WSDL nor a schema");
    assert_eq!(
        error("<description xmlns='http://www.w3.org/ns/wsdl'/>"),
        "1: WSDL 2.0 is not supported"
    );
    assert_eq!(error(&wsdl(&T.replace("'int'", "'x:int'"))), "1: `x:int` has an undeclared prefix");
    assert_eq!(
        error(&wsdl("<complexType name='T'>\n<openContent/></complexType>")),
        "2: <openContent> is not supported here"
    );
}

#[test]
fn a_mistake_that_no_operation_reaches_does_no_harm() {
    assert!(import(&wsdl(&format!("{T}<element name='unused' type='t:Gone'/>"))).is_ok());
}

#[test]
fn a_password_in_the_url_is_not_kept() {
    let importer = Importer::new().fetch(|_| Ok(wsdl(T).into()));
    let import = importer.url("http://ann:secret@test.invalid/a").unwrap();
    assert_eq!(import.documents[0].location, "http://test.invalid/a");
}
