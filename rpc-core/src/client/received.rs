//! Reading a reply in the codec that it came in.

use std::marker::PhantomData;

use http::Extensions;
use serde::de::DeserializeOwned;
use serde::de::value::{self, UnitDeserializer};
use tokio::time::Instant;

use super::Client;
use crate::codec::{Codec, Part, media_type};
use crate::payload::Data;
use crate::schema::Method;
use crate::value::{Value, described};
use crate::{Code, Error, Outcome, Response, Side, Stream};

/// A reply on its way into its type.
#[derive(Debug)]
pub struct Received<'a, C: Codec> {
    client: &'a Client<C>,
    index: usize,
    codec: C,
    deadline: Option<Instant>,
    response: &'a mut Response,
}

impl<'a, C: Codec> Received<'a, C> {
    #[inline]
    pub(super) fn new(
        client: &'a Client<C>,
        index: usize,
        sent_in_fallback: bool,
        deadline: Option<Instant>,
        response: &'a mut Response,
    ) -> Result<Self, Error> {
        let sent = client.codec_in(sent_in_fallback);
        let encoded_again = sent.fallback().zip(response.content_type.as_deref()).is_some_and(
            |(fallback, found)| media_type(found) == fallback.envelope().content_type(),
        );
        let codec = codec_of_reply(client, index, sent, encoded_again)?;
        Ok(Self { client, index, codec, deadline, response })
    }

    /// Has the envelope tell a result from a failure.
    #[inline]
    pub(super) fn open(&mut self, of_request: &Extensions) -> Result<(), Error> {
        let Response { body, failure, http_status, .. } = &self.response;
        let accepted = http_status.is_none_or(|status| (200..300).contains(&status));
        if self.method().oneway && accepted && failure.is_none() && body.is_empty() {
            return Ok(());
        }
        let message = self.client.message(self.index, Part::Result, of_request);
        self.codec.envelope().open_reply(self.response, &message).map_err(|error| {
            let verdict = self.response.failure.unwrap_or(error.verdict());
            let metadata = std::mem::take(&mut self.response.metadata);
            error.with_verdict(verdict).with_metadata(metadata).ending_a_call()
        })
    }

    /// Whether the body may hold the method's own error. A foreign server's fault can have any code.
    pub(super) fn may_be_own_error(&self, error: &Error) -> bool {
        match self.response.failure {
            Some(verdict) => verdict.code == Code::Application,
            None => error.side() == Side::Remote && error.fault().is_some(),
        }
    }

    #[inline]
    pub(crate) fn value<T: DeserializeOwned>(self, part: Part) -> Result<T, Error> {
        if part == Part::Result && self.method().oneway {
            return Ok(T::deserialize(UnitDeserializer::<value::Error>::new())?);
        }
        let message = self.client.message(self.index, part, &self.response.extensions);
        message.decode(self.codec, PhantomData, &self.response.body)
    }

    pub(crate) fn stream<T: Data>(self) -> Result<Stream<T>, Error> {
        let Some(records) = self.response.stream.take() else {
            let message = format!("the reply to {} is not a stream", self.method().full_name);
            return Err(Error::new(Code::InvalidReply, message).with_outcome(Outcome::Ran));
        };
        let (client, index, sent) = (self.client.clone(), self.index, self.codec);
        let extensions = Extensions::new();
        Ok(records.until(self.deadline).convert(move |record| {
            let decode = |record: crate::Record| {
                let codec = codec_of_reply(&client, index, sent, record.fallback)?;
                client.message(index, Part::Result, &extensions).decode(
                    codec,
                    PhantomData,
                    &record.body,
                )
            };
            record.and_then(decode).map_err(Error::ending_a_call)
        }))
    }

    pub(super) fn dynamic(self, part: Part) -> Result<Value, Error> {
        let (schema, method) = (self.client.schema(), self.method());
        let ty = method.error.filter(|_| part == Part::Error).unwrap_or(method.result);
        let mut value = self.value(part)?;
        described::restore(schema, ty, &mut value);
        Ok(value)
    }

    pub(super) fn method(&self) -> &Method {
        &self.client.0.schema.methods[self.index]
    }
}

#[inline]
fn codec_of_reply<C: Codec>(
    client: &Client<C>,
    index: usize,
    sent: C,
    encoded_again: bool,
) -> Result<C, Error> {
    match sent.fallback().filter(|_| encoded_again) {
        None => Ok(sent),
        Some(fallback) if client.has_fallback() => Ok(fallback),
        Some(_) => {
            let schema = client.schema();
            let method = &schema.methods[index];
            let (codec, signature) = (sent.envelope().name(), schema.signature(method));
            let message = format!(
                "{codec} cannot carry this reply of {} (`{signature}`): name no codec in the address",
                method.full_name
            );
            Err(Error::new(Code::Incompatible, message).with_outcome(Outcome::Ran))
        }
    }
}
