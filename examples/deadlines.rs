//! A deadline that is handed from one service to the next, and metadata both ways.

use std::time::Duration;

use farcall::{Context, Error, Stub};

#[farcall::service]
trait Stock {
    async fn count(&self, cx: &Context) -> u32;
}

struct SlowWarehouse;

impl Stock for SlowWarehouse {
    async fn count(&self, cx: &Context) -> u32 {
        println!("the warehouse has {:.0?} left", cx.time_left().unwrap_or_default());
        // This handler is not idempotent, so it is never dropped. It may stop by itself.
        tokio::select! {
            () = tokio::time::sleep(Duration::from_millis(300)) => 12,
            () = cx.cancelled() => 0,
        }
    }
}

#[farcall::service]
trait Shop {
    async fn available(&self, cx: &Context) -> Result<bool, Error>;
}

struct Front(StockClient);

impl Shop for Front {
    async fn available(&self, cx: &Context) -> Result<bool, Error> {
        cx.set_reply_metadata("x-region", cx.metadata().get("x-region").unwrap_or("anywhere"))?;
        Ok(self.0.count().context(cx).await? > 0)
    }
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    let shop = ShopClient::local(Front(StockClient::local(SlowWarehouse)))
        .with_metadata("x-region", "north")?;

    let reply = shop.available().timeout(Duration::from_secs(5)).with_reply().await?;
    println!("available: {}, in {:?}", reply.value, reply.metadata.get("x-region"));

    let error =
        shop.available().timeout(Duration::from_millis(50)).await.expect_err("it is too slow");
    println!("{error}, and the outcome is {:?}", error.outcome());
    Ok(())
}
