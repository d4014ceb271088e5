//! The error of a method that has an error type of its own.

use std::any::Any;
use std::error::Error as StdError;
use std::fmt;

use serde::Serialize;

use super::{BoxError, Code, Error, Outcome, Verdict};

/// Why a call to a method that returns `Result<T, E>` failed.
///
/// A handler may return it too. There `?` turns an `E` that is a standard error into
/// [`Service`](Self::Service), and any other standard error into an internal one.
#[derive(Debug)]
pub enum CallError<E> {
    /// The handler ran, and returned this.
    Service(E),
    /// Any other failure.
    Call(Error),
}

impl<E> CallError<E> {
    /// What kind of failure this is.
    pub fn code(&self) -> Code {
        self.verdict().code
    }

    /// Whether the handler ran.
    pub fn outcome(&self) -> Outcome {
        self.verdict().outcome
    }

    /// The method's own error, if that is what happened.
    pub fn service(&self) -> Option<&E> {
        match self {
            Self::Service(error) => Some(error),
            Self::Call(_) => None,
        }
    }

    fn verdict(&self) -> Verdict {
        match self {
            Self::Service(_) => Verdict::APPLICATION,
            Self::Call(error) => error.verdict(),
        }
    }
}

/// `E` needs only serde, so JSON is the one text that it is sure to have.
fn describe(error: &impl Serialize) -> String {
    serde_json::to_string(error).unwrap_or_else(|_| std::any::type_name_of_val(error).to_owned())
}

impl<E: Serialize> fmt::Display for CallError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Service(error) => write!(f, "remote {}: {}", Code::Application, describe(error)),
            Self::Call(error) => error.fmt(f),
        }
    }
}

impl<E> From<Error> for CallError<E> {
    fn from(error: Error) -> Self {
        Self::Call(error)
    }
}

impl<E: 'static, X: StdError + Send + Sync + 'static> From<X> for CallError<E> {
    fn from(error: X) -> Self {
        let boxed: Box<dyn Any> = Box::new(error);
        match boxed.downcast::<E>().map_err(|other| other.downcast::<X>()) {
            Ok(own) => Self::Service(*own),
            Err(other) => Self::Call(Error::from_boxed(other.expect("it was boxed as an X"))),
        }
    }
}

impl<E: Serialize> From<CallError<E>> for Error {
    fn from(error: CallError<E>) -> Self {
        match error {
            CallError::Service(own) => {
                Self::remote(Verdict::APPLICATION, describe(&own)).ending_a_call()
            }
            CallError::Call(error) => error,
        }
    }
}

impl<E: Serialize> From<CallError<E>> for BoxError {
    fn from(error: CallError<E>) -> Self {
        Error::from(error).into()
    }
}

impl<E: Serialize> From<CallError<E>> for Box<dyn StdError> {
    fn from(error: CallError<E>) -> Self {
        Error::from(error).into()
    }
}

impl<E: Serialize> From<CallError<E>> for anyhow::Error {
    fn from(error: CallError<E>) -> Self {
        Error::from(error).into()
    }
}
