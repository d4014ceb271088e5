//! Mutual TLS: each side proves who it is, and the handler sees the caller's certificate.
//!
//! ```sh
//! cargo run --example tls
//! ```

use std::fs;
use std::path::Path;

use farcall::tls::{ClientTls, ServerTls};
use farcall::{Connector, Context, Server};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

#[farcall::service]
trait Vault {
    async fn greet(&self, cx: &Context) -> String;
}

struct Door;

impl Vault for Door {
    async fn greet(&self, cx: &Context) -> String {
        let certificate = cx.peer().and_then(|peer| peer.certificates.first());
        format!("welcome, holder of a {}-byte certificate", certificate.map_or(0, |der| der.len()))
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    issue_certificates(folder.path())?;
    let file = |name| folder.path().join(name);

    let tls = ServerTls::from_pem_files(file("server.pem"), file("server.key"))?
        .with_client_ca(file("ca.pem"))?;
    let server = Server::new().service(VaultServer::new(Door)).tls(tls).bind("127.0.0.1:0").await?;
    let address = server.local_addr().expect("it listens on TCP");
    tokio::spawn(server.run());

    let anonymous = ClientTls::from_ca_file(file("ca.pem"))?;
    let known = anonymous.clone().with_identity(file("client.pem"), file("client.key"))?;
    for scheme in ["tls", "https"] {
        let connector = Connector::new().tls(known.clone());
        let vault: VaultClient = connector.connect(format!("{scheme}://{address}")).await?;
        println!("{scheme}: {}", vault.greet().await?);
    }

    let stranger = Connector::new().tls(anonymous);
    let refused = stranger.connect::<VaultClient>(format!("tls://{address}")).await;
    println!("without a certificate: {}", refused.expect_err("the server asks for one"));
    Ok(())
}

/// Stands in for your certificate authority.
fn issue_certificates(folder: &Path) -> anyhow::Result<()> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "Example CA");
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;
    fs::write(folder.join("ca.pem"), authority.pem())?;
    for (file, name) in [("server", "127.0.0.1"), ("client", "till-7")] {
        let key = KeyPair::generate()?;
        let certificate = CertificateParams::new([name.to_owned()])?.signed_by(&key, &authority)?;
        fs::write(folder.join(file).with_extension("pem"), certificate.pem())?;
        fs::write(folder.join(file).with_extension("key"), key.serialize_pem())?;
    }
    Ok(())
}
