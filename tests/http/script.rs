//! Peers that read and write HTTP/1 by hand.

use std::io::{Read, Write};
use std::net::SocketAddr;

use flate2::Compression;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

/// A request or a response.
#[derive(Debug)]
pub(crate) struct Message {
    pub(crate) head: String,
    pub(crate) body: Vec<u8>,
}

impl Message {
    pub(crate) fn first_line(&self) -> &str {
        self.head.lines().next().unwrap()
    }

    pub(crate) fn status(&self) -> u16 {
        self.head.split(' ').nth(1).unwrap().parse().unwrap()
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub(crate) fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }
}

pub(crate) struct Wire<T = TcpStream>(pub(crate) BufReader<T>);

impl Wire {
    pub(crate) async fn connect(address: SocketAddr) -> Self {
        Self::new(TcpStream::connect(address).await.unwrap())
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> Wire<T> {
    pub(crate) fn new(io: T) -> Self {
        Self(BufReader::new(io))
    }

    pub(crate) async fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.write_all(bytes.as_ref()).await.unwrap();
        self.0.flush().await.unwrap();
    }

    /// The next message, with as much body as its `Content-Length` says.
    pub(crate) async fn read(&mut self) -> Message {
        let mut message = Message { head: String::new(), body: Vec::new() };
        while !message.head.ends_with("\r\n\r\n") {
            assert_ne!(self.0.read_line(&mut message.head).await.unwrap(), 0, "{message:?}");
        }
        message.body.resize(message.header("Content-Length").map_or(0, |n| n.parse().unwrap()), 0);
        self.0.read_exact(&mut message.body).await.unwrap();
        message
    }

    pub(crate) async fn ask(&mut self, request: impl AsRef<[u8]>) -> Message {
        self.write(request).await;
        self.read().await
    }

    /// Reads a request, and answers it with `response`.
    pub(crate) async fn answer(&mut self, response: impl AsRef<[u8]>) -> Message {
        let request = self.read().await;
        self.write(response).await;
        request
    }

    /// Everything until the peer closes.
    pub(crate) async fn rest(&mut self) -> String {
        let mut rest = String::new();
        self.0.read_to_string(&mut rest).await.unwrap();
        rest
    }
}

/// A server whose every move the test makes.
pub(crate) struct Script(pub(crate) TcpListener);

impl Script {
    pub(crate) async fn start() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").await.unwrap())
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address())
    }

    pub(crate) async fn accept(&self) -> Wire {
        Wire::new(self.0.accept().await.unwrap().0)
    }

    /// Answers one request on a new connection while `call` runs, and closes.
    pub(crate) async fn answer<T>(
        &self,
        call: impl IntoFuture<Output = T>,
        response: impl AsRef<[u8]>,
    ) -> (T, Message) {
        tokio::join!(call, async { self.accept().await.answer(response).await })
    }
}

/// A message in JSON. Each line of `headers` ends in CRLF.
fn message(first_line: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    let head = format!("{first_line}\r\nContent-Type: application/json\r\n{headers}");
    [format!("{head}Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

pub(crate) fn post(path: &str, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    message(&format!("POST {path} HTTP/1.1\r\nHost: lab.test"), headers, body.as_ref())
}

pub(crate) fn get(path: &str) -> String {
    format!("GET {path} HTTP/1.1\r\nHost: lab.test\r\n\r\n")
}

pub(crate) fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    message(&format!("HTTP/1.1 {status} Scripted"), headers, body.as_ref())
}

/// The reply to `add(2, 3)`.
pub(crate) fn five() -> Vec<u8> {
    reply(200, "", "5")
}

pub(crate) fn gzip(plain: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(plain.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn gunzip(packed: &[u8]) -> String {
    let mut plain = String::new();
    flate2::read::GzDecoder::new(packed).read_to_string(&mut plain).unwrap();
    plain
}
