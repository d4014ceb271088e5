//! What is particular to HTTP and TLS. The suite runs the cases that every transport shares.

mod auth;
mod connections;
mod http2;
mod lab;
mod mounted;
mod old_servers;
mod pki;
mod proxies;
mod routes;
mod script;
mod streams;
mod tls;
