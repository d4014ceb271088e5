#[farcall::service]
trait Generic<T> { // wrong
    #[farcall(idempotent)]
    async fn get(&self, id: u32) -> T;
}

struct Store;

#[farcall::service] // wrong
impl Generic<u32> for Store {
    async fn get(&self, id: u32) -> u32 { id }
}

#[farcall::service(rename_all = "SHOUTING")] // wrong
trait Casing {}

#[farcall::service(name = "")] // wrong
trait Nameless {}

#[farcall::service(namespace = urn)] // wrong
trait Unquoted {}

#[farcall::service(nmae = "Shop")] // wrong
trait Options {
    #[farcall(idempotnet)] // wrong
    async fn on_a_method(&self) -> u32 { 0 }
    async fn on_a_parameter(&self, #[farcall(rename = "ID")] id: u32) -> u32 { id } // wrong
}

impl Options for Store {}

async fn caller() -> Result<u32, farcall::Error> {
    let generic = GenericClient::connect("tcp://127.0.0.1:7000").await?;
    let options = OptionsClient::local(Store);
    Ok(generic.get(1).await? + options.on_a_method().await? + options.on_a_parameter(1).await?)
}

fn main() {
    drop((caller(), GenericServer::new(Store), OptionsServer::new(Store)));
}
