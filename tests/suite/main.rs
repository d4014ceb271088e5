//! One set of cases, run over every codec and transport.

mod calls;
mod cancellation;
mod failures;
mod lab;
mod rig;
mod streams;
