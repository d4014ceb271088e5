//! Our messages, for generated values of every shape, against the schema in our own WSDL.

#[path = "../values/shapes.rs"]
#[allow(dead_code, reason = "the round trips use more of it")]
mod shapes;

use std::fmt::Debug;
use std::path::Path;
use std::sync::{Arc, Mutex};

use farcall::schema::{Schema, Type};
use farcall::{Builtin, Bytes, Client, Request, Router, Stub, Transport};
use proptest::collection::vec;
use proptest::strategy::Strategy;
use tokio::process::Command;

use self::shapes::{EchoClient, EchoServer, Mirror};
use crate::support;

const CASES: u32 = 48;

/// What is between the first `open` and the last `close`.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.rsplit_once(close)?.0)
}

/// libxml2 2.9 refuses a valid decimal or integer of over 24 digits.
fn with_shorter_numbers(xml: &str) -> String {
    let shortened = xml.split_inclusive(['>', '<', '"']).map(|part| {
        let number = part.trim_end_matches(['<', '"']);
        let is_number = number.chars().all(|it| it.is_ascii_digit() || "-.".contains(it));
        let kept = if is_number { &number[..number.len().min(24)] } else { number };
        [kept, &part[number.len()..]].concat()
    });
    shortened.collect()
}

/// Writes each schema of the WSDL to a file, and `all.xsd`, which imports them.
fn write_schemas(schema: &Schema, folder: &Path) {
    let wsdl = farcall::wsdl::write(schema, "http://localhost/");
    let schemas = between(&wsdl, "<wsdl:types>", "</wsdl:types>").unwrap().trim();
    let mut all = String::from("<schema xmlns='http://www.w3.org/2001/XMLSchema'>");
    for (index, xsd) in schemas.split_inclusive("</xs:schema>").enumerate() {
        let namespace = xsd.split("targetNamespace=").nth(1).unwrap().split('"').nth(1).unwrap();
        std::fs::write(folder.join(format!("{index}.xsd")), xsd.trim()).unwrap();
        all += &format!("<import namespace='{namespace}' schemaLocation='{index}.xsd'/>");
    }
    std::fs::write(folder.join("all.xsd"), all + "</schema>").unwrap();
}

/// The requests of a client with `schema`, and the replies of the service as it was declared.
async fn exchange(schema: &Arc<Schema>) -> [Vec<Bytes>; 2] {
    let router = Router::builder().service(EchoServer::new(Mirror)).build().unwrap();
    let seen = Arc::new(Mutex::new([Vec::new(), Vec::new()]));
    let kept = Arc::clone(&seen);
    let recorder = tower::service_fn(move |request: Request| {
        let (kept, body, answer) = (Arc::clone(&kept), request.body.clone(), router.serve(request));
        async move {
            let response = answer.await?;
            let [requests, replies] = &mut *kept.lock().unwrap();
            requests.push(body);
            replies.push(response.body.clone());
            Ok::<_, farcall::Error>(response)
        }
    });
    let client = EchoClient::over(Transport::new(recorder)).with_codec(Builtin::Soap11);
    let client = client.as_client().with_schema(Arc::clone(schema));

    send(&client, "scalars", shapes::scalars()).await;
    send(&client, "lists", shapes::lists()).await;
    send(&client, "maps", shapes::maps()).await;
    send(&client, "enums", vec(shapes::shape(), 0..4)).await;
    send(&client, "tagged", shapes::tagged()).await;
    send(&client, "well_known", shapes::well_known()).await;
    send(&client, "decimal", shapes::decimal()).await;
    send(&client, "tree", shapes::tree()).await;
    send(&client, "dynamic", shapes::dynamic()).await;
    send(&client, "optional_list", shapes::optional_list()).await;
    send(&client, "fail", shapes::shape()).await;
    std::mem::take(&mut seen.lock().unwrap())
}

/// Only the messages matter here, and not what the client makes of the replies.
async fn send<T>(client: &Client, method: &str, values: impl Strategy<Value = T>)
where
    T: serde::Serialize + Debug + Send,
{
    let schema = client.schema();
    let index = schema.methods.iter().position(|known| known.name == method).unwrap();
    let param = &schema.params(&schema.methods[index]).unwrap()[0].name;
    for value in shapes::examples(values, CASES) {
        let arguments = std::collections::BTreeMap::from([(param, value)]);
        drop(client.invoke::<(), farcall::Error>(index, arguments).await);
    }
}

async fn validate(schema: &Schema, messages: &[Bytes]) {
    assert_eq!(messages.len(), schema.methods.len() * CASES as usize);
    let folder = tempfile::tempdir().unwrap();
    write_schemas(schema, folder.path());
    let mut xmllint = Command::new("xmllint");
    xmllint.current_dir(&folder).args(["--nonet", "--noout", "--schema", "all.xsd"]);
    for (index, message) in messages.iter().enumerate() {
        let body =
            between(str::from_utf8(message).unwrap(), "<soap:Body>", "</soap:Body>").unwrap();
        let is_fault = body.starts_with("<soap:Fault>");
        let element = if is_fault { between(body, "<detail>", "</detail>") } else { Some(body) };
        let file = format!("{index}.xml");
        let element = with_shorter_numbers(element.unwrap_or_else(|| panic!("{body}")));
        std::fs::write(folder.path().join(&file), element).unwrap();
        xmllint.arg(file);
    }
    support::run(&mut xmllint).await;
}

#[tokio::test]
async fn requests_replies_and_faults_are_valid() {
    let schema = EchoServer::schema();
    for messages in exchange(schema).await {
        validate(schema, &messages).await;
    }
}

#[tokio::test]
async fn so_are_requests_in_the_style_of_dotnet_with_attributes() {
    let mut schema = Schema::clone(EchoServer::schema());
    (schema.xml.qualified, schema.xml.wrapped_lists) = (true, true);
    schema.xml.types_namespace = Some("urn:types".into());
    for ty in &mut schema.types {
        if let Type::Struct(record) = ty {
            for field in record.fields.iter_mut().step_by(2) {
                field.xml.attribute();
            }
        }
    }
    let schema = Arc::new(schema);
    let [requests, _] = exchange(&schema).await;
    validate(&schema, &requests).await;
}
