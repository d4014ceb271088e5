//! The handler inside axum, and a tower service in place of our connections.

use std::net::SocketAddr;

use axum::Router;
use tokio::net::TcpListener;

use crate::lab::{Bench, client, http1};
use crate::script::{Wire, get};

#[tokio::test]
async fn a_nested_handler_knows_its_prefix_and_its_caller() {
    let handler = Bench::default().server().into_http().unwrap();
    let api = Router::new().nest_service("/rpc", handler.clone());
    let app = Router::new().nest("/v1", api).fallback_service(handler);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let root = format!("http://{address}");
    let app = app.into_make_service_with_connect_info::<SocketAddr>();
    tokio::spawn(axum::serve(listener, app).into_future());

    let nested = client(&format!("{root}/v1/rpc"), &http1());
    let prefix = || nested.reflect("x-forwarded-prefix".into());
    assert_eq!(prefix().await.unwrap(), ["/v1/rpc"]);
    assert_eq!(prefix().metadata("x-forwarded-prefix", "/edge/").await.unwrap(), ["/edge/v1/rpc"]);
    assert!(nested.address().await.unwrap().unwrap().ip().is_loopback());
    let wsdl = Wire::connect(address).await.ask(get("/v1/rpc/Lab?wsdl")).await;
    assert!(wsdl.text().contains(r#"location="http://lab.test/v1/rpc/Lab""#), "{}", wsdl.text());

    let fallback = client(&root, &http1());
    assert_eq!(fallback.reflect("x-forwarded-prefix".into()).await.unwrap(), [""; 0]);
}

#[tokio::test]
async fn any_http_service_can_carry_the_calls() {
    let handler = Bench::default().server().into_http().unwrap();
    let lab = client("http://lab.test", &http1().with_bearer_auth("t0ken").with_service(handler));
    assert_eq!(lab.reflect("authorization".into()).await.unwrap(), ["Bearer t0ken"]);
    let doubled = lab.double(farcall::Stream::iter([1, 2])).await.unwrap();
    assert_eq!(doubled.into_vec().await.unwrap(), [2, 4]);
}
