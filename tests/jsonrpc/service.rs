//! The service of the specification's examples, and ways to send it text.

use std::sync::{Arc, Mutex};

use farcall::{Code, Error, Fault, Request, Response, Route, Router, Stream, Value};
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Refusal {
    Closed,
    BadName(String),
    TooBig { limit: u8 },
}

#[farcall::service(prefix = "", fault_codes(BadName = 10, TooBig = 11))]
pub(crate) trait Demo {
    async fn subtract(&self, minuend: i32, subtrahend: i32) -> i32;
    async fn sum(&self, a: i32, b: i32, c: Option<i32>) -> i32;
    async fn get_data(&self) -> (String, i32);
    async fn notify_hello(&self, number: i32);
    #[farcall(oneway)]
    async fn note(&self, number: i32);
    async fn refuse(&self, refusal: Refusal) -> Result<(), Refusal>;
    async fn fail(&self, code: Option<i64>) -> Result<(), Error>;
    async fn echo(&self, value: Value) -> Value;
    async fn count(&self) -> Stream<u8>;
}

/// Keeps the numbers that it was notified of.
#[derive(Clone, Default)]
pub(crate) struct Notes(Arc<Mutex<Vec<i32>>>);

impl Notes {
    pub(crate) fn taken(&self) -> Vec<i32> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    pub(crate) fn router(&self) -> Router {
        Router::builder().service(DemoServer::new(self.clone())).build().unwrap()
    }
}

impl Demo for Notes {
    async fn subtract(&self, minuend: i32, subtrahend: i32) -> i32 {
        minuend - subtrahend
    }

    async fn sum(&self, a: i32, b: i32, c: Option<i32>) -> i32 {
        a + b + c.unwrap_or(0)
    }

    async fn get_data(&self) -> (String, i32) {
        ("hello".into(), 5)
    }

    async fn notify_hello(&self, number: i32) {
        tokio::task::yield_now().await;
        self.0.lock().unwrap().push(number);
    }

    async fn note(&self, number: i32) {
        self.0.lock().unwrap().push(number);
    }

    async fn refuse(&self, refusal: Refusal) -> Result<(), Refusal> {
        Err(refusal)
    }

    async fn fail(&self, code: Option<i64>) -> Result<(), Error> {
        let Some(code) = code else { return Err(Error::new(Code::NotFound, "no such shelf")) };
        let shelf = if code == 0 { Value::Float(f64::NAN) } else { Value::Int(4) };
        let detail = Value::from_iter([("shelf", shelf)]);
        Err(Error::from_fault(Fault::new(code).with_detail(detail), "it is \"full\""))
    }

    async fn echo(&self, value: Value) -> Value {
        value
    }

    async fn count(&self) -> Stream<u8> {
        Stream::iter([1, 2])
    }
}

pub(crate) async fn post_to(
    router: &Router,
    target: &str,
    content_type: &str,
    body: impl AsRef<[u8]>,
) -> Result<Response, Error> {
    let route = Arc::new(Route::new(target, content_type));
    router.serve(Request::new(route, body.as_ref().to_vec().into())).await
}

/// The reply's JSON, or null if it has no body.
pub(crate) async fn post(router: &Router, body: impl AsRef<[u8]>) -> serde_json::Value {
    let response = post_to(router, "", "application/json", body).await.unwrap();
    assert_eq!(response.http_status, Some(200));
    if response.body.is_empty() {
        return serde_json::Value::Null;
    }
    serde_json::from_slice(&response.body).unwrap()
}
