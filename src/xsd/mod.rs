//! The values of XML Schema that Rust has no type for, as code generated from a WSDL uses them.
//!
//! A date, time, duration or decimal keeps its text, so it is sent on with every digit and with its
//! zone. It compares by what it means: `1.50` equals `1.5`.
//!
//! ```
//! use farcall::xsd::{DateTime, Decimal};
//!
//! let noon: DateTime = "2024-02-29T12:00:00.000+01:00".parse()?;
//! assert_eq!(noon.to_timestamp()?.to_string(), "2024-02-29T11:00:00Z");
//! assert_eq!(noon.to_string(), "2024-02-29T12:00:00.000+01:00");
//! assert!("19.990".parse::<Decimal>()? < Decimal::from(20));
//! # Ok::<(), farcall::xsd::ValueError>(())
//! ```

mod calendar;
mod dates;
mod decimal;
mod duration;
mod enumeration;
mod nillable;
mod qname;
mod text;

pub use dates::{Date, DateTime, Time};
pub use decimal::Decimal;
pub use duration::Duration;
pub use farcall_codecs::{Attributes, Element, Node};
pub use nillable::Nillable;
pub use qname::QName;
pub use text::ValueError;
