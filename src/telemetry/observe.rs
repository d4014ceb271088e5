//! Following a call to its end: its reply, the last item of its stream, or its being dropped.

use std::mem::take;
use std::sync::{Mutex, PoisonError};
use std::task::{Poll, ready};

use farcall_core::Record;
use tracing::{Instrument, Span};

use super::Role;
use crate::{BoxFuture, BoxService, Code, Context, Request, Response, Stream};

/// Sends `request` within `span`, and calls `report` once, with the failure that it ends in.
pub(super) fn observe(
    role: Role,
    span: Span,
    mut request: Request,
    inner: &BoxService,
    report: impl FnOnce(&Span, Option<Code>) + Send + 'static,
) -> BoxFuture {
    let context = without_contents(&mut request.context);
    let mut call = Observed { span, context, end: End::Dropped, report: Some(Box::new(report)) };
    let reply = call.span.in_scope(|| inner.send(request)).instrument(call.span.clone());
    Box::pin(async move {
        match reply.await {
            Ok(response) => Ok(call.follow(role, response)),
            Err(error) => {
                call.end_with(Some(error.code()));
                Err(error)
            }
        }
    })
}

/// A cheap copy that knows the deadline, and whether the call is cancelled.
fn without_contents(context: &mut Context) -> Context {
    let contents = (take(context.metadata_mut()), take(context.extensions_mut()));
    let copy = context.clone();
    (*context.metadata_mut(), *context.extensions_mut()) = contents;
    copy
}

type Report = dyn FnOnce(&Span, Option<Code>) + Send;

/// It reports when it is dropped, which no way of ending a call can skip.
struct Observed {
    span: Span,
    context: Context,
    end: End,
    report: Option<Box<Report>>,
}

enum End {
    Dropped,
    With(Option<Code>),
}

impl Observed {
    fn end_with(&mut self, failure: Option<Code>) {
        self.end = End::With(failure);
    }

    fn follow(mut self, role: Role, mut response: Response) -> Response {
        if let Some(items) = response.stream.take() {
            response.stream = Some(self.follow_stream(items));
            return response;
        }
        let failure = response.failure.map(|verdict| verdict.code);
        match role {
            // The handler has run to its end, but that is not what its caller heard.
            Role::Server if self.context.is_cancelled() => {}
            Role::Server => self.end_with(failure),
            Role::Client => {
                self.end_with(failure);
                let call = Mutex::new(self);
                response.on_failure(move |code| {
                    call.lock().unwrap_or_else(PoisonError::into_inner).end_with(Some(code));
                });
            }
        }
        response
    }

    fn follow_stream(mut self, mut items: Stream<Record>) -> Stream<Record> {
        // A stream drops this closure with its last item.
        Stream::from_poll(move |cx| {
            let item = ready!(self.span.in_scope(|| items.poll_item(cx)));
            match &item {
                Some(Ok(_)) => {}
                Some(Err(error)) => self.end_with(Some(error.code())),
                None => self.end_with(None),
            }
            Poll::Ready(item)
        })
    }
}

impl Drop for Observed {
    fn drop(&mut self) {
        let is_late = || self.context.time_left().is_some_and(|left| left.is_zero());
        let failure = match self.end {
            End::With(failure) => failure,
            End::Dropped if is_late() => Some(Code::DeadlineExceeded),
            End::Dropped => Some(Code::Cancelled),
        };
        if let Some(report) = self.report.take() {
            report(&self.span, failure);
        }
    }
}
