//! A server that counts its handlers' runs, reached by a transport that notes what it carries.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use farcall::codec::Codec;
use farcall::schema::SchemaBuilder;
use farcall::{Builtin, Bytes, Mount, Request, Router, Stub, Transport};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The fingerprint of `get() -> T`.
pub(crate) fn fingerprint<T: Serialize + DeserializeOwned>() -> Result<u64, String> {
    let mut builder = SchemaBuilder::new("Test", "");
    builder.method("get", "Test.get", "").result::<T>().finish().fingerprint.clone()
}

#[derive(Clone, Default)]
pub(crate) struct Runs(Arc<AtomicUsize>);

impl Runs {
    pub(crate) fn count(&self) {
        self.0.fetch_add(1, SeqCst);
    }

    /// The runs since it was last asked.
    pub(crate) fn take(&self) -> usize {
        self.0.swap(0, SeqCst)
    }
}

#[derive(Clone)]
pub(crate) struct Wire {
    server: Arc<Mutex<Transport>>,
    requests: Arc<Mutex<Vec<(&'static str, Bytes)>>>,
}

impl Wire {
    pub(crate) fn to(server: impl Into<Mount>) -> Self {
        Self { server: Arc::new(Mutex::new(local(server))), requests: Arc::default() }
    }

    /// Puts another server at the far end.
    pub(crate) fn deploy(&self, server: impl Into<Mount>) {
        *self.server.lock().unwrap() = local(server);
    }

    pub(crate) fn client<S: Stub>(&self) -> S {
        let wire = self.clone();
        S::over(Transport::new(tower::service_fn(move |request: Request| {
            let envelopes = Builtin::ALL.iter().map(|codec| codec.envelope());
            let mut found =
                envelopes.filter(|ours| ours.content_type() == request.route.content_type);
            let codec = found.next().map_or("other", |envelope| envelope.name());
            wire.requests.lock().unwrap().push((codec, request.body.clone()));
            wire.server.lock().unwrap().send(request)
        })))
    }

    /// The codec and the body of each request since it was last asked.
    pub(crate) fn take_requests(&self) -> Vec<(&'static str, Bytes)> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    pub(crate) fn take_codecs(&self) -> Vec<&'static str> {
        self.take_requests().into_iter().map(|(codec, _)| codec).collect()
    }
}

fn local(server: impl Into<Mount>) -> Transport {
    Transport::local(Router::builder().service(server).build().unwrap())
}
