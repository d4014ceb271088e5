//! A server to point other people's clients at. One port speaks every protocol.
//!
//! ```sh
//! cargo run --release --example interop -- 127.0.0.1:7000
//! curl --json '{"a":2,"b":3}' http://127.0.0.1:7000/Shop/add
//! ```

mod shop;
mod validator;

use farcall::{Server, Value};

/// Shows what a value of any shape arrives as.
#[farcall::service]
trait Probe {
    /// Gives `value` back.
    async fn echo(&self, value: Value) -> Value;
}

struct Mirror;

impl Probe for Mirror {
    async fn echo(&self, value: Value) -> Value {
        value
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:7000".into());
    let stop = farcall::termination();
    let server = Server::new()
        .service(shop::ShopServer::new(shop::Store))
        .service(ProbeServer::new(Mirror))
        .service(validator::ValidatorServer::new(validator::Suite))
        .bind(address)
        .await?;
    let bound = server.local_addr().map_or_else(|| server.address(), |port| port.to_string());
    println!("listening on {bound}");
    Ok(server.run_until(stop).await?)
}
