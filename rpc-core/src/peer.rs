//! The other end of a connection.

use std::net::SocketAddr;

use bytes::Bytes;

/// The caller, as the transport knows it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Peer {
    /// The remote address of a TCP connection. Behind a proxy, it is the proxy's.
    pub address: Option<SocketAddr>,
    /// The user that owns the process at the other end of a Unix socket.
    pub user_id: Option<u32>,
    /// Whether the connection is under TLS.
    pub tls: bool,
    /// The verified chain of a TLS client, in DER, its own certificate first.
    pub certificates: Vec<Bytes>,
}
