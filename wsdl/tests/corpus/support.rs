//! The outside data, a service that is called in process, and the independent validator.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use farcall_codecs::Soap;
use farcall_core::client::{Client, Transport};
use farcall_core::router::{Mount, Router};
use farcall_core::schema::{EnumKind, Method, Schema};
use farcall_core::value::Value;
use farcall_core::{BoxService, CallError};
use serde::Serialize;
use serde::de::DeserializeOwned;

fn directory_in(variable: &str) -> PathBuf {
    let directory = std::env::var_os(variable);
    directory.unwrap_or_else(|| panic!("{variable} is not set: see .ci/run")).into()
}

pub(crate) fn test_data(path: &str) -> PathBuf {
    directory_in("FARCALL_TEST_DATA").join(path)
}

pub(crate) fn index<T: DeserializeOwned>(folder: &str) -> Vec<T> {
    serde_json::from_slice(&std::fs::read(test_data(folder).join("index.json")).unwrap()).unwrap()
}

/// A result, or the method's own error.
pub(crate) type Answer = Result<Value, Value>;

/// What the two ends of one call saw.
#[derive(Default)]
pub(crate) struct Exchange {
    pub(crate) request: String,
    pub(crate) arguments: Option<Value>,
    pub(crate) reply: String,
    pub(crate) answer: Option<Answer>,
}

/// A client and a server of one schema, with the bytes between them kept.
pub(crate) struct Loopback {
    client: Client<Soap>,
    current: Arc<Mutex<Exchange>>,
}

impl Loopback {
    pub(crate) fn new(schema: &Arc<Schema>, version: Soap) -> Self {
        let current = Arc::new(Mutex::new(Exchange::default()));
        let [handled, tapped] = [Arc::clone(&current), Arc::clone(&current)];
        let mount = Mount::dynamic(Arc::clone(schema), &[version], move |_, arguments| {
            let mut exchange = handled.lock().unwrap();
            exchange.arguments = Some(arguments);
            std::future::ready(exchange.answer.take().unwrap().map_err(CallError::Service))
        });
        let server = Transport::local(Router::builder().service(mount).build().unwrap());
        let tap = BoxService::from_fn(move |request| {
            let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
            tapped.lock().unwrap().request = text(&request.body);
            let (answer, tapped) = (server.send(request), Arc::clone(&tapped));
            Box::pin(async move {
                answer.await.inspect(|reply| tapped.lock().unwrap().reply = text(&reply.body))
            })
        });
        Self { client: client(schema, version, tap), current }
    }

    /// Calls a server that gives `answer`, and checks that both values arrive unchanged.
    pub(crate) async fn exchange(
        &self,
        method: &Method,
        arguments: Value,
        answer: Answer,
    ) -> Result<Exchange, String> {
        *self.current.lock().unwrap() =
            Exchange { answer: Some(answer.clone()), ..Exchange::default() };
        let received = match self.client.call_dynamic(&method.name, arguments.clone()).await {
            Ok(result) => Ok(result),
            Err(CallError::Service(error)) => Err(error),
            Err(CallError::Call(error)) => return Err(format!("{error:?}")),
        };
        // A one-way handler runs after its call has ended.
        while self.current.lock().unwrap().arguments.is_none() {
            tokio::task::yield_now().await;
        }
        let exchange = std::mem::take(&mut *self.current.lock().unwrap());
        same("arguments", &arguments, exchange.arguments.as_ref().unwrap())?;
        match (&answer, &received) {
            // An encoded fault is known by its type alone, so one that was given as a declared
            // base is read as the declared fault of that very type.
            (Err(sent), Err(received)) if method.xml.encoded => {
                let (sent, received) = (fault_content(sent), fault_content(received));
                same("fault", &sent.1, &received.1)?;
                same("fault type", &sent.0.into(), &received.0.into())?;
            }
            (Ok(sent), Ok(received)) | (Err(sent), Err(received)) => {
                same("answer", sent, received)?
            }
            _ => return Err("a result and a fault changed places".into()),
        }
        Ok(exchange)
    }
}

pub(crate) fn client(schema: &Arc<Schema>, version: Soap, transport: BoxService) -> Client<Soap> {
    Client::new(Transport::new(transport)).with_codec(version).with_schema(Arc::clone(schema))
}

/// The local name of a fault's type, and its other members.
fn fault_content(fault: &Value) -> (String, Value) {
    let Value::Struct(variants) = fault else { panic!("a fault is a choice") };
    let (variant, mut content) = variants.clone().pop().unwrap();
    let ty = match &mut content {
        Value::Struct(members) => members.shift_remove(EnumKind::TYPE),
        _ => None,
    };
    let local = ty.as_ref().and_then(|ty| ty.as_str()?.rsplit('}').next());
    (local.map_or(variant, Into::into), content)
}

/// Names the first place where two values differ.
fn same(path: &str, sent: &Value, received: &Value) -> Result<(), String> {
    match (sent, received) {
        // Dates and `xs:hexBinary` may be given as text, and come back as what they are.
        (Value::String(text), Value::DateTime(date)) if text == date => Ok(()),
        (Value::String(text), Value::Bytes(bytes)) if *text == format!("{bytes:X}") => Ok(()),
        (Value::List(sent), Value::List(received)) if sent.len() == received.len() => {
            sent.iter().zip(received).try_for_each(|(sent, received)| same(path, sent, received))
        }
        (Value::Struct(sent), Value::Struct(received)) => sent
            .keys()
            .chain(received.keys().filter(|key| !sent.contains_key(*key)))
            .try_for_each(|key| match (sent.get(key), received.get(key)) {
                (Some(sent), Some(received)) => same(&format!("{path}.{key}"), sent, received),
                (sent, received) => Err(format!("{path}.{key}: {sent:?} became {received:?}")),
            }),
        _ if sent == received => Ok(()),
        _ => Err(format!("{path}: {sent:?} became {received:?}")),
    }
}

#[derive(Serialize)]
pub(crate) struct Message {
    pub(crate) service: String,
    pub(crate) operation: String,
    /// `input`, `output` or `fault`.
    pub(crate) direction: &'static str,
    pub(crate) xml: String,
    /// A document that the message's one part must equal.
    pub(crate) original: Option<PathBuf>,
}

/// What libxml2 finds wrong with `messages`, by the WSDL at `wsdl`.
pub(crate) fn validate(
    wsdl: &Path,
    maps: &BTreeMap<String, PathBuf>,
    messages: &[Message],
) -> Vec<String> {
    let xml = test_data("wsdl/_standard/xml.xsd");
    let job =
        serde_json::json!({ "wsdl": wsdl, "maps": maps, "xml_schema": xml, "messages": messages });
    let mut python = Command::new(directory_in("FARCALL_PEERS").join("python/bin/python"))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus/validate.py"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    python.stdin.take().unwrap().write_all(job.to_string().as_bytes()).unwrap();
    let output = python.wait_with_output().unwrap();
    assert!(output.status.success(), "the validator failed on {}", wsdl.display());
    String::from_utf8(output.stdout).unwrap().lines().map(Into::into).collect()
}
