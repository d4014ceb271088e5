//! One server, called through every codec on every transport.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use farcall::codec::Codec;
use farcall::{Builtin, Connector, Error, Request, Response, Server, Stub, http};
use serde::{Deserialize, Serialize};
use tower::ServiceBuilder;

const CALLS: u32 = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    id: u64,
    customer: String,
    prices: Vec<f64>,
}

#[farcall::service(namespace = "urn:shop")]
trait Shop {
    async fn echo(&self, order: &Order) -> Order;
}

struct Store;

impl Shop for Store {
    async fn echo(&self, order: &Order) -> Order {
        order.clone()
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let server = Server::new().service(ShopServer::new(Store)).bind("127.0.0.1:0").await?;
    let port = server.local_addr().expect("it listens on TCP");
    let options = http::Options::default().without_proxy();
    let http2 = Connector::new().http(options.clone().with_http2_prior_knowledge());
    let mut transports = vec![
        ("tcp", Connector::new(), format!("tcp://{port}")),
        ("http/1.1", Connector::new().http(options), format!("http://{port}")),
        ("http/2", http2, format!("http://{port}")),
    ];
    let files = tempfile::tempdir()?;
    let socket = format!("unix://{}/shop.sock", files.path().display());
    let server = if cfg!(unix) { server.bind(&socket).await? } else { server };
    transports.extend(cfg!(unix).then(|| ("unix", Connector::new(), socket)));
    tokio::spawn(server.run());

    println!("An order sent to {port} and back: bytes each way, and the time of a call.\n");
    print!("{:<8} {:>7} {:>5} {:>10}", "codec", "request", "reply", "in-process");
    transports.iter().for_each(|(name, ..)| print!(" {name:>9}"));
    println!();
    for &codec in Builtin::ALL {
        let name = codec.envelope().name();
        let local = ShopClient::local(Store).with_codec(codec);
        let (request, reply) = sizes(&local).await?;
        print!("{name:<8} {request:>7} {reply:>5} {:>7} µs", time(&local).await?.as_micros());
        for (_, connector, address) in &transports {
            let shop = connector.connect(format!("{name}+{address}")).await?;
            print!(" {:>6} µs", time(&shop).await?.as_micros());
        }
        println!();
    }
    if cfg!(debug_assertions) {
        println!("\nThis is a debug build: add --release for real times.");
    }
    Ok(())
}

async fn echo(shop: &ShopClient) -> Result<(), Error> {
    let order = Order { id: 7, customer: "Zoë & Co".into(), prices: vec![9.99, 120.0, 0.5] };
    assert_eq!(shop.echo(&order).await?, order);
    Ok(())
}

async fn time(shop: &ShopClient) -> Result<Duration, Error> {
    echo(shop).await?;
    let start = Instant::now();
    for _ in 0..CALLS {
        echo(shop).await?;
    }
    Ok(start.elapsed() / CALLS)
}

/// A layer sees each call as bytes.
async fn sizes(shop: &ShopClient) -> Result<(usize, usize), Error> {
    let [request, reply] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let (sent, received) = (Arc::clone(&request), Arc::clone(&reply));
    let measure = ServiceBuilder::new()
        .map_request(move |request: Request| {
            sent.store(request.body.len(), Relaxed);
            request
        })
        .map_response(move |response: Response| {
            received.store(response.body.len(), Relaxed);
            response
        });
    echo(&shop.with_layer(measure)).await?;
    Ok((request.load(Relaxed), reply.load(Relaxed)))
}
