//! SOAP messages that real software has sent, each read with no schema, as a dynamic value with
//! one, and into Rust types.

mod imported;
mod services;
mod stated;

use std::marker::PhantomData;

use farcall::codec::{Message, MessagePack, Part, Soap};
use farcall::schema::{Schema, SchemaBuilder};
use farcall::{
    Builtin, Bytes, Client, Error, Limits, Request, Response, Route, Router, Stub, Transport, Value,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use self::services::*;
use self::stated::{Knowledge, check};
use crate::support::test_data;

/// These are in SOAP encoding, which `imported` reads, or in MTOM, which `soap_extensions` does.
const NOT_LITERAL: [&str; 14] = [
    "gsoap-enc11-2d-and-offset-arrays.xml",
    "gsoap-enc11-echo.xml",
    "gsoap-enc11-multiref-reply.xml",
    "gsoap-enc12-2d-array-reply.xml",
    "gsoap-enc12-ref.xml",
    "jaxws-mtom-reply.mime",
    "jaxws-mtom.mime",
    "php-enc11-echo.xml",
    "php-enc11-href.xml",
    "php-enc11-map.xml",
    "php-enc12-echo.xml",
    "php-enc12-ref-reply.xml",
    "soap-mtom-escaped-cid.mime",
    "soap-multiref.xml",
];

struct Case {
    name: String,
    wsdl: Option<std::path::PathBuf>,
    body: Bytes,
    content_type: String,
    is_request: bool,
    method: String,
    /// The content of the element in the Body.
    content: Json,
    headers: Json,
    fault: Json,
}

fn cases() -> Vec<Case> {
    let index = |folder: &str| -> Json {
        serde_json::from_slice(&std::fs::read(test_data(&format!("{folder}/cases.json"))).unwrap())
            .unwrap()
    };
    let (wire, field) = (index("wire"), index("field-cases"));
    let wire = wire.as_array().unwrap().iter().map(|entry| ("wire", entry));
    let field = field["cases"].as_array().unwrap().iter().map(|entry| ("field-cases", entry));
    let text = |json: &Json| json.as_str().unwrap_or_default().to_owned();
    let soap = wire.chain(field).filter(|(_, entry)| text(&entry["file"]).starts_with("soap"));
    let cases = soap.map(|(folder, entry)| {
        let (file, value, is_wire) = (text(&entry["file"]), &entry["value"], folder == "wire");
        let element = text(if is_wire { &value["element"] } else { &entry["operation"] });
        Case {
            name: file.trim_start_matches("soap/").into(),
            wsdl: entry["wsdl"].as_str().map(|file| test_data(&format!("{folder}/{file}"))),
            body: std::fs::read(test_data(&format!("{folder}/{file}"))).unwrap().into(),
            content_type: entry["content_type"].as_str().unwrap_or("text/xml").into(),
            is_request: entry["direction"] == "request",
            method: element.rsplit('}').next().unwrap().trim_end_matches("Response").into(),
            content: if is_wire { &value["params"] } else { value }.clone(),
            headers: value["headers"].clone(),
            fault: if entry["direction"] == "fault" { value } else { &entry["error"] }.clone(),
        }
    });
    cases.collect()
}

fn literal_cases() -> impl Iterator<Item = Case> {
    cases().into_iter().filter(|case| !NOT_LITERAL.contains(&&*case.name))
}

impl Case {
    /// A client whose every call gets this message as its reply.
    fn client<S: Stub<Codec = Builtin>>(&self) -> S {
        let (body, content_type) = (self.body.clone(), self.content_type.clone());
        let replay = tower::service_fn(move |_| {
            let mut response = Response::new(body.clone());
            response.content_type = Some(content_type.clone().into());
            std::future::ready(Ok::<_, Error>(response))
        });
        S::over(Transport::new(replay)).with_codec(Builtin::Soap11)
    }

    async fn serve(&self) -> Response {
        let router = Router::builder().service(ProbeServer::new(())).service(DepotServer::new(()));
        let request = Request::new(Route::new("", &self.content_type).into(), self.body.clone());
        router.build().unwrap().serve(request).await.unwrap()
    }

    fn schema(&self) -> &'static Schema {
        match &self.name {
            name if name.starts_with("soap") => DepotServer::schema(),
            name if name.starts_with("spyne") => SpyneServer::schema(),
            _ => ProbeServer::schema(),
        }
    }

    /// Reads the message as a `T`, and gives the value that this is to a self-describing codec.
    fn read<T: Serialize + DeserializeOwned>(&self, schema: &Schema) -> Result<Value, Error> {
        let message = Message {
            part: if self.is_request { Part::Params } else { Part::Result },
            schema,
            method: schema.method(&self.method).unwrap(),
            extensions: &Default::default(),
            limits: &Limits::default(),
        };
        let read: T = message.decode(Soap::V11, PhantomData, &self.body)?;
        message.decode(MessagePack, PhantomData, &message.encode(MessagePack, &read, 0)?)
    }

    fn read_with_no_schema(&self) -> Result<Value, Error> {
        let mut schema = SchemaBuilder::new("", "");
        schema.method(&self.method, &self.method, "").any_params().result::<Value>().finish();
        self.read::<Value>(&schema.finish())
    }

    fn read_typed(&self) -> Result<Value, Error> {
        let read = match (&*self.method, self.is_request) {
            ("echo", true) => Self::read::<Echoed>,
            ("fail", true) => Self::read::<Failed>,
            ("hello", true) => Self::read::<Greeted>,
            ("blob", true) => Self::read::<Data>,
            ("Ship", true) => Self::read::<Shipment>,
            ("GetStock", true) => Self::read::<Item>,
            ("echo", false) => Self::read::<Sample>,
            ("hello", false) => Self::read::<String>,
            ("ints", false) => Self::read::<Ints>,
            ("ListBins", false) => Self::read::<Bins>,
            ("GetStock", false) => Self::read::<Stock>,
            ("GetLabel", false) => Self::read::<Label>,
            ("GetHours", false) => Self::read::<Hours>,
            _ => panic!("{} has no types", self.name),
        };
        read(self, self.schema())
    }

    /// The arguments, or the result, as stated.
    fn stated(&self) -> &Json {
        let result = ["return", "echoResult"].iter().find_map(|name| self.content.get(name));
        result.unwrap_or(&self.content)
    }
}

