//! Stock tower layers: a server that sheds load, and a client that paces its calls.

use std::time::Duration;

use farcall::{Error, Server, Stub};
use tower::ServiceBuilder;

const PAUSE: Duration = Duration::from_millis(200);

#[farcall::service]
trait Oven {
    async fn bake(&self) -> String;
}

struct OneShelf;

impl Oven for OneShelf {
    async fn bake(&self) -> String {
        tokio::time::sleep(PAUSE / 4).await;
        "a loaf".into()
    }
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    let stack = ServiceBuilder::new().load_shed().concurrency_limit(1).timeout(10 * PAUSE);
    let server = Server::new().service(OvenServer::new(OneShelf)).layer(stack);
    let server = server.bind("127.0.0.1:0").await?;
    let address = server.address();
    tokio::spawn(server.run());

    // By default a client sends a call that was shed again.
    let oven: OvenClient = farcall::Connector::new().retries(0).connect(address).await?;
    let paced = oven.with_layer(ServiceBuilder::new().buffer(64).rate_limit(1, PAUSE));
    for (how, oven) in [("at once", oven), ("paced", paced)] {
        for reply in <[_; 2]>::from(tokio::join!(oven.bake(), oven.bake())) {
            match reply {
                Ok(bread) => println!("{how}: {bread}"),
                Err(error) => println!("{how}: {error} ({:?})", error.outcome()),
            }
        }
    }
    Ok(())
}
