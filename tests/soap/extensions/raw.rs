use farcall::soap::{Addressing, Mtom, RawBody, RawMessage, RawXml, call_raw};
use farcall::{Builtin, Client, Code, Limits, Stub};

use super::{VaultClient, vault, xml};
use crate::support::*;

#[tokio::test]
async fn a_raw_call_has_the_settings_of_its_client() {
    for version in VERSIONS {
        let client: Client = client(&shop(), version);
        let client = client.with_header(Addressing::new()).with_extension(Mtom);
        let reply = call_raw(&client, "", [xml("<add><a>2</a><b>3</b></add>")]).await.unwrap();
        let [sum] = &reply.body().unwrap()[..] else { panic!("one element is expected") };
        assert_eq!(sum.name().to_string(), "{urn:shop}addResponse");
        assert_contains(sum, "<return>5</return>");
        assert_eq!(reply.headers().unwrap()[1].name().local, "RelatesTo");
        let by_action = call_raw(&client, "urn:shop/notes", []).await.unwrap();
        assert_eq!(by_action.body().unwrap()[0].name().local, "notesResponse");
        assert!(call_raw(&client, "", [xml("<add/>")]).await.unwrap_err().fault().is_some());
    }
    let json: Client = client(&shop(), Builtin::Json);
    assert_eq!(call_raw(&json, "", []).await.unwrap_err().code(), Code::Unencodable);
}

#[tokio::test]
async fn elements_keep_the_namespaces_that_they_inherit() {
    let peer = Scripted::replying(r#"<a xsi:nil="true"/> <e:b xmlns:e="urn:e">one<i/>two</e:b>"#);
    let reply = call_raw(&peer.client::<Client>(), "urn:act", [xml("<x/>"), xml("<y/>")]).await;
    assert_eq!(body_of(&peer.request()), "<x/><y/>");
    assert_eq!(peer.route().action.as_deref(), Some("urn:act"));
    let body: Vec<_> = reply.unwrap().body().unwrap().iter().map(RawXml::to_string).collect();
    let a = format!(r#"<a {XSI} xsi:nil="true"/>"#);
    assert_eq!(body, [&a, r#"<e:b xmlns:e="urn:e">one<i/>two</e:b>"#]);

    let long = format!("<e:Body xmlns='{0}' xmlns:p='{0}'>", "n".repeat(1000));
    for (element, refusal) in [("<p:a/>", "too many elements inherit"), ("<a/>", "over 1000")] {
        let many = envelope(SOAP11, "", &element.repeat(5000)).replace("<e:Body>", &long);
        let error = RawMessage::new(many.into(), &Limits::default()).body().unwrap_err();
        assert_contains(error, refusal);
    }
}

#[tokio::test]
async fn a_typed_call_takes_raw_blocks_and_a_raw_body() {
    let blocks = [r#"<o:A xmlns:o="urn:own">1 &lt; 2</o:A>"#, r#"<A xmlns="urn:own"/>"#].map(xml);
    let vault = client::<VaultClient>(&vault(), Builtin::Soap11).with_header(blocks[0].clone());
    let reply = vault.mirror().header(blocks[1].clone()).with_reply().await.unwrap();
    assert_eq!(reply.extensions.get::<RawMessage>().unwrap().headers().unwrap(), blocks);
    let mandatory = xml(r#"<A xmlns="urn:own" soap:mustUnderstand="1"/>"#);
    assert_contains(vault.mirror().header(mandatory).await.unwrap_err(), "MustUnderstand");

    let body = RawBody(vec![xml("<add><a>40</a><b>2</b></add>")]);
    let shop: ShopClient = client(&shop(), Builtin::Soap11);
    assert_eq!(shop.add(0, 0).extension(body).await.unwrap(), 42);
}

#[test]
fn raw_xml_is_one_well_formed_element() {
    assert_eq!(xml("\u{FEFF}<?xml version='1.0'?>\n<!-- a --><a>b</a>\n").as_str(), "<a>b</a>");
    for text in ["", "a", "<a>", "<a/><b/>", "</soap:Header><a>", "<!DOCTYPE a><a/>"] {
        assert_eq!(RawXml::new(text).unwrap_err().code(), Code::InvalidArgument, "{text}");
    }
    assert!(!format!("{:?}", xml("<Key>sesame</Key>")).contains("sesame"));
}
