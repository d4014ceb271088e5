//! Whole requests, good and bad, and introspection.

use farcall::{Client, Code, Error, Metadata, Request, Router, Value};
use tower::layer::layer_fn;

use crate::support::*;

#[tokio::test]
async fn the_specifications_example() {
    let request = r#"<?xml version="1.0"?>
        <methodCall>
            <methodName>examples.getStateName</methodName>
            <params>
                <param>
                    <value><i4>41</i4></value>
                </param>
            </params>
        </methodCall>"#;
    assert_eq!(post(&router(), request).await, result(&typed("string", "South Dakota")));
}

#[tokio::test]
async fn a_bad_request_gets_its_conventional_code_and_does_not_run() {
    let one = &typed("int", 1);
    let push = call("examples.push", &[one]);
    let cases = [
        (String::new(), -32700, "no root"),
        (push[..push.len() - 5].into(), -32700, "ill-formed"),
        (push.replace("</int>", "</i4>"), -32700, "does not close"),
        (format!("<!DOCTYPE methodCall [<!ENTITY a 'b'>]>{push}"), -32700, "DTD"),
        ("<html/>".into(), -32600, "methodCall"),
        ("<methodCall/>".into(), -32600, "methodName"),
        (call("examples.pull", &[]), -32601, "examples.pull"),
        (call("examples.push", &[]), -32602, "`number`"),
        (call("examples.push", &[&typed("string", 1)]), -32602, "`number`"),
        (call("examples.push", &[one, one]), -32602, "more arguments"),
        (call("examples.count", &[]), -32400, "stream"),
    ];
    let router = router();
    for (request, code, text) in cases {
        let reply = post(&router, &request).await;
        assert!(reply.contains(&typed("int", code)) && reply.contains(text), "{request}: {reply}");
    }
    assert_eq!(post(&router, &push).await, result(&array(&[one])));
}

#[tokio::test]
async fn bytes_that_are_not_in_their_encoding_are_a_parse_error() {
    let reply = post_as(&router(), "text/xml", b"<methodCall>\xEB</methodCall>").await;
    let reply = str::from_utf8(&reply.body).unwrap();
    assert!(reply.contains("-32700") && reply.contains("UTF-8"), "{reply}");
}

#[tokio::test]
async fn nesting_is_bounded() {
    let nested = |levels: usize| {
        "<value><array><data>".repeat(levels) + &"</data></array></value>".repeat(levels)
    };
    let deepest = nested(128);
    assert_eq!(post(&router(), &call("examples.echo", &[&deepest])).await, result(&deepest));
    for levels in [129, 100_000] {
        let reply = post(&router(), &call("examples.echo", &[&nested(levels)])).await;
        assert!(reply.contains("with_nesting"), "{reply}");
    }
}

#[tokio::test]
async fn a_one_way_call_still_gets_a_response() {
    let router = router();
    let reply = post(&router, &call("examples.note", &[&typed("int", 1)])).await;
    assert_eq!(reply, result("<value><nil/></value>"));
    let examples: ExamplesClient = client_of(router);
    examples.note(2).await.unwrap();
    assert_eq!(examples.push(3).await.unwrap(), [1, 2, 3]);
}

#[tokio::test]
async fn introspection_describes_what_can_be_called() {
    let client: Client = client_of(router());
    let names: Vec<String> = client.call("system.listMethods", ()).await.unwrap();
    let is_listed = |name: &str| names.iter().any(|listed| listed == name);
    assert!(is_listed("examples.push") && is_listed("system.multicall") && names.is_sorted());
    assert!(!is_listed("examples.count"));

    let help = |name| client.call::<String>("system.methodHelp", [name]);
    assert_eq!(
        help("examples.getStateName").await.unwrap(),
        "Gives the name of a state <by number>."
    );
    assert!(help("system.multicall").await.unwrap().starts_with("Runs"));
    assert_eq!(help("examples.pull").await.unwrap_err().code(), Code::UnknownMethod);

    let signature =
        async |name| client.call::<Value>("system.methodSignature", [name]).await.unwrap();
    let joins = vec![vec!["string", "string", "i8"], vec!["string", "string", "i8", "string"]];
    assert_eq!(signature("examples.join").await, joins.into());
    assert_eq!(signature("examples.push").await, vec![vec!["array", "int"]].into());
    assert_eq!(signature("examples.echo").await, "undef".into());
    let nameless = client.call::<Value>("system.methodSignature", ()).await.unwrap_err();
    assert_eq!(nameless.code(), Code::InvalidArgument);
}

#[tokio::test]
async fn a_layer_guards_introspection_and_can_challenge() {
    let deny = tower::service_fn(async |_: Request| {
        let mut challenge = Metadata::new();
        challenge.insert("www-authenticate", "Basic")?;
        Err(Error::new(Code::Unauthenticated, "who?").with_metadata(challenge))
    });
    let router = Router::builder().service(service()).layer(layer_fn(move |_| deny));
    let request = call("system.listMethods", &[]);
    let response = post_as(&router.build().unwrap(), "text/xml", request.as_bytes()).await;
    assert_eq!(response.body, fault(-32400, "who?"));
    assert_eq!(response.http_status, Some(401));
    assert_eq!(response.metadata.get("www-authenticate"), Some("Basic"));
}
