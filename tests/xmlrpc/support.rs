//! A service to call, and scripted peers.

use std::sync::{Arc, Mutex};

use farcall::{
    Builtin, Bytes, Client, Code, Error, Fault, Request, Response, Route, Router, Stream, Stub,
    Transport, Value,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Refusal {
    Closed,
    Busy,
    BadName(String),
    TooBig { limit: u8 },
    Holds(Value),
}

#[farcall::service(
    name = "examples",
    rename_all = "camelCase",
    fault_codes(BadName = 10, Busy = 60)
)]
pub(crate) trait Examples {
    /// Gives the name of a state <by number>.
    async fn get_state_name(&self, number: u8) -> String;
    async fn join(&self, first: Option<String>, second: i64, third: Option<String>) -> String;
    /// Gives all the numbers so far.
    async fn push(&self, number: i32) -> Vec<i32>;
    async fn echo(&self, value: Value) -> Value;
    async fn refuse(&self, refusal: Refusal) -> Result<(), Refusal>;
    async fn complain(&self, text: String) -> Result<(), String>;
    async fn fail(&self, code: Option<i64>) -> Result<(), Error>;
    #[farcall(oneway)]
    async fn note(&self, number: i32);
    async fn count(&self) -> Stream<u8>;
}

#[derive(Default)]
pub(crate) struct Pushed(Mutex<Vec<i32>>);

impl Examples for Pushed {
    async fn get_state_name(&self, number: u8) -> String {
        if number == 41 { "South Dakota" } else { "\u{1b}" }.into()
    }

    async fn join(&self, first: Option<String>, second: i64, third: Option<String>) -> String {
        format!("{first:?} {second} {third:?}")
    }

    async fn push(&self, number: i32) -> Vec<i32> {
        let mut pushed = self.0.lock().unwrap();
        pushed.push(number);
        pushed.clone()
    }

    async fn echo(&self, value: Value) -> Value {
        value
    }

    async fn refuse(&self, refusal: Refusal) -> Result<(), Refusal> {
        Err(refusal)
    }

    async fn complain(&self, text: String) -> Result<(), String> {
        Err(text)
    }

    async fn fail(&self, code: Option<i64>) -> Result<(), Error> {
        Err(match code {
            Some(code) => Error::from_fault(Fault::new(code), "Too many parameters."),
            None => Error::new(Code::NotFound, "<no> \u{1b}"),
        })
    }

    async fn note(&self, number: i32) {
        self.push(number).await;
    }

    async fn count(&self) -> Stream<u8> {
        Stream::iter([1])
    }
}

pub(crate) fn service() -> ExamplesServer<Pushed> {
    ExamplesServer::new(Pushed::default())
}

pub(crate) fn router() -> Router {
    Router::builder().service(service()).build().unwrap()
}

/// The bodies of the requests that a client has sent.
#[derive(Clone, Default)]
pub(crate) struct Sent(Arc<Mutex<Vec<String>>>);

impl Sent {
    pub(crate) fn watch<S: Stub>(&self, client: &S) -> S {
        let log = Arc::clone(&self.0);
        client.with_layer(tower::util::MapRequestLayer::new(move |request: Request| {
            log.lock().unwrap().push(String::from_utf8(request.body.to_vec()).unwrap());
            request
        }))
    }

    pub(crate) fn taken(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// The values of the one request's parameters.
    pub(crate) fn params(&self) -> String {
        let [body] = &self.taken()[..] else { panic!("there is not one request") };
        let params = body.split_once("<params>").unwrap().1.strip_suffix("</params></methodCall>");
        params.unwrap().replace("<param>", "").replace("</param>", "")
    }
}

pub(crate) fn client_of<S: Stub<Codec = Builtin>>(router: Router) -> S {
    S::over(Transport::local(router)).with_codec(Builtin::XmlRpc)
}

/// A client of a foreign server that always answers so.
pub(crate) fn replying<S: Stub<Codec = Builtin>>(
    status: u16,
    content_type: &'static str,
    body: impl Into<Vec<u8>>,
) -> S {
    let body = Bytes::from(body.into());
    let server = tower::service_fn(move |_: Request| {
        let mut response = Response::new(body.clone());
        (response.http_status, response.content_type) = (Some(status), Some(content_type.into()));
        std::future::ready(Ok::<_, Error>(response))
    });
    S::over(Transport::new(server)).with_codec(Builtin::XmlRpc)
}

pub(crate) fn result(value: &str) -> String {
    format!("{DECLARATION}<methodResponse><params><param>{value}</param></params></methodResponse>")
}

pub(crate) fn fault(code: i64, text: &str) -> String {
    let fault = fault_struct(code, text);
    format!("{DECLARATION}<methodResponse><fault>{fault}</fault></methodResponse>")
}

pub(crate) fn fault_struct(code: i64, text: &str) -> String {
    members(&[("faultCode", &typed("int", code)), ("faultString", &typed("string", text))])
}

pub(crate) fn call(method: &str, values: &[&str]) -> String {
    let params: String = values.iter().map(|value| format!("<param>{value}</param>")).collect();
    format!("<methodCall><methodName>{method}</methodName><params>{params}</params></methodCall>")
}

pub(crate) fn typed(tag: &str, text: impl std::fmt::Display) -> String {
    format!("<value><{tag}>{text}</{tag}></value>")
}

pub(crate) fn array(values: &[&str]) -> String {
    typed("array", format_args!("<data>{}</data>", values.concat()))
}

pub(crate) fn members(members: &[(&str, &str)]) -> String {
    let member = |(name, value): &_| format!("<member><name>{name}</name>{value}</member>");
    typed("struct", members.iter().map(member).collect::<String>())
}

pub(crate) async fn post_as(router: &Router, content_type: &str, body: &[u8]) -> Response {
    let route = Arc::new(Route::new("RPC2", content_type));
    router.serve(Request::new(route, body.to_vec().into())).await.unwrap()
}

pub(crate) async fn post(router: &Router, body: &str) -> String {
    let response = post_as(router, "text/xml", body.as_bytes()).await;
    assert_eq!(
        (response.http_status, response.content_type.as_deref()),
        (Some(200), Some("text/xml"))
    );
    String::from_utf8(response.body.to_vec()).unwrap()
}

/// What a `T` makes of this `<value>` in a foreign server's reply.
pub(crate) async fn read<T: DeserializeOwned + 'static>(value: &str) -> Result<T, Error> {
    replying::<Client>(200, "text/xml", result(value)).call("any", ()).await
}

/// How a call by name writes `value`.
pub(crate) async fn write(value: impl Serialize + Send) -> Result<String, Error> {
    let sent = Sent::default();
    let client = sent.watch(&replying::<Client>(200, "text/xml", result("<value/>")));
    client.call::<()>("any", (value,)).await.map(|()| sent.params())
}
