use farcall::soap::{Addressing, RawMessage};
use farcall::{Builtin, Code, Response, Route, Server, Stub};

use super::{Tap, VaultClient, VaultServer, vault, xml};
use crate::support::*;

const WSA: &str = "http://www.w3.org/2005/08/addressing";

fn block(local: &str, content: &str) -> String {
    format!(r#"<a:{local} xmlns:a="{WSA}" e:mustUnderstand="1">{content}</a:{local}>"#)
}

fn reference(local: &str, address: &str) -> String {
    let parameters = format!("<a:ReferenceParameters><For>{local}</For></a:ReferenceParameters>");
    block(local, &format!("<a:Address>{address}</a:Address>{parameters}"))
}

/// The text of a block that we have written.
fn written<'a>(message: &'a str, local: &str) -> &'a str {
    between(message, &format!(r#"<wsa:{local} xmlns:wsa="{WSA}">"#), &format!("</wsa:{local}>"))
}

async fn ask(blocks: &[String], body: &str) -> Response {
    let header = block("MessageID", " urn:1&amp; ") + &blocks.concat();
    send(&shop(), Route::new("", "application/soap+xml"), envelope(SOAP12, &header, body)).await
}

#[tokio::test]
async fn a_reply_and_a_fault_relate_to_their_request() {
    let (tap, mut ids) = (Tap::default(), Vec::new());
    for version in VERSIONS {
        let shop = tap.client::<ShopClient>(&shop(), version).with_header(Addressing::new());
        for (divisor, action) in
            [(1, "urn:shop:Shop:divideResponse".into()), (0, format!("{WSA}/soap/fault"))]
        {
            let error = shop.divide(6, divisor).await.err();
            assert_eq!(error.is_some_and(|error| error.service().is_some()), divisor == 0);
            let [request, reply] = tap.last();
            assert_eq!(written(&request, "Action"), "urn:shop:Shop:divideRequest");
            assert_contains(written(&request, "ReplyTo"), &format!("{WSA}/anonymous"));
            assert_eq!(written(&reply, "Action"), action);
            let id = written(&request, "MessageID").to_owned();
            assert!(written(&reply, "RelatesTo") == id && !ids.contains(&id));
            ids.push(id);
        }
        shop.notes().await.unwrap();
        assert_eq!(written(&tap.last()[0], "Action"), "urn:shop/notes");
    }
}

#[tokio::test]
async fn to_is_the_address_without_its_credentials() {
    let seen = std::sync::Arc::new(std::sync::Mutex::new(String::new()));
    let keep = std::sync::Arc::clone(&seen);
    let watch = tower::util::MapRequestLayer::new(move |request: farcall::Request| {
        *keep.lock().unwrap() = String::from_utf8_lossy(&request.body).into();
        request
    });
    let server = Server::new().service(VaultServer::new(())).layer(watch);
    let listening = server.bind("127.0.0.1:0").await.unwrap();
    let host = listening.local_addr().unwrap();
    tokio::spawn(listening.run());
    let vault = VaultClient::connect(&format!("soap12+http://ada:pw@{host}/Vault")).await.unwrap();
    let vault = vault.with_header(Addressing::new());
    let moved = vault.at(&format!("http://{host}/Vault?Idx=7")).unwrap();
    for (vault, query) in [(vault, ""), (moved, "?Idx=7")] {
        vault.mirror().await.unwrap();
        assert_eq!(written(&seen.lock().unwrap(), "To"), format!("http://{host}/Vault{query}"));
    }
}

#[tokio::test]
async fn reference_parameters_become_marked_blocks() {
    let subscription = xml(&format!(
        r#"<Subscription xmlns:a="{WSA}" xmlns:o="urn:own"><a:Address> urn:camera </a:Address>
           <a:ReferenceParameters><o:Id>7</o:Id></a:ReferenceParameters></Subscription>"#
    ));
    let addressing = Addressing::from_reference(&subscription).unwrap().with_action("urn:pull");
    assert_eq!(addressing.to(), Some("urn:camera"));
    let addressing = addressing.with_parameter(&xml(r#"<Key xmlns="urn:own"/>"#));
    let tap = Tap::default();
    let vault: VaultClient = tap.client(&vault(), Builtin::Soap12);
    let reply = vault.mirror().header(addressing).with_reply().await.unwrap();
    let mark = format!(r#"xmlns:wsaMark="{WSA}" wsaMark:IsReferenceParameter="true""#);
    let blocks = reply.extensions.get::<RawMessage>().unwrap().headers().unwrap();
    assert_eq!(blocks[0].as_str(), format!(r#"<o:Id xmlns:o="urn:own" {mark}>7</o:Id>"#));
    assert_eq!(blocks[1].as_str(), format!(r#"<Key {mark} xmlns="urn:own"/>"#));
    let [request, _] = tap.last();
    assert_eq!([written(&request, "To"), written(&request, "Action")], ["urn:camera", "urn:pull"]);
    assert_contains(request, r#"action="urn:pull""#);
    assert!(Addressing::from_reference(&xml("<a/>")).is_err());
}

#[tokio::test]
async fn a_server_answers_only_on_the_connection() {
    let (action, anonymous) = (block("Action", "urn:shop/notes"), format!("{WSA}/anonymous"));
    let elsewhere = |local| reference(local, "urn:elsewhere");
    for (blocks, subcode) in [
        (vec![action.clone(), elsewhere("ReplyTo")], "OnlyAnonymousAddressSupported"),
        (vec![action.clone(), elsewhere("FaultTo")], "OnlyAnonymousAddressSupported"),
        (vec![action.clone(), block("ReplyTo", "")], "MissingAddressInEPR"),
        (vec![action.clone(), action.clone()], "InvalidCardinality"),
        (vec![], "MessageAddressingHeaderRequired"),
    ] {
        let reply = ask(&blocks, "<notes/>").await;
        assert_contains(text(&reply), &format!(":{subcode}</soap:Value>"));
        assert_eq!(written(text(&reply), "Action"), format!("{WSA}/fault"));
        assert_eq!(written(text(&reply), "RelatesTo"), "urn:1&amp;");
    }
    let both = [action.clone(), reference("ReplyTo", &anonymous), reference("FaultTo", &anonymous)];
    // With an empty Body, the action finds the method.
    assert_contains(text(&ask(&both, "").await), r#"="true">ReplyTo</For></soap:Header>"#);
    assert_contains(text(&ask(&both, "<add/>").await), r#"="true">FaultTo</For></soap:Header>"#);
    let unwanted = ask(&[action, reference("ReplyTo", &format!("{WSA}/none"))], "").await;
    assert_eq!((unwanted.http_status, text(&unwanted)), (Some(202), ""));
}

#[tokio::test]
async fn reference_parameters_are_bounded() {
    for (parameters, refusal) in [(65, "over 64 raw elements"), (20_000, "over 65536 bytes")] {
        let reply_to = reference("ReplyTo", "").replace("<For>", &"<a/>".repeat(parameters));
        assert_contains(text(&ask(&[reply_to.replace("ReplyTo</For>", "")], "").await), refusal);
    }
}

#[tokio::test]
async fn the_reply_to_another_request_is_refused() {
    let header = block("Action", "urn:any") + &block("RelatesTo", "urn:other");
    let reply = envelope(SOAP11, &header, "<mirrorResponse/>");
    let vault: VaultClient = Scripted::raw(200, "text/xml", reply).client();
    vault.mirror().await.unwrap();
    let error = vault.mirror().header(Addressing::new()).await.unwrap_err();
    assert_eq!(error.code(), Code::InvalidReply);
    assert_contains(error, "urn:other");
}
