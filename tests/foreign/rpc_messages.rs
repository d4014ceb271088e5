//! Messages that XML-RPC and JSON-RPC software has sent, and the values stated for them.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Arc, mpsc};

use farcall::codec::{Batch, Codec, Message, Part};
use farcall::schema::SchemaBuilder;
use farcall::{
    Builtin, Client, Error, FaultCode, Limits, Mount, Request, Response, Route, Router, Stub,
    Transport, Value,
};
use farcall_core::router::Incoming;
use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::support::test_data;

struct Case {
    name: String,
    codec: Builtin,
    is_request: bool,
    content_type: String,
    body: Vec<u8>,
    /// The calls or the replies in it: several for a JSON-RPC batch.
    stated: Vec<Json>,
}

fn cases() -> Vec<Case> {
    let cases_in = |folder: &'static str| {
        let read = move |name: &str| std::fs::read(test_data(folder).join(name)).unwrap();
        let index: Json = serde_json::from_slice(&read("cases.json")).unwrap();
        let entries = index.get("cases").unwrap_or(&index).as_array().unwrap().clone();
        entries.into_iter().filter_map(move |entry| {
            let name = entry["file"].as_str()?;
            let is_ours = |codec: &&Builtin| name.starts_with(codec.envelope().name());
            let codec = *[Builtin::XmlRpc, Builtin::JsonRpc].iter().find(is_ours)?;
            let is_request = entry["direction"] == "request";
            let stated = match (&entry["value"], entry.get("error")) {
                (_, Some(error)) => vec![json!({ "error": error })],
                (result, _) if folder == "field-cases" && !is_request => vec![json!({ "result": result })],
                (Json::Array(batch), _) => batch.clone(),
                (Json::Object(fault), _) if fault.contains_key("faultCode") => {
                    vec![json!({"error": {"code": fault["faultCode"], "message": fault["faultString"]}})]
                }
                (one, _) => vec![one.clone()],
            };
            let content_type = entry["content_type"].as_str().unwrap_or("text/xml").into();
            Some(Case { name: name.into(), codec, is_request, content_type, body: read(name), stated })
        })
    };
    cases_in("wire").chain(cases_in("field-cases")).collect()
}

/// The value that the index spells as `json`.
fn stated(json: &Json) -> Value {
    match json {
        Json::Array(items) => Value::List(items.iter().map(stated).collect()),
        Json::Object(members) => match members.iter().next() {
            Some((key, text)) if key == "$double" => {
                Value::Float(text.as_str().unwrap().parse().unwrap())
            }
            Some((key, text)) if key == "$bytes" => stated(&json!({ "$base64": text })),
            Some((key, _)) if key.starts_with('$') => Value::deserialize(json).unwrap(),
            _ => members.iter().map(|(name, value)| (name, stated(value))).collect(),
        },
        _ => Value::deserialize(json).unwrap(),
    }
}

/// Text that is equal for equal values, NaN included. It leaves out what a Rust type decides for
/// itself, unless it is `exact`.
fn spelled(value: &Value, exact: bool) -> String {
    let each = |value| spelled(value, exact);
    match value {
        Value::List(items) => format!("[{}]", items.iter().map(each).collect::<Vec<_>>().join(",")),
        Value::Struct(members) => {
            format!("{:?}", BTreeMap::from_iter(members.iter().map(|(name, v)| (name, each(v)))))
        }
        Value::DateTime(text) if !exact => spelled(&text.as_str().into(), exact),
        Value::Bytes(bytes) if !exact && let Ok(text) = str::from_utf8(bytes) => {
            spelled(&text.into(), exact)
        }
        Value::Float(number) if !exact && number.fract() == 0.0 => format!("Int({number})"),
        other => format!("{other:?}"),
    }
}

impl Case {
    /// The arguments of each call, or the result of each reply.
    async fn read<T: DeserializeOwned + 'static>(&self) -> Vec<Result<T, Error>> {
        if self.is_request { self.read_calls().await } else { self.read_replies().await }
    }

    /// Serves the message with methods of the stated names, and reads what reaches the layers.
    async fn read_calls<T: DeserializeOwned>(&self) -> Vec<Result<T, Error>> {
        let name = |call: &Json| call["method"].as_str().unwrap().to_owned();
        let mut schema = SchemaBuilder::new("any", "");
        for name in std::collections::BTreeSet::from_iter(self.stated.iter().map(name)) {
            schema.method(&name, &name, "").any_params().finish();
        }
        let (mut mount, service) = (Mount::new(Arc::new(schema.finish())), Arc::new(()));
        for index in 0..mount.schema().methods.len() {
            let idle = |_, _: Incoming<Builtin>| async { Ok(Response::default()) };
            mount.mounting(&service).method(index, idle);
        }
        let (copies, calls) = mpsc::channel();
        let watch = tower::util::MapRequestLayer::new(move |request: Request| {
            copies.send(request.try_clone().unwrap()).unwrap();
            request
        });
        let router = Router::builder().service(mount).layer(watch).build().unwrap();
        let route = Arc::new(Route::new("", &self.content_type));
        router.serve(Request::new(route, self.body.clone().into())).await.unwrap();

        let read = |(call, stated): (Request, &Json)| {
            let (schema, method) = (call.route.schema().unwrap(), call.method().unwrap());
            assert_eq!(method.full_name, name(stated), "{}", self.name);
            let (extensions, limits) = (call.context.extensions(), &Limits::default());
            let message = Message { part: Part::Params, schema, method, extensions, limits };
            message.decode(self.codec, PhantomData, &call.body)
        };
        calls.try_iter().zip(&self.stated).map(read).collect()
    }

    /// Makes a call for each stated reply, and answers with the message under the ids of those calls.
    async fn read_replies<T: DeserializeOwned + 'static>(&self) -> Vec<Result<T, Error>> {
        let (body, content_type) = (self.body.clone(), self.content_type.clone());
        let ids: Vec<_> = self.stated.iter().map(|reply| reply["id"].clone()).collect();
        let server = tower::service_fn(move |request: Request| {
            let mut response = Response::new(with_ids_of(&request.body, &body, &ids));
            response.content_type = Some(content_type.clone().into());
            std::future::ready(Ok::<_, Error>(response))
        });
        let client = Client::over(Transport::new(server)).with_codec(self.codec).with_layer(Batch);
        join_all(self.stated.iter().map(|_| client.call("any", ()))).await
    }

    /// What [`read`](Self::read) should give for each part, or nothing for a fault.
    fn expected(&self) -> impl Iterator<Item = Option<Value>> {
        let no_params = self.is_request.then(|| Value::Struct([].into()));
        let value = |part: &Json| part.get("params").or(part.get("result")).map(stated);
        self.stated.iter().map(move |part| value(part).or(no_params.clone()))
    }
}

