//! A client's credentials, and their refreshing.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use farcall::auth::{Credentials, Require, Token};
use farcall::{Code, Error, Outcome, Server, Stream, Stub};
use futures_util::future::try_join_all;

use crate::auth::REFUSED;
use crate::rig::{SCHEMES, User, connect, failure, local, serve};

/// Tokens that count up from 1, and the count.
fn numbered(lifetime: Duration) -> (Credentials, Arc<AtomicUsize>) {
    let fetches = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&fetches);
    let credentials = Credentials::refreshed(move || {
        let number = count.fetch_add(1, SeqCst) + 1;
        async move {
            tokio::task::yield_now().await;
            Ok(Token::new(number.to_string()).expires_in(lifetime))
        }
    });
    (credentials, fetches)
}

/// A server that takes tokens from a number on, and that number.
fn revoking() -> (Server, Arc<AtomicUsize>) {
    let oldest = Arc::new(AtomicUsize::new(1));
    let shared = Arc::clone(&oldest);
    let require = Require::bearer(move |token| {
        let is_valid = token.expose().parse::<usize>().unwrap() >= shared.load(SeqCst);
        async move { Ok(is_valid.then(|| User(token.expose().into()))) }
    });
    (Server::new().layer(require), oldest)
}

#[tokio::test]
async fn calls_that_are_refused_together_share_one_new_token() {
    for scheme in SCHEMES {
        let ((server, oldest), (credentials, fetches)) = (revoking(), numbered(Duration::MAX));
        let (address, _bench) = serve(server).await;
        let desk = connect(scheme, address).await.with_layer(credentials);
        for number in 1..=2 {
            oldest.store(number, SeqCst);
            let users = try_join_all((0..10).map(|_| desk.whoami())).await.unwrap();
            assert_eq!((users, fetches.load(SeqCst)), (vec![Some(number.to_string()); 10], number));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_token_is_replaced_before_it_expires() {
    let desk = local(revoking().0).0.with_layer(numbered(Duration::from_secs(100)).0);
    for (seconds, token) in [(0, "1"), (89, "1"), (2, "2")] {
        tokio::time::advance(Duration::from_secs(seconds)).await;
        assert_eq!(desk.whoami().await.unwrap().unwrap(), token);
    }
}

#[tokio::test]
async fn a_new_token_and_a_stream_get_no_second_try() {
    let ((server, oldest), (credentials, fetches)) = (revoking(), numbered(Duration::MAX));
    let desk = local(server).0.with_layer(credentials);
    oldest.store(2, SeqCst);
    assert_eq!((failure(desk.whoami().await), fetches.load(SeqCst)), (REFUSED, 1));
    desk.whoami().await.unwrap();
    oldest.store(3, SeqCst);
    assert_eq!(failure(desk.sum(Stream::iter([1, 2])).await), REFUSED);
    assert_eq!(desk.sum(Stream::iter([1, 2])).await.unwrap(), 3);
}

#[tokio::test]
async fn credentials_that_cannot_be_had_or_sent_fail_the_call_before_it_runs() {
    let (desk, mut bench) = local(Server::new());
    let down = Credentials::refreshed(async || Err(Error::new(Code::Unavailable, "no issuer")));
    for (credentials, code) in [
        (down, Code::Unavailable),
        (Credentials::refreshed(async || Ok(Token::new("open\nsesame"))), Code::InvalidArgument),
        (Credentials::bearer("open\nsesame"), Code::InvalidArgument),
        (Credentials::basic("a:b", "sesame"), Code::InvalidArgument),
    ] {
        let error = desk.with_layer(credentials).work().await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (code, Outcome::NotRun));
        assert!(!format!("{error:?}").contains("sesame"));
    }
    bench.expect_none();
}
