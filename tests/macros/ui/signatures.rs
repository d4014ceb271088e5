use farcall::Stream;

#[farcall::service]
trait Shop {
    async fn conditional(&self, #[cfg(all())] id: u32); // wrong
    async fn unnamed(&self, _: u32); // wrong
    async fn two_streams(&self, left: Stream<u8>, right: Stream<u8>); // wrong
    async fn twins(&self, id: u32, #[farcall(name = "id")] other: u32); // wrong
    async fn opaque(&self, text: impl ToString + Send); // wrong
    async fn dynamic(&self, text: &(dyn ToString + Sync)); // wrong
    async fn deep_borrow(&self, words: Vec<&str>); // wrong
    async fn changes(&self, list: &mut Vec<u8>); // wrong
    async fn forever(&self, text: &'static str); // wrong
    async fn cow(&self, text: std::borrow::Cow<'_, str>); // wrong
    async fn owned_context(&self, cx: farcall::Context); // wrong
    async fn borrowed_result(&self) -> &str; // wrong
    async fn opaque_result(&self) -> impl ToString; // wrong
    async fn itself(&self) -> Box<Self>; // wrong
    async fn boxed_error(&self) -> Result<u32, Box<dyn std::error::Error + Send + Sync>>; // wrong
    async fn any_result(&self) -> anyhow::Result<u32>; // wrong
    async fn any_error(&self) -> Result<u32, anyhow::Error>; // wrong
}

struct Store;

impl Shop for Store {
    async fn conditional(&self, _: u32) {}
    async fn unnamed(&self, _: u32) {}
    async fn two_streams(&self, _: Stream<u8>, _: Stream<u8>) {}
    async fn twins(&self, _: u32, _: u32) {}
    async fn opaque(&self, _: impl ToString + Send) {}
    async fn dynamic(&self, _: &(dyn ToString + Sync)) {}
    async fn deep_borrow(&self, _: Vec<&str>) {}
    async fn changes(&self, _: &mut Vec<u8>) {}
    async fn forever(&self, _: &'static str) {}
    async fn cow(&self, _: std::borrow::Cow<'_, str>) {}
    async fn owned_context(&self, _: farcall::Context) {}
    async fn borrowed_result(&self) -> &str { "" }
    async fn opaque_result(&self) -> impl ToString { 0 }
    async fn itself(&self) -> Box<Self> { Box::new(Self) }
    async fn boxed_error(&self) -> Result<u32, Box<dyn std::error::Error + Send + Sync>> { Ok(0) }
    async fn any_result(&self) -> anyhow::Result<u32> { Ok(0) }
    async fn any_error(&self) -> Result<u32, anyhow::Error> { Ok(0) }
}

async fn caller() -> anyhow::Result<u32> {
    let shop = ShopClient::local(Store);
    shop.conditional(1).await?;
    shop.unnamed(1).await?;
    shop.two_streams(Stream::iter([]), Stream::iter([])).await?;
    shop.twins(1, 2).await?;
    shop.opaque(1).await?;
    shop.dynamic(&1).await?;
    shop.deep_borrow(vec!["a"]).await?;
    shop.changes(&mut vec![]).await?;
    shop.forever("a").await?;
    shop.cow("a".into()).await?;
    shop.borrowed_result().await?.len();
    shop.opaque_result().await?.to_string();
    shop.itself().await?;
    Ok(shop.boxed_error().await? + shop.any_result().await? + shop.any_error().await?)
}

fn main() {
    drop((caller(), ShopServer::new(Store)));
}
