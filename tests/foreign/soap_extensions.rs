//! Messages with MTOM and WS-Security that real software has sent, read by their own WSDLs.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use farcall::schema::Schema;
use farcall::soap::{RequireToken, UsernameToken};
use farcall::{
    Builtin, Bytes, Client, Code, Error, Mount, Request, Response, Route, Router, Transport, Value,
};
use farcall_wsdl::read::Importer;
use serde_json::Value as Json;

use crate::support::test_data;

struct Recorded {
    entry: Json,
    body: Bytes,
    schema: Arc<Schema>,
}

impl Recorded {
    fn of(folder: &str, file: &str) -> Self {
        let read = |name: &str| std::fs::read(test_data(folder).join(name)).unwrap();
        let index: Json = serde_json::from_slice(&read("cases.json")).unwrap();
        let entries = index.get("cases").unwrap_or(&index).as_array().unwrap();
        let entry = entries.iter().find(|entry| entry["file"] == file).unwrap().clone();
        let wsdl = test_data(folder).join(entry["wsdl"].as_str().unwrap());
        let schema = Importer::new().file(wsdl).unwrap().services.remove(0).into();
        Self { entry, body: read(file).into(), schema }
    }

    fn content_type(&self) -> String {
        self.entry["content_type"].as_str().unwrap().into()
    }

    fn stated_bytes(&self, pointer: &str) -> Value {
        let base64 = self.entry["value"].pointer(pointer).unwrap().as_str().unwrap();
        Value::Bytes(BASE64_STANDARD.decode(base64).unwrap().into())
    }

    /// A service that fails unless it gets the stated data.
    fn service(&self) -> Mount {
        let data = self.stated_bytes("/params/data/$base64");
        Mount::dynamic(
            Arc::clone(&self.schema),
            &[Builtin::Soap11, Builtin::Soap12],
            move |_, it| {
                assert_eq!(it["data"], data);
                std::future::ready(Ok(data.clone()))
            },
        )
    }

    /// The code with which `router` refuses this request.
    async fn refusal(&self, router: &Router) -> Option<Code> {
        let request = Request::new(Route::new("", self.content_type()).into(), self.body.clone());
        router.serve(request).await.unwrap().failure.map(|verdict| verdict.code)
    }

    async fn as_the_result_of(&self, method: &str, arguments: Value) -> Value {
        let (body, content_type) = (self.body.clone(), self.content_type());
        let replay = tower::service_fn(move |_| {
            let mut response = Response::new(body.clone());
            response.content_type = Some(content_type.clone().into());
            std::future::ready(Ok::<_, Error>(response))
        });
        let client = Client::new(Transport::new(replay)).with_codec(Builtin::Soap11);
        client.with_schema(Arc::clone(&self.schema)).call_dynamic(method, arguments).await.unwrap()
    }
}

#[tokio::test]
async fn packages_give_their_stated_bytes() {
    let request = Recorded::of("wire", "soap/jaxws-mtom.mime");
    let router = Router::builder().service(request.service()).build().unwrap();
    assert_eq!(request.refusal(&router).await, None);

    let reply = Recorded::of("wire", "soap/jaxws-mtom-reply.mime");
    let bytes = reply.as_the_result_of("blob", Value::List(Vec::new())).await;
    assert_eq!(bytes, reply.stated_bytes("/params/return/$base64"));

    let reply = Recorded::of("field-cases", "soap-mtom-escaped-cid.mime");
    let scan = reply.as_the_result_of("GetScan", Value::List(vec!["dock".into()])).await;
    assert_eq!(scan["name"], Value::from("dock"));
    assert_eq!(scan["image"], reply.stated_bytes("/image/$bytes"));
}

#[tokio::test]
async fn tokens_log_in_with_their_password_and_digests_only_once() {
    for name in ["zeep-wsse-text", "zeep-wsse-digest", "node-soap-wsse-digest"] {
        let request = Recorded::of("wire", &format!("soap/{name}.xml"));
        let guarded = |password: &'static str| {
            let check = move |token: UsernameToken| async move {
                Ok((token.user() == "ada" && token.has_password(password)).then_some(()))
            };
            let layer = RequireToken::new(check).with_clock_skew(Duration::MAX);
            Router::builder().service(request.service()).layer(layer).build().unwrap()
        };
        let refused = Some(Code::Unauthenticated);
        assert_eq!(request.refusal(&guarded("other")).await, refused, "{name}");
        let router = guarded("demo");
        assert_eq!(request.refusal(&router).await, None, "{name}");
        let replayed = refused.filter(|_| name.ends_with("digest"));
        assert_eq!(request.refusal(&router).await, replayed, "{name}");
    }
}