#[test]
fn every_call_and_result_gives_its_stated_value() {
    let cases: Vec<_> = literal_cases().filter(|case| case.fault.is_null()).collect();
    assert!(cases.len() >= 25, "only {} messages were found", cases.len());
    for case in cases {
        let (name, mut stated) = (&case.name, case.stated().clone());
        check(&case.read_with_no_schema().unwrap(), &stated, Knowledge::NoSchema, name);
        // With no WSDL, PHP numbers the arguments.
        if let Some(first) = stated.get("param0") {
            stated = json!({"name": first});
        }
        check(&case.read::<Value>(case.schema()).unwrap(), &stated, Knowledge::Schema, name);
        match case.read_typed() {
            Ok(typed) => check(&typed, &stated, Knowledge::Types, name),
            // node-soap has sent an empty date.
            Err(error) => {
                let has_no_date = stated.get("v").unwrap_or(&stated)["when"] == "";
                assert!(has_no_date && error.message().contains("when`"), "{name}: {error}");
            }
        }
    }
}

#[tokio::test]
async fn every_request_reaches_its_method_with_its_headers() {
    for case in
        literal_cases().filter(|case| case.is_request && case.name != "node-soap-doc11-echo.xml")
    {
        let reply = case.serve().await;
        let text = str::from_utf8(&reply.body).unwrap();
        let answer = if case.method == "fail" {
            "Problem".into()
        } else {
            format!("{}Response", case.method)
        };
        assert!(text.contains(&format!("<tns:{answer}")), "{}: {text}", case.name);
        if let Some(header) = case.headers.as_object().and_then(|all| all.values().next()) {
            let mut header = header.clone();
            // The password that is stated cannot be had back from its digest.
            if header["digest"] == true {
                header["password"].take();
            }
            assert!(text.contains(&format!("\"header\":{header}")), "{}: {text}", case.name);
        }
    }
}

#[tokio::test]
async fn every_reply_gives_its_headers() {
    let with_headers = literal_cases().filter(|case| !case.is_request && !case.headers.is_null());
    let mut tokens = Vec::new();
    for case in with_headers {
        let reply = case.client::<ProbeClient>().hello("".into()).with_reply().await.unwrap();
        tokens.push(reply.header::<Token>().unwrap().unwrap().0);
    }
    assert_eq!(tokens, ["t1-seen"; 2]);
}

#[tokio::test]
async fn every_fault_gives_its_stated_parts() {
    let cases: Vec<_> = literal_cases().filter(|case| !case.fault.is_null()).collect();
    assert!(cases.len() >= 13, "only {} faults were found", cases.len());
    for case in cases {
        let (name, stated) = (&case.name, &case.fault);
        let error = case.client::<Client>().call::<Value>("Probe.fail", ()).await.unwrap_err();
        let fault = error.fault().unwrap_or_else(|| panic!("{name}: {error}"));
        let subcodes: Vec<_> = fault.subcodes.iter().map(ToString::to_string).collect();
        assert_eq!(stated["code"], fault.code.to_string(), "{name}");
        assert_eq!(*stated.get("subcodes").unwrap_or(&json!([])), json!(subcodes), "{name}");
        assert_eq!(stated.get("reason").unwrap_or(&stated["message"]), error.message(), "{name}");
        assert_eq!(stated["actor"].as_str().filter(|it| !it.is_empty()), fault.actor.as_deref());
        check(&fault.detail.clone().into(), &stated["detail"], Knowledge::NoSchema, name);

        let problem = stated["detail"].get("Problem").unwrap_or(&stated["detail"]);
        let problem = serde_json::from_value::<Problem>(problem.clone()).ok();
        let typed = case.client::<ProbeClient>().fail(7).await.unwrap_err();
        assert_eq!(typed.service(), problem.as_ref(), "{name}");
    }
}

#[tokio::test]
async fn a_client_writes_the_expanded_names_of_three_namespaces() {
    let case = literal_cases().find(|case| case.method == "Ship").unwrap();
    let message = Message {
        part: Part::Params,
        schema: case.schema(),
        method: case.schema().method("Ship").unwrap(),
        extensions: &Default::default(),
        limits: &Limits::default(),
    };
    let written = message.encode(Soap::V11, &case.content, 0).unwrap();
    let expected = concat!(
        r#"<tns:Ship xmlns:tns="urn:example:depot" xmlns:ns1="urn:example:address">"#,
        "<tns:to><ns1:town>Eastwick</ns1:town></tns:to><tns:by><code>RAIL</code></tns:by>",
    );
    assert!(str::from_utf8(&written).unwrap().contains(expected), "{written:?}");
}
