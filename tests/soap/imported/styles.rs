//! The bare and rpc styles, faults, headers, and calls with dynamic values.

use std::sync::Arc;

use farcall::codec::Codec;
use farcall::schema::{Header, QName, Schema};
use farcall::{Builtin, Bytes, CallError, Code, Mount, Route, Router, SoapHeader, Value};
use serde::{Deserialize, Serialize};

use super::{Call, client, echo, import, json, operations, wrapped};
use crate::support::{
    SOAP11, Scripted, VERSIONS, assert_contains, body_of, envelope, post, send, text,
};

const ELEMENTS: &str = "<schema targetNamespace='urn:other'>
    <element name='a' type='int'/><element name='b' type='string'/><element name='Late' type='int'/>
    <element name='Lost'><complexType><attribute name='id' type='int'/></complexType></element></schema>";
const A: &str = "<w:part name='a' element='o:a'/>";
const B: &str = "<w:part name='b' element='o:b'/>";

fn bare() -> Arc<Schema> {
    let faults = ["<w:part name='f' element='o:Late'/>", "<w:part name='f' element='o:Lost'/>"];
    let both = &format!("{B}{A}");
    let all = [
        ("two", &**both, &**both, &[][..]),
        ("one", A, A, &faults),
        ("same", A, A, &[]),
        ("none", "", "", &[]),
    ];
    import(ELEMENTS, &operations("document", "literal", &all))
}

