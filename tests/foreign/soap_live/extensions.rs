//! WS-Security with zeep, and MTOM and WS-Addressing with JAX-WS.

use std::process::Command;

use farcall::soap::{Addressing, Mtom, RawMessage, RequireToken, UsernameToken};
use farcall::{Bytes, Client, Code, Connector, Context, Error, Server, Stub, Value};
use farcall_wsdl::read::Importer;

use super::{VERSIONS, toolchains};
use crate::support::{python, run, script, serve, start_and_read_line};
use crate::toolchains::java;

#[derive(Clone)]
struct User(String);

#[derive(Debug, serde::Serialize, serde::Deserialize)]
struct Locked {
    code: i32,
}

#[farcall::service(namespace = "urn:vault")]
trait Vault {
    async fn who(&self, cx: &Context) -> String {
        cx.extensions().get().map_or("nobody".into(), |User(name)| name.clone())
    }
    async fn reverse(&self, data: Bytes) -> Result<Bytes, Error> {
        match data.is_empty() {
            true => Err(Error::new(Code::InvalidArgument, "no data")),
            false => Ok(data.iter().rev().copied().collect()),
        }
    }
    async fn open(&self) -> Result<(), Locked> {
        Err(Locked { code: 7 })
    }
}

impl Vault for () {}

async fn wsdl_of(server: Server) -> String {
    format!("http://{}/Vault?wsdl", serve(server.service(VaultServer::new(()))).await)
}

#[tokio::test]
async fn zeep_logs_in_and_its_replay_is_refused() {
    let users = RequireToken::new(async |token: UsernameToken| {
        Ok(token.has_password("sésame").then(|| User(token.user().into())))
    });
    let users = users.except(|method| method.full_name == "farcall.describe");
    let wsdl = wsdl_of(Server::new().layer(users)).await;
    let printed = run(python().arg(script("soap/python/login.py")).arg(wsdl)).await;
    let expected = "text: ada\ndigest: ada\nreplay: the Nonce has been used before\n\
                    again: ada\nwrong: the user or the password is wrong\n";
    assert_eq!(printed, expected.repeat(VERSIONS.len()));
}

#[tokio::test]
async fn jaxws_calls_with_mtom_and_addressing() {
    let folder = toolchains::jaxws_client(&wsdl_of(Server::new()).await, "VaultClient").await;
    let printed = run(&mut java(&folder, "peer.VaultClient")).await;
    let expected = "reversed: true\nmultipart/related\n\
                    fault: no data\nlocked: 7\n";
    assert_eq!(printed, expected.repeat(VERSIONS.len()));
}

#[tokio::test]
async fn jaxws_answers_with_mtom_and_addressing() {
    let folder = toolchains::jaxws_server("VaultServer").await;
    let data: Bytes = (0..=255).cycle().take(100_000).collect();
    let reversed: Bytes = data.iter().rev().copied().collect();
    for version in VERSIONS {
        let mut java = java(&folder, "peer.VaultServer");
        let (_server, port) = start_and_read_line(java.arg(version)).await;
        let url = format!("http://127.0.0.1:{port}/Vault");
        let address = format!("soap{}+{url}", version.replace('.', ""));
        let plain: Client = Connector::new().lazy(&address).unwrap();
        let refusal = VaultClient::from_client(&plain).reverse(data.clone()).await.unwrap_err();
        assert!(format!("{refusal:?}").contains("MessageAddressingHeaderRequired"), "{refusal}");

        let client = plain.with_header(Addressing::new()).with_extension(Mtom);
        let vault = VaultClient::from_client(&client);
        let reply = vault.reverse(data.clone()).with_reply().await.unwrap();
        assert_eq!(reply.value, reversed);
        let blocks = reply.extensions.get::<RawMessage>().unwrap().headers().unwrap();
        assert!(blocks.iter().any(|block| block.name().local == "RelatesTo"));

        // Only the WSDL knows the action of this method, which tells how its request was sent.
        let fetch = |wanted: &str| {
            assert!(wanted.starts_with(&url));
            Ok(Command::new("curl").args(["-sf", "--noproxy", "*", wanted]).output()?.stdout)
        };
        let mut import = Importer::new().fetch(fetch).url(format!("{url}?wsdl")).unwrap();
        let imported = client.with_schema(import.services.remove(0).into());
        let arguments = || Value::List(vec![Value::Bytes(data.clone())]);
        let label = imported.call_dynamic("label", arguments()).await.unwrap();
        assert_eq!(label, Value::from("100000 bytes in multipart/related"));
        let result = imported.call_dynamic("reverse", arguments()).await.unwrap();
        assert_eq!(result, Value::Bytes(reversed.clone()));
    }
}
