//! `farcall describe`.

use crate::support::{farcall, serve, shop};

/// It imports its types by a URL that has `=` in it.
pub(crate) const WSDL: &str = r#"<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:t="urn:zoo"
    xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/" targetNamespace="urn:zoo">
  <types><schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:zoo">
    <include schemaLocation="http://zoo.invalid/?xsd=1"/>
  </schema></types>
  <message name="in"><part name="parameters" element="t:feed"/></message>
  <portType name="Zoo"><operation name="feed"><input message="t:in"/></operation></portType>
  <binding name="ZooSoap" type="t:Zoo">
    <soap:binding transport="http://schemas.xmlsoap.org/soap/http"/>
    <operation name="feed"><input><soap:body use="literal"/></input></operation>
  </binding>
</definitions>"#;

const TYPES: &str = r#"<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:zoo" targetNamespace="urn:zoo">
  <complexType name="Animal" abstract="true"><sequence><element name="born" type="date" minOccurs="0"/></sequence></complexType>
  <complexType name="Bird"><complexContent><extension base="t:Animal"><attribute name="ring" type="int"/></extension></complexContent></complexType>
  <element name="feed"><complexType><sequence><element name="animal" type="t:Animal"/></sequence></complexType></element>
</schema>"#;

/// The folder, the WSDL's path, and the `--map` that it needs.
pub(crate) fn zoo() -> (tempfile::TempDir, String, String) {
    let files = tempfile::tempdir().unwrap();
    let [wsdl, types] =
        ["zoo.wsdl", "zoo.xsd"].map(|name| files.path().join(name).display().to_string());
    std::fs::write(&wsdl, WSDL).unwrap();
    std::fs::write(&types, TYPES).unwrap();
    (files, wsdl, format!("http://zoo.invalid/?xsd=1={types}"))
}

#[tokio::test]
async fn a_server_is_outlined_and_its_example_can_be_sent() {
    let address = format!("tcp://{}", serve(shop()).await);
    let outline = farcall(&["describe", &address]).await.stdout;
    let lines = [
        "service Shop (urn:shop)",
        "/// Adds two numbers.",
        "add(a: i32, b: i32) -> i32",
        "note: Option<String>",
    ];
    assert!(lines.iter().all(|line| outline.contains(line)), "{outline}");

    let example = farcall(&["describe", &address, "--example", "echo"]).await;
    assert_eq!(example.json()["order"]["note"], "text");
    assert_eq!(
        farcall(&["call", &address, "echo", &example.stdout]).await.json(),
        example.json()["order"]
    );
}

#[tokio::test]
async fn a_saved_schema_opens_again_unless_it_is_broken_or_from_a_later_release() {
    let address = format!("http://{}", serve(shop()).await);
    let (saved, file) = (
        farcall(&["describe", &address, "--json"]).await.json(),
        tempfile::NamedTempFile::new().unwrap(),
    );
    let describe = async |change: fn(&mut serde_json::Value)| {
        let mut json = saved.clone();
        change(&mut json);
        std::fs::write(&file, json.to_string()).unwrap();
        farcall(&["describe", file.path().to_str().unwrap()]).await
    };
    assert_eq!(describe(|_| {}).await.stdout, farcall(&["describe", &address]).await.stdout);
    describe(|json| json["farcall_schema"] = 99.into()).await.assert_fails(2, "later release");
    describe(|json| json["services"][0]["methods"][0]["result"] = 999.into())
        .await
        .assert_fails(2, "a type that it lacks");
}

#[tokio::test]
async fn a_wsdl_file_says_which_map_it_lacks_and_needs_no_network() {
    let (_files, wsdl, map) = zoo();
    farcall(&["describe", &wsdl]).await.assert_fails(2, "--map");
    let example = farcall(&["describe", &wsdl, "--map", &map, "--example", "feed"]).await;
    assert_eq!(
        example.json()["animal"],
        serde_json::json!({"$type": "{urn:zoo}Bird", "born": "2024-02-29", "ring": 1})
    );
    let arguments = r#"{"animal": {"ring": 4, "$type": "Bird"}}"#;
    let run = farcall(&[
        "call",
        "http://127.0.0.1:1",
        "feed",
        arguments,
        "--wsdl",
        &wsdl,
        "--map",
        &map,
        "--dry-run",
    ])
    .await;
    assert!(
        run.status == 0 && run.stdout.contains(":Bird\"") && run.stdout.contains("ring=\"4\""),
        "{run:?}"
    );
}
