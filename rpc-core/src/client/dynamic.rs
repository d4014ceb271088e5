//! Calls by a schema that is known only at run time.

use std::sync::Arc;
use std::task::{self, Poll};

use serde::{Serialize, Serializer};

use super::exchange::{Drive, Exchange, Options};
use super::{Call, Client, Received, Reply};
use crate::codec::{Codec, Part};
use crate::schema::{Schema, TypeId};
use crate::value::{Value, described};
use crate::{CallError, Code, Context, Error};

impl<C: Codec> Client<C> {
    /// Calls the method `name` of the [`schema`](Self::schema), in any self-describing codec.
    ///
    /// `arguments` is a struct, or a list to give them by position. They are checked against the
    /// schema before anything is sent. A date may be given as a string, and so may bytes: in base64,
    /// or for `xs:hexBinary` in hexadecimal.
    pub fn call_dynamic(
        &self,
        name: &str,
        arguments: Value,
    ) -> Call<'static, Value, CallError<Value>> {
        match self.with_names().and_then(|client| Ok((client, self.find_dynamic(name, arguments)?)))
        {
            Ok((client, (index, arguments))) => {
                let result = |received: Received<'_, C>| received.dynamic(Part::Result);
                Call::new(Exchange::new(client, index, arguments, None, result, own_error))
            }
            Err(error) => Call::new(Refused(Options {
                context: Context::new(),
                timeout: None,
                invalid: Some(error),
            })),
        }
    }

    /// No fingerprint vouches for the layout of a dynamic value.
    fn with_names(&self) -> Result<Self, Error> {
        let has_names = |codec: &C| codec.envelope().abilities().names;
        if has_names(&self.codec()) {
            return Ok(self.clone());
        }
        let fallback = Some(self.codec_in(self.has_fallback())).filter(has_names);
        fallback.map(|codec| self.with_codec(codec)).ok_or_else(|| {
            let message = format!("{} cannot carry a dynamic call", self.codec().envelope().name());
            Error::not_run(Code::Incompatible, message)
        })
    }

    fn find_dynamic(&self, name: &str, arguments: Value) -> Result<(usize, Arguments), Error> {
        let schema = self.schema();
        let index = schema.methods.iter().position(|it| it.name == name || it.full_name == name);
        let index = index.ok_or_else(|| {
            Error::not_run(Code::UnknownMethod, format!("{} has no method {name:?}", schema.name))
        })?;
        let method = &schema.methods[index];
        if method.is_streaming() {
            let message = format!("{name} has a stream, which a dynamic call cannot carry");
            return Err(Error::not_run(Code::Unimplemented, message));
        }
        let value = described::by_name(schema.params(method), arguments)
            .map_err(|why| Error::not_run(Code::InvalidArgument, why))?;
        Ok((index, Arguments { schema: Arc::clone(schema), ty: method.params, value }))
    }
}

fn own_error<C: Codec>(fault: Error, received: Received<'_, C>) -> CallError<Value> {
    if received.method().error.is_none() {
        return fault.into();
    }
    match received.dynamic(Part::Error) {
        Ok(own) => CallError::Service(own),
        Err(misfit) => CallError::Call(fault.with_source(misfit)),
    }
}

struct Arguments {
    schema: Arc<Schema>,
    ty: TypeId,
    value: Value,
}

impl Serialize for Arguments {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        described::Described::new(&self.schema, self.ty, &self.value).serialize(serializer)
    }
}

/// A call that fails before it has a method.
struct Refused(Options);

impl<T, E: From<Error>> Drive<T, E> for Refused {
    fn options(&mut self) -> &mut Options {
        &mut self.0
    }

    fn poll(&mut self, _: &mut task::Context<'_>) -> Poll<Result<Reply<T>, E>> {
        let error = self.0.invalid.take().expect("a call is not polled after its end");
        Poll::Ready(Err(error.ending_a_call().into()))
    }
}
