//! Calls and streams from a `main` that is not async.

use std::time::Duration;

use farcall::blocking::{self, Wait};
use farcall::{Error, Server, Stream};

#[farcall::service]
trait Counter {
    async fn square(&self, number: u32) -> u32;
    async fn count(&self, to: u32) -> Stream<u32>;
}

struct Abacus;

impl Counter for Abacus {
    async fn square(&self, number: u32) -> u32 {
        number * number
    }

    async fn count(&self, to: u32) -> Stream<u32> {
        Stream::iter(1..=to)
    }
}

fn main() -> Result<(), Error> {
    let server = Server::new().service(CounterServer::new(Abacus)).bind("127.0.0.1:0").wait()?;
    let address = server.address();
    std::thread::spawn(|| server.run().wait());

    let counter = CounterClient::connect(address).wait()?;
    for number in blocking::iter(counter.count(3).wait()?) {
        println!("{}", counter.square(number?).timeout(Duration::from_secs(5)).wait()?);
    }
    Ok(())
}
