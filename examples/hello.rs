//! The smallest service and its client.

#[farcall::service]
trait Greeter {
    async fn hello(&self, name: &str) -> String;
}

struct Polite;

impl Greeter for Polite {
    async fn hello(&self, name: &str) -> String {
        format!("Hello, {name}!")
    }
}

#[tokio::main]
async fn main() -> Result<(), farcall::Error> {
    let server = farcall::Server::new().service(GreeterServer::new(Polite));
    tokio::spawn(server.bind("127.0.0.1:7000").await?.run());

    let greeter = GreeterClient::connect("tcp://127.0.0.1:7000").await?;
    println!("{}", greeter.hello("world").await?);
    Ok(())
}
