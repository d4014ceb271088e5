//! Styles, ports, headers and faults.

use farcall_core::schema::{Port, QName, Schema, Style};

use crate::support::{definitions, error, first_param, import, outline, service, types};

const ELEMENTS: &str = "<element name='number' type='int'/><element name='token' type='string'/>
    <element name='none'><complexType/></element>
    <element name='one'><complexType><sequence><element name='a' type='int'/></sequence></complexType></element>
    <element name='two'><complexType><sequence><element name='a' type='int'/><element name='b' type='int'/></sequence></complexType></element>";

fn message(name: &str, parts: &str) -> String {
    let part = |name| format!("<part name='{name}' element='t:{name}'/>");
    format!(
        "<message name='{name}'>{}</message>",
        parts.split_whitespace().map(part).collect::<String>()
    )
}

/// The operation `op`, whose messages have parts for these elements.
fn operation(input: &str, output: &str, style: &str, bound: &str) -> String {
    definitions(&format!(
        "{}{}{}<portType name='P'><operation name='op'><input message='t:In'/><output message='t:Out'/></operation></portType>
        <binding name='B' type='t:P'><s:binding style='{style}'/><operation name='op'>{bound}</operation></binding>",
        types(ELEMENTS),
        message("In", input),
        message("Out", output),
    ))
}

fn signatures(schema: &Schema) -> Vec<String> {
    schema.methods.iter().map(|method| schema.signature(method)).collect()
}

#[test]
fn a_document_is_unwrapped_where_both_messages_allow() {
    for (input, output, style, signature, inline_result) in [
        ("two", "one", Style::Wrapped, "op(a: i32, b: i32) -> i32", false),
        ("none", "none", Style::Wrapped, "op() -> ()", false),
        ("one", "two", Style::Wrapped, "op(a: i32) -> two", true),
        ("one", "number", Style::Bare, "op(one: one) -> i32", false),
        ("", "", Style::Bare, "op() -> ()", false),
        (
            "one token",
            "number token",
            Style::Bare,
            "op(one: one, token: String) -> opResponse",
            true,
        ),
    ] {
        let schema = service(&operation(input, output, "document", ""));
        let xml = &schema.methods[0].xml;
        assert_eq!(signatures(&schema), [signature]);
        assert_eq!((xml.style, xml.inline_result), (style, inline_result));
        assert_eq!(xml.request, (style == Style::Wrapped).then(|| QName::new("urn:t", input)));
    }
}

#[test]
fn rpc_wraps_the_parts_in_the_namespace_of_the_body() {
    let bound = |usage| {
        format!(
            "<s:operation soapAction=' any &amp; text'/><input><s:body use='{usage}' namespace='urn:in'/></input>
            <output><s:body use='{usage}' namespace='urn:out'/></output>"
        )
    };
    let literal = service(&operation("number token", "token", "rpc", &bound("literal")));
    let xml = &literal.methods[0].xml;
    assert_eq!(signatures(&literal), ["op(number: i32, token: String) -> String"]);
    assert_eq!((xml.style, xml.encoded, &*xml.action), (Style::Rpc, false, " any & text"));
    assert_eq!(xml.request, Some(QName::new("urn:in", "op")));
    assert_eq!(
        xml.response.as_deref().zip(xml.response_namespace.as_deref()),
        Some(("opResponse", "urn:out"))
    );
    assert_eq!(first_param(&literal).xml.xsd_type, None);

    let encoded = service(&operation("number token", "token", "rpc", &bound("encoded")));
    assert_eq!(signatures(&encoded), ["op(number: i32, token: Option<String>) -> Option<String>"]);
    assert!(encoded.methods[0].xml.encoded);
    assert_eq!(
        first_param(&encoded).xml.xsd_type,
        Some(QName::new("http://www.w3.org/2001/XMLSchema", "int"))
    );
}

#[test]
fn a_header_is_never_a_parameter() {
    for body in ["<s:body/>", "<s:body parts='one'/>"] {
        let header = "<s:header message='t:In' part='token'/>";
        let bound = format!("<input>{body}{header}</input><output>{header}</output>");
        let schema = service(&operation("token one", "none", "document", &bound));
        assert_eq!(signatures(&schema), ["op(a: i32) -> ()"]);
        assert_eq!(schema.xml.headers[0].name, QName::new("urn:t", "token"));
        assert_eq!(schema.xml.headers, schema.xml.reply_headers);
    }
}

