//! How the program ends when it has no result.

use std::fmt::Display;
use std::process::ExitCode;

use farcall::{Code, Error, FaultCode, Outcome, Side, Value};

pub(crate) const STATUSES: &str = "Exit status: 0; 1 for a remote fault or a breaking change; \
    2 for wrong usage or input; 3 when no answer could be had.";

#[derive(Debug)]
pub(crate) enum Failure {
    /// The server's own answer, as JSON.
    Fault(Value),
    /// What breaks has been printed.
    Breaking,
    Usage(String),
    NoAnswer(String),
}

impl Failure {
    pub(crate) fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    /// The method's own error.
    pub(crate) fn own(detail: Value) -> Self {
        let message = serde_json::to_string(&detail).unwrap_or_default();
        Self::fault(Code::Application.name().into(), &message, detail)
    }

    fn fault(code: Value, message: &str, detail: Value) -> Self {
        Self::Fault(Value::from_iter([
            ("code", code),
            ("message", message.into()),
            ("detail", detail),
        ]))
    }

    pub(crate) fn report(self) -> ExitCode {
        let (status, text) = match self {
            Self::Fault(fault) => (1, crate::json::text(&fault)),
            Self::Breaking => (1, String::new()),
            Self::Usage(message) => (2, format!("error: {message}\n")),
            Self::NoAnswer(message) => (3, format!("error: {message}\n")),
        };
        eprint!("{}", crate::printable(&text));
        ExitCode::from(status)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let is_silence =
            matches!(error.code(), Code::Unavailable | Code::DeadlineExceeded | Code::InvalidReply);
        if let Some(fault) = error.fault() {
            let code = match &fault.code {
                FaultCode::Number(number) => (*number).into(),
                FaultCode::Name(name) => name.to_string().into(),
            };
            return Self::fault(code, error.message(), fault.detail.clone().unwrap_or_default());
        }
        match (error.side(), error.outcome()) {
            (Side::Remote, outcome) if !is_silence || outcome == Outcome::Ran => {
                Self::fault(error.code().name().into(), error.message(), Value::Null)
            }
            (Side::Local, Outcome::NotRun) if !is_silence => Self::usage(error.message()),
            (_, Outcome::Unknown) => {
                Self::NoAnswer(format!("{} (the call may have run)", error.message()))
            }
            _ => Self::NoAnswer(error.message().into()),
        }
    }
}
