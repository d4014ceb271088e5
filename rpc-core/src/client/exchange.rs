//! The life of one call: choose a codec, encode, send, and perhaps send again in the fallback.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{self, Poll, ready};
use std::time::Duration;

use http::Extensions;
use serde::Serialize;
use tokio::time::Instant;

use super::{Client, Received, Reply};
use crate::codec::{Codec, Message, Part};
use crate::header::HasHeader;
use crate::payload::Data;
use crate::response::Watchers;
use crate::schema::Method;
use crate::{BoxFuture, Code, Context, Error, Outcome, Record, Request, Response, Route, Stream};

/// After a refused fingerprint, this many calls start in the fallback before one tries again. So
/// the two ends find back to the faster codec when the older one has been upgraded.
const WARY_CALLS: u32 = 1000;

/// What the setters of a call change.
pub(super) struct Options {
    pub(super) context: Context,
    pub(super) timeout: Option<Duration>,
    /// A setter was given something that cannot be sent.
    pub(super) invalid: Option<Error>,
}

/// An [`Exchange`] with its codec and argument types erased.
pub(super) trait Drive<T, E> {
    fn options(&mut self) -> &mut Options;
    fn poll(&mut self, cx: &mut task::Context<'_>) -> Poll<Result<Reply<T>, E>>;
}

type ReceiveResult<C, T> = fn(Received<'_, C>) -> Result<T, Error>;
type ReceiveError<C, E> = fn(Error, Received<'_, C>) -> E;

pub(super) struct Exchange<C: Codec, A, T, E> {
    attempt: Attempt<C>,
    /// Kept, since a refused fingerprint has them encoded again.
    args: A,
    receive_result: ReceiveResult<C, T>,
    receive_error: ReceiveError<C, E>,
}

/// The part of an exchange that is compiled once for all methods.
struct Attempt<C> {
    client: Client<C>,
    index: usize,
    options: Options,
    items: Option<Stream<Record>>,
    in_fallback: bool,
    /// The attempt that was refused does not prove that the call never ran.
    may_have_run: bool,
    response: Option<BoxFuture>,
}

impl<C: Codec, A, T, E> Exchange<C, A, T, E> {
    #[inline]
    pub(super) fn new(
        client: Client<C>,
        index: usize,
        args: A,
        items: Option<Stream<Record>>,
        receive_result: ReceiveResult<C, T>,
        receive_error: ReceiveError<C, E>,
    ) -> Self {
        let (context, timeout) = (client.0.context.clone(), client.0.timeout);
        let options = Options { context, timeout, invalid: None };
        let attempt = Attempt {
            client,
            index,
            options,
            items,
            in_fallback: false,
            may_have_run: false,
            response: None,
        };
        Self { attempt, args, receive_result, receive_error }
    }
}

impl<C: Codec, A: Serialize, T, E: From<Error>> Drive<T, E> for Exchange<C, A, T, E> {
    fn options(&mut self) -> &mut Options {
        &mut self.attempt.options
    }

    fn poll(&mut self, cx: &mut task::Context<'_>) -> Poll<Result<Reply<T>, E>> {
        let encode = |message: &Message<'_>, codec, hint| message.encode(codec, &self.args, hint);
        let failed = |error: Error| E::from(error.ending_a_call());
        let mut response = ready!(self.attempt.poll(&encode, cx)).map_err(failed)?;
        let watchers = response.extensions.remove::<Watchers>();
        let tell = |error: &Error| watchers.iter().for_each(|watchers| watchers.tell(error.code()));
        let Attempt { client, index, options, in_fallback, .. } = &self.attempt;
        let mut received =
            Received::new(client, *index, *in_fallback, options.context.deadline(), &mut response)
                .inspect_err(tell)
                .map_err(failed)?;
        Poll::Ready(match received.open(options.context.extensions()).inspect_err(tell) {
            Ok(()) => match (self.receive_result)(received).inspect_err(tell) {
                Ok(value) => Ok(Reply {
                    value,
                    metadata: response.metadata,
                    extensions: response.extensions,
                }),
                Err(error) => Err(failed(error)),
            },
            Err(fault) if received.may_be_own_error(&fault) => {
                Err((self.receive_error)(fault, received))
            }
            Err(error) => Err(failed(error)),
        })
    }
}

type Encode<'a, C> = dyn Fn(&Message<'_>, C, usize) -> Result<bytes::Bytes, Error> + 'a;

impl<C: Codec> Attempt<C> {
    fn poll(
        &mut self,
        encode: &Encode<'_, C>,
        cx: &mut task::Context<'_>,
    ) -> Poll<Result<Response, Error>> {
        loop {
            let response = match &mut self.response {
                Some(response) => response,
                None => {
                    self.begin()?;
                    let response = self.send(encode)?;
                    self.response.insert(response)
                }
            };
            match ready!(response.as_mut().poll(cx)) {
                Err(error) if self.can_fall_back() && self.is_refused_codec(&error) => {
                    self.may_have_run = error.outcome() != Outcome::NotRun;
                    self.client.0.methods[self.index].wary_calls.store(WARY_CALLS, Relaxed);
                    self.in_fallback = true;
                    self.response = Some(self.send(encode)?);
                }
                Err(error) if self.may_have_run && error.outcome() == Outcome::NotRun => {
                    return Poll::Ready(Err(error.with_outcome(Outcome::Unknown)));
                }
                Err(error) if self.is_refused_codec(&error) => {
                    // The server has no fallback, so only the first codec can ever reach it.
                    self.client.0.methods[self.index].wary_calls.store(0, Relaxed);
                    return Poll::Ready(Err(error));
                }
                reply => return Poll::Ready(reply),
            }
        }
    }

    /// Starts the clock, and chooses the codec.
    fn begin(&mut self) -> Result<(), Error> {
        if let Some(invalid) = self.options.invalid.take() {
            return Err(invalid);
        }
        let (shared, context) = (&self.client.0, &mut self.options.context);
        let method = &shared.schema.methods[self.index];
        if let Some(HasHeader(name)) = context.extensions().get()
            && !shared.codec.envelope().abilities().header_blocks
        {
            let codec = shared.codec.envelope().name();
            let message = format!("{codec} cannot carry the header {name}: use soap11 or soap12");
            return Err(Error::not_run(Code::Unencodable, message));
        }
        let needs_default = method.is_unary() && context.deadline().is_none();
        if let Some(timeout) =
            self.options.timeout.or(needs_default.then(|| shared.limits.unary_timeout()))
        {
            context.limit_timeout(Instant::now(), timeout);
        }
        shared.codec.envelope().begin_call(context.extensions_mut());
        let wary_calls = &shared.methods[self.index].wary_calls;
        self.in_fallback = self.can_fall_back()
            && (starts_in_fallback(method)
                || wary_calls.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok());
        Ok(())
    }

    fn send(&mut self, encode: &Encode<'_, C>) -> Result<BoxFuture, Error> {
        let (shared, context) = (&self.client.0, &self.options.context);
        let route = self.route()?;
        let size_hint = &shared.methods[self.index].size_hint;
        let expected = size_hint.load(Relaxed);
        let message = self.client.message(self.index, Part::Params, context.extensions());
        let body = match encode(&message, self.client.codec_in(self.in_fallback), expected) {
            Ok(body) => body,
            Err(misfit) if misfit.code() == Code::Unencodable && self.can_fall_back() => {
                self.in_fallback = true;
                return self.send(encode);
            }
            Err(error) => return Err(error),
        };
        if body.len() != expected {
            size_hint.store(body.len(), Relaxed);
        }
        let mut request = Request {
            route,
            context: context.clone(),
            body,
            stream: self.items.take(),
            slot: None,
        };
        if !context.extensions().is_empty() {
            let envelope = self.client.codec_in(self.in_fallback).envelope();
            envelope.finish_request(&mut request, shared.transport.address())?;
        }
        Ok(shared.transport.send(request))
    }

    fn route(&self) -> Result<Arc<Route>, Error> {
        let shared = &self.client.0;
        let known = &shared.methods[self.index].routes[usize::from(self.in_fallback)];
        if let Some(route) = known.get() {
            return Ok(Arc::clone(route));
        }
        let method = &shared.schema.methods[self.index];
        let envelope = self.client.codec_in(self.in_fallback).envelope();
        envelope.abilities().check_streams(envelope.name(), method)?;
        let mut route = envelope.route(&shared.schema, method);
        route.method = Some((Arc::clone(&shared.schema), self.index));
        if !envelope.abilities().names {
            route.fingerprint = Some(*method.fingerprint.as_ref().map_err(|unproved| {
                let (codec, method) = (envelope.name(), &method.full_name);
                Error::not_run(
                    Code::Incompatible,
                    format!("{codec} cannot carry {method}: {unproved}"),
                )
            })?);
        }
        Ok(Arc::clone(known.get_or_init(|| Arc::new(route))))
    }

    /// An idempotent call that was lost once can be refused by the next server, outcome unknown.
    fn is_refused_codec(&self, error: &Error) -> bool {
        let is_idempotent = || self.client.0.schema.methods[self.index].idempotent;
        error.code() == Code::Incompatible
            && (error.outcome() == Outcome::NotRun || is_idempotent())
    }

    fn can_fall_back(&self) -> bool {
        !self.in_fallback && self.client.has_fallback()
    }
}

/// Whether a codec without names is unproved for `method`, or its refusal could not be heard in time.
fn starts_in_fallback(method: &Method) -> bool {
    method.fingerprint.is_err() || method.oneway || method.stream_param.is_some()
}

/// Encodes a stream parameter, in the codec that its call starts in.
pub(super) fn encode_items<C: Codec>(
    client: Client<C>,
    index: usize,
    items: Stream<impl Data>,
) -> Stream<Record> {
    let codec = client.codec_in(client.has_fallback());
    let (extensions, mut size_hint) = (Extensions::new(), 0);
    items.convert(move |item| {
        let message = client.message(index, Part::ParamItem, &extensions);
        let body = message
            .encode(codec, &item?, size_hint)
            .map_err(|error| error.with_outcome(Outcome::Unknown))?;
        size_hint = body.len();
        Ok(Record { body, fallback: false })
    })
}

impl<C: Codec> Client<C> {
    pub(super) fn has_fallback(&self) -> bool {
        !self.0.strict && self.0.codec.fallback().is_some()
    }

    #[inline]
    pub(super) fn codec_in(&self, fallback: bool) -> C {
        self.0.codec.fallback().filter(|_| fallback).unwrap_or(self.0.codec)
    }

    #[inline]
    pub(super) fn message<'a>(
        &'a self,
        index: usize,
        part: Part,
        extensions: &'a Extensions,
    ) -> Message<'a> {
        let schema = &*self.0.schema;
        Message { part, schema, method: &schema.methods[index], extensions, limits: &self.0.limits }
    }
}
