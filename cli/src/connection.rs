//! The options that say how to reach a server, and the clients made with them.

use std::path::PathBuf;
use std::time::Duration;

use farcall::auth::Credentials;
use farcall::tls::ClientTls;
use farcall::{Bytes, Client, Connector, Limits, Request, Response, http};
use tokio::runtime::Runtime;
use tower::ServiceBuilder;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::{Failure, soap};

const WIRE: &str = "farcall::wire";

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub(crate) struct Options {
    /// Sends a header, or over frames metadata
    #[arg(short = 'H', long, global = true, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// Sends Basic credentials
    #[arg(
        short,
        long,
        global = true,
        env = "FARCALL_USER",
        hide_env_values = true,
        value_name = "USER:PASSWORD"
    )]
    user: Option<String>,
    /// Uses the credentials for HTTP Digest instead
    #[arg(long, global = true)]
    digest: bool,
    /// Sends a Bearer token
    #[arg(
        long,
        global = true,
        env = "FARCALL_BEARER",
        hide_env_values = true,
        value_name = "TOKEN"
    )]
    bearer: Option<String>,
    /// Trusts the authorities in this PEM file, and not the system's
    #[arg(long, global = true, value_name = "FILE", conflicts_with = "pin")]
    cacert: Option<PathBuf>,
    /// Trusts exactly the certificate in this PEM file
    #[arg(long, global = true, value_name = "FILE")]
    pin: Option<PathBuf>,
    /// Shows this client certificate, in PEM
    #[arg(long, global = true, value_name = "FILE")]
    cert: Option<PathBuf>,
    /// The certificate's private key, if it is not in the same file
    #[arg(long, global = true, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Gives up on a request after this long
    #[arg(long, global = true, value_name = "SECONDS", default_value = "30", value_parser = parse_seconds)]
    timeout: Duration,
    /// Shows what is sent and received on standard error, with credentials masked
    #[arg(short, long, global = true)]
    verbose: bool,
    #[command(flatten)]
    soap: soap::Options,
}

fn parse_seconds(text: &str) -> Result<Duration, farcall::BoxError> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub(crate) struct Connection {
    options: Options,
    runtime: Runtime,
}

impl Connection {
    pub(crate) fn new(options: Options) -> Result<Self, Failure> {
        if options.verbose {
            let log = tracing_subscriber::fmt::layer()
                .without_time()
                .with_level(false)
                .with_target(false);
            let wire = Targets::new().with_target(WIRE, tracing::Level::INFO);
            tracing_subscriber::registry().with(log.with_writer(std::io::stderr)).with(wire).init();
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self { options, runtime: runtime.map_err(Failure::usage)? })
    }

    pub(crate) fn wait<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }

    /// A client that connects on its first call.
    pub(crate) fn client(&self, address: &str) -> Result<Client, Failure> {
        let options = &self.options;
        let basic = options.user.as_deref().map(split_credentials).transpose()?;
        let http = http::Options::default();
        let mut client = match (&options.bearer, basic) {
            (Some(token), _) => {
                self.anonymous_client(address, http)?.with_layer(Credentials::bearer(token))
            }
            (None, Some((user, password))) if options.digest => {
                self.anonymous_client(address, http.with_digest_auth(user, password))?
            }
            (None, Some((user, password))) => {
                self.anonymous_client(address, http)?.with_layer(Credentials::basic(user, password))
            }
            (None, None) => self.anonymous_client(address, http)?,
        };
        for header in &options.header {
            let no_colon = || Failure::usage("a header is written NAME: VALUE");
            let (name, value) = header.split_once(':').ok_or_else(no_colon)?;
            client = client.with_metadata(name.trim(), value.trim())?;
        }
        options.soap.apply(client)
    }

    /// A client with none of the user's headers and credentials.
    pub(crate) fn anonymous_client(
        &self,
        address: &str,
        http: http::Options,
    ) -> Result<Client, Failure> {
        let Options { timeout, verbose, .. } = self.options;
        let connector = Connector::new()
            .limits(Limits::default().with_unary_timeout(timeout))
            .patience(Duration::ZERO)
            .http(if verbose { http.with_wire_log() } else { http })
            .tls(
                self.tls()
                    .map_err(|error| Failure::usage(format_args!("cannot set up TLS: {error}")))?,
            );
        let client = connector.lazy::<Client>(address)?.with_timeout(timeout);
        // HTTP has a log of its own, which shows the headers too.
        let is_http = address.split_once("://").is_some_and(|(scheme, _)| scheme.contains("http"));
        let log = ServiceBuilder::new().map_request(log_request).map_response(log_response);
        Ok(if verbose && !is_http { client.with_layer(log) } else { client })
    }

    fn tls(&self) -> std::io::Result<ClientTls> {
        let Options { cacert, pin, cert, key, .. } = &self.options;
        let trusting = match (cacert, pin) {
            (Some(authorities), _) => ClientTls::from_ca_file(authorities)?,
            (None, Some(certificate)) => ClientTls::from_pinned_file(certificate)?,
            (None, None) => ClientTls::default(),
        };
        match cert {
            Some(cert) => trusting.with_identity(cert, key.as_ref().unwrap_or(cert)),
            None => Ok(trusting),
        }
    }
}

pub(crate) fn split_credentials(credentials: &str) -> Result<(&str, &str), Failure> {
    credentials
        .split_once(':')
        .ok_or_else(|| Failure::usage("credentials are written USER:PASSWORD"))
}

/// XML can hold a password. Any other body stays exact, which a binary one would not as text.
fn shown(body: &Bytes) -> Bytes {
    let is_xml = body.starts_with(b"<") || body.starts_with(b"--");
    if is_xml { http::masked_body(body).into() } else { body.clone() }
}

fn log_request(request: Request) -> Request {
    let (route, metadata) = (&request.route, request.context.metadata());
    tracing::info!(target: WIRE, to = route.target, content_type = route.content_type, ?metadata, body = ?shown(&request.body), "request");
    request
}

fn log_response(response: Response) -> Response {
    tracing::info!(target: WIRE, metadata = ?response.metadata, body = ?shown(&response.body), "reply");
    response
}
