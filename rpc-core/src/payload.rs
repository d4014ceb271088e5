//! What a method can take, return and fail with, told by its types rather than their spelling.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::client::Received;
use crate::codec::{Codec, Part};
use crate::router::Replier;
use crate::schema::MethodBuilder;
use crate::{CallError, Error, Response, Stream};

/// A type that can be sent and received.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot travel in a call",
    label = "this type needs serde",
    note = "add `#[derive(serde::Serialize, serde::Deserialize)]` to it; it must also be `Send` and own its data"
)]
pub trait Data: Serialize + DeserializeOwned + Send + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned + Send + 'static> Data for T {}

/// What a method returns on success: [`Data`], or a [`Stream`] of it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot travel in a call",
    label = "this type needs serde",
    note = "add `#[derive(serde::Serialize, serde::Deserialize)]` to it; it must also be `Send` and own its data"
)]
pub trait Output: Sized + Send + 'static {
    /// Sets the method's result.
    fn describe(method: MethodBuilder<'_>) -> MethodBuilder<'_>;

    /// On a server: makes the reply.
    fn send<C: Codec>(self, replier: Replier<C>) -> Result<Response, Error>;

    /// On a client: reads the reply.
    fn receive<C: Codec>(received: Received<'_, C>) -> Result<Self, Error>;
}

#[diagnostic::do_not_recommend]
impl<T: Data> Output for T {
    fn describe(method: MethodBuilder<'_>) -> MethodBuilder<'_> {
        method.result::<T>()
    }

    #[inline]
    fn send<C: Codec>(self, replier: Replier<C>) -> Result<Response, Error> {
        replier.value(Part::Result, &self)
    }

    #[inline]
    fn receive<C: Codec>(received: Received<'_, C>) -> Result<Self, Error> {
        received.value(Part::Result)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Data> Output for Stream<T> {
    fn describe(method: MethodBuilder<'_>) -> MethodBuilder<'_> {
        method.stream_result::<T>()
    }

    fn send<C: Codec>(self, replier: Replier<C>) -> Result<Response, Error> {
        Ok(replier.stream(self))
    }

    fn receive<C: Codec>(received: Received<'_, C>) -> Result<Self, Error> {
        received.stream()
    }
}

/// What a method fails with: its own [`Data`], [`Error`], or a [`CallError`] for either.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the error of a method",
    label = "this type needs serde",
    note = "add `#[derive(serde::Serialize, serde::Deserialize)]` to it, or fail with `farcall::Error`"
)]
pub trait Failure: Sized + Send + 'static {
    /// What the caller gets: [`Error`] or [`CallError`].
    type Seen: From<Error> + Send + 'static;

    /// Sets the method's error type, if it has one.
    fn describe(method: MethodBuilder<'_>) -> MethodBuilder<'_> {
        method
    }

    /// On a server: makes the reply.
    fn send<C: Codec>(self, replier: Replier<C>) -> Result<Response, Error>;

    /// On a client: reads the reply as the method's own error, or keeps `fault`.
    fn receive<C: Codec>(fault: Error, _: Received<'_, C>) -> Self::Seen {
        fault.into()
    }
}

#[diagnostic::do_not_recommend]
impl Failure for Error {
    type Seen = Error;

    fn send<C: Codec>(self, replier: Replier<C>) -> Result<Response, Error> {
        Err(replier.error(self))
    }
}

#[diagnostic::do_not_recommend]
impl<E: Data> Failure for E {
    type Seen = CallError<E>;

    fn describe(method: MethodBuilder<'_>) -> MethodBuilder<'_> {
        method.error::<E>()
    }

    fn send<C: Codec>(self, replier: Replier<C>) -> Result<Response, Error> {
        replier.value(Part::Error, &self)
    }

    fn receive<C: Codec>(fault: Error, received: Received<'_, C>) -> CallError<E> {
        match received.value(Part::Error) {
            Ok(own) => CallError::Service(own),
            Err(misfit) => CallError::Call(fault.with_source(misfit)),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<E: Data> Failure for CallError<E> {
    type Seen = Self;

    fn describe(method: MethodBuilder<'_>) -> MethodBuilder<'_> {
        <E as Failure>::describe(method)
    }

    fn send<C: Codec>(self, replier: Replier<C>) -> Result<Response, Error> {
        match self {
            Self::Service(own) => Failure::send(own, replier),
            Self::Call(error) => error.send(replier),
        }
    }

    fn receive<C: Codec>(fault: Error, received: Received<'_, C>) -> Self {
        <E as Failure>::receive(fault, received)
    }
}

/// What the caller of a method that fails with `E` gets: [`CallError<E>`], or `E` itself if that is
/// [`Error`] or a [`CallError`].
pub type ErrorOf<E> = <E as Failure>::Seen;

/// Tells whether `R` is a `Result`, under any alias: `Kind::<R>::IS_RESULT`.
///
/// The inherent constant exists only for results, and shadows that of [`NotResult`].
#[derive(Debug)]
pub struct Kind<R: ?Sized>(PhantomData<R>);

impl<T, E> Kind<Result<T, E>> {
    /// It is a `Result`.
    pub const IS_RESULT: bool = true;
}

/// The answer of [`Kind`] for every other type.
pub trait NotResult {
    /// It is not a `Result`.
    const IS_RESULT: bool = false;
}

impl<R: ?Sized> NotResult for Kind<R> {}

/// Splits a return type into its success and its failure.
pub trait Split<const IS_RESULT: bool> {
    /// What the method returns on success.
    type Ok;
    /// What it fails with.
    type Err;

    /// The returned value as a `Result`.
    fn split(self) -> Result<Self::Ok, Self::Err>;
}

impl<T, E> Split<true> for Result<T, E> {
    type Ok = T;
    type Err = E;

    #[inline]
    fn split(self) -> Self {
        self
    }
}

impl<T> Split<false> for T {
    type Ok = T;
    type Err = Error;

    #[inline]
    fn split(self) -> Result<T, Error> {
        Ok(self)
    }
}
