//! A client's calls, gathered into one request.

use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use farcall_core::{BoxError, BoxService, CallLayer, Code, Error, Limits, Request, Response};
use farcall_core::{Outcome, Route, Side, Verdict};
use futures_util::future::{self, Either};
use tokio::sync::oneshot;

/// A client's layer that sends the calls which are started together as one request: an XML-RPC
/// `system.multicall`, or a JSON-RPC batch.
///
/// Start them with `join!` or `join_all`. Each call keeps its own result and error types. A lone
/// call, and any call in another codec, goes as it would without the layer.
///
/// Calls share a request only if they have the same metadata. They then share the earliest of
/// their deadlines too, and none of them counts as idempotent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch;

/// How a protocol puts calls into one request.
pub(crate) trait Protocol: Sync {
    /// The route of a batch. Its calls have the same content type, and no target.
    fn route(&self) -> &'static Arc<Route>;

    /// Whether `body` is a call that can be part of a batch.
    fn can_join(&self, body: &[u8]) -> bool;

    fn join(&self, calls: &[Request]) -> Result<Bytes, BoxError>;

    /// For each call, the body that it would have been answered with alone.
    fn split(&self, calls: &[Request], reply: &mut Response) -> Result<Vec<Bytes>, Error>;
}

const PROTOCOLS: &[&dyn Protocol] = &[
    #[cfg(feature = "jsonrpc")]
    &crate::JsonRpc,
    #[cfg(feature = "xmlrpc")]
    &crate::XmlRpc,
];

type Caller = oneshot::Sender<Result<Response, Error>>;

struct Waiting {
    protocol: &'static dyn Protocol,
    request: Request,
    caller: Caller,
}

impl CallLayer for Batch {
    fn wrap(&self, inner: BoxService) -> BoxService {
        let queue = Arc::new(Queue { inner, waiting: Mutex::default() });
        BoxService::from_fn(move |request| match protocol_of(&request) {
            Some(protocol) => Box::pin(Arc::clone(&queue).call(protocol, request)),
            None => queue.inner.send(request),
        })
    }
}

fn protocol_of(Request { route, body, .. }: &Request) -> Option<&'static dyn Protocol> {
    let speaks = |protocol: &&dyn Protocol| {
        route.content_type == protocol.route().content_type && protocol.can_join(body)
    };
    PROTOCOLS.iter().copied().find(speaks).filter(|_| route.target.is_empty())
}

struct Queue {
    inner: BoxService,
    waiting: Mutex<Vec<Waiting>>,
}

impl Queue {
    async fn call(
        self: Arc<Self>,
        protocol: &'static dyn Protocol,
        request: Request,
    ) -> Result<Response, Error> {
        let lock = || self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let (caller, reply) = oneshot::channel();
        lock().push(Waiting { protocol, request, caller });
        // Whatever is polled beside this call joins the queue now. The first to wake sends it all.
        tokio::task::yield_now().await;
        let mut waiting = std::mem::take(&mut *lock());
        waiting.retain(|call| !call.caller.is_closed());
        while let Some(&Waiting { protocol, ref request, .. }) = waiting.first() {
            let metadata = request.context.metadata().clone();
            let belongs = |call: &mut Waiting| {
                Arc::ptr_eq(call.protocol.route(), protocol.route())
                    && call.request.context.metadata().iter().eq(metadata.iter())
            };
            let group = waiting.extract_if(.., belongs).take(Limits::default().batch());
            let (calls, callers) = group.map(|call| (call.request, call.caller)).unzip();
            // On a task of its own, so that it outlives any one caller who gives up.
            tokio::spawn(Arc::clone(&self).deliver(protocol, calls, callers));
        }
        reply.await.unwrap_or_else(|_| Err(Error::new(Code::Cancelled, "the batch was dropped")))
    }

    async fn deliver(
        self: Arc<Self>,
        protocol: &'static dyn Protocol,
        calls: Vec<Request>,
        mut callers: Vec<Caller>,
    ) {
        let abandoned = future::join_all(callers.iter_mut().map(Caller::closed));
        let replies = match future::select(Box::pin(self.send(protocol, calls)), abandoned).await {
            Either::Left((replies, _)) => replies,
            Either::Right(_) => return,
        };
        match replies {
            Ok(replies) => callers.into_iter().zip(replies).for_each(|(caller, reply)| {
                let _ = caller.send(Ok(reply));
            }),
            Err(error) => callers.into_iter().for_each(|caller| {
                let _ = caller.send(Err(copy_of(&error, error.verdict())));
            }),
        }
    }

    async fn send(
        &self,
        protocol: &dyn Protocol,
        mut calls: Vec<Request>,
    ) -> Result<Vec<Response>, Error> {
        if calls.len() == 1 {
            return Ok(vec![self.inner.send(calls.remove(0)).await?]);
        }
        let unsendable = |cause| Error::internal(cause).with_outcome(Outcome::NotRun);
        let mut batch = calls[0].with_body(protocol.join(&calls).map_err(unsendable)?);
        batch.route = Arc::clone(protocol.route());
        for deadline in calls.iter().filter_map(|call| call.context.deadline()) {
            batch.context.limit_deadline(deadline);
        }
        let mut reply = self.inner.send(batch).await?;
        let bodies = protocol
            .split(&calls, &mut reply)
            .map_err(|error| copy_of(&error, reply.failure.unwrap_or(error.verdict())))?;
        let part = |body| {
            let mut part = Response::new(body);
            (part.failure, part.http_status) = (reply.failure, reply.http_status);
            part.metadata = reply.metadata.clone();
            part
        };
        Ok(bodies.into_iter().map(part).collect())
    }
}

fn copy_of(error: &Error, verdict: Verdict) -> Error {
    let message = error.message().to_owned();
    let mut copy = match error.side() {
        Side::Local => Error::new(verdict.code, message).with_outcome(verdict.outcome),
        Side::Remote => Error::remote(verdict, message),
    };
    if let Some(fault) = error.fault() {
        copy = copy.with_fault(fault.clone());
    }
    if let Some(cause) = std::error::Error::source(&**error) {
        copy = copy.with_source(cause.to_string());
    }
    copy.with_metadata(error.metadata().clone())
}
