//! Credentials and cookies: sent where they belong, and shown nowhere else.

use std::fmt::Write;
use std::sync::{Arc, Mutex};

use farcall::http::Client;
use farcall::{Code, Limits};
use tokio::join;
use tracing::field::Field;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::lab::{client, http1};
use crate::script::{Script, five, reply};

#[tokio::test]
async fn basic_and_bearer_credentials_are_sent_unasked() {
    let script = Script::start().await;
    let in_url = format!("http://Aladdin:open%20sesame@{}", script.address());
    // The example of RFC 7617.
    let basic = "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==";
    for (url, options, expected) in [
        (&in_url, http1(), basic),
        (&script.url(), http1().with_basic_auth("Aladdin", "open sesame"), basic),
        (&in_url, http1().with_bearer_auth("t0ken\n"), "Bearer t0ken"),
    ] {
        let lab = client(url, &options);
        let (_, request) = script.answer(lab.add(2, 3), five()).await;
        assert_eq!(request.header("Authorization"), Some(expected));
        assert_eq!(request.header("Host"), Some(&*script.address().to_string()));
        let own = lab.add(2, 3).metadata("authorization", "Bearer own");
        assert_eq!(script.answer(own, five()).await.1.header("Authorization"), Some("Bearer own"));
    }
}

fn challenge(nonce: &str) -> Vec<u8> {
    let digest = format!(r#"Digest realm="lab", qop="auth", nonce="{nonce}""#);
    reply(401, &format!("WWW-Authenticate: Basic realm=\"lab\", {digest}\r\n"), "")
}

#[tokio::test]
async fn a_digest_challenge_is_answered_remembered_and_renewed() {
    let script = Script::start().await;
    let lab = client(&script.url(), &http1().with_digest_auth("ann", "hunter2"));
    let server = async {
        let (mut wire, mut seen) = (script.accept().await, Vec::new());
        for response in [challenge("one"), five(), challenge("two"), five()] {
            seen.push(wire.answer(response).await.header("Authorization").unwrap_or("").to_owned());
        }
        wire.answer(challenge("three")).await;
        wire.answer(challenge("four")).await;
        seen
    };
    let calls = async {
        assert_eq!((lab.add(2, 3).await.unwrap(), lab.add(2, 3).await.unwrap()), (5, 5));
        assert_eq!(lab.add(2, 3).await.unwrap_err().code(), Code::Unauthenticated);
    };
    let (seen, ()) = join!(server, calls);
    assert_eq!(seen[0], "");
    for (header, (nonce, count)) in seen[1..].iter().zip([("one", 1), ("one", 2), ("two", 1)]) {
        assert!(header.contains(&format!("nonce=\"{nonce}\"")), "{header}");
        assert!(header.contains(&format!("nc=0000000{count}")), "{header}");
        assert!(header.contains("uri=\"/Lab/add\"") && !header.contains("hunter2"), "{header}");
    }
}

#[tokio::test]
async fn only_a_client_with_a_session_returns_cookies() {
    let script = Script::start().await;
    let cookie_sent = async |lab: &crate::lab::LabClient, set: &[&str]| {
        let headers = set.iter().map(|cookie| ["Set-Cookie: ", cookie, "\r\n"].concat());
        let response = reply(200, &headers.collect::<String>(), "5");
        script.answer(lab.add(2, 3), response).await.1.header("Cookie").map(str::to_owned)
    };
    let options = http1().with_session();
    let (session, plain) = (client(&script.url(), &options), client(&script.url(), &http1()));
    let set = ["id=7; Path=/", "far=1; Path=/other", "alien=1; Domain=other.test"];
    assert_eq!(cookie_sent(&session, &set).await, None);
    assert_eq!(cookie_sent(&plain, &set).await, None);
    assert_eq!(cookie_sent(&plain, &[]).await, None);
    assert_eq!(cookie_sent(&client(&script.url(), &options), &[]).await, None);
    assert_eq!(cookie_sent(&session.clone(), &["id=; Path=/; Max-Age=0"]).await.unwrap(), "id=7");
    assert_eq!(cookie_sent(&session, &[]).await, None);
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<String>>);

impl<S: tracing::Subscriber> Layer<S> for Log {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| {
            writeln!(self.0.lock().unwrap(), "{value:?}").unwrap();
        });
    }
}

#[tokio::test]
async fn messages_are_logged_only_on_request_and_with_secrets_masked() {
    let log = Log::default();
    let _guard = tracing::subscriber::set_default(tracing_subscriber::registry().with(log.clone()));
    let script = Script::start().await;
    let url = format!("{}?key=hunter2", script.url());
    let response = reply(200, "Set-Cookie: id=hunter2\r\n", r#""pong""#);
    let quiet = http1().with_bearer_auth("hunter2").with_session();

    script.answer(client(&url, &quiet).echo("ping".into()), &response).await.0.unwrap();
    assert!(!log.0.lock().unwrap().contains("ping"));

    let lab = client(&url, &quiet.with_wire_log());
    for _ in 0..2 {
        let call = lab.echo("ping".into()).metadata("x-api-key", "hunter2");
        script.answer(call, &response).await.0.unwrap();
    }
    let log = log.0.lock().unwrap();
    for expected in ["POST /Lab/echo", "ping", "200 OK", "pong", "\\ncookie: <masked>"] {
        assert!(log.contains(expected), "no {expected} in {log}");
    }
    assert!(!log.contains("hunter2"), "{log}");
}

#[test]
fn debug_shows_no_credentials() {
    let options = http1().with_basic_auth("ann", "hunter2").with_proxy("http://a:hunter2@p.test");
    let client =
        Client::new("http://b:hunter2@lab.test/?hunter2", &options, Limits::default(), None);
    assert!(!format!("{options:?} {:?}", client.unwrap()).contains("hunter2"));
}
