#[farcall::service]
trait Shop {
    const LIMIT: u32; // wrong
    type Item; // wrong

    async fn sound(&self, id: u32) -> u32;
    async fn no_receiver(id: u32) -> u32; // wrong
    async fn mutable(&mut self, id: u32) -> u32; // wrong
    async fn consuming(self) -> u32; // wrong
    async fn shared(self: std::sync::Arc<Self>) -> u32; // wrong
    fn blocking(&self, id: u32) -> u32; // wrong
    async unsafe fn risky(&self); // wrong
    async fn generic<T: Send>(&self, value: T) -> u32; // wrong
    async fn lifetime<'a>(&self, text: &'a str) -> u32; // wrong
    async fn bounded(&self) -> u32 where Self: Clone; // wrong

    #[farcall(name = "sound")]
    async fn twin(&self) -> u32; // wrong

    #[farcall(oneway)]
    async fn answers(&self) -> u32; // wrong
    #[farcall(oneway)]
    async fn uploads(&self, _lines: farcall::Stream<String>); // wrong
}

#[derive(Clone)]
struct Store;

impl Shop for Store {
    const LIMIT: u32 = 1;
    type Item = u32;

    async fn sound(&self, id: u32) -> u32 { id }
    async fn no_receiver(id: u32) -> u32 { id }
    async fn mutable(&mut self, id: u32) -> u32 { id }
    async fn consuming(self) -> u32 { 0 }
    async fn shared(self: std::sync::Arc<Self>) -> u32 { 0 }
    fn blocking(&self, id: u32) -> u32 { id }
    async unsafe fn risky(&self) {}
    async fn generic<T: Send>(&self, _: T) -> u32 { 0 }
    async fn lifetime<'a>(&self, _: &'a str) -> u32 { 0 }
    async fn bounded(&self) -> u32 { 0 }
    async fn twin(&self) -> u32 { 0 }
    async fn answers(&self) -> u32 { 0 }
    async fn uploads(&self, _: farcall::Stream<String>) {}
}

async fn caller() -> Result<u32, farcall::Error> {
    let shop = ShopClient::local(Store);
    shop.risky().await?;
    shop.answers().await?;
    shop.uploads(farcall::Stream::iter([])).await?;
    Ok(shop.sound(1).await?
        + shop.no_receiver(1).await?
        + shop.mutable(1).timeout(std::time::Duration::ZERO).await?
        + shop.consuming().await?
        + shop.shared().await?
        + shop.blocking(1).await?
        + shop.generic("any").await?
        + shop.lifetime("any").await?
        + shop.bounded().await?
        + shop.twin().await?)
}

fn main() {
    drop((caller(), ShopServer::new(Store)));
}
