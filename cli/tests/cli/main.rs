//! The program, run as a user runs it, against servers on loopback.

mod call;
mod describe;
mod diff;
mod import;
mod soap;
mod support;
