//! What the server answers to requests written by hand.

use farcall::{Builtin, Code, Limits, Outcome, Side, Stub};
use serde_json::{Value, json};

use crate::lab::{Running, http1, http2};
use crate::script::{Message, Wire, get, gunzip, gzip, post};

const TWO_AND_THREE: &str = r#"{"a":2,"b":3}"#;

async fn ask(server: &Running, request: impl AsRef<[u8]>) -> Message {
    Wire::connect(server.address).await.ask(request).await
}

fn verdict(reply: &Message) -> (u16, &str, &str) {
    let header = |name| reply.header(name).unwrap_or_else(|| panic!("no {name} in {reply:?}"));
    (reply.status(), header("Farcall-Code"), header("Farcall-Outcome"))
}

#[tokio::test]
async fn one_connection_reaches_each_method_by_its_decoded_path() {
    let server = Running::start().await;
    let mut wire = Wire::connect(server.address).await;
    let sum = wire.ask(post("/Lab/add", "", TWO_AND_THREE)).await;
    assert_eq!((sum.status(), sum.text()), (200, "5"));
    assert_eq!(sum.header("Content-Type"), Some("application/json"));
    assert_eq!(wire.ask(post("/Lab/echo", "", r#"{"text":"é"}"#)).await.text(), r#""é""#);
    assert_eq!(wire.ask(post("/L%61b/add?trace=1", "", TWO_AND_THREE)).await.text(), "5");
}

#[tokio::test]
async fn chunked_and_http_1_0_requests_are_read() {
    let server = Running::start().await;
    let head = "POST /Lab/add HTTP/1.1\r\nContent-Type: application/json\r\n";
    let chunks = "Transfer-Encoding: chunked\r\n\r\n7\r\n{\"a\":2,\r\n6\r\n\"b\":3}\r\n0\r\n\r\n";
    assert_eq!(ask(&server, [head, chunks].concat()).await.text(), "5");
    let old = format!("{}Content-Length: 13\r\n\r\n{TWO_AND_THREE}", head.replace("1.1", "1.0"));
    assert_eq!(ask(&server, old).await.text(), "5");
}

#[tokio::test]
async fn failures_have_a_status_a_verdict_and_a_readable_body() {
    let server = Running::start().await;
    let denied = ask(&server, post("/Lab/deny", "", "")).await;
    assert_eq!(verdict(&denied), (403, "permission_denied", "ran"));
    assert_eq!(
        serde_json::from_slice::<Value>(&denied.body).unwrap(),
        json!({"code": "permission_denied", "message": "not \"yours\"\nat all", "outcome": "ran"}),
    );
    let own = ask(&server, post("/Lab/own_error", "", "")).await;
    assert_eq!((verdict(&own), own.text()), ((422, "application", "ran"), r#""out of stock""#));
    for (request, expected) in [
        (post("/Lab/absent", "", ""), (404, "unknown_method", "not_run")),
        (post("/Lab/add", "", r#"{"a":2}"#), (400, "invalid_argument", "not_run")),
        (post("/Lab/add", "Farcall-Timeout: soon\r\n", ""), (400, "malformed", "not_run")),
        (post("/Lab/add", "Content-Encoding: gzip\r\n", "{}"), (400, "malformed", "not_run")),
        (post("/Lab/add", "Content-Encoding: br\r\n", "{}"), (400, "malformed", "not_run")),
        (
            post("/Lab/add", "Farcall-Timeout: 0\r\n", TWO_AND_THREE),
            (504, "deadline_exceeded", "not_run"),
        ),
    ] {
        assert_eq!(verdict(&ask(&server, request).await), expected);
    }
    assert_eq!(server.probes.started.unseen(), 0);
}

#[tokio::test]
async fn our_client_gets_the_same_error_back() {
    let server = Running::start().await;
    for options in [http1(), http2()] {
        let lab = server.client(&options);
        let denied = lab.deny().await.unwrap_err();
        assert_eq!((denied.code(), denied.outcome()), (Code::PermissionDenied, Outcome::Ran));
        assert_eq!((denied.side(), denied.message()), (Side::Remote, "not \"yours\"\nat all"));
        assert_eq!(lab.own_error().await.unwrap_err().service().unwrap(), "out of stock");
    }
}

#[tokio::test]
async fn only_a_post_runs_a_method() {
    let server = Running::start().await;
    for path in ["/Lab/hold", "/Lab/hold?", "/Lab/add?a=2&b=3", "/Lab", "/"] {
        let refused = ask(&server, get(path)).await;
        assert_eq!((refused.status(), refused.header("Allow")), (405, Some("POST")), "{path}");
    }
    let put = String::from_utf8(post("/Lab/add", "", TWO_AND_THREE)).unwrap();
    assert_eq!(ask(&server, put.replace("POST", "PUT")).await.status(), 405);
    assert_eq!(ask(&server, get("/favicon.ico")).await.status(), 404);
    assert_eq!(server.probes.started.unseen(), 0);
}

#[tokio::test]
async fn the_health_check_follows_the_server() {
    let mut health = None;
    let server = Running::with(|server| {
        health = Some(server.health());
        server
    })
    .await;
    assert_eq!(ask(&server, get("/healthz")).await.status(), 200);
    health.unwrap().set_ready(false);
    assert_eq!(ask(&server, get("/healthz")).await.status(), 503);
}

#[tokio::test]
async fn only_a_one_way_call_gets_202() {
    let server = Running::start().await;
    assert_eq!(ask(&server, post("/Lab/hold_oneway", "", "")).await.status(), 202);
    let lab = server.client(&http1()).with_codec(Builtin::Bincode);
    let reply = lab.nothing().with_reply().await.unwrap();
    assert_eq!(reply.metadata.get("content-length"), Some("0"));
    assert!(reply.metadata.get("content-type").unwrap().contains("bincode"));
}

#[tokio::test]
async fn metadata_cannot_forge_the_headers_of_the_transport() {
    let server = Running::start().await;
    for options in [http1(), http2()] {
        let lab = server.client(&options);
        for name in [
            "connection",
            "content-encoding",
            "content-length",
            "content-type",
            "farcall-code",
            "farcall-timeout",
            "host",
            "soapaction",
            "transfer-encoding",
        ] {
            let reply =
                lab.reflect(name.into()).metadata(name, "forged").with_reply().await.unwrap();
            assert!(!reply.value.contains(&"forged".into()), "{name}");
            assert_ne!(reply.metadata.get(name), Some("forged"), "{name}");
        }
        let reply = lab.reflect("x-id".into()).metadata("x-id", "7").with_reply().await.unwrap();
        assert_eq!((reply.metadata.get("x-id"), &*reply.value[0]), (Some("forged"), "7"));
        assert_eq!(lab.reflect("host".into()).await.unwrap(), [server.address.to_string()]);
    }
}

#[tokio::test]
async fn a_reply_is_compressed_only_when_that_is_asked_for_and_pays() {
    const FAR: &str = "X-Forwarded-For: 192.0.2.1\r\n";
    let server = Running::start().await;
    let echo = async |text: &str, headers: String| {
        ask(&server, post("/Lab/echo", &headers, json!({ "text": text }).to_string())).await
    };
    let long = "la".repeat(5000);
    let packed = echo(&long, format!("{FAR}Accept-Encoding: br, GZIP;q=0.5\r\n")).await;
    assert_eq!(packed.header("Content-Encoding"), Some("gzip"));
    assert_eq!(gunzip(&packed.body), format!("{long:?}"));
    for (text, headers) in [
        (&*long, FAR.into()),
        (&*long, format!("{FAR}Accept-Encoding: gzip; q=0\r\n")),
        (&*long, "Accept-Encoding: gzip\r\n".into()),
        ("short", format!("{FAR}Accept-Encoding: gzip\r\n")),
    ] {
        assert_eq!(echo(text, headers).await.text(), format!("{text:?}"));
    }
}

#[tokio::test]
async fn the_size_limit_counts_after_decompression() {
    const GZIP: &str = "Content-Encoding: gzip\r\n";
    let limits = Limits::default().with_request_bytes(10_000);
    let server = Running::with(|server| server.limits(limits)).await;
    assert_eq!(ask(&server, post("/Lab/add", GZIP, gzip(TWO_AND_THREE))).await.text(), "5");
    let refused = ask(&server, post("/Lab/add", GZIP, gzip(vec![b' '; 1 << 20]))).await;
    assert_eq!(verdict(&refused), (413, "too_large", "not_run"));
    assert!(refused.text().contains("10000 bytes (Limits::with_request_bytes)"));
}

#[tokio::test]
async fn a_caller_that_sends_too_much_hears_why() {
    let limits = Limits::default().with_request_bytes(1000);
    let server = Running::with(|server| server.limits(limits)).await;
    let mut wire = Wire::connect(server.address).await;
    assert_eq!(wire.ask(post("/Lab/echo", "", vec![b' '; 12 << 20])).await.status(), 413);
    assert_eq!(wire.ask(post("/Lab/add", "", TWO_AND_THREE)).await.text(), "5");

    let waiting = "POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 9999\r\n\r\n";
    assert_eq!(ask(&server, waiting).await.status(), 413);

    for options in [http1(), http2()] {
        let lab = server.client(&options);
        let error = lab.echo("x".repeat(4 << 20)).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (Code::TooLarge, Outcome::NotRun), "{error}");
        assert_eq!(lab.add(2, 3).await.unwrap(), 5);
    }
}
