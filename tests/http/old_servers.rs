//! Our client against HTTP/1 servers that are old, odd or broken.

use std::time::Duration;

use farcall::http::Client;
use farcall::{Code, Limits, Outcome};
use farcall_transports::socket::Place;
use tokio::join;

use crate::lab::{Running, client, http1, over};
use crate::script::{Script, five, gunzip, gzip, reply};

#[tokio::test]
async fn a_request_has_a_length_and_title_case_names() {
    let script = Script::start().await;
    let lab = client(&format!("{}/api v2/?key=a%2Fb#top", script.url()), &http1());
    let call = lab.add(2, 3).metadata("x-api-key", "7").timeout(Duration::from_secs(600));
    let (sum, request) = script.answer(call, five()).await;
    assert_eq!(sum.unwrap(), 5);
    assert_eq!(request.first_line(), "POST /api%20v2/Lab/add?key=a%2Fb HTTP/1.1");
    assert_eq!(request.text(), r#"{"a":2,"b":3}"#);
    assert_eq!(request.header("Host"), Some(&*script.address().to_string()));
    for line in ["X-Api-Key: 7", "Content-Length: 13", "Content-Type: application/json"] {
        assert!(request.head.contains(line), "{}", request.head);
    }
    let left: u32 = request.header("Farcall-Timeout").unwrap().parse().unwrap();
    assert!((1..=600_000).contains(&left));
}

#[tokio::test]
async fn replies_are_read_however_they_are_framed() {
    const JSON: &str = "Content-Type: application/json";
    let script = Script::start().await;
    let lab = client(&script.url(), &http1());
    for response in [
        format!("HTTP/1.0 200 OK\r\n{JSON}\r\n\r\n5").into_bytes(),
        format!("HTTP/1.0 200\n{JSON}\n\n5").into(),
        format!("HTTP/1.0 200 OK\r\nServer : old\r\nX-Note: one\r\n two\r\n{JSON}\r\n\r\n5").into(),
        format!(
            "HTTP/1.1 200 OK\r\n{JSON}\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n5\r\n0\r\n\r\n"
        )
        .into(),
        [b"HTTP/1.1 100 Continue\r\n\r\n".to_vec(), five()].concat(),
        reply(200, "Content-Encoding: gzip\r\n", gzip("5")),
        reply(200, "Content-Encoding: UTF-8\r\n", "5"),
        five(),
        five(),
    ] {
        assert_eq!(script.answer(lab.add(2, 3), response).await.0.unwrap(), 5);
    }
}

#[tokio::test]
async fn a_connection_is_used_again_until_the_server_closes_it() {
    let script = Script::start().await;
    let lab = client(&script.url(), &http1());
    for _ in 0..3 {
        let server = async {
            let mut wire = script.accept().await;
            for _ in 0..3 {
                wire.answer(five()).await;
            }
            wire
        };
        let calls = async {
            for _ in 0..3 {
                assert_eq!(lab.add(2, 3).await.unwrap(), 5);
            }
        };
        let (mut wire, ()) = join!(server, calls);
        tokio::io::AsyncWriteExt::shutdown(&mut wire.0).await.unwrap();
        assert_eq!(wire.rest().await, "");
    }
}

#[test]
fn a_close_is_noticed_though_the_runtime_slept_through_it() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let script = runtime.block_on(Script::start());
    let lab = client(&script.url(), &http1());
    for _ in 0..3 {
        let kept_alive = reply(200, "Connection: keep-alive\r\n", "5");
        let server = async {
            let mut wire = script.accept().await;
            wire.answer(kept_alive).await;
            wire
        };
        let (sum, wire) = runtime.block_on(async { join!(lab.add(2, 3), server) });
        assert_eq!(sum.unwrap(), 5);
        drop(wire);
        // The case itself: time passes while nothing drives the runtime.
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[tokio::test]
async fn a_request_that_was_written_has_an_unknown_outcome() {
    let script = Script::start().await;
    let lab = client(&script.url(), &http1());
    let whole = reply(200, "", "12345");
    for (response, code) in [
        (&b""[..], Code::Unavailable),
        (&whole[..whole.len() - 1], Code::Unavailable),
        (b"SSH-2.0-OpenSSH\r\n", Code::InvalidReply),
    ] {
        let error = script.answer(lab.add(2, 3), response).await.0.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (code, Outcome::Unknown), "{error}");
    }
}

#[tokio::test]
async fn a_call_that_found_no_server_did_not_run() {
    let unheard = tokio::net::TcpSocket::new_v4().unwrap();
    unheard.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = unheard.local_addr().unwrap();
    let lab = client(&format!("http://ann:hunter2@{address}/?key=hunter2"), &http1());
    let error = lab.add(2, 3).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (Code::Unavailable, Outcome::NotRun));
    assert!(error.message().starts_with(&format!("cannot connect to {address}: ")), "{error}");
    assert!(!format!("{error:?}").contains("hunter2"));
}

