//! HTTP and TLS through nginx, HAProxy and lighttpd, and from curl.

use std::fs;
use std::path::Path;

use farcall::http::Options;
use farcall::tls::ClientTls;
use farcall::{Bytes, Code, Connector, Context, Error, Server, Stream};
use futures_util::StreamExt;
use tokio::process::{Child, Command};

use crate::support::{free_port, run, script, serve, start, start_and_read_line, wait_for_port};

#[path = "../http/pki.rs"]
mod pki;

#[farcall::service]
trait Relay {
    async fn echo(&self, text: String) -> String;
    async fn deny(&self) -> Result<(), Error>;
    async fn certificate(&self, cx: &Context) -> Option<Bytes>;
    /// With `then_wait` it never ends, so a proxy that buffers shows nothing.
    async fn count(&self, to: u32, then_wait: bool) -> Stream<u32>;
    async fn double(&self, numbers: Stream<u32>) -> Stream<u32>;
}

struct Station;

impl Relay for Station {
    async fn echo(&self, text: String) -> String {
        text
    }

    async fn deny(&self) -> Result<(), Error> {
        Err(Error::new(Code::PermissionDenied, "not yours"))
    }

    async fn certificate(&self, cx: &Context) -> Option<Bytes> {
        cx.peer()?.certificates.first().cloned()
    }

    async fn count(&self, to: u32, then_wait: bool) -> Stream<u32> {
        let wait = futures_util::stream::pending().take(then_wait.into());
        Stream::new(Stream::iter(1..=to).chain(wait))
    }

    async fn double(&self, numbers: Stream<u32>) -> Stream<u32> {
        Stream::new(numbers.map(|number| Ok(number? * 2)))
    }
}

fn station() -> Server {
    Server::new().service(RelayServer::new(Station))
}

fn curl(url: String) -> Command {
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--show-error", "--no-buffer", "--noproxy", "*", &url]);
    curl
}

async fn check_calls(relay: &RelayClient) {
    for text in [" Grüße ".to_owned(), "long ".repeat(100_000)] {
        assert!(relay.echo(text.clone()).await.unwrap() == text);
    }
    let denied = relay.deny().await.unwrap_err();
    assert_eq!((denied.code(), denied.message()), (Code::PermissionDenied, "not yours"));
    let numbers = relay.count(50_000, false).await.unwrap().into_vec().await.unwrap();
    assert!(numbers.into_iter().eq(1..=50_000));
    assert_eq!(relay.count(1, true).await.unwrap().next().await.unwrap().unwrap(), 1);

    let (sender, numbers) = Stream::channel(1);
    sender.send(Ok(1)).await.unwrap();
    let mut doubled = relay.double(numbers).await.unwrap();
    assert_eq!(doubled.next().await.unwrap().unwrap(), 2);
    sender.send(Ok(2)).await.unwrap();
    sender.finish();
    assert_eq!(doubled.into_vec().await.unwrap(), [4]);
}

/// Starts nginx with a certificate such as devices have: RSA, self-signed, with no name that fits,
/// and before OpenSSL 3.2 of X.509 version 1.
async fn nginx(folder: &Path) -> (Child, u16) {
    for arguments in [
        "req -new -newkey rsa:2048 -nodes -subj /CN=device -keyout device.key -out device.csr",
        "x509 -req -in device.csr -signkey device.key -out device.pem",
    ] {
        run(Command::new("openssl").args(arguments.split(' ')).current_dir(folder)).await;
    }
    let (port, file) = (free_port(), folder.join("nginx.conf"));
    let config = fs::read_to_string(script("http/nginx.conf"))
        .unwrap()
        .replace("@FOLDER@", folder.to_str().unwrap())
        .replace("@PORT@", &port.to_string())
        .replace("@SERVER@", &serve(station()).await);
    fs::write(&file, config).unwrap();
    let nginx = start(Command::new("/usr/sbin/nginx").args(["-e", "stderr", "-c"]).arg(file));
    wait_for_port(port).await;
    (nginx, port)
}

#[tokio::test]
async fn calls_pass_through_nginx_whose_certificate_is_pinned() {
    let folder = tempfile::tempdir().unwrap();
    let (_nginx, port) = nginx(folder.path()).await;
    let pinned = ClientTls::from_pinned_file(folder.path().join("device.pem")).unwrap();
    let connector = Connector::new().tls(pinned);
    for scheme in ["https", "json+https"] {
        let address = format!("{scheme}://127.0.0.1:{port}/api");
        check_calls(&connector.connect(address).await.unwrap()).await;
    }
}

