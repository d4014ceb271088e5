//! One value of a call, on its way through a codec.

use bytes::Bytes;
use http::Extensions;
use serde::Serialize;

use super::{Abilities, Codec, Envelope, Seed};
use crate::guard::Watch;
use crate::schema::{Method, Schema, TypeId};
use crate::{BoxError, Code, Error, ErrorDetails, Limits, Outcome};

/// Which part of a call a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The arguments: a struct with a field for each. In a call by name, any list or struct.
    Params,
    /// An item of the stream parameter.
    ParamItem,
    /// The result, or an item of a stream result.
    Result,
    /// The method's own error.
    Error,
}

/// What a codec knows of the value that it encodes or decodes.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    /// Which part of the call the value is.
    pub part: Part,
    /// The service.
    pub schema: &'a Schema,
    /// The method.
    pub method: &'a Method,
    /// Those of the request for its arguments, and of the reply for a result or an error.
    pub extensions: &'a Extensions,
    /// The limits of this end.
    pub limits: &'a Limits,
}

impl Message<'_> {
    /// The type of the value.
    ///
    /// # Panics
    ///
    /// If the method has no such part.
    pub fn ty(&self) -> TypeId {
        match self.part {
            Part::Params => self.method.params,
            Part::ParamItem => self.method.stream_param.expect("the method has a stream parameter"),
            Part::Result => self.method.result,
            Part::Error => self.method.error.expect("the method has an error type"),
        }
    }

    /// Encodes `value`, expecting about `size_hint` bytes.
    ///
    /// # Errors
    ///
    /// If the codec cannot say the value, naming the field, or the message is over its limit.
    pub fn encode<C: Codec, T: Serialize + ?Sized>(
        &self,
        codec: C,
        value: &T,
        size_hint: usize,
    ) -> Result<Bytes, Error> {
        let watch = Watch::new(self.abilities(codec.envelope()), self, 0);
        let mut out = Vec::with_capacity(size_hint);
        match codec.encode(&watch.value(value), self, &mut out) {
            Ok(()) => self.finish(out),
            Err(cause) => {
                let cause = BoxError::from(format!("{cause} (in {})", codec.envelope().name()));
                Err(self.failure(Code::Unencodable, "encode", &watch, &*cause))
            }
        }
    }

    /// Decodes `body` with `seed`, which for a plain type is `PhantomData`.
    ///
    /// # Errors
    ///
    /// If the body does not fit the type, naming the field, or nests deeper than the limit.
    pub fn decode<C: Codec, T>(
        &self,
        codec: C,
        seed: impl Seed<T>,
        body: &[u8],
    ) -> Result<T, Error> {
        let watch = Watch::new(self.abilities(codec.envelope()), self, body.len());
        codec.decode(watch.seed(seed), self, body).map_err(|cause| {
            if let Some(limit) = cause.downcast_ref::<ErrorDetails>()
                && limit.code() == Code::TooLarge
            {
                return self.failure(Code::TooLarge, "read", &watch, &limit.message());
            }
            let code = match self.part {
                _ if watch.is_over_a_limit() => Code::TooLarge,
                Part::Params | Part::ParamItem => Code::InvalidArgument,
                Part::Result | Part::Error => Code::InvalidReply,
            };
            self.failure(code, "read", &watch, &*cause)
        })
    }

    #[inline]
    fn abilities(&self, envelope: &dyn Envelope) -> Abilities {
        if self.part == Part::Error { envelope.error_abilities() } else { envelope.abilities() }
    }

    fn finish(&self, mut out: Vec<u8>) -> Result<Bytes, Error> {
        match self.part {
            Part::Params | Part::ParamItem => self.limits.check_request(out.len())?,
            Part::Result | Part::Error => self.limits.check_reply(out.len())?,
        }
        // A small message after a large one must not pin the room that the hint reserved.
        if out.capacity() > 4096.max(out.len().saturating_mul(4)) {
            out.shrink_to_fit();
        }
        Ok(out.into())
    }

    fn failure(
        &self,
        code: Code,
        action: &str,
        watch: &Watch,
        cause: &dyn std::fmt::Display,
    ) -> Error {
        let (what, outcome) = match self.part {
            Part::Params => ("the arguments", Outcome::NotRun),
            Part::ParamItem => ("a stream item", Outcome::Unknown),
            Part::Result => ("the result", Outcome::Ran),
            Part::Error => ("the error", Outcome::Ran),
        };
        let (method, place) = (&self.method.full_name, watch.place());
        Error::new(code, format!("cannot {action} {what} of {method}"))
            .quoting(&format!("{place}: {cause}"))
            .with_outcome(outcome)
    }
}
