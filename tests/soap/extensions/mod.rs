//! WS-Security, WS-Addressing, MTOM and raw XML.

mod addressing;
mod mtom;
mod raw;
mod security;

use std::sync::{Arc, Mutex};

use farcall::soap::{RawMessage, RawXml};
use farcall::{Builtin, Bytes, Context, Error, Request, Router, Stub, Transport};

#[derive(Clone)]
struct User(String);

#[farcall::service(namespace = "urn:vault")]
trait Vault {
    #[farcall(idempotent)]
    async fn who(&self, cx: &Context) -> Option<String> {
        cx.extensions().get().map(|User(name)| name.clone())
    }
    async fn reverse(&self, files: Vec<Bytes>) -> Vec<Bytes> {
        files.into_iter().rev().collect()
    }
    /// Sends the blocks of `urn:own` back.
    async fn mirror(&self, cx: &Context) -> Result<(), Error> {
        let blocks = cx.extensions().get().map_or(Ok(Vec::new()), RawMessage::headers)?;
        let own = blocks.into_iter().filter(|block| block.name().namespace == "urn:own");
        own.for_each(|block| cx.set_reply_header(block));
        Ok(())
    }
}

impl Vault for () {}

fn vault() -> Router {
    Router::builder().service(VaultServer::new(())).build().unwrap()
}

fn xml(text: &str) -> RawXml {
    RawXml::new(text).unwrap()
}

/// Keeps what passes between clients and a router: each request and its reply, after their types.
#[derive(Clone, Default)]
struct Tap(Arc<Mutex<Vec<String>>>);

impl Tap {
    fn client<S: Stub<Codec = Builtin>>(&self, router: &Router, codec: Builtin) -> S {
        let (tap, local) = (self.clone(), Transport::local(router.clone()));
        let service = tower::service_fn(move |request: Request| {
            tap.keep(&request.route.content_type, &request.body);
            let (tap, reply) = (tap.clone(), local.send(request));
            async move {
                reply.await.inspect(|it| tap.keep(it.content_type.as_deref().unwrap(), &it.body))
            }
        });
        S::over(Transport::new(service)).with_codec(codec)
    }

    fn keep(&self, content_type: &str, body: &[u8]) {
        self.0.lock().unwrap().push(format!("{content_type}\n{}", String::from_utf8_lossy(body)));
    }

    /// The last request and its reply.
    fn last(&self) -> [String; 2] {
        self.0.lock().unwrap().last_chunk().unwrap().clone()
    }
}
