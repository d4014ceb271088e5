//! One client for several servers, which come up late and shut down gracefully under its calls.

use std::collections::BTreeMap;

use farcall::{Connector, Error, Server};
use futures_util::future::try_join_all;
use tokio::sync::oneshot;

#[farcall::service]
trait Worker {
    #[farcall(idempotent)]
    async fn name(&self) -> char;
}

impl Worker for char {
    async fn name(&self) -> char {
        *self
    }
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    // The lists could as well come from a registry. For a fixed one, use `connect_all`.
    let (found, list) = oneshot::channel();
    let lists = futures_util::stream::once(async { list.await.unwrap_or_default() });
    let workers: WorkerClient = Connector::new().discover(lists);
    let early = tokio::spawn(workers.name());

    let (mut addresses, mut servers) = (Vec::new(), Vec::new());
    for name in ['a', 'b', 'c'] {
        let server = Server::new().service(WorkerServer::new(name)).bind("127.0.0.1:0").await?;
        addresses.push(server.address());
        // A real server would run until `farcall::termination()`.
        let (stop, stopped) = oneshot::channel::<()>();
        servers.push((stop, tokio::spawn(server.run_until(stopped))));
    }
    found.send(addresses).expect("the client is listening");
    println!("a call made before any server was up went to {}", early.await??);

    for (stop, running) in servers {
        let mut shares = BTreeMap::<char, u32>::new();
        for name in try_join_all((0..300).map(|_| workers.name())).await? {
            *shares.entry(name).or_default() += 1;
        }
        println!("300 calls went to {shares:?}");
        drop(stop);
        running.await??;
    }
    Ok(())
}
