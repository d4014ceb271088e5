//! The ways in which real software writes one and the same message.

use farcall::{Client, Value};

use crate::support::*;

fn expected() -> Value {
    let items = vec![Value::from(-7), true.into(), 1.5.into(), Value::Null, vec![1u8, 2, 3].into()];
    Value::from_iter([("text", " Zoë <&>\n".into()), ("items", Value::List(items))])
}

fn clean() -> String {
    let items = array(&[
        &typed("int", -7),
        &typed("boolean", 1),
        &typed("double", 1.5),
        "<value><nil/></value>",
        &typed("base64", "AQID"),
    ]);
    members(&[("text", &typed("string", " Zoë &lt;&amp;&gt;\n")), ("items", &items)])
}

/// Checks that a request and a reply, each encoded by `encode`, both give the expected value.
async fn check(value: &str, content_type: &'static str, encode: impl Fn(String) -> Vec<u8>) {
    let request = encode(call("examples.echo", &[value]));
    let response = post_as(&router(), content_type, &request).await;
    assert_eq!(response.body, result(&clean()), "{value}");
    assert_eq!(response.content_type.as_deref(), Some("text/xml"));

    let reply = encode(result(value).replace(DECLARATION, ""));
    let found: Value = replying::<Client>(200, content_type, reply).call("any", ()).await.unwrap();
    assert_eq!(found, expected(), "{value}");
}

#[tokio::test]
async fn values() {
    let respellings = [
        ("", ""),
        ("<int>-7</int>", "<i4> -07 </i4>"),
        ("<int>-7</int>", "<i8>-7</i8>"),
        ("<int>-7</int>", "<ex:i2>-7</ex:i2>"),
        ("<boolean>1<", "<boolean>true<"),
        ("1.5", "+15E-1"),
        ("<nil/>", "<nil></nil>"),
        ("<nil/>", "<ex:nil/>"),
        ("<nil/>", r#"<ex:nil xmlns:ex="http://ws.apache.org/xmlrpc/namespaces/extensions" />"#),
        ("AQID", "\r\n AQ\r\n ID\r\n"),
        ("&lt;&amp;&gt;", "<![CDATA[<&>]]>"),
        ("ë &lt;", "&#xEB;<!-- a comment --> &#60;"),
        ("<string> Zoë &lt;&amp;&gt;\n</string>", " Zoë &lt;&amp;>&#10;"),
        ("<name>text", "<name><![CDATA[te]]>xt"),
        ("<member>", "<!-- a comment --><member >"),
    ];
    for (from, to) in respellings {
        assert!(clean().contains(from));
        check(&clean().replace(from, to), "text/xml", String::into_bytes).await;
    }
}

#[tokio::test]
async fn a_members_value_may_come_before_its_name() {
    let reversed = clean()
        .replace("<name>text</name>", "")
        .replace("<name>items</name>", "")
        .replace("</string></value>", "</string></value><name>text</name>")
        .replace("</array></value>", "</array></value><name>items</name>");
    check(&reversed, "text/xml", String::into_bytes).await;
}

#[tokio::test]
async fn documents() {
    let latin1 = |text: String| text.chars().map(|c| u8::try_from(c).unwrap()).collect();
    let declared = |text| format!("<?xml version='1.0' encoding='iso-8859-1'?>\n{text}");
    let utf16 =
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let indented = |text: String| text.replace("><", ">\n  <").replace('\n', "\r\n").into_bytes();
    let value = &clean();
    check(value, "text/xml", |text| latin1(declared(text))).await;
    check(value, "text/xml; charset=ISO-8859-1", latin1).await;
    check(value, "application/xml", utf16).await;
    check(value, "text/xml", |text| format!("\u{FEFF}{DECLARATION}{text}").into()).await;
    check(value, "text/xml", |text| format!("\n{DECLARATION}<!-- a -->{text}<!-- z -->\n").into())
        .await;
    check(value, "text/xml", indented).await;
}

#[tokio::test]
async fn empty_things() {
    for text in ["<value/>", "<value></value>", "<value><string/></value>"] {
        assert_eq!(read::<Value>(text).await.unwrap(), "".into());
    }
    assert_eq!(read::<Value>("<value> </value>").await.unwrap(), " ".into());
    for list in ["<value><array/></value>", &typed("array", "<data/>"), &array(&["\n"])] {
        assert_eq!(read::<Value>(list).await.unwrap(), Value::List(vec![]));
    }
    assert_eq!(read::<Value>("<value><struct/></value>").await.unwrap(), Value::Struct([].into()));
    for reply in ["<methodResponse/>", "<methodResponse><params/></methodResponse>"] {
        let client: Client = replying(200, "text/xml", reply);
        client.call::<()>("any", ()).await.unwrap();
        client.call::<i32>("any", ()).await.unwrap_err();
    }
    for params in ["", "<params/>"] {
        let request =
            format!("<methodCall><methodName>\n examples.fail\n</methodName>{params}</methodCall>");
        assert!(post(&router(), &request).await.contains("-32400"));
    }
}

#[tokio::test]
async fn what_only_some_write() {
    assert_eq!(read::<f64>(&typed("double", "-inf")).await.unwrap(), f64::NEG_INFINITY);
    assert!(read::<f64>(&typed("double", "nan")).await.unwrap().is_nan());
    assert_eq!(read::<String>(&typed("string", "\u{1b}[31m")).await.unwrap(), "\u{1b}[31m");
}

/// A blank in every `<value>` tag keeps the reader off its fast path.
#[tokio::test]
async fn a_damaged_value_is_read_alike_however_its_tags_are_spelled() {
    let items = array(&[&typed("i4", 1), &typed("double", 2), "<value><struct/></value>"]);
    let whole =
        members(&[("a", &typed("string", "b")), ("c", &items), ("d", &typed("boolean", 0))]);
    for at in 0..whole.len() {
        for (removed, put) in [(1, ""), (0, " "), (0, "\r"), (0, "&amp;"), (0, "/"), (0, "<x/>")] {
            let damaged = [&whole[..at], put, &whole[at + removed..]].concat();
            let general = read::<Value>(&damaged.replace("<value>", "<value >")).await;
            assert_eq!(read::<Value>(&damaged).await.ok(), general.ok(), "{damaged}");
        }
    }
}
