use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use farcall::codec::Codec;
use farcall::soap::{Addressing, Mtom, RequireToken, Security, UsernameToken};
use farcall::{BoxService, Builtin, Code, Error, Outcome, Route, Router, Server, Stub};

use super::{Tap, User, VaultClient, VaultServer, vault};
use crate::support::*;

const WSSE: &str =
    "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd";
const WSU: &str =
    "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-utility-1.0.xsd";
const PASSWORD: &str = " sésame <&> ";
const MINUTE: Duration = Duration::from_secs(60);

fn require() -> RequireToken {
    RequireToken::new(async |token: UsernameToken| {
        Ok((token.user() == "ada" && token.has_password(PASSWORD)).then(|| User("ada".into())))
    })
}

fn guarded(layer: RequireToken) -> Router {
    Router::builder().service(VaultServer::new(())).layer(layer).build().unwrap()
}

fn security(content: &str) -> String {
    format!(r#"<Security xmlns="{WSSE}" xmlns:u="{WSU}" e:mustUnderstand="1">{content}</Security>"#)
}

async fn who(router: &Router, header: &str) -> String {
    let request = envelope(SOAP11, header, r#"<who xmlns="urn:vault"/>"#);
    text(&send(router, Route::new("", "text/xml"), request).await).into()
}

#[track_caller]
fn assert_refused(error: &Error, code: &str) {
    let fault = error.fault().unwrap();
    let found = fault.subcodes.first().map_or(fault.code.to_string(), ToString::to_string);
    assert_eq!(found, format!("{{{WSSE}}}{code}"), "{error}");
    assert_eq!((error.code(), error.outcome()), (Code::Unauthenticated, Outcome::NotRun));
}

#[tokio::test]
async fn the_right_password_gives_an_identity_and_another_a_fault() {
    let router = guarded(require());
    for version in VERSIONS {
        let vault: VaultClient = client(&router, version);
        for login in [Security::text, Security::digest] {
            let ada = vault.with_header(login("ada", PASSWORD).with_timestamp(MINUTE));
            for ada in [ada.clone(), ada.clone(), ada.with_extension(Mtom)] {
                assert_eq!(ada.who().await.unwrap().unwrap(), "ada");
            }
            for wrong in [login("ada", PASSWORD.trim()), login("eve", PASSWORD)] {
                assert_refused(&ada.who().header(wrong).await.unwrap_err(), "FailedAuthentication");
            }
        }
        assert_refused(&vault.who().await.unwrap_err(), "InvalidSecurity");
        let only_time = vault.who().header(Security::timestamp(MINUTE));
        assert_refused(&only_time.await.unwrap_err(), "InvalidSecurity");
    }
}

#[tokio::test]
async fn a_replay_is_refused() {
    let (router, tap) = (guarded(require()), Tap::default());
    for login in [Security::text, Security::digest] {
        let vault: VaultClient = tap.client(&router, Builtin::Soap11);
        vault.who().header(login("ada", PASSWORD)).await.unwrap();
        let [sent, _] = tap.last();
        let replay = sent.split_once('\n').unwrap().1.to_owned();
        let reply = send(&router, Route::new("", "text/xml"), replay).await;
        assert_contains(text(&reply), "FailedAuthentication</faultcode><faultstring>the Nonce");
    }
}

#[tokio::test]
async fn a_retry_is_no_replay() {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    let fails_once = tower::layer::layer_fn(|inner: BoxService| {
        BoxService::from_fn(move |request| match HAS_FAILED.swap(true, Relaxed) {
            true => inner.send(request),
            false => Box::pin(async { Err(Error::new(Code::Unavailable, "not yet")) }),
        })
    });
    let server = Server::new().service(VaultServer::new(())).layer(require()).layer(fails_once);
    let listening = server.bind("127.0.0.1:0").await.unwrap();
    let address = format!("soap12+http://{}/Vault", listening.local_addr().unwrap());
    tokio::spawn(listening.run());
    let vault = VaultClient::connect(&address).await.unwrap().with_extension(Mtom);
    let who = vault.who().header(Security::digest("ada", PASSWORD)).await;
    assert_eq!(who.unwrap().unwrap(), "ada");
    assert!(HAS_FAILED.load(Relaxed));
}

#[tokio::test]
async fn clocks_may_differ_by_the_skew() {
    let login = |offset| Security::digest("ada", PASSWORD).with_clock_offset(offset);
    let vault: VaultClient = client(&guarded(require()), Builtin::Soap12);
    let lax = guarded(require().with_clock_skew(Duration::MAX));
    for sign in [-1, 1] {
        vault.who().header(login(sign * 120)).await.unwrap();
        let far_off = login(sign * 3600);
        assert_refused(&vault.who().header(far_off.clone()).await.unwrap_err(), "MessageExpired");
        client::<VaultClient>(&lax, Builtin::Soap12).who().header(far_off).await.unwrap();
    }
    let error = vault.who().header(login(i64::MAX)).await.unwrap_err();
    assert_eq!(error.code(), Code::Unencodable);
}

#[tokio::test]
async fn what_cannot_be_checked_gets_its_fault_code() {
    let token = |more: &str| {
        let password = PASSWORD.replace("<&>", "<![CDATA[<&>]]>");
        format!("<UsernameToken><Username>ada</Username>{more}</UsernameToken>")
            .replace("PW", &password)
    };
    let plain = token("<Password>PW</Password>");
    let expires = |time| format!("<u:Timestamp><u:Expires>{time}</u:Expires></u:Timestamp>{plain}");
    let router = guarded(require());
    assert_contains(who(&router, &security(&plain)).await, "<return>ada</return>");
    let stamped = who(&router, &security(&expires("2999-01-01T00:00:00+01:00"))).await;
    assert_contains(stamped, "</wsu:Timestamp></wsse:Security></soap:Header>");
    for (header, code) in [
        (security(&token("")), "InvalidSecurityToken"),
        (security(&token("<Password Type='#PasswordDigest'/>")), "InvalidSecurityToken"),
        (security(&token("<Password Type='#Other'>PW</Password>")), "UnsupportedSecurityToken"),
        (security(&token("<Password>PW</Password><Nonce>!</Nonce>")), "InvalidSecurityToken"),
        (security(&token("<Password>PW</Password>PW")), "InvalidSecurity"),
        (security(&format!("{plain}<Signature/>")), "UnsupportedSecurityToken"),
        (security(&plain.repeat(2)), "InvalidSecurity"),
        (security(&plain).repeat(2), "InvalidSecurity"),
        (security(&plain).replace("e:must", "e:actor='urn:other' e:must"), "InvalidSecurity"),
        (security(&expires("2001-01-01T00:00:00Z")), "MessageExpired"),
        (security(&expires("2999-01-01T00:00:00")), "InvalidSecurity"),
    ] {
        let reply = who(&router, &header).await;
        assert_contains(&reply, &format!(":{code}</faultcode>"));
        assert!(!reply.contains("sésame"), "{reply}");
    }
}

#[tokio::test]
async fn a_mandatory_block_is_understood_only_where_it_is_checked() {
    let login = Security::digest("ada", "wrong");
    let (tap, open) = (Tap::default(), guarded(require().except(|method| method.name == "who")));
    let unguarded: VaultClient = tap.client(&vault(), Builtin::Soap12);
    let error = unguarded.who().header(login.clone()).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (Code::Incompatible, Outcome::NotRun));
    assert_contains(&tap.last()[1], &format!(r#"<soap:NotUnderstood xmlns:own="{WSSE}""#));
    assert_eq!(unguarded.who().header(login.clone().optional()).await.unwrap(), None);

    let open: VaultClient = client(&open, Builtin::Soap12);
    assert_eq!(open.who().await.unwrap(), None);
    assert_refused(&open.who().header(login).await.unwrap_err(), "FailedAuthentication");
    assert_refused(&open.mirror().await.unwrap_err(), "InvalidSecurity");
}

#[tokio::test]
async fn no_other_codec_and_no_batch_gets_in() {
    let router = guarded(require());
    for &codec in Builtin::ALL.iter().filter(|codec| !VERSIONS.contains(codec)) {
        let vault: VaultClient = client(&router, codec);
        assert_eq!(vault.who().await.unwrap_err().code(), Code::Unauthenticated, "{codec:?}");
        let unsent = vault.who().header(Security::text("ada", PASSWORD)).await.unwrap_err();
        assert_eq!(unsent.code(), Code::Unencodable);
    }
    let multicall = "<methodCall><methodName>system.multicall</methodName><params><param><value>\
        <array><data><value><struct><member><name>methodName</name><value>Vault.who</value></member>\
        <member><name>params</name><value><array><data/></array></value></member></struct></value>\
        </data></array></value></param></params></methodCall>";
    let batch = r#"[{"jsonrpc": "2.0", "id": 1, "method": "Vault.who"}]"#;
    for (content_type, body) in [("text/xml", multicall), ("application/json", batch)] {
        let reply = send(&router, Route::new("", content_type), body).await;
        assert_contains(text(&reply), "needs a WS-Security UsernameToken");
    }
}

#[tokio::test]
async fn a_client_checks_the_mandatory_timestamp_of_a_reply() {
    let call = async |content: &str| {
        let reply = envelope(SOAP11, &security(content), "<mirrorResponse/>");
        let vault: VaultClient = Scripted::raw(200, "text/xml", reply).client();
        vault.mirror().header(Security::timestamp(MINUTE)).await
    };
    let expires =
        |year| format!("<u:Timestamp><u:Expires>{year}-01-01T00:00:00Z</u:Expires></u:Timestamp>");
    call(&expires(2999)).await.unwrap();
    assert_contains(call(&expires(2001)).await.unwrap_err(), "has expired");
    assert_eq!(call("<Signature/>").await.unwrap_err().outcome(), Outcome::Ran);
}

#[tokio::test]
async fn a_password_is_never_shown() {
    let (tap, login) = (Tap::default(), Security::text("ada", PASSWORD));
    let vault: VaultClient = tap.client(&guarded(require()), Builtin::Soap11);
    let to = Addressing::new().with_to("http://localhost/Vault?key=sésame");
    vault.who().header(login.clone()).header(to).await.unwrap();
    let logged = farcall::http::masked_body(tap.last()[0].as_bytes());
    assert_contains(&logged, r#"#PasswordText"><masked></wsse:Password><wsse:Nonce"#);
    let unwritable = vault.who().header(Security::text("ada", "sésame\u{1b}")).await.unwrap_err();
    let shown = format!("{logged} {login:?} {unwritable:?}");
    assert!(!shown.contains("sésame") && !shown.contains("001B"), "{shown}");
}
