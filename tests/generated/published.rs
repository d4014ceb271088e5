//! An imported service serves the WSDL that it came from.

use farcall::blocking::Wait;
use farcall::{Bytes, Code, Error, Request, Route, Server};
use farcall_wsdl::read::Importer;

use crate::calls::Fake;
use crate::library::LibraryServer;

fn get(target: &str) -> Result<String, Error> {
    let server = Server::new().service_at("ws/loans", LibraryServer::new(Fake::default()));
    let router = server.into_router().unwrap();
    let mut request = Request::new(Route::new(target, "").into(), Bytes::new());
    request.context.metadata_mut().insert("host", "a&b:81").unwrap();
    let response = async { router.serve(request).await }.wait()?;
    Ok(String::from_utf8(response.body.into()).unwrap())
}

#[test]
fn only_addresses_and_locations_are_rewritten() {
    let (_declaration, original) = include_str!("library.wsdl").split_once('\n').unwrap();
    let expected = original
        .replace("https://library.invalid/soap", "http://a&amp;b:81/ws/loans")
        .replace("catalog.xsd", "http://a&amp;b:81/ws/loans?wsdl=1");
    assert_eq!(get("ws/loans?wsdl").unwrap(), expected);
    assert_eq!(get("ws/loans?wsdl=1").unwrap(), include_str!("catalog.xsd"));
    assert_eq!(get("ws/loans?wsdl=2").unwrap_err().code(), Code::UnknownMethod);
}

#[test]
fn what_is_served_imports_as_the_same_service() {
    const ORIGIN: &str = "http://a&b:81/";
    let fetch = |url: &str| Ok(get(url.strip_prefix(ORIGIN).unwrap()).unwrap().into());
    let import = Importer::new().fetch(fetch).url(format!("{ORIGIN}ws/loans?wsdl")).unwrap();
    let (served, ours) = (&import.services[0], LibraryServer::schema());
    assert_eq!(served.xml.ports[0].address, format!("{ORIGIN}ws/loans"));
    assert_eq!((served.methods.len(), served.types.len()), (4, ours.types.len()));
}
