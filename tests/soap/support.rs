//! A service to call, and scripted peers.

use std::sync::{Arc, Mutex};

use farcall::codec::Soap;
use farcall::{
    Builtin, Bytes, Error, Request, Response, Route, Router, Stream, Stub, Transport, Value,
};
use serde::{Deserialize, Serialize};

pub(crate) const SOAP11: &str = Soap::V11.namespace();
pub(crate) const SOAP12: &str = Soap::V12.namespace();
pub(crate) const XSI: &str = r#"xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance""#;
pub(crate) const VERSIONS: [Builtin; 2] = [Builtin::Soap11, Builtin::Soap12];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Order {
    pub(crate) id: u32,
    pub(crate) note: Option<String>,
    pub(crate) sizes: Vec<f64>,
    pub(crate) state: State,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum State {
    #[default]
    Open,
    Paid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum ShopError {
    DivideByZero,
    Overflow { by: i32 },
}

/// Sells <things> & more.
#[farcall::service(namespace = "urn:shop")]
pub(crate) trait Shop {
    /// Gives the sum.
    async fn add(&self, a: i32, b: i32) -> i32 {
        a + b
    }
    async fn echo(&self, order: Order) -> Order {
        order
    }
    async fn any(&self, value: Value) -> Value {
        value
    }
    async fn divide(&self, a: i32, b: i32) -> Result<i32, ShopError> {
        a.checked_div(b).ok_or(if b == 0 {
            ShopError::DivideByZero
        } else {
            ShopError::Overflow { by: b }
        })
    }
    #[farcall(action = "urn:shop/notes")]
    async fn notes(&self) -> Vec<String>;
    #[farcall(oneway)]
    async fn note(&self, text: String);
    async fn watch(&self) -> Stream<u8> {
        Stream::iter([])
    }
}

#[derive(Default)]
pub(crate) struct Store(Mutex<Vec<String>>);

impl Shop for Store {
    async fn notes(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    async fn note(&self, text: String) {
        self.0.lock().unwrap().push(text);
    }
}

pub(crate) fn shop() -> Router {
    Router::builder().service(ShopServer::new(Store::default())).build().unwrap()
}

pub(crate) fn client<S: Stub<Codec = Builtin>>(router: &Router, codec: Builtin) -> S {
    S::over(Transport::local(router.clone())).with_codec(codec)
}

pub(crate) fn envelope(namespace: &str, header: &str, body: &str) -> String {
    let header =
        if header.is_empty() { String::new() } else { format!("<e:Header>{header}</e:Header>") };
    format!(
        r#"<e:Envelope xmlns:e="{namespace}" {XSI}>{header}<e:Body>{body}</e:Body></e:Envelope>"#
    )
}

pub(crate) async fn send(router: &Router, route: Route, body: impl Into<Bytes>) -> Response {
    router.serve(Request::new(route.into(), body.into())).await.unwrap()
}

/// Sends a SOAP 1.1 envelope with this Body.
pub(crate) async fn post(router: &Router, body: &str) -> Response {
    send(router, Route::new("", "text/xml"), envelope(SOAP11, "", body)).await
}

pub(crate) fn text(response: &Response) -> &str {
    str::from_utf8(&response.body).unwrap()
}

/// What is between the first `open` and the last `close`.
pub(crate) fn between<'a>(text: &'a str, open: &str, close: &str) -> &'a str {
    let inside = text.split_once(open).and_then(|(_, rest)| rest.rsplit_once(close));
    inside.unwrap_or_else(|| panic!("no {open} in {text}")).0
}

/// What is in the Body of a message of ours.
pub(crate) fn body_of(message: &str) -> &str {
    between(message, "<soap:Body>", "</soap:Body>")
}

#[track_caller]
pub(crate) fn assert_contains(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in {text}");
}

/// A server that gives one reply to every request, and keeps the last.
#[derive(Clone)]
pub(crate) struct Scripted {
    reply: Bytes,
    status: u16,
    content_type: &'static str,
    last: Arc<Mutex<Option<Request>>>,
}

impl Scripted {
    pub(crate) fn raw(status: u16, content_type: &'static str, reply: impl Into<Bytes>) -> Self {
        Self { reply: reply.into(), status, content_type, last: Arc::default() }
    }

    /// It replies with a SOAP 1.1 envelope that has this Body.
    pub(crate) fn replying(body: &str) -> Self {
        Self::raw(200, "text/xml", envelope(SOAP11, "", body))
    }

    pub(crate) fn client<S: Stub<Codec = Builtin>>(&self) -> S {
        let script = self.clone();
        let service = tower::service_fn(move |request| {
            *script.last.lock().unwrap() = Some(request);
            let mut response = Response::new(script.reply.clone());
            response.http_status = Some(script.status);
            response.content_type = Some(script.content_type.into());
            std::future::ready(Ok::<_, Error>(response))
        });
        S::over(Transport::new(service)).with_codec(Builtin::Soap11)
    }

    pub(crate) fn route(&self) -> Arc<Route> {
        Arc::clone(&self.last.lock().unwrap().as_ref().unwrap().route)
    }

    pub(crate) fn request(&self) -> String {
        String::from_utf8(self.last.lock().unwrap().as_ref().unwrap().body.to_vec()).unwrap()
    }
}
