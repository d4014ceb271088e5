//! Bearer and Basic authentication, with the caller's identity in the handler's `Context`.

use std::time::Duration;

use farcall::auth::{Credentials, Require, Token};
use farcall::{Context, Error, Server, Stub};

#[derive(Clone)]
struct User(String);

#[farcall::service]
trait Door {
    async fn greet(&self, cx: &Context) -> String;
}

struct Porter;

impl Door for Porter {
    async fn greet(&self, cx: &Context) -> String {
        let User(name) = cx.extensions().get().expect("the layer lets only users through");
        format!("Welcome, {name}")
    }
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    let tokens = Require::bearer(async |token| Ok((token == "sesame").then(|| User("ada".into()))));
    let passwords =
        Require::basic(async |user, password| Ok((password == "swordfish").then_some(User(user))));
    let server = Server::new().service(DoorServer::new(Porter)).layer(tokens.or(passwords));
    let server = server.bind("127.0.0.1:0").await?;
    let address = server.address();
    tokio::spawn(server.run());

    let door = DoorClient::connect(address).await?;
    println!("{}", door.greet().await.expect_err("it has no credentials"));

    let from_an_issuer = async || Ok(Token::new("sesame").expires_in(Duration::from_secs(3600)));
    for credentials in [
        Credentials::bearer("sesame"),
        Credentials::basic("grace", "swordfish"),
        Credentials::refreshed(from_an_issuer),
    ] {
        println!("{}", door.with_layer(credentials).greet().await?);
    }
    Ok(())
}
