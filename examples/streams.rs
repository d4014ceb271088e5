//! Streams as a result, as a parameter and as both, and a one-way call.

use farcall::{Error, Server, Stream};
use futures_util::TryStreamExt;

#[farcall::service]
trait Meter {
    async fn readings(&self) -> Stream<u32>;
    async fn total(&self, readings: Stream<u32>) -> Result<u32, Error>;
    async fn scale(&self, factor: u32, readings: Stream<u32>) -> Stream<u32>;
    #[farcall(oneway)]
    async fn log(&self, line: &str);
}

struct Plant;

impl Meter for Plant {
    async fn readings(&self) -> Stream<u32> {
        let (sender, readings) = Stream::channel(16);
        tokio::spawn(async move {
            // Sending waits while the caller is behind, and fails once it has gone.
            let mut reading = 0;
            while sender.send(Ok(reading)).await.is_ok() {
                reading += 1;
            }
        });
        readings
    }

    async fn total(&self, readings: Stream<u32>) -> Result<u32, Error> {
        Ok(readings.into_vec().await?.iter().sum())
    }

    async fn scale(&self, factor: u32, readings: Stream<u32>) -> Stream<u32> {
        Stream::new(readings.map_ok(move |reading| reading * factor))
    }

    async fn log(&self, line: &str) {
        println!("the server logs: {line}");
    }
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    let server = Server::new().service(MeterServer::new(Plant)).bind("127.0.0.1:0").await?;
    let meter: MeterClient = farcall::Connector::new().lazy(server.address())?;
    tokio::spawn(server.run());

    meter.log("nobody waits for this").await?;
    let mut endless = meter.readings().await?;
    for _ in 0..3 {
        println!("reading {:?}", endless.next().await.transpose()?);
    }
    drop(endless);
    println!("total {}", meter.total(Stream::iter(1..=100)).await?);
    println!("scaled {:?}", meter.scale(10, Stream::iter([1, 2, 3])).await?.into_vec().await?);
    Ok(())
}
