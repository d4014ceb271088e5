//! Accepting connections on a TCP port or a Unix socket.

use std::io;
use std::net::SocketAddr;
use std::task::{Context, Poll, ready};

use farcall_core::Peer;
use tokio::net::{TcpListener, TcpSocket, lookup_host};

use crate::socket::{Io, Place};

/// Connections that the kernel holds for us during a burst.
const BACKLOG: u32 = 4096;

/// A bound socket.
#[derive(Debug)]
pub struct Listener(Socket);

#[derive(Debug)]
enum Socket {
    Tcp(TcpListener),
    #[cfg(unix)]
    Unix(unix::SocketFile),
}

impl Listener {
    /// Listens at `place`. A Unix socket is for its owner alone, replaces one that nobody listens
    /// on, and is removed when this is dropped.
    pub async fn bind(place: &Place) -> io::Result<Self> {
        let socket = match place {
            Place::Host(host, port) => {
                let mut bound = Err(io::ErrorKind::AddrNotAvailable.into());
                for address in lookup_host((host.as_str(), *port)).await? {
                    bound = bound.or_else(|_| bind_tcp(address));
                }
                Socket::Tcp(bound?)
            }
            Place::Resolved(address) => Socket::Tcp(bind_tcp(*address)?),
            #[cfg(unix)]
            Place::Unix(path) => Socket::Unix(unix::SocketFile::bind(path).await?),
            #[cfg(not(unix))]
            Place::Unix(_) => return Err(io::ErrorKind::Unsupported.into()),
        };
        Ok(Self(socket))
    }

    /// Where it listens, with the port that the system chose for port 0.
    pub fn place(&self) -> io::Result<Place> {
        match &self.0 {
            Socket::Tcp(listener) => listener.local_addr().map(Place::Resolved),
            #[cfg(unix)]
            Socket::Unix(file) => Ok(Place::Unix(file.path.clone())),
        }
    }

    /// The next connection, and who made it.
    pub fn poll_accept(&self, cx: &mut Context<'_>) -> Poll<io::Result<(Box<dyn Io>, Peer)>> {
        let mut peer = Peer::default();
        let io: Box<dyn Io> = match &self.0 {
            Socket::Tcp(listener) => {
                let (stream, address) = ready!(listener.poll_accept(cx))?;
                stream.set_nodelay(true)?;
                peer.address = Some(address);
                Box::new(stream)
            }
            #[cfg(unix)]
            Socket::Unix(file) => {
                let (stream, _) = ready!(file.listener.poll_accept(cx))?;
                peer.user_id = stream.peer_cred().ok().map(|credentials| credentials.uid());
                Box::new(stream)
            }
        };
        Poll::Ready(Ok((io, peer)))
    }
}

fn bind_tcp(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // A restarted server gets its port back at once. On Windows this would let others take it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt};
    use std::path::{Path, PathBuf};
    use std::{fs, io};

    use tokio::net::{UnixListener, UnixSocket, UnixStream};

    #[derive(Debug)]
    pub(super) struct SocketFile {
        pub(super) listener: UnixListener,
        pub(super) path: PathBuf,
    }

    impl SocketFile {
        pub(super) async fn bind(path: &Path) -> io::Result<Self> {
            if is_stale(path).await {
                fs::remove_file(path)?;
            }
            let socket = UnixSocket::new_stream()?;
            socket.bind(path)?;
            // Nobody can connect before `listen`, so there is no moment at which others could.
            fs::set_permissions(path, fs::Permissions::from_mode(0o600))?;
            Ok(Self { listener: socket.listen(super::BACKLOG)?, path: path.to_owned() })
        }
    }

    impl Drop for SocketFile {
        fn drop(&mut self) {
            let _ = fs::remove_file(&self.path);
        }
    }

    /// Any other file at the path, a live socket included, is not ours to remove.
    async fn is_stale(path: &Path) -> bool {
        fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket())
            && UnixStream::connect(path)
                .await
                .is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
    }
}
