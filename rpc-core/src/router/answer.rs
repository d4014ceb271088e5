//! A call in progress on a server: its deadline, its cancellation and its panics.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::runtime::Handle;
use tokio::time::{Instant, Sleep, sleep_until};
use tracing::Instrument;

use crate::progress::Progress;
use crate::schema::Method;
use crate::{BoxFuture, Code, Error, Outcome, Request, Response, Route};

/// The reply to a request, yet to come. It never panics, and its error is fit for the caller.
///
/// Dropping it cancels the call. An idempotent or streaming handler is dropped with it; any other
/// that has started runs to its end on a task of its own. So does a one-way call that has not,
/// since its caller need not stay.
#[must_use = "dropping it cancels the call"]
pub struct Answer {
    /// `None` once it has ended or been let go.
    future: Option<BoxFuture>,
    /// `None` for an envelope's own work, around any number of calls.
    call: Option<Running>,
}

struct Running {
    route: Arc<Route>,
    progress: Arc<Progress>,
    deadline: Option<Instant>,
    /// Most handlers end in their first poll, and never need it.
    timer: Option<Pin<Box<Sleep>>>,
    /// It stands between the layers and the handler, so the reply and the clock are not its job.
    under_layers: bool,
}

impl Answer {
    /// The work of an envelope, which may await other answers.
    pub fn new(future: impl Future<Output = Result<Response, Error>> + Send + 'static) -> Self {
        Self { future: Some(Box::pin(future)), call: None }
    }

    /// A reply that is already known.
    pub fn ready(reply: Result<Response, Error>) -> Self {
        Self::new(std::future::ready(reply))
    }

    /// Watches over the call that `send` starts. `request` has been routed.
    #[inline]
    pub(super) fn of_call(request: Request, send: impl FnOnce(Request) -> BoxFuture) -> Self {
        let call = request.context.progress.clone().map(|progress| Running {
            route: Arc::clone(&request.route),
            progress,
            deadline: request.context.deadline(),
            timer: None,
            under_layers: false,
        });
        Self { future: Some(send(request)), call }
    }

    /// Only keeps the handler that `send` starts from being torn, and catches its panic.
    pub(super) fn of_handler(request: Request, send: impl FnOnce(Request) -> BoxFuture) -> Self {
        let mut answer = Self::of_call(request, send);
        answer.call.iter_mut().for_each(|call| call.under_layers = true);
        answer
    }

    /// Stops waiting, and says whether the handler ran.
    fn cancel(&mut self) -> Outcome {
        let (Some(future), Some(call)) = (self.future.take(), &self.call) else {
            return Outcome::Unknown;
        };
        let (outcome, method) = (call.progress.cancel(), call.method());
        if outcome == Outcome::Unknown && !method.can_be_torn() {
            let_finish(future, call.under_layers.then(|| Arc::clone(&call.progress)));
        }
        outcome
    }

    fn abandon(&mut self) {
        if self.call.as_ref().is_some_and(|call| !call.under_layers && call.method().oneway) {
            let_finish(self.future.take().expect("it is pending"), None);
        } else {
            self.cancel();
        }
    }

    fn while_pending(&mut self, cx: &mut Context<'_>) -> Poll<Result<Response, Error>> {
        let Some(call) = self.call.as_mut().filter(|call| !call.under_layers) else {
            return Poll::Pending;
        };
        if call.method().oneway && call.progress.has_started() {
            let_finish(self.future.take().expect("it is pending"), None);
            return Poll::Ready(Ok(Response::default()));
        }
        let Some(deadline) = call.deadline else { return Poll::Pending };
        let timer = call.timer.get_or_insert_with(|| Box::pin(sleep_until(deadline)));
        timer.as_mut().poll(cx).map(|()| Err(Error::deadline_exceeded(self.cancel())))
    }
}

impl Running {
    fn method(&self) -> &Method {
        self.route.method().expect("a routed request has a method")
    }

    /// Whatever a handler or a layer says, only the progress of the call decides the outcome.
    fn fail(&self, error: Error) -> Error {
        error.for_caller(&self.method().full_name).with_outcome(self.progress.cancel())
    }
}

impl Future for Answer {
    type Output = Result<Response, Error>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let future = self.future.as_mut().expect("an answer is not polled after its end");
        let reply = match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(cx))) {
            Ok(Poll::Pending) => return self.while_pending(cx),
            Ok(Poll::Ready(reply)) => reply,
            Err(panic) => {
                if let Some(call) = self.call.as_ref().filter(|call| call.progress.has_started()) {
                    call.progress.end();
                }
                Err(panicked(&*panic))
            }
        };
        self.future = None;
        Poll::Ready(match (reply, &self.call) {
            (Err(error), Some(call)) if !call.under_layers => Err(call.fail(error)),
            (reply, _) => reply,
        })
    }
}

impl Drop for Answer {
    #[inline]
    fn drop(&mut self) {
        if self.future.is_some() {
            self.abandon();
        }
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answer").finish_non_exhaustive()
    }
}

/// Runs a handler to its end with no caller waiting, and then tells any `layers` that do.
fn let_finish(future: BoxFuture, layers: Option<Arc<Progress>>) {
    // Without a runtime the process is ending, and nothing could poll the handler.
    let Ok(runtime) = Handle::try_current() else { return };
    let finish = async {
        if let Err(error) = (Answer { future: Some(future), call: None }).await {
            let error: &(dyn std::error::Error + 'static) = &*error;
            tracing::warn!(error, "a call failed with no caller waiting");
        }
        layers.into_iter().for_each(|progress| progress.release());
    };
    runtime.spawn(finish.in_current_span());
}

/// The error for a panic. Its text is the cause, which stays in this process.
pub(super) fn panicked(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Error::new(Code::Internal, "the handler panicked").with_source(text.to_owned())
}
