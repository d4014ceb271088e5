//! Whom each side trusts, and certificates that change under a running process.

use std::fs;
use std::sync::Arc;

use farcall::tls::rustls::pki_types::pem::PemObject;
use farcall::tls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use farcall::tls::rustls::sign::{CertifiedKey, SingleCertAndKey};
use farcall::tls::rustls::{self, ClientConfig, RootCertStore, ServerConfig};
use farcall::tls::{ClientTls, ServerTls};
use farcall::{Code, Connector, Error, Outcome, Peer, Stream};
use tokio::join;

use crate::lab::{LabClient, Running, client, http1, secure_client};
use crate::pki::{Authority, Issued};
use crate::script::{Script, Wire, five};

const HOST: &str = "127.0.0.1";

async fn serve(tls: ServerTls) -> Running {
    Running::with(|server| server.tls(tls)).await
}

/// A new client, and so a new handshake.
fn https(server: &Running, tls: &ClientTls) -> LabClient {
    secure_client(&format!("https://{}", server.address), &http1(), tls.clone())
}

async fn refusal(server: &Running, tls: &ClientTls) -> Error {
    let error = https(server, tls).add(2, 3).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (Code::Unavailable, Outcome::NotRun), "{error}");
    error
}

/// The certificate that the server shows now.
async fn shown(server: &Running, tls: &ClientTls) -> Vec<u8> {
    let io = Box::new(tokio::net::TcpStream::connect(server.address).await.unwrap());
    let stream = tls.connect(io, HOST, &[]).await.unwrap();
    stream.get_ref().1.peer_certificates().unwrap()[0].to_vec()
}

#[allow(deprecated, reason = "it is the provider that this build has")]
fn ring() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// A server that shows `certificate` and signs with the key of `signer`.
fn own_config(
    certificate: &Issued,
    signer: &Issued,
    version: &'static rustls::SupportedProtocolVersion,
) -> ServerConfig {
    let builder = ServerConfig::builder_with_provider(ring()).with_protocol_versions(&[version]);
    let builder = builder.unwrap().with_no_client_auth();
    let key = PrivateKeyDer::from_pem_file(&signer.key).unwrap();
    let key = builder.crypto_provider().key_provider.load_private_key(key).unwrap();
    let certified = CertifiedKey::new(vec![certificate.der.clone().into()], key);
    builder.with_cert_resolver(Arc::new(SingleCertAndKey::from(certified)))
}

#[tokio::test]
async fn a_server_must_have_the_right_authority_and_name() {
    let authority = Authority::new();
    let server = serve(authority.issue("lab.test").server()).await;
    let named = |tls: ClientTls| tls.with_server_name("lab.test");
    assert_eq!(https(&server, &named(authority.trusted())).add(2, 3).await.unwrap(), 5);
    assert!(refusal(&server, &authority.trusted()).await.message().contains("not valid for name"));
    let stranger = refusal(&server, &named(Authority::new().trusted())).await;
    assert!(stranger.message().contains("UnknownIssuer"), "{stranger}");
    refusal(&server, &named(ClientTls::default())).await;
}

#[tokio::test]
async fn a_tls_listener_takes_no_plaintext() {
    let server = serve(Authority::new().issue(HOST).server()).await;
    client(&format!("http://{}", server.address), &http1()).add(2, 3).await.unwrap_err();
    assert_eq!(server.probes.started.unseen(), 0);
}

#[tokio::test]
async fn mutual_tls_lets_in_only_known_clients_and_names_them() {
    let (authority, other) = (Authority::new(), Authority::new());
    let server =
        serve(authority.issue(HOST).server().with_client_ca(&authority.file).unwrap()).await;
    let as_client = |it: &Issued| authority.trusted().with_identity(&it.chain, &it.key).unwrap();
    refusal(&server, &authority.trusted()).await;
    refusal(&server, &as_client(&other.issue("ann"))).await;

    let tls = as_client(&authority.issue("ann"));
    for scheme in ["https", "tls"] {
        let renewed = authority.issue("ann");
        let connector = Connector::new().tls(tls.clone());
        let lab: LabClient =
            connector.connect(format!("{scheme}://{}", server.address)).await.unwrap();
        assert_eq!(lab.certificate().await.unwrap().unwrap(), renewed.der);
    }

    fs::copy(&other.file, &authority.file).unwrap();
    let pinned = ClientTls::from_pinned_file(authority.issue(HOST).chain).unwrap();
    let [ann, bob] = [authority.issue("ann"), other.issue("bob")]
        .map(|it| pinned.clone().with_identity(it.chain, it.key).unwrap());
    refusal(&server, &ann).await;
    assert_eq!(https(&server, &bob).add(2, 3).await.unwrap(), 5);
}

