//! Faults, ours and those of other stacks.

use farcall::schema::QName;
use farcall::{
    Builtin, CallError, Code, Error, Fault, FaultCode, Outcome, Route, Router, Side, Value,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Problem {
    code: i32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Faults {
    Problem(Problem),
    Busy,
}

#[farcall::service]
trait Failing {
    async fn fail(&self) -> Result<(), Error>;
    async fn one(&self) -> Result<(), Problem> {
        Ok(())
    }
    async fn several(&self) -> Result<(), Faults> {
        Ok(())
    }
}

impl<F: Fn() -> Error + Send + Sync + 'static> Failing for F {
    async fn fail(&self) -> Result<(), Error> {
        Err(self())
    }
}

fn failing(error: impl Fn() -> Error + Send + Sync + 'static) -> Router {
    Router::builder().service(FailingServer::new(error)).build().unwrap()
}

async fn fault_of(router: &Router, codec: Builtin) -> Fault {
    client::<FailingClient>(router, codec).fail().await.unwrap_err().fault().unwrap().clone()
}

fn own(local: &str) -> QName {
    QName::new("urn:own", local)
}

#[tokio::test]
async fn a_typed_error_is_the_detail_of_a_fault() {
    let reply = post(&shop(), "<divide><a>1</a><b>0</b></divide>").await;
    assert_eq!(
        body_of(text(&reply)),
        concat!(
            "<soap:Fault><faultcode>soap:Server</faultcode><faultstring>DivideByZero</faultstring>",
            r#"<detail><tns:ShopError xmlns:tns="urn:shop"><DivideByZero/></tns:ShopError></detail>"#,
            "</soap:Fault>"
        )
    );
    assert_eq!(reply.http_status, Some(500));
    for codec in VERSIONS {
        let error = client::<ShopClient>(&shop(), codec).divide(i32::MIN, -1).await.unwrap_err();
        assert_eq!(error.service(), Some(&ShopError::Overflow { by: -1 }));
    }
}

#[tokio::test]
async fn the_code_and_the_status_say_who_is_at_fault() {
    for (code, namespace, name, status) in [
        (Code::NotFound, SOAP11, ">soap:Client<", 500),
        (Code::NotFound, SOAP12, ">soap:Sender<", 400),
        (Code::Unavailable, SOAP11, ">soap:Server<", 500),
        (Code::Unavailable, SOAP12, ">soap:Receiver<", 500),
    ] {
        let router = failing(move || Error::new(code, "<a> \u{1b}"));
        let reply =
            send(&router, Route::new("", "text/xml"), envelope(namespace, "", "<fail/>")).await;
        assert_contains(text(&reply), name);
        assert_contains(text(&reply), ">&lt;a&gt; \\u{1b}<");
        assert_eq!((reply.http_status, reply.failure.unwrap().code), (Some(status), code));
    }
}

#[tokio::test]
async fn a_handler_sends_any_fault() {
    let detail = Value::from_iter([("left", Value::from(3)), ("sku", "a".into())]);
    let fault = Fault::new(QName::new(SOAP12, "Sender"))
        .with_subcode(own("BadItem"))
        .with_subcode(own("Retired"))
        .with_actor("urn:depot")
        .with_detail(detail);
    let sent = fault.clone();
    let router = failing(move || Error::from_fault(sent.clone(), "retired"));
    assert_eq!(fault_of(&router, Builtin::Soap12).await, fault);

    let in_11 = fault_of(&router, Builtin::Soap11).await;
    assert_eq!(
        (in_11.code, in_11.actor, in_11.detail),
        (own("BadItem").into(), fault.actor, fault.detail)
    );
}

#[tokio::test]
async fn a_code_is_put_in_the_terms_of_each_version() {
    let router = failing(|| Error::from_fault(Fault::new(own("Bad")), ""));
    assert_eq!(fault_of(&router, Builtin::Soap11).await, Fault::new(own("Bad")));
    let expected = Fault::new(QName::new(SOAP12, "Receiver")).with_subcode(own("Bad"));
    assert_eq!(fault_of(&router, Builtin::Soap12).await, expected);

    let dotted = || Fault::new(QName::new(SOAP11, "Client.Login"));
    let router = failing(move || Error::from_fault(dotted(), ""));
    assert_eq!(fault_of(&router, Builtin::Soap11).await, dotted());
    let expected = Fault::new(QName::new(SOAP12, "Sender")).with_subcode(QName::new("", "Login"));
    assert_eq!(fault_of(&router, Builtin::Soap12).await, expected);
}

#[tokio::test]
async fn a_detail_that_xml_cannot_carry_leaves_the_fault_standing() {
    let router =
        failing(|| Error::from_fault(Fault::new(own("Bad")).with_detail("\0".into()), "no"));
    let error = client::<FailingClient>(&router, Builtin::Soap11).fail().await.unwrap_err();
    assert_contains(error, "no (its detail is left out: XML cannot carry");
}

#[tokio::test]
async fn a_foreign_fault_is_read_in_any_shape_and_under_any_status() {
    let text = |language, text| format!("<e:Text xml:lang='{language}'>{text}</e:Text>");
    let reason = format!("<e:Reason>{}{}</e:Reason>", text("fr", "non"), text("en-GB", "no"));
    for (content, expected) in [
        (
            "<faultstring>no</faultstring><faultcode xmlns:a='urn:own'> a:Bad </faultcode><faultactor/><detail/>",
            Fault::new(own("Bad")),
        ),
        (
            &format!(
                "<e:Code><e:Value>X:Server</e:Value><e:Subcode><e:Value>Oops</e:Value></e:Subcode></e:Code>{reason}"
            ),
            Fault::new(QName::new("", "X:Server")).with_subcode(QName::new("", "Oops")),
        ),
        (
            "<faultcode>500</faultcode><faultstring>no</faultstring><detail>see <b>this</b></detail>",
            Fault::new(QName::new("", "500")).with_detail("see <b>this</b>".into()),
        ),
    ] {
        let message = envelope(SOAP11, "", &format!("<e:Fault>{content}</e:Fault>"));
        for (status, label) in [(200, "text/xml"), (500, "text/html")] {
            let server = Scripted::raw(status, label, message.clone());
            let error = server.client::<FailingClient>().fail().await.unwrap_err();
            assert_eq!((error.fault(), error.message()), (Some(&expected), "no"));
            assert_eq!((error.side(), error.outcome()), (Side::Remote, Outcome::Unknown));
        }
    }
}

#[tokio::test]
async fn a_foreign_detail_becomes_the_error_type_if_it_is_one() {
    let with = |detail: &str| -> FailingClient {
        let content = format!("<faultcode>e:Server</faultcode><detail>{detail}</detail>");
        Scripted::replying(&format!("<e:Fault>{content}</e:Fault>")).client()
    };
    let named = "<p:Problem xmlns:p='urn:p'><code>7</code></p:Problem>";
    for detail in [named, &format!("<host>a</host>{named}"), "<code>7</code>"] {
        assert_eq!(with(detail).one().await.unwrap_err().service(), Some(&Problem { code: 7 }));
    }
    let error = with(named).several().await.unwrap_err();
    assert_eq!(error.service(), Some(&Faults::Problem(Problem { code: 7 })));

    let Err(CallError::Call(error)) = with("<Other><code>7</code></Other>").one().await else {
        panic!("another element was taken for the error type");
    };
    let fault = error.fault().unwrap();
    assert_eq!(fault.code, FaultCode::Name(QName::new(SOAP11, "Server")));
    assert_eq!(fault.detail.as_ref().unwrap()["Other"]["code"], "7".into());
}

#[tokio::test]
async fn a_reply_that_is_neither_gives_its_status_and_its_start() {
    for (status, label, body, cause) in [
        (502, "text/html", "<html>Bad Gateway".into(), "HTTP 502, body \"<html>Bad Gateway"),
        (500, "text/xml", envelope(SOAP11, "", ""), "HTTP 500"),
        (200, "multipart/related; boundary=a", "--a".into(), "MIME boundary"),
    ] {
        let error = Scripted::raw(status, label, body).client::<FailingClient>().fail().await;
        assert_contains(error.unwrap_err(), cause);
    }
}

#[tokio::test]
async fn a_detail_over_the_nesting_limit_is_kept_as_its_xml() {
    let detail = "<a>".repeat(700) + &"</a>".repeat(700);
    let server = Scripted::replying(&format!("<e:Fault><detail>{detail}</detail></e:Fault>"));
    let error = server.client::<FailingClient>().fail().await.unwrap_err();
    assert_eq!(error.fault().unwrap().detail, Some(detail.into()));
}
