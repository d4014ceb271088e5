//! Byte streams, and where to open them.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::{fmt, io};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

/// A byte stream that can carry calls.
pub trait Io: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Io for T {}

/// Where a server listens.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// A host name or an IP address without brackets, and a port. It is looked up on each dial.
    Host(String, u16),
    /// One of the addresses of a name.
    Resolved(SocketAddr),
    /// The path of a Unix socket.
    Unix(PathBuf),
}

impl Place {
    /// Opens a stream, without Nagle's delay.
    pub async fn dial(&self) -> io::Result<Box<dyn Io>> {
        let stream = match self {
            Self::Host(host, port) => TcpStream::connect((host.as_str(), *port)).await?,
            Self::Resolved(address) => TcpStream::connect(address).await?,
            #[cfg(unix)]
            Self::Unix(path) => return Ok(Box::new(tokio::net::UnixStream::connect(path).await?)),
            #[cfg(not(unix))]
            Self::Unix(_) => return Err(io::ErrorKind::Unsupported.into()),
        };
        stream.set_nodelay(true)?;
        Ok(Box::new(stream))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host(host, port) if host.contains(':') => write!(f, "[{host}]:{port}"),
            Self::Host(host, port) => write!(f, "{host}:{port}"),
            Self::Resolved(address) => address.fmt(f),
            Self::Unix(path) => path.display().fmt(f),
        }
    }
}
