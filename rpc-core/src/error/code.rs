//! The three facts of every failure: what went wrong, where, and whether the handler ran.

use std::fmt;

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// What kind of failure ended a call.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* $variant,)*
        }

        impl Code {
            /// The name that stands for this code on the wire.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The code with this [`name`](Self::name), unless a later release added it.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

codes! {
    /// The service answered with an error of its own: the method's error type, or a fault.
    Application = "application",
    /// The caller gave up.
    Cancelled = "cancelled",
    /// The deadline passed.
    DeadlineExceeded = "deadline_exceeded",
    /// The server cannot be reached, is shutting down, or the connection was lost.
    Unavailable = "unavailable",
    /// The server has no such service or method.
    UnknownMethod = "unknown_method",
    /// The two ends share no codec for this method.
    Incompatible = "incompatible",
    /// The request is not a message of its protocol.
    Malformed = "malformed",
    /// An argument, an address or a setting is missing or wrong.
    InvalidArgument = "invalid_argument",
    /// What came back is not a reply, or does not fit the method's result.
    InvalidReply = "invalid_reply",
    /// The codec cannot say a value, such as NaN in JSON.
    Unencodable = "unencodable",
    /// A message is over a limit of size or nesting.
    TooLarge = "too_large",
    /// The server is overloaded, or a quota is used up.
    ResourceExhausted = "resource_exhausted",
    /// Credentials are missing or wrong.
    Unauthenticated = "unauthenticated",
    /// The caller is known, but may not do this.
    PermissionDenied = "permission_denied",
    /// The thing asked for does not exist.
    NotFound = "not_found",
    /// The thing to be created exists.
    AlreadyExists = "already_exists",
    /// The system is not in the state that the call needs.
    FailedPrecondition = "failed_precondition",
    /// The call lost a conflict with another, as in a transaction.
    Aborted = "aborted",
    /// The method exists, but cannot do this, or not over this codec or transport.
    Unimplemented = "unimplemented",
    /// A panic or an unexpected error. The cause is in the server's log.
    Internal = "internal",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Whether the handler of a failed call ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The handler did not run and never will, so the call can be made again.
    NotRun,
    /// The handler ran.
    Ran,
    /// The handler may have run, or may still be running.
    Unknown,
}

impl Outcome {
    /// The name that stands for this outcome on the wire.
    pub const fn name(self) -> &'static str {
        match self {
            Self::NotRun => "not_run",
            Self::Ran => "ran",
            Self::Unknown => "unknown",
        }
    }

    /// The outcome with this [`name`](Self::name). Any other name promises nothing.
    pub fn from_name(name: &str) -> Self {
        match name {
            "not_run" => Self::NotRun,
            "ran" => Self::Ran,
            _ => Self::Unknown,
        }
    }
}

/// Which end of a call raised an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// This process.
    Local,
    /// The other end, which said so in its reply.
    Remote,
}

/// What a Farcall server says of a failed call beside the body, whatever the codec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// What went wrong.
    pub code: Code,
    /// Whether the handler ran.
    pub outcome: Outcome,
}

impl Verdict {
    /// The handler ran and returned its own error.
    pub const APPLICATION: Self = Self { code: Code::Application, outcome: Outcome::Ran };

    /// Reads the names of a code and an outcome. A code from a later release is `Internal`.
    pub fn from_names(code: &str, outcome: &str) -> Self {
        let code = Code::from_name(code).unwrap_or(Code::Internal);
        Self { code, outcome: Outcome::from_name(outcome) }
    }
}
