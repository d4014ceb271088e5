//! Faults, and the errors that they stand for.

use farcall::schema::QName;
use farcall::{CallError, Code, FaultCode, Outcome, Value};

use crate::support::*;

#[tokio::test]
async fn a_typed_error_is_a_fault_with_its_json() {
    let name = members(&[("BadName", &typed("string", "a&amp;b"))]);
    let cases = [
        (typed("string", "Closed"), fault(-32500, "Closed")),
        (typed("string", "Busy"), fault(60, "Busy")),
        (name, fault(10, r#"{"BadName":"a&amp;b"}"#)),
    ];
    for (refusal, expected) in cases {
        assert_eq!(post(&router(), &call("examples.refuse", &[&refusal])).await, expected);
    }
}

#[tokio::test]
async fn a_typed_error_comes_back_typed() {
    let examples: ExamplesClient = client_of(router());
    let held = vec![Value::from(vec![1u8]), Value::DateTime("1998-07-17T14:08:55".into())];
    let refusals = [
        Refusal::Closed,
        Refusal::Busy,
        Refusal::BadName("\"<\r\n".into()),
        Refusal::TooBig { limit: 3 },
        Refusal::Holds(held.into()),
    ];
    for refusal in refusals {
        assert_eq!(examples.refuse(refusal.clone()).await.unwrap_err().service(), Some(&refusal));
    }
    for text in ["", " plain ", "42", "null", "\"quoted\"", "a\\b\r\n"].map(String::from) {
        assert_eq!(examples.complain(text.clone()).await.unwrap_err().service(), Some(&text));
    }
}

#[tokio::test]
async fn a_foreign_code_picks_its_variant() {
    for (reply, expected) in [
        (fault(10, "BAD_NAME: web"), Refusal::BadName("BAD_NAME: web".into())),
        (fault(60, "ALREADY_STARTED"), Refusal::Busy),
    ] {
        let examples: ExamplesClient = replying(500, "text/html", reply);
        assert_eq!(examples.refuse(Refusal::Closed).await.unwrap_err().service(), Some(&expected));
    }
}

#[tokio::test]
async fn any_other_foreign_fault_keeps_its_code_and_text() {
    for (number, code) in [
        (4, Code::Application),
        (-32700, Code::Malformed),
        (-32601, Code::UnknownMethod),
        (-32602, Code::InvalidArgument),
        (-32603, Code::Internal),
    ] {
        let examples: ExamplesClient = replying(200, "text/xml", fault(number, "no"));
        let Err(CallError::Call(error)) = examples.complain("".into()).await else { panic!() };
        assert_eq!((error.code(), error.message()), (code, "no"));
        assert_eq!(error.fault().unwrap().code, FaultCode::Number(number));
    }
}

#[tokio::test]
async fn a_code_may_be_text_and_come_last() {
    let fault = members(&[
        ("faultString", "<value>sealed</value>"),
        ("faultCause", &array(&[&typed("int", 1)])),
        ("faultCode", &typed("string", "Bay.Sealed")),
    ]);
    let reply = format!("<methodResponse><fault>{fault}</fault></methodResponse>");
    let error = replying::<ExamplesClient>(200, "text/xml", reply).push(1).await.unwrap_err();
    assert_eq!(error.message(), "sealed");
    assert_eq!(error.fault().unwrap().code, QName::new("", "Bay.Sealed").into());
}

#[tokio::test]
async fn a_handler_chooses_its_fault() {
    let reply = post(&router(), &call("examples.fail", &[&typed("int", 4)])).await;
    assert_eq!(reply, fault(4, "Too many parameters."));
    let reply = post(&router(), &call("examples.fail", &[])).await;
    assert_eq!(reply, fault(-32400, r"&lt;no&gt; \u{1b}"));
    let error = client_of::<ExamplesClient>(router()).fail(None).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (Code::NotFound, Outcome::Ran));
}

#[tokio::test]
async fn a_result_that_xml_cannot_carry_is_a_fault() {
    let error = client_of::<ExamplesClient>(router()).get_state_name(0).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (Code::Unencodable, Outcome::Ran));
    assert!(error.message().contains("U+001B"), "{error}");
}

#[tokio::test]
async fn the_body_decides_whatever_the_status_and_label() {
    let examples: ExamplesClient = replying(500, "text/plain", result("<value>Ohio</value>"));
    assert_eq!(examples.get_state_name(35).await.unwrap(), "Ohio");
    let no_code = "<methodResponse><fault><value>Bad Gateway</value></fault></methodResponse>";
    for body in ["<!DOCTYPE html><h1>Bad Gateway", "Bad Gateway", no_code] {
        let error = replying::<ExamplesClient>(502, "text/xml", body).push(1).await.unwrap_err();
        assert_eq!(error.code(), Code::Unavailable);
        assert!(error.message().contains("502") && error.message().contains("Bad Gateway"));
    }
}

#[tokio::test]
async fn a_reply_that_is_cut_short_or_goes_on_is_refused() {
    let whole = result(&array(&[&typed("int", 1)]));
    let cut = (0..whole.len()).map(|end| whole[..end].to_owned());
    let two_params = whole.replace("</params>", "<param><value/></param></params>");
    for body in cut.chain([two_params, whole.repeat(2)]) {
        let error = replying::<ExamplesClient>(200, "text/xml", &*body).push(1).await.unwrap_err();
        assert_eq!(error.code(), Code::InvalidReply, "{body}");
    }
}
