//! Values with no Rust type, and calls with no schema.

use farcall::{Builtin, Client, Error, Stub, Value};
use serde_json::json;

use crate::support::*;

fn value(json: serde_json::Value) -> Value {
    serde_json::from_value(json).unwrap()
}

#[tokio::test]
async fn a_value_says_its_own_types() {
    let server = Scripted::replying("<anyResponse/>");
    let sent = Value::Map(vec![("a b".into(), value(json!([1, null]))), (true.into(), "".into())]);
    server.client::<ShopClient>().any(sent.clone()).await.unwrap();
    assert_eq!(
        between(&server.request(), "<value ", "</value>"),
        concat!(
            r#"xsi:type="any:anyStruct"><a_x0020_b xsi:type="any:anyList">"#,
            r#"<item xsi:type="xs:int">1</item><item xsi:nil="true"/></a_x0020_b><any:entry>"#,
            r#"<key xsi:type="xs:boolean">true</key><value xsi:type="xs:string"></value></any:entry>"#,
        )
    );
    let shop: ShopClient = client(&shop(), Builtin::Soap12);
    assert_eq!(shop.any(sent.clone()).await.unwrap(), sent);
}

#[tokio::test]
async fn with_no_schema_a_reply_is_a_plain_value() {
    let typed = "xmlns:x='http://www.w3.org/2001/XMLSchema' xsi:type";
    for (children, expected) in [
        ("", json!(null)),
        ("<return> 007</return>", json!(" 007")),
        ("<getResult>1</getResult><getResult xsi:nil='1'/>", json!(["1", null])),
        ("<return>1</return><count>2</count>", json!({"return": "1", "count": "2"})),
        (
            "<a><b>1</b><b><b>2</b></b></a><a/><c/>",
            json!({"a": [{"b": ["1", {"b": "2"}]}, ""], "c": ""}),
        ),
        ("<price unit='EUR'>5</price>", json!({"price": {"@unit": "EUR", "$text": "5"}})),
        (
            &format!("<a {typed}='x:long'>7</a><b {typed}='x:hexBinary'>00fF</b>"),
            json!({"a": 7, "b": {"$base64": "AP8="}}),
        ),
        (
            "<return xmlns:p='urn:p' xsi:type='p:Circle'><r>1</r></return>",
            json!({"$type": "{urn:p}Circle", "r": "1"}),
        ),
    ] {
        let server = Scripted::replying(&format!("<getResponse>{children}</getResponse>"));
        let found: Value = server.client::<Client>().call("{urn:p}get", ()).await.unwrap();
        assert_eq!(found, value(expected), "{children}");
    }
}

#[tokio::test]
async fn a_foreign_service_is_called_by_its_expanded_name() {
    let server = Scripted::replying("<FindResponse><FindResult>5</FindResult></FindResponse>");
    let arguments: Value = [
        ("ids", value(json!([1, 2]))),
        ("skip", Value::Null),
        ("{urn:q}at", value(json!({"$text": "a", "@zone": "b"}))),
    ]
    .into_iter()
    .collect();
    let found: u8 =
        server.client::<Client>().call("{http://example.org/}Find", arguments).await.unwrap();
    assert_eq!(found, 5);
    assert_eq!(
        body_of(&server.request()),
        concat!(
            r#"<ns1:Find xmlns:ns1="http://example.org/"><ids>1</ids><ids>2</ids>"#,
            r#"<own:at xmlns:own="urn:q" zone="b">a</own:at></ns1:Find>"#,
        )
    );
}

#[tokio::test]
async fn our_own_service_is_called_by_name_with_nothing_lost() {
    let client: Client = client(&shop(), Builtin::Soap11);
    assert_eq!(client.call::<i32>("Shop.add", (2, 3)).await.unwrap(), 5);
    let order = Order { sizes: vec![1.0], ..Order::default() };
    assert_eq!(client.call::<Order>("Shop.echo", [&order]).await.unwrap(), order);
    let lists = value(json!({"none": [], "one": [[1]]}));
    assert_eq!(client.call::<Value>("Shop.any", [&lists]).await.unwrap(), lists);
}

#[tokio::test]
async fn a_schema_gives_a_value_its_types_and_its_order() {
    let fields = "<id>7</id><sizes>1.5</sizes><state>Paid</state>";
    let server =
        Scripted::replying(&format!("<echoResponse><return>{fields}</return></echoResponse>"));
    let shop: ShopClient = server.client();
    let echo = |order| shop.as_client().invoke::<Value, Error>(1, value(json!({"order": order})));

    let order = json!({"state": "Paid", "sizes": [1.5], "note": null, "id": 7});
    let shuffled: Value = ["state", "sizes", "note", "id"]
        .map(|it| (it, value(order[it].clone())))
        .into_iter()
        .collect();
    assert_eq!(echo(order.clone()).await.unwrap(), value(order));
    let arguments = Value::from_iter([("order", shuffled)]);
    shop.as_client().invoke::<Value, Error>(1, arguments).await.unwrap();
    assert_eq!(between(&server.request(), "<order>", "</order>"), fields);

    assert_contains(echo(json!({"idd": 7})).await.unwrap_err(), "the schema has no member \"idd\"");
    assert_contains(
        echo(json!({"id": [7]})).await.unwrap_err(),
        "`order.id`: the schema has unsignedInt",
    );
}