#[tokio::test]
async fn a_page_or_a_redirect_is_an_error_that_quotes_it() {
    let script = Script::start().await;
    let lab = client(&script.url(), &http1());
    let moved = format!("Location: {}/elsewhere\r\n", script.url());
    for (status, code) in [(502, Code::Unavailable), (302, Code::InvalidReply)] {
        let response = reply(status, &moved, "<h1>Oops</h1>");
        let error = script.answer(lab.add(2, 3), response).await.0.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (code, Outcome::Unknown));
        assert!(error.message().contains(&format!("HTTP {status}, body \"<h1>Oops")), "{error}");
    }
}

#[tokio::test]
async fn a_reply_over_the_limit_is_refused_however_it_comes() {
    let script = Script::start().await;
    let limits = Limits::default().with_reply_bytes(5000);
    let lab = over(Client::new(&script.url(), &http1(), limits, None).unwrap());
    for response in [
        b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n".to_vec(),
        format!("HTTP/1.0 200 OK\r\n\r\n{}", " ".repeat(5001)).into(),
        reply(200, "Content-Encoding: gzip\r\n", gzip(vec![b' '; 1 << 20])),
    ] {
        let error = script.answer(lab.add(2, 3), response).await.0.unwrap_err();
        assert_eq!(error.code(), Code::TooLarge, "{error}");
        assert!(error.message().contains("Limits::with_reply_bytes"));
    }
}

#[tokio::test]
async fn requests_are_compressed_on_request() {
    let script = Script::start().await;
    let lab = client(&script.url(), &http1().with_request_gzip());
    let (_, request) = script.answer(lab.add(2, 3), five()).await;
    assert_eq!(request.header("Content-Encoding"), Some("gzip"));
    assert_eq!(gunzip(&request.body), r#"{"a":2,"b":3}"#);
}

#[tokio::test]
async fn a_resolved_address_keeps_the_host_of_the_url() {
    let server = Running::start().await;
    let named =
        Client::new("http://lab.test:81", &http1().without_proxy(), Limits::default(), None);
    let lab = over(named.unwrap().via(Place::Resolved(server.address)));
    assert_eq!(lab.reflect("host".into()).await.unwrap(), ["lab.test:81"]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_unix_socket_carries_http() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Lab.sock");
    let listener = tokio::net::UnixListener::bind(&path).unwrap();
    let escaped = path.to_str().unwrap().replace('/', "%2F");
    let lab = client(&format!("http+unix://{escaped}/RPC2"), &http1());
    let server =
        async { crate::script::Wire::new(listener.accept().await.unwrap().0).answer(five()).await };
    let (sum, request) = join!(lab.add(2, 3), server);
    assert_eq!((sum.unwrap(), request.first_line()), (5, "POST /RPC2/Lab/add HTTP/1.1"));
    assert_eq!(request.header("Host"), Some("localhost"));
}

#[test]
fn a_wrong_url_is_refused_without_being_quoted() {
    for url in [
        "ann:hunter2@lab.test",
        "ftp://ann:hunter2@lab.test",
        "http://ann:hunter2@",
        "http://ann:hunter2/x@lab.test",
        "http://ann:hunter2@lab.test:99999",
        "http://ann:hunter2@lab test",
        "http+unix:///hunter2.sock",
    ] {
        let error = Client::new(url, &http1(), Limits::default(), None).unwrap_err();
        assert_eq!(error.code(), Code::InvalidArgument, "{url}");
        assert!(!format!("{error:?}").contains("hunter2"), "{error}");
    }
}
