//! SOAP 1.1 and 1.2, in process: what is written, what is read, and the WSDL.

mod dispatch;
mod dynamic;
mod extensions;
mod faults;
mod headers;
mod imported;
mod other_stacks;
mod spellings;
mod support;
mod values;
mod wsdl;
