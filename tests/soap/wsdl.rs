//! The WSDL, and who gets it at which address.

use farcall::wsdl::Publisher;
use farcall::{Bytes, Code, Error, Peer, Request, Route, Router};

use crate::support::*;

macro_rules! publishing {
    () => {
        Router::builder().service(ShopServer::new(Store::default())).envelope(&Publisher)
    };
}

fn get(target: &str, headers: &[(&str, &str)]) -> Request {
    let mut request = Request::new(Route::new(target, "").into(), Bytes::new());
    for (name, value) in [("host", "inner:7000")].iter().chain(headers) {
        request.context.metadata_mut().insert(name, value).unwrap();
    }
    request
}

async fn address(request: Request) -> String {
    let response = publishing!().build().unwrap().serve(request).await.unwrap();
    between(text(&response), "<soap12:address location=\"", "\"").into()
}

#[test]
fn the_document_is_the_one_checked_in() {
    let written = farcall::wsdl::write(ShopServer::schema(), "http://localhost/Shop");
    assert!(written.lines().eq(include_str!("shop.wsdl").lines()), "it is now:\n{written}");
}

#[tokio::test]
async fn the_address_is_the_one_that_the_caller_used() {
    let x_forwarded = [
        ("x-forwarded-proto", "https, http"),
        ("x-forwarded-host", "shop.example, inner"),
        ("x-forwarded-prefix", "/a%20b/"),
    ];
    for (headers, expected) in [
        (&[][..], "http://inner:7000/Shop"),
        (&x_forwarded, "https://shop.example/a%20b/Shop"),
        (&[("x-forwarded-port", "443"), ("x-forwarded-proto", "https")], "https://inner/Shop"),
        (
            &[("forwarded", r#"for=a;Host="[::1]:8443";proto=https, host=b"#)],
            "https://[::1]:8443/Shop",
        ),
        (&[("x-forwarded-prefix", "\"/><a")], "http://inner:7000/%22/%3E%3Ca/Shop"),
    ] {
        assert_eq!(address(get("Shop?WSDL", headers)).await, expected);
    }
    let (mut request, mut peer) = (get("?wsdl", &[]), Peer::default());
    peer.tls = true;
    request.context.set_peer(peer.into());
    assert_eq!(address(request).await, "https://inner:7000/");
}

#[tokio::test]
async fn only_what_is_served_is_described() {
    let only = |codec: &str| publishing!().only_codecs([codec]).build().unwrap();
    let response = only("soap12").serve(get("Shop?wsdl", &[])).await.unwrap();
    assert!(text(&response).contains("ShopSoap12") && !text(&response).contains("ShopSoap11"));
    let error = only("json").serve(get("Shop?wsdl", &[])).await.unwrap_err();
    assert_eq!(error.code(), Code::Incompatible);
    let error = only("soap11").serve(get("Bank?wsdl", &[])).await.unwrap_err();
    assert_eq!(error.code(), Code::UnknownMethod);
}

#[tokio::test]
async fn layers_can_refuse_the_description() {
    let refuse = tower::layer::layer_fn(|_| {
        tower::service_fn(|request: Request| async move {
            let method = request.method().unwrap().full_name.clone();
            Err::<farcall::Response, _>(Error::new(Code::Unauthenticated, method))
        })
    });
    let router = publishing!().layer(refuse).build().unwrap();
    let error = router.serve(get("Shop?wsdl", &[])).await.unwrap_err();
    assert_eq!((error.code(), error.message()), (Code::Unauthenticated, "farcall.describe"));
}
