//! A failure as XML-RPC, JSON-RPC and SOAP spell it.

use std::fmt;

use crate::schema::QName;
use crate::value::Value;

/// The parts of a foreign protocol's fault that [`Code`](crate::Code) and the message leave out.
///
/// A client finds it in [`fault`](crate::ErrorDetails::fault). A handler sends one with
/// [`Error::from_fault`](crate::Error::from_fault).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// The protocol's own code.
    pub code: FaultCode,
    /// SOAP 1.2 subcodes, outermost first.
    pub subcodes: Vec<QName>,
    /// The SOAP 1.1 actor, or the SOAP 1.2 role.
    pub actor: Option<String>,
    /// SOAP's `detail`, as a struct with a member for each child, or JSON-RPC's `data`.
    pub detail: Option<Value>,
}

impl Fault {
    /// A fault with a number (XML-RPC, JSON-RPC) or a [`QName`] (SOAP) as its code.
    pub fn new(code: impl Into<FaultCode>) -> Self {
        Self { code: code.into(), subcodes: Vec::new(), actor: None, detail: None }
    }

    /// Adds a subcode inside those added before.
    pub fn with_subcode(mut self, subcode: QName) -> Self {
        self.subcodes.push(subcode);
        self
    }

    /// Names the node that failed.
    pub fn with_actor(mut self, actor: impl Into<String>) -> Self {
        self.actor = Some(actor.into());
        self
    }

    /// Sets the data that goes with the fault.
    pub fn with_detail(mut self, detail: Value) -> Self {
        self.detail = Some(detail);
        self
    }
}

/// The code of a [`Fault`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FaultCode {
    /// As in XML-RPC and JSON-RPC.
    Number(i64),
    /// As in SOAP, and from XML-RPC servers that send text.
    Name(QName),
}

impl From<i64> for FaultCode {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<QName> for FaultCode {
    fn from(name: QName) -> Self {
        Self::Name(name)
    }
}

impl fmt::Display for FaultCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}
