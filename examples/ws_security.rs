//! A SOAP upload that needs a WS-Security login, and goes with WS-Addressing and as MTOM.

use farcall::soap::{Addressing, Mtom, RequireToken, Security, UsernameToken};
use farcall::{Bytes, Context, Error, Server, Stub};

#[derive(Clone)]
struct User(String);

#[farcall::service(namespace = "urn:archive")]
trait Archive {
    async fn store(&self, cx: &Context, scan: Bytes) -> String;
}

struct Clerk;

impl Archive for Clerk {
    async fn store(&self, cx: &Context, scan: Bytes) -> String {
        let User(name) = cx.extensions().get().expect("the layer lets only users through");
        format!("{} bytes from {name}", scan.len())
    }
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    let users = RequireToken::new(async |token: UsernameToken| {
        let is_ada = token.user() == "ada" && token.has_password("swordfish");
        Ok(is_ada.then(|| User(token.user().into())))
    });
    let server = Server::new().service(ArchiveServer::new(Clerk)).layer(users);
    let server = server.bind("127.0.0.1:0").await?;
    let host = server.local_addr().expect("it listens on a port");
    tokio::spawn(server.run());

    let archive = ArchiveClient::connect(&format!("soap12+http://{host}/Archive")).await?;
    let scan = Bytes::from(vec![7; 100_000]);
    println!("{}", archive.store(scan.clone()).await.expect_err("it has no token"));

    let archive = archive
        .with_header(Security::digest("ada", "swordfish"))
        .with_header(Addressing::new())
        .with_extension(Mtom);
    println!("{}", archive.store(scan).await?);
    Ok(())
}
