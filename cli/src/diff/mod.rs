//! `farcall diff`: what a change to a service breaks for callers that were built before it.

mod services;
mod types;

use std::fmt::Write;

use crate::Failure;
use crate::source::Sources;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// What callers were built for: an address, a WSDL, or what `describe --json` saved
    old: String,
    /// What the server will have, likewise
    new: String,
    /// Counts only what breaks in these codecs. bincode counts only if it is named here, since an
    /// address that names no codec falls back to MessagePack
    #[arg(long, value_delimiter = ',', value_parser = clap::builder::PossibleValuesParser::new(EVERY_CODEC))]
    codec: Vec<String>,
}

type Codecs = &'static [&'static str];

const EVERY_CODEC: Codecs =
    &["bincode", "msgpack", "json", "jsonrpc", "xmlrpc", "soap11", "soap12"];
const BINCODE: Codecs = &["bincode"];
const XML: Codecs = &["xmlrpc", "soap11", "soap12"];
const SOAP: Codecs = &["soap11", "soap12"];

struct Change {
    /// As in `Shop.echo(order.items[].price)`.
    place: String,
    what: String,
    breaks: Codecs,
}

pub(crate) fn run(arguments: &Arguments, sources: &Sources<'_>) -> Result<(), Failure> {
    let changes =
        services::compare(&sources.services(&arguments.old)?, &sources.services(&arguments.new)?);
    let counts = |codec: &&str| match &arguments.codec[..] {
        [] => *codec != "bincode",
        chosen => chosen.iter().any(|chosen| chosen == codec),
    };
    let mut text = String::new();
    let mut is_breaking = false;
    for Change { place, what, breaks } in changes {
        let codecs = match breaks {
            EVERY_CODEC => "every codec".into(),
            BINCODE => "bincode, if it is named outright".into(),
            some => some.join(", "),
        };
        let counted = breaks.iter().any(counts);
        is_breaking |= counted;
        let _ = writeln!(
            text,
            "{}: {place}: {what} [{codecs}]",
            if counted { "breaks" } else { "note" }
        );
    }
    if !is_breaking {
        text += "Nothing breaks old callers.\n";
    }
    crate::print(crate::printable(&text))?;
    if is_breaking { Err(Failure::Breaking) } else { Ok(()) }
}
