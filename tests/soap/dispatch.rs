//! Which method runs, and in which version it answers.

use farcall::{Builtin, Code, Limits, Outcome, Route, Router, Stub};

use crate::support::*;

const ADD: &str = r#"<s:add xmlns:s="urn:shop"><a>2</a><b>3</b></s:add>"#;
const FIVE: &str = r#"<tns:addResponse xmlns:tns="urn:shop"><return>5</return></tns:addResponse>"#;

fn with_action(action: &str) -> Route {
    let mut route = Route::new("", "text/xml");
    route.action = Some(action.into());
    route
}

#[farcall::service(namespace = "urn:shop", action = "urn:annex/{method}")]
trait Annex {
    async fn add(&self, a: i32, b: i32) -> i32 {
        100 + a + b
    }
}

impl Annex for () {}

#[tokio::test]
async fn a_request_is_exactly_what_the_standard_says() {
    let server = Scripted::replying(FIVE);
    let shop: ShopClient = server.client();
    assert_eq!(shop.add(2, 3).await.unwrap(), 5);
    assert_eq!(
        server.request(),
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?><soap:Envelope xmlns:soap="{SOAP11}"><soap:Body><tns:add xmlns:tns="urn:shop"><a>2</a><b>3</b></tns:add></soap:Body></soap:Envelope>"#
        )
    );
    assert_eq!(server.route().action.as_deref(), Some(""));

    shop.with_codec(Builtin::Soap12).notes().await.unwrap_err();
    let Route { content_type, action, .. } = &*server.route();
    assert_eq!(content_type, r#"application/soap+xml; charset=utf-8; action="urn:shop/notes""#);
    assert_eq!(*action, None);
}

#[tokio::test]
async fn the_envelope_decides_the_version_whatever_the_label() {
    for label in ["text/xml", "application/xml", "Application/SOAP+xml; action=\"None\""] {
        for (namespace, own_label) in [(SOAP11, "text/xml"), (SOAP12, "application/soap+xml")] {
            let reply =
                send(&shop(), Route::new("Shop", label), envelope(namespace, "", ADD)).await;
            assert_contains(text(&reply), namespace);
            assert_eq!(body_of(text(&reply)), FIVE);
            assert!(reply.content_type.unwrap().starts_with(own_label));
        }
    }
}

#[tokio::test]
async fn an_unknown_or_disabled_version_is_a_mismatch() {
    let only_11 = Router::builder().service(ShopServer::new(Store::default()));
    let only_11 = only_11.only_codecs(["soap11"]).build().unwrap();
    for (router, namespace) in [(shop(), "urn:soap13"), (only_11, SOAP12)] {
        let reply = send(&router, Route::new("", "text/xml"), envelope(namespace, "", ADD)).await;
        assert_contains(text(&reply), "<faultcode>soap:VersionMismatch</faultcode>");
        assert_contains(text(&reply), "<up:SupportedEnvelope");
        assert_eq!(reply.http_status, Some(500));
    }
}

#[tokio::test]
async fn the_body_outranks_the_action() {
    let reply = send(&shop(), with_action("urn:shop/notes"), envelope(SOAP11, "", ADD)).await;
    assert_eq!(body_of(text(&reply)), FIVE);
    let unknown = envelope(SOAP11, "", "<nothing/>");
    let reply = send(&shop(), with_action("urn:shop/notes"), unknown).await;
    assert_eq!(reply.failure.unwrap().code, Code::UnknownMethod);
}

#[tokio::test]
async fn the_action_decides_for_an_empty_or_ambiguous_body() {
    let reply = send(&shop(), with_action("urn:shop/notes"), envelope(SOAP11, "", "")).await;
    assert_contains(text(&reply), "<tns:notesResponse");
    assert_eq!(post(&shop(), "").await.failure.unwrap().code, Code::UnknownMethod);

    let both = Router::builder().service(ShopServer::new(Store::default()));
    let both = both.service(AnnexServer::new(())).build().unwrap();
    for codec in VERSIONS {
        assert_eq!(client::<AnnexClient>(&both, codec).add(2, 3).await.unwrap(), 105);
    }
    assert_contains(text(&post(&both, ADD).await), "several services have");
}

#[tokio::test]
async fn an_element_of_another_namespace_is_another_method() {
    let reply = post(&shop(), &ADD.replace("urn:shop", "urn:shop:v2")).await;
    assert_contains(text(&reply), "but one in urn:shop");
    let reply = post(&shop(), "<add><a>2</a><b>3</b></add>").await;
    assert_eq!(body_of(text(&reply)), FIVE);
}

#[tokio::test]
async fn a_one_way_call_is_accepted_with_no_envelope() {
    let router = shop();
    let reply = post(&router, "<note><text>a</text></note>").await;
    assert_eq!((reply.http_status, text(&reply)), (Some(202), ""));
    let shop: ShopClient = client(&router, Builtin::Soap12);
    shop.note("b".into()).await.unwrap();
    assert_eq!(shop.notes().await.unwrap(), ["a", "b"]);
}

#[tokio::test]
async fn a_stream_is_refused_on_both_ends() {
    let error = client::<ShopClient>(&shop(), Builtin::Soap11).watch().await.unwrap_err();
    assert_contains(error, "has a stream, which soap11 cannot carry");
    assert_eq!(post(&shop(), "<watch/>").await.failure.unwrap().code, Code::Unimplemented);
}

#[tokio::test]
async fn a_broken_message_never_reaches_its_handler() {
    let (router, whole) = (shop(), envelope(SOAP11, "", "<note><text>a</text></note>"));
    for (message, cause) in [
        (whole.replace("</e:Envelope>", ""), "never closed"),
        (format!("{whole}{whole}"), "the end of the message"),
        (whole.replace("</e:Body>", "<note/></e:Body>"), "a second element"),
        (whole.replace("</e:Body>", "</e:Body><e:Header/>"), "follows the Body"),
        (whole.replace("e:Body", "e:Bodies"), "must hold a Body"),
        (format!("<!DOCTYPE e:Envelope [<!ENTITY a 'b'>]>{whole}"), "DTD"),
    ] {
        let reply = send(&router, Route::new("", "text/xml"), message).await;
        assert_contains(text(&reply), cause);
        assert_contains(text(&reply), "soap:Client");
        assert_eq!(reply.failure.unwrap().outcome, Outcome::NotRun);
    }
    assert_eq!(client::<ShopClient>(&router, Builtin::Soap11).notes().await.unwrap(), [""; 0]);
}

#[tokio::test]
async fn nesting_is_bounded_in_values_and_in_what_is_skipped() {
    let nested = |levels| format!("{}1{}", "<x>".repeat(levels), "</x>".repeat(levels));
    let any = |levels| format!("<any><value>{}</value></any>", nested(levels));
    let most = usize::from(Limits::default().nesting());
    assert_eq!(post(&shop(), &any(most)).await.failure, None);
    for body in
        [any(most + 1), any(100_000), format!("<echo><order>{}</order></echo>", nested(100_000))]
    {
        let reply = post(&shop(), &body).await;
        assert_contains(text(&reply), "Limits::with_nesting");
        assert_eq!(reply.failure.unwrap().code, Code::TooLarge);
    }
}
