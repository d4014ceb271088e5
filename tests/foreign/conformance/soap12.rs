//! We are node C of the collection, with the services of its WSDL.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use farcall::codec::{Codec, Element, Soap};
use farcall::schema::{Header, Method, QName, Type, TypeId};
use farcall::{BoxService, Code, Context, Error, Mount, Request, Route, Router, SoapHeader, Value};
use farcall_wsdl::read::Importer;

use super::{Case, check_manual, parse, read, same};

macro_rules! headers {
    ($($header:ident($content:ty) = $name:literal;)*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        struct $header($content);

        impl SoapHeader for $header {
            const NAME: &str = $name;
            const NAMESPACE: &str = "http://example.org/ts-tests";
        }
    )*};
}

headers! {
    EchoOk(String) = "echoOk";
    ResponseOk(String) = "responseOk";
    Required(String) = "requiredHeader";
    CountryCode(String) = "validateCountryCode";
    Reference(Value) = "echoResolvedRef";
    Resolved(String) = "responseResolvedRef";
}

/// Acts on the header blocks, and gives the one that the method `echoHeader` returns.
fn process_headers(cx: &Context) -> Result<Option<String>, Error> {
    if let Some(EchoOk(text)) = cx.header()? {
        cx.set_reply_header(ResponseOk(text));
    }
    if let Some(Reference(reference)) = cx.header()? {
        let part = |name: &str| reference["RelativeReference"][name].as_str().unwrap_or_default();
        cx.set_reply_header(Resolved([part("@base"), part("@href")].concat()));
    }
    if cx.header()?.is_some_and(|CountryCode(code)| code.trim().len() != 2) {
        return Err(Error::new(Code::InvalidArgument, "not a country code"));
    }
    Ok(cx.header()?.map(|Required(text)| text))
}

fn answer(method: &Method, arguments: &Value, required: Option<String>) -> Value {
    let first =
        arguments.as_struct().and_then(|all| all.values().next()).cloned().unwrap_or_default();
    let renamed = |from: &Value, names: [(&str, &str); 3]| -> Value {
        names.into_iter().map(|(old, new)| (new, from[old].clone())).collect()
    };
    match &*method.name {
        "echoHeader" => required.into(),
        "isNil" => (first == Value::Null).into(),
        "countItems" => Value::Int(first.as_list().unwrap().len() as i128),
        "echoStructAsSimpleTypes" => renamed(
            &first,
            [
                ("varString", "outputString"),
                ("varInt", "outputInteger"),
                ("varFloat", "outputFloat"),
            ],
        ),
        "echoSimpleTypesAsStruct" => renamed(
            arguments,
            [("inputString", "varString"), ("inputInt", "varInt"), ("inputFloat", "varFloat")],
        ),
        _ => first,
    }
}

fn node() -> Router {
    // The WSDL has `echoOk` as a header alone, and declares the block that no node may understand.
    let wsdl = String::from_utf8(read("soap12", "soap12-test.wsdl")).unwrap();
    let wsdl = wsdl.replace("<soap12:header message=\"tns:echoOk", "<documentation message=\"");
    let importer = Importer::new().fetch(|_| Ok(wsdl.clone().into()));
    let (mut router, required) = (Router::builder(), Arc::new(Mutex::new(None)));
    for mut schema in importer.url("http://example.invalid/").unwrap().services {
        schema.methods.retain(|it| !matches!(&*it.name, "requiredHeader" | "echoResolvedRef"));
        schema.xml.roles.push("http://example.org/ts-tests/C".into());
        schema.xml.headers.retain(|header| header.name.local != "Unknown");
        let any = TypeId::new(schema.types.len());
        schema.types.push(Type::Any);
        for name in [EchoOk::NAME, Required::NAME, Reference::NAME] {
            schema.xml.headers.push(Header::new(QName::new(EchoOk::NAMESPACE, name), any));
        }
        let required = Arc::clone(&required);
        router =
            router.service(Mount::dynamic(schema.into(), Soap::ALL, move |method, arguments| {
                std::future::ready(Ok(answer(method, &arguments, required.lock().unwrap().take())))
            }));
    }
    let layer = tower::layer::layer_fn(move |inner: BoxService| {
        let required = Arc::clone(&required);
        BoxService::from_fn(move |request| match process_headers(&request.context) {
            Ok(header) => {
                *required.lock().unwrap() = header;
                inner.send(request)
            }
            Err(error) => Box::pin(std::future::ready(Err(error))),
        })
    });
    router.layer(layer).build().unwrap()
}

async fn run(node: &Router, case: &Case, request: &str, expected: &str) -> Result<(), String> {
    let route = Route::new("", "application/soap+xml");
    let reply = node.serve(Request::new(route.into(), read("soap12", request).into())).await;
    let reply = parse(&reply.unwrap().body);
    let Some(expected) = &case.fault_code else {
        let expected = parse(&read("soap12", expected));
        return same("Header", &reply, &expected).and(same("Body", &reply, &expected));
    };
    let code = reply.find_all("Value").next().map(Element::text).unwrap_or_default();
    if code == format!("soap:{expected}") {
        Ok(())
    } else {
        Err(format!("{code:?}, not {expected}"))
    }
}

#[tokio::test]
async fn the_collection_passes_as_the_manual_says() {
    let sets: BTreeMap<String, Vec<Case>> =
        serde_json::from_slice(&read("soap12", "index.json")).unwrap();
    let (node, mut outcomes) = (node(), BTreeMap::new());
    for (set, cases) in sets {
        for case in cases {
            if let (Some(request), Some(response)) = (&case.request, &case.response) {
                outcomes.insert(
                    format!("{set}/{}", case.id),
                    run(&node, &case, request, response).await,
                );
            }
        }
    }
    check_manual("SOAP 1.2", outcomes);
}