#[tokio::test]
async fn the_wsdl_names_the_address_in_front_of_nginx() {
    let folder = tempfile::tempdir().unwrap();
    let (_nginx, port) = nginx(folder.path()).await;
    let public = format!("https://127.0.0.1:{port}/api/Relay");
    let wsdl = run(curl(format!("{public}?wsdl")).args(["--insecure", "--compressed"])).await;
    assert!(wsdl.contains(&format!("location=\"{public}\"")), "{wsdl}");
}

#[tokio::test]
async fn calls_pass_through_haproxy() {
    let server = serve(station()).await;
    for (mode, server_options, schemes) in
        [("tcp", "check", ["tcp", "http"]), ("http", "check proto h2", ["http", "json+http"])]
    {
        let port = free_port();
        let mut haproxy = Command::new("/usr/sbin/haproxy");
        haproxy.args(["-db", "-f"]).arg(script("http/haproxy.cfg"));
        haproxy.env("MODE", mode).env("PORT", port.to_string());
        let _haproxy = start(haproxy.env("SERVER", &server).env("SERVER_OPTIONS", server_options));
        wait_for_port(port).await;
        for scheme in schemes {
            let address = format!("{scheme}://127.0.0.1:{port}");
            check_calls(&RelayClient::connect(address).await.unwrap()).await;
        }
    }
}

#[tokio::test]
async fn lighttpd_accepts_our_digest() {
    let (folder, server) = (tempfile::tempdir().unwrap(), serve(station()).await);
    fs::write(folder.path().join("users"), "ann:open sesame\n").unwrap();
    for algorithm in ["MD5", "SHA-256"] {
        let port = free_port();
        let mut lighttpd = Command::new("/usr/sbin/lighttpd");
        lighttpd.args(["-D", "-f"]).arg(script("http/lighttpd.conf"));
        lighttpd.env("FOLDER", folder.path()).env("PORT", port.to_string());
        lighttpd.env("SERVER_PORT", server.rsplit(':').next().unwrap());
        let _lighttpd = start(lighttpd.env("ALGORITHM", algorithm));
        wait_for_port(port).await;
        let as_ann = |password| {
            let connector =
                Connector::new().http(Options::default().with_digest_auth("ann", password));
            connector
                .lazy::<RelayClient>(format!("xmlrpc+http://127.0.0.1:{port}/RPC2?v=1"))
                .unwrap()
        };
        let relay = as_ann("open sesame");
        for text in ["challenged", "remembered"] {
            assert_eq!(relay.echo(text.into()).await.unwrap(), text);
        }
        let refused = as_ann("wrong").echo(String::new()).await.unwrap_err();
        assert_eq!(refused.code(), Code::Unauthenticated, "{refused}");
    }
}

#[tokio::test]
async fn curl_calls_over_mutual_tls() {
    let authority = pki::Authority::new();
    let tls = authority.issue("127.0.0.1").server().with_client_ca(&authority.file).unwrap();
    let (server, ann) = (serve(station().tls(tls)).await, authority.issue("ann"));
    for (version, spoken) in [("--http1.0", "1"), ("--http1.1", "1.1"), ("--http2", "2")] {
        let mut curl = curl(format!("https://{server}/Relay/certificate"));
        curl.args([version, "--json", "{}", "--write-out", " %{http_version}"]);
        curl.arg("--cacert").arg(&authority.file);
        assert!(!curl.output().await.unwrap().status.success());
        let printed = run(curl.arg("--cert").arg(&ann.chain).arg("--key").arg(&ann.key)).await;
        let certificate = serde_json::to_string(&ann.der).unwrap();
        assert_eq!(printed, format!("{certificate} {spoken}"));
    }
    let tls = authority.trusted().with_identity(&ann.chain, &ann.key).unwrap();
    let relay: RelayClient = Connector::new().tls(tls).lazy(format!("https://{server}")).unwrap();
    assert_eq!(relay.certificate().await.unwrap().unwrap(), ann.der);
}

#[tokio::test]
async fn curl_reads_a_stream_as_it_comes() {
    let server = serve(station()).await;
    for version in ["--http1.1", "--http2-prior-knowledge"] {
        let count = |arguments| {
            let mut curl = curl(format!("http://{server}/Relay/count"));
            curl.args([version, "--json", arguments]);
            curl
        };
        let lines = run(&mut count(r#"{"to":2,"then_wait":false}"#)).await;
        assert_eq!(lines, "{\"item\":1}\n{\"item\":2}\n{\"end\":true}\n");
        let (_curl, first) = start_and_read_line(&mut count(r#"{"to":1,"then_wait":true}"#)).await;
        assert_eq!(first, r#"{"item":1}"#);
    }
}
