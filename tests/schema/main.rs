//! Traced schemas, and the rule that keeps bincode from misreading a value.

// Many types here exist only to be traced.
#![allow(dead_code)]

mod traces;
