//! The options that only SOAP can carry.

use std::time::Duration;

use farcall::Client;
use farcall::codec::xml_text;
use farcall::soap::{Addressing, Mtom, RawXml, Security};

use crate::connection::split_credentials;
use crate::{Failure, source};

#[derive(clap::Args)]
#[group(id = "soap")]
#[command(next_help_heading = "SOAP")]
pub(crate) struct Options {
    /// Sends a WS-Security UsernameToken with a digest of the password
    #[arg(
        long,
        global = true,
        env = "FARCALL_WSSE",
        hide_env_values = true,
        value_name = "USER:PASSWORD"
    )]
    wsse: Option<String>,
    /// Sends that password as text instead
    #[arg(long, global = true, requires = "wsse")]
    wsse_text: bool,
    /// Sends a WS-Security Timestamp that expires after this long
    #[arg(long, global = true, value_name = "SECONDS")]
    wsse_timestamp: Option<u64>,
    /// How far the server's clock is ahead, or if negative behind
    #[arg(
        long,
        global = true,
        value_name = "SECONDS",
        default_value = "0",
        allow_negative_numbers = true
    )]
    clock_offset: i64,
    /// Sends a header block as it is: XML itself, or @FILE
    #[arg(long, global = true, value_name = "XML")]
    soap_header: Vec<String>,
    /// Sends the headers of WS-Addressing
    #[arg(long, global = true)]
    addressing: bool,
    /// Sends bytes as MTOM parts
    #[arg(long, global = true)]
    mtom: bool,
}

impl Options {
    pub(crate) fn apply(&self, mut client: Client) -> Result<Client, Failure> {
        if let Some(security) = self.security()? {
            client = client.with_header(security.with_clock_offset(self.clock_offset));
        }
        for given in &self.soap_header {
            let text = match given.strip_prefix('@') {
                Some(path) => xml_text(source::read(path)?).map_err(Failure::usage)?,
                None => given.clone(),
            };
            let invalid = |error: farcall::Error| {
                Failure::usage(format_args!("--soap-header: {}", error.message()))
            };
            client = client.with_header(RawXml::new(&text).map_err(invalid)?);
        }
        if self.addressing {
            client = client.with_header(Addressing::new());
        }
        Ok(if self.mtom { client.with_extension(Mtom) } else { client })
    }

    fn security(&self) -> Result<Option<Security>, Failure> {
        let lifetime = self.wsse_timestamp.map(Duration::from_secs);
        let login = match self.wsse.as_deref().map(split_credentials).transpose()? {
            Some((user, password)) if self.wsse_text => Security::text(user, password),
            Some((user, password)) => Security::digest(user, password),
            None => return Ok(lifetime.map(Security::timestamp)),
        };
        Ok(Some(lifetime.into_iter().fold(login, Security::with_timestamp)))
    }
}
