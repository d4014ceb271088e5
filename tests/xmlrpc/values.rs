//! Which Rust value is which XML-RPC value.

use std::collections::BTreeMap;

use farcall::{Builtin, Bytes, Client, Code, Stub, Value};
use serde::{Deserialize, Serialize};

use crate::support::*;

const NIL: &str = "<value><nil/></value>";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(f32),
    Line(u8, u8),
    Box { side: Option<u8> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wrapped(Option<u8>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Absences {
    plain: Option<u8>,
    #[serde(default = "five")]
    defaulted: Option<u8>,
    wrapped: Wrapped,
}

fn five() -> Option<u8> {
    Some(5)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wide {
    unsigned: u64,
    signed: i128,
    shapes: Vec<Shape>,
    keyed: BTreeMap<(u8, bool), Option<char>>,
}

#[farcall::service]
trait Mirror {
    async fn absences(&self, value: Absences) -> Absences {
        value
    }

    async fn wide(&self, value: Wide) -> Wide {
        value
    }
}

impl Mirror for () {}

fn mirror(sent: &Sent) -> MirrorClient {
    sent.watch(&MirrorClient::local(()).with_codec(Builtin::XmlRpc))
}

#[tokio::test]
async fn scalars_have_the_specifications_forms() {
    assert_eq!(write(i64::from(i32::MIN)).await.unwrap(), typed("int", i32::MIN));
    assert_eq!(write(u32::MAX).await.unwrap(), typed("i8", u32::MAX));
    assert_eq!(write(true).await.unwrap(), typed("boolean", 1));
    assert_eq!(write(" <&>\r\n").await.unwrap(), typed("string", " &lt;&amp;&gt;&#13;\n"));
    assert_eq!(write(vec![0u8, 255]).await.unwrap(), typed("base64", "AP8="));
    assert_eq!(write(Value::from(vec![0u8, 255])).await.unwrap(), typed("base64", "AP8="));
    assert_eq!(write(0.1f32).await.unwrap(), typed("double", "0.1"));
    let doubles =
        [(3.0, "3.0"), (-0.0, "-0.0"), (1e-7, "0.0000001"), (1e20, "100000000000000000000.0")];
    for (number, text) in doubles {
        assert_eq!(write(number).await.unwrap(), typed("double", text));
    }
    for number in [f64::MAX, f64::MIN_POSITIVE, 5e-324, 0.1 + 0.2] {
        assert_eq!(read::<f64>(&write(number).await.unwrap()).await.unwrap(), number);
    }
}

#[tokio::test]
async fn what_the_format_cannot_say_is_refused_with_its_path() {
    for value in [f64::NAN.into(), "\u{1b}".into(), Value::from(u64::MAX)] {
        let error = write(Value::from_iter([("held", value)])).await.unwrap_err();
        assert_eq!(error.code(), Code::Unencodable);
        assert!(error.message().contains("held"), "{error}");
    }
}

#[tokio::test]
async fn a_none_is_left_out_where_that_means_the_same() {
    let (sent, value) =
        (Sent::default(), Absences { plain: None, defaulted: None, wrapped: Wrapped(None) });
    assert_eq!(mirror(&sent).absences(value.clone()).await.unwrap(), value);
    assert_eq!(sent.params(), members(&[("defaulted", NIL), ("wrapped", NIL)]));
}

#[tokio::test]
async fn only_trailing_none_arguments_are_left_out() {
    let sent = Sent::default();
    let examples: ExamplesClient = sent.watch(&client_of(router()));
    assert_eq!(examples.join(None, 2, None).await.unwrap(), "None 2 None");
    assert_eq!(sent.params(), [NIL, &typed("int", 2)].concat());

    let by_name =
        examples.as_client().call::<String>("examples.join", ("a", 2, None::<u8>, None::<u8>));
    assert_eq!(by_name.await.unwrap(), "Some(\"a\") 2 None");
    assert_eq!(sent.params(), typed("string", "a") + &typed("int", 2));

    assert_eq!(examples.echo(Value::Null).await.unwrap(), Value::Null);
    assert_eq!(sent.params(), NIL);
}

#[tokio::test]
async fn arguments_by_name_are_one_struct() {
    let client: Client = client_of(router());
    let args = Value::from_iter([("id", 7)]);
    assert_eq!(client.call::<Value>("examples.echo", &args).await.unwrap(), args);
    assert_eq!(
        client.call::<Value>("examples.echo", 7).await.unwrap_err().code(),
        Code::Unencodable
    );
}

#[tokio::test]
async fn enums_keys_and_wide_integers_come_back() {
    let value = Wide {
        unsigned: u64::MAX,
        signed: i128::MIN,
        shapes: vec![Shape::Dot, Shape::Circle(0.1), Shape::Line(1, 2), Shape::Box { side: None }],
        keyed: [((1, true), Some('<')), ((2, false), None)].into(),
    };
    let sent = Sent::default();
    assert_eq!(mirror(&sent).wide(value.clone()).await.unwrap(), value);
    let line = members(&[("Line", &array(&[&typed("int", 1), &typed("int", 2)]))]);
    let params = sent.params();
    assert!(params.contains(&line) && params.contains(&typed("string", u64::MAX)), "{params}");
}

#[tokio::test]
async fn false_is_none_unless_the_type_can_be_false() {
    let no = &typed("boolean", 0);
    assert_eq!(read::<Option<String>>(no).await.unwrap(), None);
    assert_eq!(read::<Vec<Option<(i64, String)>>>(&array(&[no])).await.unwrap(), [None]);
    assert_eq!(read::<Option<bool>>(no).await.unwrap(), Some(false));
    assert_eq!(read::<Option<Value>>(no).await.unwrap(), Some(false.into()));
    read::<Option<String>>(&typed("boolean", 1)).await.unwrap_err();
    read::<String>(no).await.unwrap_err();
}

#[tokio::test]
async fn an_empty_array_is_an_empty_struct() {
    assert!(read::<BTreeMap<String, u8>>(&array(&[])).await.unwrap().is_empty());
    let boxed = members(&[("Box", &array(&[]))]);
    assert_eq!(read::<Shape>(&boxed).await.unwrap(), Shape::Box { side: None });
    read::<Shape>(&members(&[("Box", &array(&[&typed("int", 1)]))])).await.unwrap_err();
}

#[tokio::test]
async fn values_with_one_meaning_are_read() {
    assert!(read::<bool>(&typed("int", 1)).await.unwrap());
    assert_eq!(read::<f64>(&typed("i4", 3)).await.unwrap(), 3.0);
    assert_eq!(read::<i64>("<value>9007199254740993</value>").await.unwrap(), 9007199254740993);
    assert_eq!(read::<String>(&typed("base64", "Wm/Dqw==")).await.unwrap(), "Zoë");
    assert_eq!(read::<Vec<u8>>(&array(&[&typed("int", 7)])).await.unwrap(), [7]);
    for done in [NIL, "<value/>", &typed("boolean", 1)] {
        read::<()>(done).await.unwrap();
    }
}

#[tokio::test]
async fn no_value_becomes_another() {
    let one = &typed("int", 1);
    read::<()>(&typed("boolean", 0)).await.unwrap_err();
    read::<bool>(&typed("int", 2)).await.unwrap_err();
    read::<u8>(&typed("int", 256)).await.unwrap_err();
    read::<i64>(&typed("double", 1.5)).await.unwrap_err();
    read::<i64>(&typed("string", 42)).await.unwrap_err();
    read::<f32>(&typed("double", 1e39)).await.unwrap_err();
    read::<Bytes>(&typed("string", "AP8=")).await.unwrap_err();
    read::<Option<u8>>("<value/>").await.unwrap_err();
    read::<(u8,)>(&array(&[one, one])).await.unwrap_err();
    read::<Shape>(&members(&[("Circle", one), ("Dot", NIL)])).await.unwrap_err();
    let broken = [
        typed("int", ""),
        typed("int", "1x"),
        typed("double", "1e999"),
        typed("double", "1,5"),
        typed("boolean", "yes"),
        typed("nil", "x"),
        typed("base64", "*"),
        typed("money", 1),
        "<value>x<int>1</int></value>".into(),
        "<value><int>1</int><int>2</int></value>".into(),
        members(&[("a", one), ("a", one)]),
        typed("struct", "<member><name>a</name></member>"),
    ];
    for value in broken {
        let error = read::<Value>(&members(&[("held", &value)])).await.unwrap_err();
        assert!(error.message().contains("`held"), "{value}: {error}");
    }
}
