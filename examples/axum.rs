//! A service under `/rpc` in an axum application, beside other routes.
//!
//! ```sh
//! cargo run --example axum
//! curl --json '{"a":2,"b":3}' http://127.0.0.1:7000/rpc/Shop/add
//! ```

use axum::Router;
use axum::routing::get;
use tokio::net::TcpListener;

#[farcall::service]
trait Shop {
    async fn add(&self, a: i32, b: i32) -> i32;
}

struct Store;

impl Shop for Store {
    async fn add(&self, a: i32, b: i32) -> i32 {
        a.saturating_add(b)
    }
}

fn app() -> Result<Router, farcall::Error> {
    let rpc = farcall::Server::new().service(ShopServer::new(Store)).into_http()?;
    Ok(Router::new().route("/", get("Welcome to the shop\n")).nest_service("/rpc", rpc))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:7000").await?;
    println!("listening on {}", listener.local_addr()?);
    Ok(axum::serve(listener, app()?).with_graceful_shutdown(farcall::termination()).await?)
}

#[tokio::test]
async fn the_service_and_the_page_share_a_port() -> anyhow::Result<()> {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(axum::serve(listener, app()?).into_future());

    let shop = ShopClient::connect(format!("http://{address}/rpc")).await?;
    assert_eq!(shop.add(2, 3).await?, 5);

    let (mut browser, mut page) = (tokio::net::TcpStream::connect(address).await?, String::new());
    browser.write_all(b"GET / HTTP/1.0\r\n\r\n").await?;
    browser.read_to_string(&mut page).await?;
    assert!(page.ends_with("Welcome to the shop\n"));
    Ok(())
}
