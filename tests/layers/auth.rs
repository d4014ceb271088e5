//! A server that asks for credentials.

use base64::prelude::{BASE64_STANDARD, Engine};
use farcall::auth::{Credentials, Require};
use farcall::{Code, Error, Outcome, Server, Stub};

use crate::rig::{self, SCHEMES, User, connect, failure, local, post, serve};

pub(crate) const REFUSED: (Code, Outcome) = (Code::Unauthenticated, Outcome::NotRun);

pub(crate) fn bearer() -> Require {
    Require::bearer(async |token| {
        tokio::task::yield_now().await;
        match token.expose() {
            "expired" => Err(Error::new(Code::Unauthenticated, "the token has expired")),
            "banned" => Err(Error::new(Code::PermissionDenied, "not you")),
            "unlucky" => Err(std::io::Error::other("the database is down").into()),
            _ => Ok((token == "opensesame").then(|| User("ada".into()))),
        }
    })
}

fn basic() -> Require {
    Require::basic(async |user, password| Ok((password == "a:ü").then_some(User(user))))
}

#[tokio::test]
async fn the_handler_gets_the_identity_and_not_the_credentials() {
    let (address, _bench) = serve(Server::new().layer(bearer().or(basic()))).await;
    for scheme in SCHEMES {
        let desk = connect(scheme, address).await;
        let ada = desk.with_layer(Credentials::bearer("opensesame\n"));
        assert_eq!(ada.whoami().await.unwrap().unwrap(), "ada");
        assert_eq!(ada.header("authorization".into()).await.unwrap(), None);
        let zoe = ada.with_layer(Credentials::basic("Zoë", "a:ü"));
        assert_eq!(zoe.whoami().await.unwrap().unwrap(), "Zoë");
    }
}

#[tokio::test]
async fn a_stranger_is_challenged_and_nothing_runs() {
    let (address, mut bench) = serve(Server::new().layer(bearer().or(basic()).realm("desk"))).await;
    let basic = r#"Basic realm="desk", charset="UTF-8""#;
    let (plain, invalid) =
        (r#"Bearer realm="desk""#, r#"Bearer realm="desk", error="invalid_token""#);
    for scheme in SCHEMES {
        let desk = connect(scheme, address).await;
        for (desk, bearer) in [
            (desk.clone(), plain),
            (desk.with_layer(Credentials::basic("ada", "wrong")), plain),
            (desk.with_layer(Credentials::bearer("opensesam")), invalid),
            (desk.with_layer(Credentials::bearer("expired")), invalid),
        ] {
            let error = desk.work().await.unwrap_err();
            assert!(error.metadata().get_all("www-authenticate").eq([basic, bearer]), "{error:?}");
            assert_eq!((error.code(), error.outcome()), REFUSED);
        }
    }
    bench.expect_none();
}

#[tokio::test]
async fn a_foreign_client_can_answer_the_challenge() {
    let (address, _bench) = serve(Server::new().layer(basic().realm("a \"b\"\r\n\\"))).await;
    let json_rpc = r#"{"jsonrpc":"2.0","id":1,"method":"Desk.whoami"}"#;
    let xml_rpc = "<methodCall><methodName>Desk.whoami</methodName></methodCall>";
    let documents = [json_rpc, xml_rpc, rig::LIST_METHODS, rig::JSON_BATCH, rig::MULTICALL];
    for (path, body) in
        documents.map(|body| ("/", body)).into_iter().chain([("/Desk/whoami", "{}")])
    {
        let reply = post(address, path, "", body).await;
        assert!(reply.starts_with("HTTP/1.1 401"), "{reply}");
        let challenge = r#"www-authenticate: basic realm="a \"b\"\\", charset"#;
        assert!(reply.to_lowercase().contains(challenge), "{reply}");
        for pair in ["ada:a:ü".as_bytes(), b"ada:a:\xfc"] {
            let header = format!("Authorization: bASIC  {}\r\n", BASE64_STANDARD.encode(pair));
            let reply = post(address, path, &header, body).await;
            assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
            assert!(reply.contains(if body == rig::LIST_METHODS { "Desk.add" } else { "ada" }));
        }
    }
}

#[tokio::test]
async fn malformed_or_doubled_credentials_are_refused() {
    let (address, _bench) = serve(Server::new().layer(bearer().or(basic()))).await;
    let doubled = "Bearer opensesame\r\nauthorization: Bearer other";
    for value in ["", "Bearer", "opensesame", "Digest opensesame", "Basic !", "Basic YQ==", doubled]
    {
        let header = format!("authorization: {value}\r\n");
        let reply = post(address, "/Desk/whoami", &header, "{}").await;
        assert!(reply.starts_with("HTTP/1.1 401") && !reply.contains("opensesame"), "{reply}");
    }
}

#[tokio::test]
async fn an_error_of_the_check_is_no_challenge() {
    let (desk, _bench) = local(Server::new().layer(bearer()));
    for (token, code) in [("banned", Code::PermissionDenied), ("unlucky", Code::Internal)] {
        let error = desk.with_layer(Credentials::bearer(token)).work().await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (code, Outcome::NotRun));
        assert!(error.metadata().is_empty() && !error.message().contains("database"));
    }
}

#[tokio::test]
async fn a_batch_of_which_a_call_ran_is_not_asked_for_again() {
    let require = bearer().except(|method| method.name == "add");
    let (address, _bench) = serve(Server::new().layer(require)).await;
    let reply = post(address, "/", "", rig::JSON_BATCH).await;
    assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
    assert!(reply.contains(r#""result":5"#) && reply.contains(r#""error":"#), "{reply}");
}

#[tokio::test]
async fn only_the_excepted_methods_are_open() {
    let require = bearer().except(|method| method.full_name == "Desk.whoami");
    let (desk, _bench) = local(Server::new().layer(require));
    assert_eq!(desk.whoami().await.unwrap(), None);
    assert_eq!(failure(desk.add(2, 3).await), REFUSED);
    assert_eq!(failure(desk.watch(false).await), REFUSED);
    assert_eq!(failure(desk.note(1).await), REFUSED);
}
