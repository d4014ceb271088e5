//! XML-RPC, as a server and as a client.

mod dates;
mod faults;
mod multicall;
mod server;
mod spellings;
mod support;
mod values;
