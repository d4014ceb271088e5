//! One trace from a client to a server, and the layers that count and time calls.
//!
//! Run it with `--features metrics,opentelemetry`.

use farcall::telemetry::{Metrics, Spans};
use farcall::{Connector, Error, Server};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider};
use tracing::Instrument;
use tracing_subscriber::prelude::*;

#[farcall::service]
trait Shop {
    async fn total(&self, prices: Vec<u32>) -> u32;
}

struct Till;

impl Shop for Till {
    async fn total(&self, prices: Vec<u32>) -> u32 {
        prices.iter().sum()
    }
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    // A real program exports to a collector, and installs a `metrics` recorder here too.
    let exporter = InMemorySpanExporter::default();
    let provider = SdkTracerProvider::builder().with_simple_exporter(exporter.clone()).build();
    let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("shop"));
    tracing_subscriber::registry().with(layer).init();

    let server = Server::new().layer(Spans::server()).layer(Metrics::server());
    let server = server.service(ShopServer::new(Till)).bind("127.0.0.1:0").await?;
    let connector = Connector::new().layer(Spans::client()).layer(Metrics::client());
    let address = server.address();
    tokio::spawn(server.run());

    let shop: ShopClient = connector.connect(address).await?;
    shop.total(vec![2, 3]).instrument(tracing::info_span!("checkout")).await?;

    for span in exporter.get_finished_spans()?.iter().rev() {
        let (trace, id) = (span.span_context.trace_id(), span.span_context.span_id());
        println!("{trace} {} -> {id} {:?} {}", span.parent_span_id, span.span_kind, span.name);
    }
    Ok(())
}
