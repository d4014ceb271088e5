//! `farcall call`.

use farcall::auth::Require;
use farcall::tls::ServerTls;
use serde_json::json;

use crate::support::{farcall, farcall_with_input, serve, shop};

const SCHEMES: [&str; 9] = [
    "tcp",
    "http",
    "msgpack+tcp",
    "json+tcp",
    "json+http",
    "jsonrpc+http",
    "xmlrpc+http",
    "soap11+http",
    "soap12+tcp",
];

#[tokio::test]
async fn every_codec_gives_the_same_json() {
    let port = serve(shop()).await;
    let order = json!({"id": 7, "created": "2024-02-29T12:34:56Z", "scan": "AAH/", "note": " Zoë <&> ", "parts": []});
    for scheme in SCHEMES {
        let address = format!("{scheme}://{port}");
        assert_eq!(farcall(&["call", &address, "add", "[2, 3]"]).await.json(), 5, "{scheme}");
        let arguments = json!({"order": order}).to_string();
        assert_eq!(
            farcall(&["call", &address, "Shop.echo", &arguments]).await.json(),
            order,
            "{scheme}"
        );

        let fault = farcall(&["call", &address, "divide", r#"{"b": 0, "a": 7}"#]).await;
        fault.assert_fails(1, "\"message\"");
        let fault: serde_json::Value = serde_json::from_str(&fault.stderr).unwrap();
        assert_eq!(fault["detail"], json!({"DivideByZero": {"dividend": 7}}), "{scheme}");
    }
    for path in ["Shop", "RPC2"] {
        assert_eq!(
            farcall(&["call", &format!("http://{port}/{path}"), "add", "[2, 3]"]).await.json(),
            5
        );
    }
}

#[tokio::test]
async fn without_a_schema_dates_and_bytes_are_marked() {
    let address = format!("xmlrpc+http://{}/RPC2", serve(shop().without_reflection()).await);
    let value = json!([{"$dateTime": "2024-02-29T12:34:56"}, {"$base64": "AAH/"}]);
    assert_eq!(
        farcall(&["call", &address, "Shop.any", &json!([value]).to_string()]).await.json(),
        value
    );
    assert_eq!(farcall(&["call", &address, "system.listMethods"]).await.json()[0], "Shop.add");
    farcall(&["call", &address, "Shop.nothing"]).await.assert_fails(1, "-32601");
    farcall(&["describe", &address]).await.assert_fails(1, "incompatible");
}

#[tokio::test]
async fn a_wsdl_is_enough_to_call_a_soap_service() {
    let address = format!("http://{}/Shop", serve(shop().without_reflection()).await);
    let wsdl = format!("{address}?wsdl");
    assert_eq!(farcall(&["call", &address, "add", "[2, 3]", "--wsdl", &wsdl]).await.json(), 5);
    let example = farcall(&["describe", &wsdl, "--example", "echo"]).await;
    let echoed = farcall_with_input(
        &["call", &address, "echo", "-", "--wsdl", &wsdl],
        example.stdout.as_bytes(),
    )
    .await;
    assert_eq!(echoed.json()["scan"], example.json()["order"]["scan"]);
}

#[tokio::test]
async fn a_dry_run_prints_the_request_and_needs_no_server() {
    let run =
        farcall(&["call", "xmlrpc+http://127.0.0.1:1/RPC2", "sum", "[2, \"<\"]", "--dry-run"])
            .await;
    assert!(run.status == 0 && run.stdout.contains("<methodName>sum</methodName>"), "{run:?}");
    assert!(run.stdout.contains("&lt;"), "{run:?}");
}

#[tokio::test]
async fn json_comes_from_a_file_however_it_was_saved() {
    let address = format!("tcp://{}", serve(shop()).await);
    let text = "\u{FEFF}{\r\n  \"a\": 2,\r\n  \"b\": 3\r\n}\r\n";
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in
        [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        std::fs::write(&file, bytes).unwrap();
        assert_eq!(
            farcall(&["call", &address, "add", &format!("@{}", file.path().display())])
                .await
                .json(),
            5
        );
    }
}

#[tokio::test]
async fn each_kind_of_failure_has_its_status() {
    let address = format!("tcp://{}", serve(shop()).await);
    farcall(&["call", &address, "ecko"]).await.assert_fails(2, "did you mean \"echo\"");
    farcall(&["call", &address, "echo", r#"{"ordre": 1}"#])
        .await
        .assert_fails(2, "did you mean \"order\"");
    farcall(&["call", &address, "add", "[2, \"three\"]"]).await.assert_fails(2, "`b`");
    farcall(&["call", &address, "add", "[2,"]).await.assert_fails(2, "not JSON");
    farcall(&["call", "127.0.0.1:1", "add"]).await.assert_fails(2, "tcp://");
    farcall(&["call", "tcp://127.0.0.1:1", "add"]).await.assert_fails(3, "cannot connect");
    farcall(&["call", "http://127.0.0.1:1", "add"]).await.assert_fails(3, "127.0.0.1:1");
    farcall(&["call", &address, "hang", "--timeout", "0.3"]).await.assert_fails(3, "deadline");
}

#[tokio::test]
async fn credentials_are_sent_and_never_shown() {
    let guard =
        Require::bearer(|token| async move { Ok((token.expose() == "opensesame").then_some(())) });
    let port = serve(shop().layer(guard)).await;
    for address in [format!("json+tcp://{port}"), format!("json+http://{port}")] {
        farcall(&["describe", &address]).await.assert_fails(1, "unauthenticated");
        let run = farcall(&[
            "call",
            &address,
            "header",
            "[\"x-a\"]",
            "-v",
            "-H",
            "X-A: b: c",
            "--bearer",
            "opensesame",
        ])
        .await;
        assert_eq!(run.json(), "b: c");
        assert!(
            run.stderr.contains("Shop/header") && !run.stderr.contains("opensesame"),
            "{run:?}"
        );
    }
}

#[tokio::test]
async fn tls_is_verified() {
    let (files, identity) = (
        tempfile::tempdir().unwrap(),
        rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap(),
    );
    let [certificate, key] =
        ["cert.pem", "key.pem"].map(|name| files.path().join(name).display().to_string());
    std::fs::write(&certificate, identity.cert.pem()).unwrap();
    std::fs::write(&key, identity.signing_key.serialize_pem()).unwrap();
    let port = serve(shop().tls(ServerTls::from_pem_files(&certificate, key).unwrap())).await;
    for address in [format!("tls://{port}"), format!("https://{port}")] {
        assert_eq!(
            farcall(&["call", &address, "add", "[2, 3]", "--cacert", &certificate]).await.json(),
            5
        );
        farcall(&["call", &address, "add", "[2, 3]"]).await.assert_fails(3, "certificate");
    }
}
