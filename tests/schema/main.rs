//! Traced schemas, and the rule that keeps bincode from misreading a value.

// Many types here exist only to be traced.
#![allow(dead_code)]

mod bad_input;
mod fallback;
mod fingerprints;
mod proofs;
mod support;
mod traces;
mod versions;
