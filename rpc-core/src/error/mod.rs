//! The error of a call.

mod code;
mod fault;
mod typed;

use std::borrow::Cow;
use std::error::Error as StdError;
use std::fmt;
use std::ops::Deref;

pub use code::{Code, Outcome, Side, Verdict};
pub use fault::{Fault, FaultCode};
use tower::load_shed::error::Overloaded;
use tower::timeout::error::Elapsed;
pub use typed::CallError;

use crate::Metadata;

/// Any error, as tower passes them.
pub type BoxError = Box<dyn StdError + Send + Sync>;

/// Why a call failed. The accessors are those of [`ErrorDetails`].
///
/// In a handler, `?` turns any standard error into this one: the caller hears
/// [`Code::Internal`], and the cause goes to the server's log. That conversion is why this type,
/// like `anyhow::Error`, does not itself implement [`std::error::Error`]. It dereferences to a type
/// that does, and `?` turns it into `anyhow::Error` or `Box<dyn Error>`.
pub struct Error(Box<ErrorDetails>);

/// What an [`Error`] holds, and the type to downcast to once it is boxed or in `anyhow::Error`.
#[derive(Debug)]
pub struct ErrorDetails {
    code: Code,
    message: Cow<'static, str>,
    /// Where the part of the message starts that may quote a call's values.
    quotes_from: Option<usize>,
    outcome: Outcome,
    side: Side,
    /// A call made by this process ended so. Its text was not written for our own callers.
    ended_a_call: bool,
    fault: Option<Fault>,
    metadata: Metadata,
    source: Option<BoxError>,
}

impl Error {
    /// An error whose code and message reach the caller as they are.
    pub fn new(code: Code, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(ErrorDetails {
            code,
            message: message.into(),
            quotes_from: None,
            outcome: Outcome::Unknown,
            side: Side::Local,
            ended_a_call: false,
            fault: None,
            metadata: Metadata::new(),
            source: None,
        }))
    }

    /// An error whose cause is logged, and kept from the caller.
    pub fn internal(cause: impl Into<BoxError>) -> Self {
        Self::new(Code::Internal, "internal error").with_source(cause)
    }

    /// An error that reaches XML-RPC, JSON-RPC and SOAP callers as exactly this fault.
    pub fn from_fault(fault: Fault, message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Code::Application, message).with_fault(fault)
    }

    /// For transports and codecs: a failure before the request could reach a handler.
    pub fn not_run(code: Code, message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(code, message).with_outcome(Outcome::NotRun)
    }

    /// For transports and codecs: a failure that the other end reported.
    pub fn remote(verdict: Verdict, message: impl Into<Cow<'static, str>>) -> Self {
        let mut error = Self::new(verdict.code, message).with_outcome(verdict.outcome);
        error.0.side = Side::Remote;
        error
    }

    /// For transports: the deadline passed while the call was in this state.
    pub fn deadline_exceeded(outcome: Outcome) -> Self {
        Self::new(Code::DeadlineExceeded, "the deadline passed").with_outcome(outcome)
    }

    /// Recovers the meaning of an error that has passed through tower layers.
    pub fn from_boxed(error: BoxError) -> Self {
        match error.downcast::<ErrorDetails>() {
            Ok(details) => Self(details),
            Err(error) if error.is::<Elapsed>() => Self::deadline_exceeded(Outcome::Unknown),
            Err(error) if error.is::<Overloaded>() => {
                Self::not_run(Code::ResourceExhausted, "the service is overloaded")
            }
            Err(error) => Self::internal(error),
        }
    }

    /// Adds the cause. It stays in this process.
    pub fn with_source(mut self, source: impl Into<BoxError>) -> Self {
        self.0.source = Some(source.into());
        self
    }

    /// Adds the fault that XML-RPC, JSON-RPC and SOAP callers get.
    pub fn with_fault(mut self, fault: Fault) -> Self {
        self.0.fault = Some(fault);
        self
    }

    /// Adds metadata for the reply, such as `www-authenticate`.
    pub fn with_metadata(mut self, metadata: Metadata) -> Self {
        self.0.metadata.extend(metadata);
        self
    }

    /// For transports and codecs: says whether the handler ran. A server overrules what its
    /// handlers and layers say.
    pub fn with_outcome(mut self, outcome: Outcome) -> Self {
        self.0.outcome = outcome;
        self
    }

    /// The form that implements [`std::error::Error`].
    pub fn into_details(self) -> Box<ErrorDetails> {
        self.0
    }

    /// Ends the message with `text`, which is for the caller and not for a log.
    pub(crate) fn quoting(mut self, text: &str) -> Self {
        self.0.quotes_from.get_or_insert(self.0.message.len());
        self.0.message.to_mut().push_str(text);
        self
    }

    pub(crate) fn with_verdict(mut self, verdict: Verdict) -> Self {
        self.0.code = verdict.code;
        self.with_outcome(verdict.outcome)
    }

    pub(crate) fn ending_a_call(mut self) -> Self {
        self.0.ended_a_call = true;
        self
    }

    /// Logs the cause, and leaves what the caller of `method` may hear.
    pub(crate) fn for_caller(mut self, method: &str) -> Self {
        if self.ended_a_call {
            // Most codes of a downstream call would mislead: our caller's arguments and
            // credentials are not the ones at fault.
            self = match self.code {
                Code::DeadlineExceeded | Code::Unavailable | Code::Cancelled => {
                    Self::new(self.code, "a call to another service failed").with_source(self)
                }
                _ => Self::internal(self),
            };
        }
        if let Some(cause) = self.0.source.take() {
            tracing::error!(method, code = %self.code, cause = &*cause as &dyn StdError, "call failed");
        }
        self
    }
}

impl ErrorDetails {
    /// What kind of failure this is.
    pub fn code(&self) -> Code {
        self.code
    }

    /// What went wrong, for people.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The message, without what a codec has quoted of the call's values.
    pub fn message_for_log(&self) -> &str {
        &self.message[..self.quotes_from.unwrap_or(self.message.len())]
    }

    /// Whether the handler ran.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Which end raised the error.
    pub fn side(&self) -> Side {
        self.side
    }

    /// The code and the outcome, as a transport carries them.
    pub fn verdict(&self) -> Verdict {
        Verdict { code: self.code, outcome: self.outcome }
    }

    /// The fault, if the error is one of XML-RPC, JSON-RPC or SOAP.
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_ref()
    }

    /// The metadata of the reply that brought the error.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }
}

impl fmt::Display for ErrorDetails {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.side == Side::Remote {
            f.write_str("remote ")?;
        }
        match &self.fault {
            Some(fault) => write!(f, "fault {}: {}", fault.code, self.message),
            None => write!(f, "{}: {}", self.code, self.message),
        }
    }
}

impl StdError for ErrorDetails {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.source.as_deref().map(|source| source as _)
    }
}

impl Deref for Error {
    type Target = ErrorDetails;

    fn deref(&self) -> &ErrorDetails {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<E: StdError + Send + Sync + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        Self::from_boxed(Box::new(error))
    }
}

impl From<Error> for BoxError {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<Error> for Box<dyn StdError> {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<Error> for anyhow::Error {
    fn from(error: Error) -> Self {
        Self::new(*error.0)
    }
}
