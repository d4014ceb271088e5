//! Faults, whose shape and standard codes differ between the versions.

mod read;
mod write;

use farcall_core::schema::QName;
use farcall_core::{Code, Error, FaultCode};
pub(super) use read::{enter_detail, read};
pub(super) use write::{response, write_own};

use super::Soap;

/// The standard codes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Class {
    VersionMismatch,
    MustUnderstand,
    DataEncodingUnknown,
    Sender,
    Receiver,
}

impl Class {
    fn local(self, version: Soap) -> &'static str {
        match (self, version) {
            (Self::VersionMismatch, _) => "VersionMismatch",
            (Self::MustUnderstand, _) => "MustUnderstand",
            (Self::DataEncodingUnknown, Soap::V12) => "DataEncodingUnknown",
            (Self::Sender | Self::DataEncodingUnknown, Soap::V11) => "Client",
            (Self::Sender, Soap::V12) => "Sender",
            (Self::Receiver, Soap::V11) => "Server",
            (Self::Receiver, Soap::V12) => "Receiver",
        }
    }

    pub(super) fn name(self, version: Soap) -> QName {
        QName::new(version.namespace(), self.local(version))
    }

    /// The class of a standard code of either version, which may be refined after a dot.
    fn of_code(code: &FaultCode) -> Option<Self> {
        let FaultCode::Name(QName { namespace, local }) = code else { return None };
        if !namespace.is_empty() {
            Soap::of_namespace(namespace)?;
        }
        Some(match local.split('.').next()? {
            "VersionMismatch" => Self::VersionMismatch,
            "MustUnderstand" => Self::MustUnderstand,
            "DataEncodingUnknown" => Self::DataEncodingUnknown,
            "Client" | "Sender" => Self::Sender,
            "Server" | "Receiver" => Self::Receiver,
            _ => return None,
        })
    }

    /// The sender is at fault if the same message would fail again.
    fn of_error(error: &Error) -> Self {
        let by_code = match error.code() {
            Code::UnknownMethod
            | Code::Incompatible
            | Code::Malformed
            | Code::InvalidArgument
            | Code::Unauthenticated
            | Code::PermissionDenied
            | Code::NotFound
            | Code::AlreadyExists
            | Code::FailedPrecondition => Self::Sender,
            Code::TooLarge if error.outcome() == farcall_core::Outcome::NotRun => Self::Sender,
            _ => Self::Receiver,
        };
        error.fault().and_then(|fault| Self::of_code(&fault.code)).unwrap_or(by_code)
    }
}
