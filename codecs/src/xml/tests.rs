use bytes::Bytes;
use farcall_core::{Code, Limits};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn reader(text: &str) -> Reader<'_> {
    Reader::new(text, &Limits::default())
}

fn text_of_root(document: &str) -> Result<String> {
    let mut reader = reader(document);
    reader.root()?;
    let text = reader.text()?.into_owned();
    reader.finish().map(|()| text)
}

fn refusal(document: &str) -> Error {
    let mut reader = reader(document);
    reader.root().and_then(|_| reader.skip()).and_then(|()| reader.finish()).unwrap_err()
}

#[test]
fn text_is_joined_and_never_trimmed() {
    let document =
        "<a> x &amp; <![CDATA[<y>\r\n]]><!-- z --><?pi?>&#215;&#13;\r\u{1b}\u{FEFF} </a>";
    assert_eq!(text_of_root(document).unwrap(), " x & <y>\n×\r\n\u{1b}\u{FEFF} ");
    assert_eq!(text_of_root("<a>\u{FEFF}&lt;</a>").unwrap(), "\u{FEFF}<");
    assert_eq!(text_of_root("<?xml version='1.0'?>\n<!-- c --><a/>\n<!-- d -->").unwrap(), "");
}

#[test]
fn ill_formed_documents_are_refused() {
    for (document, cause) in [
        ("", "no root"),
        ("<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>", "DTD"),
        ("<a><b></a>", "does not close"),
        ("<a><b>", "never closed"),
        ("<a/><a/>", "the end of the message"),
        ("<a/>b", "found the text"),
        ("<a>&nbsp;</a>", "unknown entity"),
        ("<a b='1' b='2'/>", "twice"),
    ] {
        let error = refusal(document);
        assert!(error.to_string().contains(cause), "{document}: {error}");
        assert_eq!(error.code(), Code::Malformed);
    }
}

#[test]
fn depth_attributes_and_namespaces_are_bounded() {
    let many = |each: fn(usize) -> String, count| (0..count).map(each).collect::<String>();
    for document in [
        "<a>".repeat(1000),
        format!("<a{}/>", many(|n| format!(" a{n}=''"), 257)),
        many(|n| format!("<a xmlns:p{n}='urn:p'>"), 257),
    ] {
        assert_eq!(refusal(&document).code(), Code::TooLarge);
    }
}

#[test]
fn prediction_holds_for_prefixes_indentation_and_attributes() {
    let mut reader = reader("<p:a xmlns:p='urn:p'>\r\n  <p:b xsi:type=\"p:T\" />\r\n</p:a>");
    assert!(reader.enter("a") && !reader.enter("c") && reader.enter("b"));
    assert_eq!(reader.namespace(), Some("urn:p"));
    assert_eq!(reader.resolve(reader.attribute(XSI, "type").unwrap()), (Some("urn:p"), "T"));
}

#[test]
fn every_encoding_gives_the_same_text() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let latin1 = b"<?xml version='1.0' encoding = 'ISO-8859-1'?><!-- \xE9 --><a>\xE9</a>";
    let cases: [(Vec<u8>, &str); 8] = [
        ("\u{FEFF}<a>é</a>".into(), "text/xml; charset=iso-8859-1"),
        (utf16("\u{FEFF}<a>é</a>", u16::to_le_bytes), "text/xml"),
        (utf16("<a>é</a>", u16::to_be_bytes), "text/xml; charset=utf-16"),
        (latin1.into(), "text/xml"),
        (latin1.into(), "text/xml; charset=utf-8"),
        (b"<a>\xE9</a>".into(), "text/xml;CHARSET=\"latin1\""),
        ("<?xml version='1.0' encoding='latin1'?><a>é</a>".into(), "text/xml; charset=utf-8"),
        ("<?xml version='1.0' encoding='utf-16'?><a>é</a>".into(), ""),
    ];
    for (body, content_type) in cases {
        assert!(has_root(&body, "a") && !has_root(&body, "b"), "{body:?}");
        let mut body = Bytes::from(body);
        assert_eq!(text_of_root(to_utf8(&mut body, content_type).unwrap()).unwrap(), "é");
    }
    let error = to_utf8(&mut Bytes::from_static(b"<a>\xE9</a>"), "text/xml").unwrap_err();
    assert_eq!(error.to_string(), "the text is not valid UTF-8");
}

