//! Header blocks, in both directions.

use farcall::{
    Builtin, Client, Code, Context, Error, Outcome, Response, Route, Router, SoapHeader, Stub,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Session {
    id: u32,
    key: Vec<u8>,
}

impl SoapHeader for Session {
    const NAME: &str = "Session";
    const NAMESPACE: &str = "urn:auth";
    const MUST_UNDERSTAND: bool = true;
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Quota(u8);

impl SoapHeader for Quota {
    const NAME: &str = "Quota";
    const NAMESPACE: &str = "urn:auth";
}

/// No service declares it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Hops {
    count: u8,
    via: Vec<String>,
}

impl SoapHeader for Hops {
    const NAME: &str = "Hops";
    const NAMESPACE: &str = "urn:hop";
    const ROLE: Option<&str> = Some("urn:gate");
}

#[farcall::service(headers(Session), reply_headers(Quota), roles("urn:gate"))]
trait Door {
    async fn enter(&self, cx: &Context) -> Result<String, Error> {
        cx.set_reply_header(Quota(9));
        Ok(format!("{:?} {:?}", cx.header::<Session>()?.map(|it| it.id), cx.header::<Hops>()?))
    }
}

impl Door for () {}

fn door() -> Router {
    Router::builder().service(DoorServer::new(())).build().unwrap()
}

async fn enter(namespace: &str, header: &str) -> Response {
    send(&door(), Route::new("", "text/xml"), envelope(namespace, header, "<enter/>")).await
}

fn session(id: u32) -> Session {
    Session { id, key: vec![0, 1, 2] }
}

const SESSION: &str = "<a:Session xmlns:a='urn:auth'><id>1</id><key/></a:Session>";

#[tokio::test]
async fn headers_cross_in_both_directions() {
    for codec in VERSIONS {
        let door: DoorClient = client(&door(), codec);
        assert_eq!(door.enter().await.unwrap(), "None None");
        let door = door.with_header(session(1));
        assert_eq!(door.enter().await.unwrap(), "Some(1) None");

        let call = door.enter().header(session(2)).header(Hops { count: 1, via: vec!["a".into()] });
        let reply = call.with_reply().await.unwrap();
        assert_eq!(reply.value, r#"Some(2) Some(Hops { count: 1, via: ["a"] })"#);
        assert_eq!(reply.header().unwrap(), Some(Quota(9)));
        assert_eq!(reply.header::<Session>().unwrap(), None);
    }
}

#[tokio::test]
async fn a_block_is_written_with_the_attributes_of_its_version() {
    let server = Scripted::replying("<enterResponse><return/></enterResponse>");
    for (codec, yes, role) in [(Builtin::Soap11, "1", "actor"), (Builtin::Soap12, "true", "role")] {
        let door = server.client::<DoorClient>().with_codec(codec).with_header(session(1));
        door.enter().header(Hops { count: 1, via: vec![] }).await.unwrap();
        assert_eq!(
            between(&server.request(), "<soap:Header>", "</soap:Header>"),
            format!(
                r#"<ns1:Session xmlns:ns1="urn:auth" soap:mustUnderstand="{yes}"><id>1</id><key>AAEC</key></ns1:Session><tns:Hops xmlns:tns="urn:hop" soap:{role}="urn:gate"><count>1</count></tns:Hops>"#
            )
        );
    }
}

#[tokio::test]
async fn an_undeclared_header_comes_back_as_it_was_sent() {
    let door: DoorClient = client(&door(), Builtin::Soap11);
    let entered = door.enter().header(Hops { count: 0, via: vec![] }).await.unwrap();
    assert_eq!(entered, "None Some(Hops { count: 0, via: [] })");
}

#[tokio::test]
async fn a_mandatory_block_that_is_not_declared_stops_the_call() {
    let odd = "<o:Odd xmlns:o='urn:odd' e:mustUnderstand='1'/>";
    let reply = enter(SOAP12, odd).await;
    assert_contains(text(&reply), r#"<soap:NotUnderstood xmlns:own="urn:odd" qname="own:Odd"/>"#);
    assert_contains(text(&reply), ">soap:MustUnderstand<");
    assert_eq!(reply.http_status, Some(500));
    assert_contains(text(&enter(SOAP12, &odd.replace("'1'", "'yes'")).await), ">soap:Sender<");

    let shop = client::<ShopClient>(&shop(), Builtin::Soap11);
    let error = shop.note("a".into()).header(session(1)).await.unwrap_err();
    assert_contains(&error, "{urn:auth}Session");
    assert_eq!((error.outcome(), shop.notes().await.unwrap().len()), (Outcome::NotRun, 0));
}

#[tokio::test]
async fn only_blocks_for_our_roles_count() {
    let role = |name| format!("{SOAP12}/role/{name}");
    for (namespace, attribute, role, is_ours) in [
        (SOAP11, "actor", "http://schemas.xmlsoap.org/soap/actor/next".into(), true),
        (SOAP11, "actor", "urn:gate".into(), true),
        (SOAP11, "actor", "urn:proxy".into(), false),
        (SOAP12, "role", role("next"), true),
        (SOAP12, "role", role("ultimateReceiver"), true),
        (SOAP12, "role", role("none"), false),
    ] {
        let target = format!(" e:{attribute}='{role}' xmlns:a");
        let odd = format!("<a:Odd e:mustUnderstand='true'{target}='urn:odd'/>");
        assert_eq!(enter(namespace, &odd).await.failure.is_some(), is_ours, "{role}");
        let reply = enter(namespace, &SESSION.replace(" xmlns:a", &target)).await;
        assert_eq!(text(&reply).contains("Some(1)"), is_ours, "{role}");
    }
}

#[tokio::test]
async fn a_block_that_does_not_fit_is_an_error_and_never_none() {
    for (header, cause) in [
        (SESSION.replace('1', "one"), "cannot read the header Session at `id`: expected u32"),
        (SESSION.repeat(2), "cannot read the header Session: it is given twice"),
    ] {
        let reply = enter(SOAP11, &header).await;
        assert_contains(text(&reply), cause);
        assert_eq!(reply.failure.unwrap().code, Code::InvalidArgument);
    }
}

#[tokio::test]
async fn a_client_too_must_understand() {
    let quota = "<a:Quota xmlns:a='urn:auth' e:mustUnderstand='1'>3</a:Quota>";
    let server = Scripted::raw(
        200,
        "text/xml",
        envelope(SOAP11, quota, "<enterResponse><return/></enterResponse>"),
    );
    let reply = server.client::<DoorClient>().enter().with_reply().await.unwrap();
    assert_eq!(reply.header().unwrap(), Some(Quota(3)));
    let error = server.client::<Client>().call::<String>("Door.enter", ()).await.unwrap_err();
    assert_contains(&error, "declare it in `reply_headers`");
    assert_eq!(error.outcome(), Outcome::Ran);
}

#[tokio::test]
async fn another_codec_refuses_a_header_rather_than_drop_it() {
    let error = DoorClient::local(()).enter().header(session(1)).await.unwrap_err();
    assert_contains(&error, "cannot carry the header Session");
    assert_eq!(error.outcome(), Outcome::NotRun);
}
