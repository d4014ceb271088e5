//! SOAP encoding, with a WSDL, with a trait, and with neither.

use farcall::codec::{Soap, SoapEncoding};
use farcall::{Client, Code, Limits, Value};

use super::{Call, ENC11, client, echo, import, json, operations};
use crate::support::{
    Order, Scripted, ShopClient, VERSIONS, assert_contains, body_of, post, shop, text,
};

/// The method `m` takes and returns one `v` of this type.
fn encoded(ty: &str) -> Call {
    let array = |name, of| {
        format!(
            "<complexType name='{name}'><complexContent><restriction base='enc:Array'>
               <attribute ref='enc:arrayType' w:arrayType='{of}'/></restriction></complexContent></complexType>"
        )
    };
    let types = format!(
        "<schema targetNamespace='urn:t' elementFormDefault='qualified'>{}{}<complexType name='Node'><all>
           <element name='n' type='int'/><element name='next' type='t:Node' minOccurs='0'/></all></complexType></schema>",
        array("Ints", "int[]"),
        array("Grid", "int[,]"),
    );
    let part = &format!("<w:part name='v' type='{ty}'/>");
    Call::of(import(&types, &operations("rpc", "encoded", &[("m", part, part, &[])])))
}

#[tokio::test]
async fn types_and_sizes_are_written_as_each_version_has_them() {
    let (call, grid) = (encoded("t:Grid"), json(r#"{"v":[[1,2,3],[4,5,null]]}"#));
    let [v11, v12] = [Soap::V11, Soap::V12].map(|version| call.write_in(version, &grid).unwrap());
    assert_contains(&v11, &format!(r#"soap:encodingStyle="{ENC11}"><v xsi:type="soapenc:Array""#));
    assert_contains(&v11, r#" soapenc:arrayType="xs:int[2,3]"><item xsi:type="xs:int">1</item>"#);
    assert_contains(&v12, r#" enc:itemType="xs:int" enc:arraySize="2 3">"#);
    assert_contains(call.write(&json(r#"{"v":[[1],[]]}"#)).unwrap_err(), "one length");
    assert_contains(
        encoded("t:Node").write(&json(r#"{"v":{"n":null}}"#)).unwrap(),
        r#"<v xsi:type="tns:Node"><n xsi:nil="true"/>"#,
    );
    for version in VERSIONS {
        let client = client(echo(&call.0), &call.0, version);
        for rows in [grid["v"].clone(), json("[]"), json("[[],[]]"), Value::Null] {
            assert_eq!(client.call_dynamic("m", vec![rows.clone()].into()).await.unwrap(), rows);
        }
    }
}

#[tokio::test]
async fn faults_of_one_name_are_told_apart_by_type() {
    let types =
        "<schema targetNamespace='urn:t'><complexType name='A'/><complexType name='B'/></schema>";
    let faults = ["<w:part name='fault' type='t:A'/>", "<w:part name='fault' type='t:B'/>"];
    let schema = import(types, &operations("rpc", "encoded", &[("m", "", "", &faults)]));
    for (ty, own) in [("B", Some(json(r#"{"f1":{}}"#))), ("C", None)] {
        let fault = format!("<e:Fault><detail><fault xsi:type='{ty}'/></detail></e:Fault>");
        let client = Scripted::replying(&fault).client::<Client>().with_schema(schema.clone());
        assert_eq!(
            client.call_dynamic("m", Value::Null).await.unwrap_err().service(),
            own.as_ref()
        );
    }
}

#[test]
fn what_an_array_leaves_out_is_null() {
    let call = encoded("t:Ints");
    call.reads(
        "<v enc:arrayType='xs:int[5]' enc:offset='[2]'><i>1</i></v>",
        r#"{"v":[null,null,1]}"#,
    );
    call.reads("<v enc:arrayType='xs:int[999999999999]'><a>1</a><b>2</b></v>", r#"{"v":[1,2]}"#);
    call.reads(
        "<v><i enc:position='[2]'>1</i> <i enc:position='[0]'>2</i></v>",
        r#"{"v":[2,null,1]}"#,
    );
    let sparse = "<v enc:arrayType='xs:int[2,2]'><i enc:position='[1,0]'>1</i></v>";
    encoded("t:Grid").reads(sparse, r#"{"v":[[null,null],[1,null]]}"#);
    for (content, cause) in [
        ("<v enc:arrayType='xs:int[2]'><i enc:position='[2]'>1</i></v>", "a position within"),
        ("<v><i enc:position='[1]'>1</i><i enc:position='[1]'>1</i></v>", "one position"),
        ("<v enc:arrayType='xs:int[-1]'/>", "the size of an array"),
    ] {
        assert_contains(call.refusal(content), cause);
    }
}

#[test]
fn gaps_count_against_the_limit() {
    let call = Call(encoded("t:Grid").0, Limits::default().with_request_bytes(100_000));
    for content in [
        "<v enc:arrayType='xs:int[9999999999]' enc:offset='[999999999]'><i>1</i></v>",
        "<v><i enc:position='[999999999]'>1</i></v>",
        "<v enc:arrayType='xs:int[99999,99999]'><i>1</i></v>",
        "<v enc:arrayType='xs:int[999999999,0]'/>",
    ] {
        assert_eq!(call.refusal(content).code(), Code::TooLarge, "{content}");
    }
}

#[test]
fn a_reference_is_read_as_its_value_in_the_namespaces_of_that() {
    let body = format!(
        "<r id='b' enc:root='0' xmlns:p='{}' xsi:type='p:int'>6</r>
         <t:m><v xmlns:p='urn:other'><x href='#a'/><y href='#a'/><z href='#b'/></v></t:m>
         <r id='a'><n href='#b'/></r>",
        super::XSD
    );
    let value = json(r#"{"v":{"x":{"n":6},"y":{"n":6},"z":6}}"#);
    assert_eq!(encoded("anyType").read::<Value>(&body).unwrap(), value);
    for (content, cause) in [
        ("<v id='a'><n>1</n><next href='#a'/></v>", "refers to itself"),
        ("<v href='#a'/>", "no element has the id"),
        ("<v id='a'><n id='a'>1</n><next href='#a'/></v>", "more than one element"),
    ] {
        assert_contains(encoded("t:Node").refusal(content), cause);
    }
}

#[tokio::test]
async fn sizes_count_after_references_are_followed() {
    let chain = |levels, each: &dyn Fn(u32) -> String| {
        let links: String =
            (0..levels).map(|n| format!("<r id='{n}'>{}</r>", each(n + 1))).collect();
        format!(
            "<any e:encodingStyle='{ENC11}'><value href='#0'/></any>{links}<r id='{levels}'>x</r>"
        )
    };
    let fan = chain(60, &|next| format!("<a href='#{next}'/><b href='#{next}'/>"));
    let deep = chain(5000, &|next| format!("<a href='#{next}'/>"));
    for (body, cause) in [(fan, "with its references followed"), (deep, "Limits::with_nesting")] {
        let answer = post(&shop(), &body).await;
        assert_contains(text(&answer), cause);
        assert_eq!(answer.failure.unwrap().code, Code::TooLarge);
    }
}

#[tokio::test]
async fn a_service_of_our_own_reads_what_php_sends_with_no_wsdl() {
    let body = format!(
        "<echo e:encodingStyle='{ENC11}' xmlns:enc='{ENC11}' xmlns:ap='http://xml.apache.org/xml-soap'>
           <param0 xsi:type='ap:Map'><item><key>id</key><value href='#n'/></item>
             <item><key>state</key><value>Paid</value></item>
             <item><key>sizes</key><value enc:arrayType='float[2]'><i id='n'>7</i><i>1.5</i></value></item>
           </param0></echo>"
    );
    let expected = "<id>7</id><sizes>7.0</sizes><sizes>1.5</sizes><state>Paid</state>";
    assert_contains(text(&post(&shop(), &body).await), expected);
    for version in VERSIONS {
        let typed = crate::support::client::<ShopClient>(&shop(), version);
        let order = Order { sizes: vec![1.0, 2.0], ..Order::default() };
        assert_eq!(typed.echo(order.clone()).extension(SoapEncoding).await.unwrap(), order);
    }
}

#[tokio::test]
async fn with_no_schema_values_say_their_own_types() {
    let reply = "<r><rpc:result xmlns:rpc='http://www.w3.org/2003/05/soap-rpc'>out</rpc:result><out>x</out></r>";
    let server = Scripted::replying(reply);
    let client = server.client::<Client>().with_extension(SoapEncoding);
    let map = Value::Map(vec![(json("1"), json(r#"[true,{},{"a":null}]"#))]);
    let arguments = Value::from_iter([("v", map)]);
    assert_eq!(client.call::<Value>("{urn:t}m", &arguments).await.unwrap(), "x".into());
    let request = server.request();
    assert_contains(&request, r#"<v xsi:type="apache:Map"><item><key xsi:type="xs:int">1</key>"#);
    assert_contains(&request, r#"soapenc:arrayType="xs:anyType[3]""#);
    assert_eq!(encoded("anyType").read::<Value>(body_of(&request)).unwrap(), arguments);
}
