use anyhow::Result as Fallible;
use farcall::{CallError, Stream};

#[derive(Debug)]
struct NoSerde;

#[derive(serde::Serialize)]
struct OnlyWritten;

#[derive(serde::Deserialize)]
struct OnlyRead;

type Aliased<T> = Result<T, NoSerde>;

#[farcall::service]
trait Shop {
    async fn parameter(&self, id: u32, value: NoSerde); // wrong
    async fn borrowed(&self, value: &NoSerde); // wrong
    async fn in_a_slice(&self, values: &[NoSerde]); // wrong
    async fn in_an_option(&self, value: Option<&NoSerde>); // wrong
    async fn only_written(&self, value: OnlyWritten); // wrong
    async fn only_read(&self) -> OnlyRead; // wrong
    async fn result(&self) -> NoSerde; // wrong
    async fn in_a_list(&self) -> Result<Vec<NoSerde>, String>; // wrong
    async fn items_in(&self, values: Stream<NoSerde>); // wrong
    async fn items_out(&self) -> Stream<NoSerde>; // wrong
    async fn error(&self) -> Result<u32, NoSerde>; // wrong
    async fn either_error(&self) -> Result<u32, CallError<NoSerde>>; // wrong
    async fn aliased_error(&self) -> Aliased<u32>; // wrong
    async fn io_error(&self) -> std::io::Result<u32>; // wrong
    async fn imported_anyhow(&self) -> Fallible<u32>; // wrong
}

struct Store;

impl Shop for Store {
    async fn parameter(&self, _: u32, _: NoSerde) {}
    async fn borrowed(&self, _: &NoSerde) {}
    async fn in_a_slice(&self, _: &[NoSerde]) {}
    async fn in_an_option(&self, _: Option<&NoSerde>) {}
    async fn only_written(&self, _: OnlyWritten) {}
    async fn only_read(&self) -> OnlyRead { OnlyRead }
    async fn result(&self) -> NoSerde { NoSerde }
    async fn in_a_list(&self) -> Result<Vec<NoSerde>, String> { Ok(vec![]) }
    async fn items_in(&self, _: Stream<NoSerde>) {}
    async fn items_out(&self) -> Stream<NoSerde> { Stream::iter([]) }
    async fn error(&self) -> Result<u32, NoSerde> { Ok(0) }
    async fn either_error(&self) -> Result<u32, CallError<NoSerde>> { Ok(0) }
    async fn aliased_error(&self) -> Aliased<u32> { Ok(0) }
    async fn io_error(&self) -> std::io::Result<u32> { Ok(0) }
    async fn imported_anyhow(&self) -> Fallible<u32> { Ok(0) }
}

async fn caller() -> anyhow::Result<u32> {
    let shop = ShopClient::local(Store);
    shop.parameter(1, NoSerde).await?;
    shop.borrowed(&NoSerde).await?;
    shop.in_a_slice(&[NoSerde]).await?;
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

/// The compiler shortens a path if no other item has its name, which hangs on the cargo features.
pub mod namesakes {
    pub struct CallError;
    pub struct Data;
    pub struct Error;
    pub struct Failure;
    pub struct Option;
    pub struct Output;
    pub struct Stream;
    pub struct Vec;
}
