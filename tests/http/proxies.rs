//! Forward proxies. The host `lab.test` exists only in what the scripted proxy is asked for.

use std::net::SocketAddr;

use farcall::http::{Client, Options};
use farcall::{Code, Limits, Outcome, Stream};
use farcall_transports::socket::Place;
use tokio::join;
use tokio::net::TcpStream;

use crate::lab::{Running, client, http1, over, secure_client};
use crate::pki::Authority;
use crate::script::{Message, Script, five, reply};

const ANN: &str = "Basic YW5uOmh1bnRlcjI=";

fn through(proxy: &Script) -> Options {
    http1().with_proxy(format!("http://ann:hunter2@{}", proxy.address()))
}

/// Grants one CONNECT, and joins it to `server` whatever it asks for.
async fn tunnel(proxy: &Script, server: SocketAddr) -> Message {
    let mut wire = proxy.accept().await;
    let request = wire.answer("HTTP/1.0 200 Connection established\r\n\r\n").await;
    let mut server = TcpStream::connect(server).await.unwrap();
    tokio::spawn(async move { tokio::io::copy_bidirectional(&mut wire.0, &mut server).await });
    request
}

#[tokio::test]
async fn a_proxy_gets_the_whole_url_of_a_plain_call() {
    let proxy = Script::start().await;
    let lab = client("http://lab.test:81/rpc", &through(&proxy));
    let (sum, request) = proxy.answer(lab.add(2, 3), five()).await;
    assert_eq!(sum.unwrap(), 5);
    assert_eq!(request.first_line(), "POST http://lab.test:81/rpc/Lab/add HTTP/1.1");
    assert_eq!(request.header("Host"), Some("lab.test:81"));
    assert_eq!(request.header("Proxy-Authorization"), Some(ANN));
}

#[tokio::test]
async fn https_is_tunnelled_and_the_server_never_sees_the_proxys_credentials() {
    let (proxy, authority) = (Script::start().await, Authority::new());
    let server = Running::with(|server| server.tls(authority.issue("lab.test").server())).await;
    let lab = secure_client("https://lab.test", &through(&proxy), authority.trusted());
    let (seen, connect) =
        join!(lab.reflect("proxy-authorization".into()), tunnel(&proxy, server.address));
    assert_eq!(seen.unwrap(), [""; 0]);
    assert_eq!(connect.first_line(), "CONNECT lab.test:443 HTTP/1.1");
    assert_eq!(connect.header("Proxy-Authorization"), Some(ANN));
}

#[tokio::test]
async fn a_stream_parameter_is_tunnelled() {
    let (proxy, server) = (Script::start().await, Running::start().await);
    let lab = client("http://lab.test", &through(&proxy));
    let (doubled, connect) =
        join!(lab.double(Stream::iter([1, 2])), tunnel(&proxy, server.address));
    assert_eq!(doubled.unwrap().into_vec().await.unwrap(), [2, 4]);
    assert_eq!(connect.first_line(), "CONNECT lab.test:80 HTTP/1.1");
}

#[tokio::test]
async fn a_refused_tunnel_did_not_run() {
    let proxy = Script::start().await;
    let lab = client("https://lab.test", &through(&proxy));
    for (status, code) in [(407, Code::Unauthenticated), (502, Code::Unavailable)] {
        let error = proxy.answer(lab.add(2, 3), reply(status, "", "")).await.0.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (code, Outcome::NotRun));
        assert!(error.message().contains(&format!("the proxy answered {status}")), "{error}");
        assert!(!format!("{error:?}").contains("hunter2"));
    }
}

#[test]
fn a_proxy_that_cannot_be_used_is_not_passed_over() {
    for proxy in ["socks5://p.test:1080", "https://p.test", "not a url"] {
        let made =
            Client::new("http://lab.test", &http1().with_proxy(proxy), Limits::default(), None);
        assert_eq!(made.unwrap_err().code(), Code::InvalidArgument, "{proxy}");
    }
}

/// The environment belongs to a process, so the test runs itself again as the client.
#[tokio::test]
async fn the_environment_chooses_the_proxy() {
    const DIRECT: &str = "FARCALL_TEST_DIRECT";
    if let Ok(direct) = std::env::var(DIRECT) {
        for url in ["http://lab.test", "https://lab.test", "http://a.near.test", "http://localhost"]
        {
            let client = Client::new(url, &http1(), Limits::default(), None).unwrap();
            _ = over(client.via(Place::Resolved(direct.parse().unwrap()))).add(2, 3).await;
        }
        return;
    }
    let (plain, secure, direct) = join!(Script::start(), Script::start(), Script::start());
    let mut child = tokio::process::Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "proxies::the_environment_chooses_the_proxy"]).kill_on_drop(true);
    child.env("HTTP_PROXY", plain.url()).env("HTTPS_PROXY", secure.url());
    child.env("NO_PROXY", "other.test, .near.test").env(DIRECT, direct.address().to_string());
    let (output, ()) = join!(child.output(), async {
        for (script, host) in [
            (&plain, "lab.test"),
            (&secure, "lab.test:443"),
            (&direct, "a.near.test"),
            (&direct, "localhost"),
        ] {
            let request = script.accept().await.answer(reply(502, "", "")).await;
            assert_eq!(request.header("Host"), Some(host));
        }
    });
    assert!(output.unwrap().status.success());
}
