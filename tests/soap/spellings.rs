//! One message, as real software spells it.

use farcall::{Builtin, Code, Route};

use crate::support::*;

const FIELDS: &str =
    "<id>7</id><note> é &amp; b </note><sizes>1.5</sizes><sizes>INF</sizes><state>Paid</state>";

fn order() -> Order {
    Order {
        id: 7,
        note: Some(" é & b ".into()),
        sizes: vec![1.5, f64::INFINITY],
        state: State::Paid,
    }
}

fn request(fields: &str) -> String {
    format!(r#"<s:echo xmlns:s="urn:shop"><order>{fields}</order></s:echo>"#)
}

fn reply(fields: &str) -> String {
    format!(r#"<s:echoResponse xmlns:s="urn:shop"><return>{fields}</return></s:echoResponse>"#)
}

/// Checks a request and a reply, each of which `spell` makes from the element of its Body.
async fn check(content_type: &'static str, fields: &str, spell: impl Fn(String) -> Vec<u8>) {
    let answer = send(&shop(), Route::new("", content_type), spell(request(fields))).await;
    assert_eq!(between(text(&answer), "<return>", "</return>"), FIELDS, "{fields}");
    let shop: ShopClient = Scripted::raw(200, content_type, spell(reply(fields))).client();
    assert_eq!(shop.echo(Order::default()).await.unwrap(), order(), "{fields}");
}

fn whole(body: String) -> String {
    envelope(SOAP11, "", &body)
}

#[tokio::test]
async fn any_encoding() {
    let latin1 = |text: String| text.chars().map(|character| character as u8).collect();
    let declared = |body| format!("<?xml version='1.0' encoding='ISO-8859-1'?>{}", whole(body));
    let marked = |body| format!("\u{FEFF}{}", whole(body));
    check("text/xml", FIELDS, |body| latin1(declared(body))).await;
    check("text/xml; charset=ISO-8859-1", FIELDS, |body| latin1(whole(body))).await;
    check("text/xml", FIELDS, |body| marked(body).into()).await;
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = |body| marked(body).encode_utf16().flat_map(bytes).collect();
        check("text/xml; charset=utf-16", FIELDS, utf16).await;
    }
}

#[tokio::test]
async fn indentation_line_ends_and_comments() {
    for gap in ["\n  ", "\r\n\t", "\r", "<!-- a <b> -->", " <?note a?> "] {
        let spaced = |body| format!("{gap}{}{gap}", whole(body).replace("><", &format!(">{gap}<")));
        check("text/xml", FIELDS, |body| spaced(body).into()).await;
    }
}

#[tokio::test]
async fn any_spelling_of_the_fields() {
    for fields in [
        FIELDS.replace(" é &amp; b ", "<![CDATA[ é & ]]>&#98;<!-- c -->&#x20;"),
        FIELDS.replace("</", "</ ").replace('<', "<s:").replace("<s:/ ", "</s:"),
        FIELDS.replace("<id>", "<id xmlns='urn:other'>"),
        FIELDS.replace("<id>7", "<id xsi:nil='false' xsi:type='xsd:int' >\n +007 "),
        FIELDS.replace("INF", "inf").replace("1.5", "15E-1").replace("Paid", "\n Paid\n"),
        FIELDS.replace("INF", "Infinity"),
        FIELDS.replace("<id>7</id>", "") + "<id>7</id>",
        FIELDS.replace("<note>", "<new>a<b/>c</new><new/><note>"),
    ] {
        check("text/xml", &fields, |body| whole(body).into()).await;
    }
}

#[tokio::test]
async fn absent_and_nil_are_none_and_empty_is_empty() {
    for (note, expected) in [
        ("", None),
        ("<note xsi:nil='true'/>", None),
        ("<note i:nil='1' xmlns:i='http://www.w3.org/2001/XMLSchema-instance'></note>", None),
        ("<note/>", Some("")),
    ] {
        let server = Scripted::replying(&reply(&format!("<id>0</id>{note}<state>Open</state>")));
        let found = server.client::<ShopClient>().echo(order()).await.unwrap();
        assert_eq!(found, Order { note: expected.map(Into::into), ..Order::default() });
    }
}

#[tokio::test]
async fn what_cannot_be_read_is_an_error_that_names_the_field() {
    for (from, to, cause) in [
        ("<id>7</id>", "", "missing field `id`"),
        ("<id>7</id>", "<id/>", "`order.id`: expected u32, found \"\""),
        ("<id>7</id>", "<id>-1</id>", "`order.id`: expected u32"),
        ("<id>7</id>", "<id xsi:nil='true'/>", "`order.id`: expected an integer, found nil"),
        ("<id>7</id>", "<id>7</id><id>8</id>", "`id` is given twice"),
        ("<note>", "<note xsi:nil='true'>", "`order.note`: the element is nil, yet has content"),
        ("<note>", "<note><b/>", "`order.note`: expected text"),
        ("<note>", "<note href='#a'>", "`order.note`: this is a reference of SOAP encoding"),
        ("1.5", "1,5", "`order.sizes[0]`: expected f64"),
        ("1.5", "1e999", "`order.sizes[0]`: expected f64"),
        ("</state>", "</state><sizes>2</sizes>", "the items of `sizes` are not together"),
        ("Paid", "Lost", "`order.state`: unknown variant `Lost`"),
    ] {
        let answer = post(&shop(), &request(&FIELDS.replace(from, to))).await;
        assert_contains(text(&answer), cause);
        assert_eq!(answer.failure.unwrap().code, Code::InvalidArgument);
    }
}

#[tokio::test]
async fn an_unknown_argument_is_refused_unless_it_is_nil() {
    let answer = post(&shop(), "<add><a>2</a><b>3</b><c>4</c></add>").await;
    assert_contains(text(&answer), "at `c`: the method has no such parameter");
    for arguments in ["<a>2</a><c xsi:nil='true'/><b>3</b>", "<arg0>2</arg0><param1>3</param1>"] {
        let answer = post(&shop(), &format!("<add>{arguments}</add>")).await;
        assert_contains(text(&answer), "<return>5</return>");
    }
}

#[tokio::test]
async fn a_result_is_found_under_any_name_that_has_one_meaning() {
    let add = async |body: &str| Scripted::replying(body).client::<ShopClient>().add(2, 3).await;
    for children in ["<addResult>5</addResult>", "<result>return</result><return>5</return><x/>"] {
        assert_eq!(add(&format!("<addResponse>{children}</addResponse>")).await.unwrap(), 5);
    }
    for (body, cause) in [
        ("<addResponse/>", "the reply has no <return>"),
        ("<addResponse><x>5</x><y>6</y></addResponse>", "several elements"),
        ("<addResponse><return>5</return><return>6</return></addResponse>", "again"),
        ("<divideResponse><return>5</return></divideResponse>", "not <addResponse>"),
        ("", "the Body is empty"),
    ] {
        assert_contains(add(body).await.unwrap_err(), cause);
    }
    let inline = Scripted::replying(&format!("<echoResponse>{FIELDS}</echoResponse>"));
    let shop = farcall::Stub::with_codec(&inline.client::<ShopClient>(), Builtin::Soap12);
    assert_eq!(shop.echo(Order::default()).await.unwrap(), order());
}