fn with_ids_of(request: &[u8], reply: &[u8], ids: &[Json]) -> Vec<u8> {
    let Ok(calls) = serde_json::from_slice::<Json>(request) else { return reply.into() };
    let calls = calls.as_array().map_or(std::slice::from_ref(&calls), Vec::as_slice);
    let (mut rest, mut rewritten) = (str::from_utf8(reply).unwrap(), String::new());
    for (call, id) in calls.iter().zip(ids).filter(|(_, id)| !id.is_null()) {
        let (before, after) = rest.split_once(r#""id":"#).unwrap();
        rewritten += &format!(r#"{before}"id":{}"#, call["id"]);
        rest = after.trim_start().strip_prefix(&id.to_string()).unwrap();
    }
    (rewritten + rest).into()
}

fn check_fault(error: &Error, stated: &Json) {
    let fault = error.fault().unwrap_or_else(|| panic!("{error}"));
    let code = match &fault.code {
        FaultCode::Number(number) => json!(number),
        FaultCode::Name(name) => json!(name.local),
    };
    assert_eq!((&code, &json!(error.message())), (&stated["code"], &stated["message"]));
    assert_eq!(fault.detail, stated.get("data").map(self::stated));
}

#[tokio::test]
async fn every_message_gives_its_stated_value() {
    let cases = cases();
    assert!(cases.len() >= 40, "there are only {} messages", cases.len());
    for case in cases {
        let found = case.read::<Value>().await;
        assert_eq!(found.len(), case.stated.len(), "{}", case.name);
        for ((found, expected), part) in found.into_iter().zip(case.expected()).zip(&case.stated) {
            let Some(expected) = expected else {
                check_fault(&found.unwrap_err(), &part["error"]);
                continue;
            };
            let found = found.unwrap_or_else(|error| panic!("{}: {error}", case.name));
            assert_eq!(spelled(&found, true), spelled(&expected, true), "{}", case.name);
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Person<Many> {
    name: String,
    address: Address,
    none: Vec<i32>,
    one: Vec<i32>,
    many: Many,
    empty: BTreeMap<String, i32>,
}

#[derive(Serialize, Deserialize)]
struct Address {
    city: String,
    geo: [f64; 2],
}

/// Reads every message as a `T`. Gives the errors, and the number that were read.
async fn read_all_as<T: Serialize + DeserializeOwned + 'static>() -> (Vec<String>, usize) {
    let (mut errors, mut read) = (Vec::new(), 0);
    for case in cases() {
        for (found, expected) in case.read::<T>().await.into_iter().zip(case.expected()) {
            let Some(expected) = expected else { continue };
            let found = match found {
                Ok(found) => as_value(found),
                Err(error) => {
                    errors.push(format!("{}: {}", case.name, error.message()));
                    continue;
                }
            };
            // The one thing that a type reads and a dynamic value cannot know.
            let php_empty = |text: String| text.replace(r#""empty": "[]""#, r#""empty": "{}""#);
            assert_eq!(
                spelled(&found, false),
                php_empty(spelled(&expected, false)),
                "{}",
                case.name
            );
            read += 1;
        }
    }
    (errors, read)
}

/// By way of MessagePack, which has bytes and NaN.
fn as_value(typed: impl Serialize) -> Value {
    let bytes = rmp_serde::to_vec_named(&typed).unwrap();
    rmp_serde::from_slice(&bytes).unwrap()
}

#[tokio::test]
async fn a_typed_read_gives_the_same_or_names_the_field() {
    type Scalars = (i32, i32, i32, bool, bool, f64, f64, f64, f64, f64);
    type Special = (Option<String>, jiff::civil::DateTime, farcall::Bytes, farcall::Bytes);
    let reads = [
        read_all_as::<(Scalars,)>().await.1,
        read_all_as::<(Vec<String>,)>().await.1,
        read_all_as::<(Vec<f64>,)>().await.1,
        read_all_as::<(Special,)>().await.1,
        read_all_as::<Special>().await.1,
        read_all_as::<(i64,)>().await.1,
        read_all_as::<(String, String, Vec<String>)>().await.1,
        read_all_as::<(i32, String, i32)>().await.1,
        read_all_as::<Vec<String>>().await.1,
        read_all_as::<Person<(u8, String, f32)>>().await.1,
    ];
    assert!(!reads.contains(&0), "{reads:?}");

    let (errors, read) = read_all_as::<Person<Vec<i32>>>().await;
    let nested: Vec<_> = errors.iter().filter(|error| error.contains("-nested.xml")).collect();
    assert_eq!((read, nested.len()), (0, 3));
    assert!(nested.iter().all(|error| error.contains("`many[1]`")), "{nested:?}");
}