#[tokio::test]
async fn a_renewed_certificate_is_used_and_a_bad_one_is_not() {
    let authority = Authority::new();
    let first = authority.issue(HOST);
    let server = serve(first.server()).await;
    assert_eq!(shown(&server, &authority.trusted()).await, first.der);
    let second = authority.issue(HOST);
    assert_eq!(shown(&server, &authority.trusted()).await, second.der);

    let with_other_key = fs::read(authority.issue("other").chain).unwrap();
    for bad in [&with_other_key[..], &with_other_key[..200], b""] {
        fs::write(&second.chain, bad).unwrap();
        assert_eq!(shown(&server, &authority.trusted()).await, second.der);
    }
    fs::remove_file(&second.chain).unwrap();
    assert_eq!(shown(&server, &authority.trusted()).await, second.der);
    let third = authority.issue(HOST);
    assert_eq!(shown(&server, &authority.trusted()).await, third.der);
}

#[tokio::test]
async fn a_pin_needs_the_same_certificate_and_its_key() {
    let authority = Authority::new();
    let (device, other) = (authority.issue("device"), authority.issue("other"));
    let pinned = ClientTls::from_pinned_file(&device.chain).unwrap();
    for version in rustls::ALL_VERSIONS {
        let start =
            |shown, signer| serve(ServerTls::from_config(own_config(shown, signer, version)));
        assert_eq!(https(&start(&device, &device).await, &pinned).add(2, 3).await.unwrap(), 5);
        let another = refusal(&start(&other, &other).await, &pinned).await;
        assert!(another.message().contains("not the pinned one"), "{another}");
        let keyless = refusal(&start(&device, &other).await, &pinned).await;
        assert!(keyless.message().contains("BadSignature"), "{keyless}");
    }
}

#[tokio::test]
async fn a_client_takes_a_rustls_configuration_and_negotiates_http2() {
    let authority = Authority::new();
    let server = serve(authority.issue(HOST).server()).await;
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(&authority.file).unwrap()).unwrap();
    let builder = ClientConfig::builder_with_provider(ring()).with_safe_default_protocol_versions();
    let config = builder.unwrap().with_root_certificates(roots).with_no_client_auth();
    let lab = https(&server, &ClientTls::from_config(config));
    let (first, second) = join!(lab.address(), lab.address());
    assert_eq!(first.unwrap(), second.unwrap(), "calls at one time share the connection");
}

#[tokio::test]
async fn a_server_with_only_http1_is_called_in_that() {
    let (authority, script) = (Authority::new(), Script::start().await);
    let issued = authority.issue(HOST);
    let mut config = own_config(&issued, &issued, &rustls::version::TLS12);
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    let tls = ServerTls::from_config(config);
    let accept = async || {
        let io = Box::new(script.accept().await.0);
        Wire::new(tls.accept(io, &mut Peer::default()).await.unwrap())
    };
    let lab =
        secure_client(&format!("https://{}", script.address()), &http1(), authority.trusted());
    // Dropping the stream sends no `close_notify`.
    for response in [five(), b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n5".into()] {
        let (sum, _) = join!(lab.add(2, 3), async { accept().await.answer(response).await });
        assert_eq!(sum.unwrap(), 5);
    }
    let (doubled, _wire) = join!(lab.double(Stream::iter([1])), accept());
    assert!(doubled.unwrap_err().message().contains("needs HTTP/2"));
}

#[test]
fn a_file_that_cannot_be_used_is_named() {
    let authority = Authority::new();
    let (ann, bob) = (authority.issue("ann"), authority.issue("bob"));
    for (result, expected) in [
        (ServerTls::from_pem_files(ann.chain.with_file_name("absent"), &ann.key), "absent: "),
        (ServerTls::from_pem_files(&ann.key, &ann.chain), "ann.key: it holds no whole certificate"),
        (ServerTls::from_pem_files(&ann.chain, &ann.chain), "ann.pem: it holds no unencrypted"),
        (ServerTls::from_pem_files(&ann.chain, &bob.key), "ann.pem: cannot use it with"),
        (ann.server().with_client_ca(&bob.key), "bob.key: "),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn one_file_as_windows_saves_it_may_hold_both() {
    let authority = Authority::new();
    let Issued { chain, key, .. } = authority.issue("ann");
    let both = [&chain, &key].map(|path| fs::read_to_string(path).unwrap()).concat();
    fs::write(&chain, format!("\u{feff}{}", both.replace("\r\n", "\n").replace('\n', "\r\n")))
        .unwrap();
    ServerTls::from_pem_files(&chain, &chain).unwrap();
}
