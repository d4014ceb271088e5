//! A codec from outside Farcall, on the same port as the built-in ones.

use farcall::codec::{Codec, Envelope, Message, Seed};
use farcall::{BoxError, Connector, Error, Server};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy)]
struct Cbor;

/// The provided methods suit a codec of bare values, whose transport carries the method's name.
impl Envelope for Cbor {
    fn name(&self) -> &'static str {
        "cbor"
    }

    fn content_type(&self) -> &'static str {
        "application/cbor"
    }
}

/// Values and seeds come guarded, so the nesting limit and the paths in errors need no code here.
impl Codec for Cbor {
    const ALL: &'static [Self] = &[Self];

    fn envelope(self) -> &'static dyn Envelope {
        &Self
    }

    fn encode<T: Serialize + ?Sized>(
        self,
        value: &T,
        _: &Message<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), BoxError> {
        Ok(value.serialize(&mut minicbor_serde::Serializer::new(out))?)
    }

    fn decode<T>(self, seed: impl Seed<T>, _: &Message<'_>, body: &[u8]) -> Result<T, BoxError> {
        let mut deserializer = minicbor_serde::Deserializer::new(body);
        let value = seed.deserialize(&mut deserializer)?;
        if deserializer.decoder().position() < body.len() {
            return Err("bytes are left over after the value".into());
        }
        Ok(value)
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum MathError {
    DivideByZero,
}

#[farcall::service]
trait Math {
    async fn divide(&self, a: i32, b: i32) -> Result<i32, MathError>;
}

struct Calculator;

impl Math for Calculator {
    async fn divide(&self, a: i32, b: i32) -> Result<i32, MathError> {
        a.checked_div(b).ok_or(MathError::DivideByZero)
    }
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    let service = MathServer::new(Calculator).with_codec::<Cbor>();
    let server = Server::new().service(service).bind("127.0.0.1:0").await?;
    let port = server.local_addr().expect("it listens on TCP");
    tokio::spawn(server.run());

    for address in [format!("cbor+tcp://{port}"), format!("cbor+http://{port}")] {
        let math: MathClient<Cbor> = Connector::new().connect(&address).await?;
        let refusal = math.divide(1, 0).await.expect_err("zero divides nothing");
        assert_eq!(refusal.service(), Some(&MathError::DivideByZero));
        println!("{address}: 84 / 2 = {}", math.divide(84, 2).await?);
    }
    let math = MathClient::connect(format!("json+tcp://{port}")).await?;
    println!("json+tcp://{port}: 84 / 2 = {}", math.divide(84, 2).await?);
    Ok(())
}