#[tokio::test]
async fn bare_parts_are_the_elements_of_the_body() {
    let body = r#"<ns1:b xmlns:ns1="urn:other">x</ns1:b><ns1:a xmlns:ns1="urn:other">1</ns1:a>"#;
    Call::of(bare()).check::<Value>(r#"{"a":1,"b":"x"}"#, body);
    assert_eq!(body_of(text(&post(&echo(&bare()), body).await)), body);
    for version in VERSIONS {
        let client = client(echo(&bare()), &bare(), version);
        let both = json(r#"{"a":1,"b":"x"}"#);
        assert_eq!(client.call_dynamic("two", both.clone()).await.unwrap(), both);
        assert_eq!(client.call_dynamic("same", json("[5]")).await.unwrap(), json("5"));
    }
}

#[tokio::test]
async fn the_element_finds_the_method_and_the_action_breaks_a_tie() {
    let named = Mount::dynamic(bare(), Builtin::ALL, |method, _| {
        std::future::ready(Ok(match &*method.name {
            "none" => Value::Null,
            name => Value::Int(name.len() as i128),
        }))
    });
    let router = Router::builder().service(named).build().unwrap();
    let request = envelope(SOAP11, "", "<a xmlns='urn:other'>1</a>");
    for (action, answer) in [("urn:one", ">3<"), ("urn:same", ">4<"), ("", "several")] {
        let mut route = Route::new("", "text/xml");
        route.action = Some(action.into());
        assert_contains(text(&send(&router, route, request.clone()).await), answer);
    }
    assert_eq!(body_of(text(&post(&router, "").await)), "");
    assert_contains(text(&post(&router, "<b xmlns='urn:t'/>").await), "there is no method");
}

#[tokio::test]
async fn rpc_parts_are_unqualified_and_the_result_may_have_any_name() {
    let (x, sum) = ("<w:part name='x' type='int'/>", "<w:part name='sum' type='int'/>");
    let schema = import("", &operations("rpc", "literal", &[("m", x, sum, &[])]));
    let body = r#"<ns1:m xmlns:ns1="urn:rpc"><x>1</x></ns1:m>"#;
    Call::of(Arc::clone(&schema)).check::<Value>(r#"{"x":1}"#, body);
    assert_contains(text(&post(&echo(&schema), body).await), "<sum>1</sum></ns1:mResponse>");
    Call::of(Arc::clone(&schema)).reads("<param0>1</param0>", r#"{"x":1}"#);
    assert_contains(Call::of(Arc::clone(&schema)).refusal("<y>1</y>"), "no parameter \"y\"");
    let client = Scripted::replying("<done><r>3</r></done>").client::<farcall::Client>();
    assert_eq!(client.with_schema(schema).call_dynamic("m", json("[1]")).await.unwrap(), json("3"));
}

#[tokio::test]
async fn a_declared_fault_is_one_of_a_choice() {
    let lost = || json(r#"{"Lost":{"id":4}}"#);
    let failing = move |_: &_, _| std::future::ready(Err(CallError::Service(lost())));
    let router =
        Router::builder().service(Mount::dynamic(bare(), Builtin::ALL, failing)).build().unwrap();
    for version in VERSIONS {
        let error = client(router.clone(), &bare(), version).call_dynamic("one", json("[1]")).await;
        assert_eq!(error.unwrap_err().service(), Some(&lost()));
    }
    let late = "<Late xmlns='urn:other'>9</Late>";
    for (detail, own) in
        [(&*format!("<host>h</host>{late}"), Some(json(r#"{"Late":9}"#))), ("<host/>", None)]
    {
        let fault =
            format!("<e:Fault><faultcode>e:Server</faultcode><detail>{detail}</detail></e:Fault>");
        let client = Scripted::replying(&fault).client::<farcall::Client>().with_schema(bare());
        let error = client.call_dynamic("one", json("[1]")).await.unwrap_err();
        assert_eq!((error.service(), error.code()), (own.as_ref(), Code::Application));
    }
}

#[tokio::test]
async fn a_declared_header_has_the_form_of_its_element() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Session {
        id: u8,
    }
    impl SoapHeader for Session {
        const NAME: &str = "Session";
        const NAMESPACE: &str = "urn:other";
        const MUST_UNDERSTAND: bool = true;
    }
    let mut schema = Schema::clone(&wrapped("<attribute name='id' type='int'/>", "", ""));
    schema
        .xml
        .headers
        .push(Header::new(QName::new("urn:other", "Session"), schema.methods[0].params));
    let block = "<Session xmlns='urn:other' e:mustUnderstand='1' id='8'/>";
    let server = Scripted::raw(200, "text/xml", envelope(SOAP11, block, "<m xmlns='urn:t'/>"));
    let client = server.client::<farcall::Client>().with_schema(schema.into());
    let reply = client.call_dynamic("m", Value::Null).header(Session { id: 7 }).with_reply().await;
    assert_eq!(reply.unwrap().header().unwrap(), Some(Session { id: 8 }));
    assert_contains(
        server.request(),
        r#"<ns1:Session xmlns:ns1="urn:other" soap:mustUnderstand="1" id="7">"#,
    );
}

#[derive(Serialize, Deserialize)]
struct Parcel {
    data: Bytes,
    at: jiff::Timestamp,
    weights: std::collections::BTreeMap<u8, f64>,
}

#[farcall::service]
trait Post {
    async fn send(&self, note: Option<String>, parcel: Parcel) -> Result<Bytes, String> {
        assert_eq!((parcel.at.as_second(), parcel.weights[&1]), (60, 2.0));
        note.map_or(Ok(parcel.data), Err)
    }
}

impl Post for () {}

#[tokio::test]
async fn a_dynamic_call_reaches_a_typed_server_in_every_codec_with_names() {
    let router = Router::builder().service(PostServer::new(())).build().unwrap();
    let schema = Arc::clone(PostServer::schema());
    let parcel = r#""parcel":{"weights":{"1":2},"at":"1970-01-01T00:01:00Z","data":"AP8="}"#;
    for &codec in Builtin::ALL.iter().filter(|codec| **codec != Builtin::Bincode) {
        let client = client(router.clone(), &schema, codec);
        let sent = client.call_dynamic("send", json(&format!("{{{parcel}}}"))).await;
        assert_eq!(sent.unwrap(), Value::from(vec![0_u8, 255]), "{codec:?}");
        let sent = client.call_dynamic("send", json(&format!(r#"{{{parcel},"note":"no"}}"#))).await;
        assert_eq!(sent.unwrap_err().service(), Some(&"no".into()), "{codec:?}");
        for (method, arguments, cause) in [
            ("sent", "{}", "no method \"sent\""),
            ("send", "{}", "needs the member \"parcel\""),
            ("send", r#"{"notes":1}"#, "no member \"notes\""),
            ("send", "[1,{}]", "expected String, found a number"),
        ] {
            assert_contains(client.call_dynamic(method, json(arguments)).await.unwrap_err(), cause);
        }
    }
    let strict = client(router, &schema, Builtin::Bincode).call_dynamic("send", Value::Null).await;
    assert_eq!(strict.unwrap_err().code(), Code::Incompatible);
}

#[tokio::test]
async fn a_dynamic_service_answers_a_typed_client_in_every_codec_with_names() {
    let data =
        |_: &_, arguments: Value| std::future::ready(Ok(arguments["parcel"]["data"].clone()));
    let mount = Mount::dynamic(Arc::clone(PostServer::schema()), Builtin::ALL, data);
    let router = Router::builder().service(mount).build().unwrap();
    for &codec in Builtin::ALL.iter().filter(|codec| **codec != Builtin::Bincode) {
        let at = jiff::Timestamp::UNIX_EPOCH;
        let parcel = Parcel { data: "ab".into(), at, weights: [(1, 2.5)].into() };
        let sent = crate::support::client::<PostClient>(&router, codec).send(None, parcel).await;
        assert_eq!(sent.unwrap(), "ab", "{codec:?}");
    }
}
