//! Giving a recorded SOAP request to a service that a schema describes.

use std::sync::{Arc, Mutex};

use farcall::codec::{Codec, Soap};
use farcall::schema::Schema;
use farcall::{Bytes, CallError, Mount, Request, Route, Router, Value};

pub(crate) struct Received {
    /// The name of the method that ran, and its arguments.
    pub(crate) call: Option<(String, Value)>,
    pub(crate) reply: String,
}

/// Serves `body` with a handler that gives `outcome`: a result, or the method's own error.
pub(crate) async fn received(
    schema: &Arc<Schema>,
    content_type: &str,
    body: Bytes,
    outcome: Result<Value, Value>,
) -> Received {
    let call = Arc::new(Mutex::new(None));
    let noted = Arc::clone(&call);
    let mount = Mount::dynamic(Arc::clone(schema), Soap::ALL, move |method, arguments| {
        *noted.lock().unwrap() = Some((method.name.clone(), arguments));
        std::future::ready(outcome.clone().map_err(CallError::Service))
    });
    let router = Router::builder().service(mount).build().unwrap();
    let reply = router.serve(Request::new(Route::new("", content_type).into(), body)).await;
    let call = call.lock().unwrap().take();
    Received { call, reply: String::from_utf8(reply.unwrap().body.into()).unwrap() }
}
