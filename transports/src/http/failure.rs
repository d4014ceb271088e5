//! A failure that no codec has written, as an HTTP status and JSON.

use farcall_core::{Code, Error, Outcome, Verdict};
use http::StatusCode;
use serde_json::{Value, json};

/// Tells such a failure from a method's own error in JSON.
pub(super) const CONTENT_TYPE: &str = "application/vnd.farcall.error+json";

pub(super) fn status(verdict: Verdict) -> StatusCode {
    match verdict.code {
        Code::Malformed | Code::InvalidArgument => StatusCode::BAD_REQUEST,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::UnknownMethod | Code::NotFound => StatusCode::NOT_FOUND,
        Code::AlreadyExists | Code::Aborted | Code::FailedPrecondition => StatusCode::CONFLICT,
        // Once the handler has run, it is the reply that is too large.
        Code::TooLarge if verdict.outcome == Outcome::NotRun => StatusCode::PAYLOAD_TOO_LARGE,
        Code::Incompatible => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        Code::Application => StatusCode::UNPROCESSABLE_ENTITY,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Unimplemented => StatusCode::NOT_IMPLEMENTED,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

pub(super) fn to_json(error: &Error) -> Value {
    let Verdict { code, outcome } = error.verdict();
    json!({ "code": code.name(), "message": error.message(), "outcome": outcome.name() })
}

pub(super) fn from_json(verdict: Verdict, body: &[u8]) -> Option<Error> {
    let json: Value = serde_json::from_slice(body).ok()?;
    Some(Error::remote(verdict, json["message"].as_str()?.to_owned()))
}