#[test]
fn what_xml_cannot_carry_is_refused_or_spelled_out() {
    assert!(write_text(&mut Vec::new(), "\u{FFFF}").unwrap_err().to_string().contains("U+FFFF"));
    let mut out = Vec::new();
    write_text_lossy(&mut out, "a\u{1b}<\0\u{FFFD}");
    assert_eq!(out, "a\\u{1b}&lt;\\u{0}\u{FFFD}".as_bytes());
}

#[test]
fn base64_may_be_wrapped() {
    let mut out = b">".to_vec();
    write_base64(&mut out, b"hello");
    assert_eq!(out, b">aGVsbG8=");
    assert_eq!(read_base64("\n aGVs\r\n\tbG8=\n").unwrap(), b"hello");
    assert!(read_base64("aGV*").is_err());
}

fn documents() -> impl Strategy<Value = String> {
    let names = || select(&["a", "ab", "p:a", "q:b", "é", "p:q:a"][..]);
    let attributes = || {
        let each = select(
            &[
                " x='1'",
                " y=\"&lt;\n\"",
                " xmlns:p='urn:p'",
                " xmlns=\"u\"",
                " p:x='>'",
                " ",
                "z=''",
            ][..],
        );
        prop::collection::vec(each, 0..3).prop_map(|all| all.concat())
    };
    let leaf = select(
        &[
            "",
            "t",
            "a text of over a word",
            " ",
            "\r\n",
            "&amp;",
            "&",
            "<![CDATA[<]]>",
            "<!--c-->",
            "\u{FEFF}",
            "<",
            "</>",
        ][..],
    );
    let element = leaf.prop_map(String::from).prop_recursive(4, 24, 3, move |inner| {
        let children = prop::collection::vec(inner, 0..4);
        (names(), attributes(), children, select(&["", "", " "][..])).prop_map(
            |(name, attributes, children, blank)| match children.concat() {
                content if content.is_empty() => format!("<{name}{attributes}/>"),
                content => format!("<{name}{attributes}>{content}</{name}{blank}>"),
            },
        )
    });
    (select(&["", "<?xml version='1.0'?>", "<?xml a='>'?>\n"][..]), element)
        .prop_map(|(prolog, element)| format!("{prolog}{element}"))
}

/// All that the reader says while it takes `steps`, up to the first error.
fn walk(document: &str, steps: &[u8], only_general: bool) -> Vec<String> {
    let mut reader = reader(document);
    reader.only_general = only_general;
    let mut seen = Vec::new();
    let mut outcome = reader.root().map(|root| format!("{root:?}"));
    for step in steps {
        let (Ok(found), depth @ 1..) = (&outcome, reader.depth()) else { break };
        seen.push(format!("{found} {:?} {} {depth}", reader.namespace(), reader.position()));
        outcome = match step {
            0 => reader.text().map(|text| format!("{text:?}")),
            1 => reader.skip().map(|()| String::new()),
            2 | 3 => reader.content().map(|content| format!("{content:?}")),
            4 | 5 if reader.enter("a") => Ok(format!("{:?}", Some("a"))),
            6 if let Some(text) = reader.leaf("a") => Ok(format!("{text:?}")),
            6 => reader.child().and_then(|child| match child {
                Some("a") => reader.text().map(|text| format!("{text:?}")),
                other => Ok(format!("{other:?}")),
            }),
            _ => reader.child().map(|child| format!("{child:?}")),
        };
        if reader.depth() > depth {
            seen.push(format!("{:?}", reader.attributes()));
        }
    }
    seen.push(format!("{:?}", outcome.and_then(|last| reader.finish().map(|()| last))));
    seen
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn both_paths_give_one_answer(document in documents(), steps in prop::collection::vec(0..8u8, 24)) {
        prop_assert_eq!(walk(&document, &steps, false), walk(&document, &steps, true));
    }

    #[test]
    fn written_text_comes_back(text in "[a&<>\"'\\] \t\r\n\u{85}\u{2028}\u{FEFF}\u{FFFD}😀]{0,40}") {
        let mut out = b"<a b=\"".to_vec();
        write_attribute(&mut out, &text).unwrap();
        out.extend(b"\">");
        write_text(&mut out, &text).unwrap();
        out.extend(b"</a>");
        let mut reader = reader(str::from_utf8(&out).unwrap());
        reader.expect("a").unwrap();
        prop_assert_eq!(reader.attribute("", "b"), Some(&*text));
        prop_assert_eq!(reader.text().unwrap(), text);
    }
}
