//! What reaches a log, and what never does.

use std::io;
use std::sync::{Arc, Mutex};

use farcall::auth::{Credentials, Require, Token};
use farcall::telemetry::Spans;
use farcall::{Request, Server, Stub};
use tower::util::MapRequestLayer;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::rig::{SCHEMES, connect, serve, subscribe};

/// The service, as a client with a wrong type has it.
#[farcall::service(name = "Desk")]
trait Mistaken {
    async fn add(&self, a: String, b: String) -> i32;
    #[farcall(oneway)]
    async fn note(&self, number: String);
}

#[derive(Default)]
struct Log(Mutex<Vec<u8>>);

impl io::Write for &Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn calls_are_logged_without_credentials_or_arguments() {
    let log = Arc::new(Log::default());
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(FmtSpan::CLOSE)
        .with_writer(Arc::clone(&log));
    let _default = subscribe(subscriber.finish());
    let debug = MapRequestLayer::new(|request: Request| {
        tracing::info!(?request);
        request
    });
    let require = Require::bearer(async |token| {
        tracing::info!(?token);
        Ok((token == "opensesame").then_some(()))
    });
    let (address, _bench) =
        serve(Server::new().layer(Spans::server()).layer(debug).layer(require)).await;
    let credentials = Credentials::bearer("opensesame");
    tracing::info!(?credentials, token = ?Token::new("opensesame"));

    for scheme in SCHEMES {
        let desk = connect(scheme, address).await.with_layer(Spans::client());
        let refused = desk.with_layer(Credentials::bearer("shut-sesame")).add(2, 3).await;
        tracing::info!(refused = ?refused.unwrap_err());
        let desk = desk.with_layer(credentials.clone());
        desk.header("x-sesame".into()).await.unwrap();
        let mistaken = MistakenClient::from_client(desk.as_client());
        let _refused_or_lost = mistaken.note("sesame".into()).await;
        mistaken.add("sesame".into(), "sesame".into()).await.unwrap_err();
    }
    let log = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    assert_eq!(log.lines().find(|line| line.contains("sesame")), None);
    for expected in [
        r#"rpc.method="Desk/header""#,
        r#"rpc.status_code="unauthenticated""#,
        "a one-way call failed code=invalid_argument",
        "a notification failed code=invalid_argument",
    ] {
        assert!(log.contains(expected), "{expected} is not in {log}");
    }
}
