//! Handlers under layers.
//!
//! A layer such as `Timeout` gives up on a handler that must not be torn. The handler then moves to
//! a task of its own, and the futures of the layers are kept until it has ended, so that a limit
//! keeps its permit on whichever side of the timeout it is.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker, ready};

use tokio::runtime::Handle;
use tower::Service;

use super::{Answer, mount};
use crate::progress::Progress;
use crate::{BoxFuture, BoxService, CallLayer, Code, Error, Request, Response};

/// The handlers under `layers`, if there are any.
pub(super) fn wrap_handlers(layers: &[Box<dyn CallLayer>]) -> Option<BoxService> {
    let wrap = |inner, layer: &dyn CallLayer| BoxService::new(Keeping(layer.wrap(inner)));
    let handlers = BoxService::from_fn(Detachable::start);
    (!layers.is_empty()).then(|| layers.iter().map(Box::as_ref).rfold(handlers, wrap))
}

/// What a call needs so as not to be torn, unless its method can be.
fn progress_to_protect(request: &Request) -> Option<Arc<Progress>> {
    request.method().filter(|method| !method.can_be_torn()).and(request.context.progress.clone())
}

/// A handler that can be taken out from under the layers, and the waker of whoever polled it.
#[derive(Debug)]
pub(crate) struct Detachable(Mutex<Option<(Answer, Waker)>>);

impl Detachable {
    fn start(request: Request) -> BoxFuture {
        let progress = progress_to_protect(&request);
        let answer = Answer::of_handler(request, mount::dispatch);
        let Some(progress) = progress else { return Box::pin(answer) };
        let handler = Arc::new(Self(Mutex::new(Some((answer, Waker::noop().clone())))));
        progress.set_handler(&handler);
        Box::pin(std::future::poll_fn(move |cx| {
            let Some((answer, waker)) = &mut *handler.lock() else {
                return Poll::Ready(Err(Error::new(Code::Cancelled, "the call was cancelled")));
            };
            waker.clone_from(cx.waker());
            Pin::new(answer).poll(cx)
        }))
    }

    fn detach(&self) {
        // Dropped, an answer lets its handler finish.
        if let Some((_answer, waker)) = self.lock().take() {
            waker.wake();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<(Answer, Waker)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Keeps the futures of one layer.
#[derive(Clone)]
struct Keeping(BoxService);

impl Service<Request> for Keeping {
    type Response = Response;
    type Error = Error;
    type Future = Kept;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Error>> {
        self.0.poll_ready(cx)
    }

    fn call(&mut self, request: Request) -> Kept {
        Kept { progress: progress_to_protect(&request), future: Some(self.0.call(request)) }
    }
}

struct Kept {
    /// `None` if there is no need to keep the future.
    progress: Option<Arc<Progress>>,
    future: Option<BoxFuture>,
}

impl Future for Kept {
    type Output = Result<Response, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let reply = ready!(self.future.as_mut().expect("only `drop` takes it").as_mut().poll(cx));
        self.progress.take_if(|_| reply.is_ok());
        Poll::Ready(reply)
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        let Some(progress) = self.progress.take_if(|progress| progress.is_running()) else {
            return;
        };
        let Ok(runtime) = Handle::try_current() else { return };
        progress.handler().inspect(|handler| handler.detach());
        let future = self.future.take();
        runtime.spawn(async move {
            progress.released().await;
            drop(future);
        });
    }
}
