//! SOAP with running foreign stacks, as their server and as their client.
//!
//! Each peer prints the values that it has decoded and sends them back, so a test sees what
//! arrived at both ends. The peers' programs are in `peers/soap`.

mod clients;
mod extensions;
mod lab;
mod profile;
mod quirks;
mod report;
mod servers;
mod shapes;
mod toolchains;

const VERSIONS: [&str; 2] = ["1.1", "1.2"];