fn shop(bindings: &str) -> String {
    let messages = ["none", "one", "two", "token"].map(|name| message(name, name)).concat();
    let fault = |name| format!("<fault name='{name}' message='t:{name}'/>");
    let (token, two) = (fault("token"), fault("two"));
    let io = "<input message='t:one'/><output message='t:none'/>";
    definitions(&format!(
        "{}{messages}<portType name='Shop'>
            <operation name='tell'><input message='t:none'/></operation>
            <operation name='get'>{io}{token}</operation><operation name='put'>{io}{token}</operation>
            <operation name='pay'>{io}{token}{two}</operation>
        </portType>{bindings}",
        types(ELEMENTS)
    ))
}

fn binding(name: &str, prefix: &str, style: &str) -> String {
    let operations =
        ["pay", "put", "get", "tell"].map(|name| format!("<operation name='{name}'/>")).concat();
    format!(
        "<binding name='{name}' type='t:Shop'><{prefix}:binding style='{style}'/>{operations}</binding>
        <service name='{name}'><port name='{name}' binding='t:{name}'><{prefix}:address location='REPLACE {name}'/></port></service>"
    )
}

#[test]
fn faults_are_a_choice_and_an_operation_without_output_is_one_way() {
    let schema = service(&shop(&binding("A", "s", "document")));
    assert_eq!(
        signatures(&schema),
        [
            "tell() -> ()",
            "get(a: i32) -> Result<(), ShopFault>",
            "put(a: i32) -> Result<(), ShopFault>",
            "pay(a: i32) -> Result<(), payFault>"
        ]
    );
    assert!(schema.methods[0].oneway && !schema.methods[1].oneway);
    assert_eq!(
        outline(&schema, schema.methods[3].error.unwrap()),
        "Choice payFault [t:token: String | t:two: two]; two { a: i32, b: i32 }"
    );
}

#[test]
fn bindings_share_a_service_only_if_their_messages_agree() {
    let bindings =
        [("A", "s", "document"), ("B", "s12", "document"), ("C", "s", "rpc"), ("D", "o", "")];
    let bindings = bindings.map(|(name, prefix, style)| binding(name, prefix, style)).concat();
    let services = import(&shop(&bindings)).unwrap().services;
    let [shared, rpc] = &services[..] else { panic!("{} services", services.len()) };
    assert_eq!((&*shared.name, &*rpc.name), ("Shop", "C"));
    assert_eq!(
        shared.xml.ports,
        [Port::new("A", false, "REPLACE A"), Port::new("B", true, "REPLACE B")]
    );
    assert_eq!(shared.types, rpc.types);
}

#[test]
fn overloads_are_matched_by_the_names_of_their_messages() {
    let declared = |name| {
        format!("<operation name='op'><input name='{name}' message='t:{name}'/></operation>")
    };
    let bound = |name| {
        format!(
            "<operation name='op'><s:operation soapAction='{name}'/><input name='{name}'/></operation>"
        )
    };
    let schema = service(&definitions(&format!(
        "{}{}<portType name='P'>{}</portType><binding name='B' type='t:P'><s:binding/>{}</binding>",
        types(ELEMENTS),
        ["one", "two"].map(|name| message(name, name)).concat(),
        ["one", "two"].map(declared).concat(),
        ["two", "one"].map(bound).concat(),
    )));
    assert_eq!(signatures(&schema), ["op(a: i32) -> ()", "op_2(a: i32, b: i32) -> ()"]);
    assert_eq!(schema.methods[1].xml.action, "two");
}

#[test]
fn only_keeps_the_named_operations_and_their_types() {
    let all = import(&shop(&binding("A", "s", "document"))).unwrap();
    let some = all.clone().only(&["put"]).unwrap().services.remove(0);
    assert_eq!(signatures(&some), ["put(a: i32) -> Result<(), ShopFault>"]);
    assert_eq!(some.types.len(), 5);
    assert!(
        all.only(&["steal"]).unwrap_err().to_string().contains("there is no operation `steal`")
    );
}

#[test]
fn an_operation_that_cannot_be_called_is_an_error_with_its_line() {
    let wsdl = operation("one", "one", "document", "");
    let changed = |from, to| error(&wsdl.replace(from, to));
    assert_eq!(
        changed("<input message='t:In'/>", ""),
        "4: an operation that the server begins is not supported"
    );
    assert_eq!(changed("'t:Out'", "'t:Gone'"), "4: the message {urn:t}Gone is not defined");
    assert_eq!(changed("'t:one'", "'t:gone'"), "4: the element {urn:t}gone is not defined");
    assert_eq!(changed("'op'></", "'other'></"), "5: the port type has no operation `other`");
    assert_eq!(changed("<s:binding", "<o:binding"), " there is no SOAP binding");
    let mime = "<input><multipartRelated xmlns='http://schemas.xmlsoap.org/wsdl/mime/'>\
        <part><s:body/></part><part><content part='one'/></part></multipartRelated></input>";
    assert_eq!(
        error(&operation("one", "one", "document", mime)),
        "5: MIME attachments other than MTOM are not supported"
    );
}
