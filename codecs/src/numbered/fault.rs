//! Between an [`Error`] and a fault's number.
//!
//! The numbers are those of the XML-RPC fault code convention, which JSON-RPC 2.0 took over.

use bytes::Bytes;
use farcall_core::{Code, Error, Fault, FaultCode, Outcome, Response, Verdict};

pub(crate) const PARSE_ERROR: i64 = -32700;
const INVALID_CHARACTER: i64 = -32702;
const INVALID_REQUEST: i64 = -32600;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const INTERNAL_ERROR: i64 = -32603;

/// The numbers in which the two protocols differ.
#[derive(Clone, Copy)]
pub(crate) struct Numbers {
    /// For a service's own error that has no number of its own.
    pub(crate) application: i64,
    /// For every failure that has no conventional number.
    pub(crate) other: i64,
}

impl Numbers {
    pub(crate) fn of(self, error: &Error) -> i64 {
        if let Some(Fault { code: FaultCode::Number(number), .. }) = error.fault() {
            return *number;
        }
        match error.code() {
            Code::Application => self.application,
            Code::Malformed => INVALID_REQUEST,
            Code::UnknownMethod => METHOD_NOT_FOUND,
            Code::InvalidArgument => INVALID_PARAMS,
            Code::Internal | Code::Unencodable => INTERNAL_ERROR,
            _ => self.other,
        }
    }
}

/// The error for a request that is not a document of its format.
pub(crate) fn parse_error(message: String) -> Error {
    Error::not_run(Code::Malformed, message).with_fault(Fault::new(PARSE_ERROR))
}

/// What a fault's code says by itself, where no Farcall server has said more.
pub(crate) fn verdict(code: &FaultCode) -> Verdict {
    let (code, outcome) = match code {
        FaultCode::Number(INVALID_CHARACTER..=PARSE_ERROR | INVALID_REQUEST) => {
            (Code::Malformed, Outcome::NotRun)
        }
        FaultCode::Number(METHOD_NOT_FOUND) => (Code::UnknownMethod, Outcome::NotRun),
        // Handlers raise this one too.
        FaultCode::Number(INVALID_PARAMS) => (Code::InvalidArgument, Outcome::Unknown),
        FaultCode::Number(INTERNAL_ERROR) => (Code::Internal, Outcome::Unknown),
        // Many servers use their own numbers for what goes wrong before a handler.
        _ => (Code::Application, Outcome::Unknown),
    };
    Verdict { code, outcome }
}

/// The error for a fault that came in a reply.
pub(crate) fn received(fault: Fault, message: String) -> Error {
    Error::remote(verdict(&fault.code), message).with_fault(fault)
}

/// The reply in which `error` has been written as `body`.
pub(crate) fn response(error: &Error, body: impl Into<Bytes>) -> Response {
    let mut response = Response::failed(error, body);
    // A fault goes with 200, but HTTP clients answer a challenge only under 401.
    response.http_status = Some(if is_challenge(error) { 401 } else { 200 });
    response
}

pub(crate) fn is_challenge(error: &Error) -> bool {
    error.metadata().get("www-authenticate").is_some()
}
