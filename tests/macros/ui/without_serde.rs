use anyhow::Result as Fallible;
use farcall::{CallError, Stream};

#[derive(Debug)]
struct Plain;

#[derive(serde::Serialize)]
struct OnlyWritten;

#[derive(serde::Deserialize)]
struct OnlyRead;

type Aliased<T> = Result<T, Plain>;

#[farcall::service]
trait Shop {
    async fn parameter(&self, id: u32, value: Plain); // wrong
    async fn borrowed(&self, value: &Plain); // wrong
    async fn in_a_slice(&self, values: &[Plain]); // wrong
    async fn in_an_option(&self, value: Option<&Plain>); // wrong
    async fn only_written(&self, value: OnlyWritten); // wrong
    async fn only_read(&self) -> OnlyRead; // wrong
    async fn result(&self) -> Plain; // wrong
    async fn in_a_list(&self) -> Result<Vec<Plain>, String>; // wrong
    async fn items_in(&self, values: Stream<Plain>); // wrong
    async fn items_out(&self) -> Stream<Plain>; // wrong
    async fn error(&self) -> Result<u32, Plain>; // wrong
    async fn either_error(&self) -> Result<u32, CallError<Plain>>; // wrong
    async fn aliased_error(&self) -> Aliased<u32>; // wrong
    async fn io_error(&self) -> std::io::Result<u32>; // wrong
    async fn imported_anyhow(&self) -> Fallible<u32>; // wrong
}

struct Store;

impl Shop for Store {
    async fn parameter(&self, _: u32, _: Plain) {}
    async fn borrowed(&self, _: &Plain) {}
    async fn in_a_slice(&self, _: &[Plain]) {}
    async fn in_an_option(&self, _: Option<&Plain>) {}
    async fn only_written(&self, _: OnlyWritten) {}
    async fn only_read(&self) -> OnlyRead { OnlyRead }
    async fn result(&self) -> Plain { Plain }
    async fn in_a_list(&self) -> Result<Vec<Plain>, String> { Ok(vec![]) }
    async fn items_in(&self, _: Stream<Plain>) {}
    async fn items_out(&self) -> Stream<Plain> { Stream::iter([]) }
    async fn error(&self) -> Result<u32, Plain> { Ok(0) }
    async fn either_error(&self) -> Result<u32, CallError<Plain>> { Ok(0) }
    async fn aliased_error(&self) -> Aliased<u32> { Ok(0) }
    async fn io_error(&self) -> std::io::Result<u32> { Ok(0) }
    async fn imported_anyhow(&self) -> Fallible<u32> { Ok(0) }
}

async fn caller() -> anyhow::Result<u32> {
    let shop = ShopClient::local(Store);
    shop.parameter(1, Plain).await?;
    shop.borrowed(&Plain).await?;
    shop.in_a_slice(&[Plain]).await?;
    shop.in_an_option(None).await?;
    shop.only_written(OnlyWritten).await?;
    shop.only_read().await?;
    shop.result().await?;
    shop.in_a_list().await?;
    shop.items_in(Stream::iter([])).await?;
    shop.items_out().await?;
    shop.either_error().await?;
    shop.io_error().await?;
    Ok(shop.error().await? + shop.aliased_error().await? + shop.imported_anyhow().await?)
}

fn main() {
    drop((caller(), ShopServer::new(Store)));
}
