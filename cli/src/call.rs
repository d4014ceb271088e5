//! `farcall call`.

use std::sync::{Arc, OnceLock};

use farcall::schema::Schema;
use farcall::{
    Builtin, Bytes, CallError, Client, Code, Error, Request, Response, Transport, Value, reflection,
};

use crate::source::{Sources, find_method};
use crate::{Failure, json};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// As in tcp://127.0.0.1:7000 or xmlrpc+http://127.0.0.1:9001/RPC2
    address: String,
    /// As in add or Shop.add
    method: String,
    /// An array or an object of arguments; @FILE; or - for standard input
    json: Option<String>,
    /// Takes the types from a WSDL, or from what `describe --json` saved, and not from the server
    #[arg(long, value_name = "FILE")]
    wsdl: Option<String>,
    /// Prints the body of the request, and sends nothing
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(arguments: &Arguments, sources: &Sources<'_>) -> Result<(), Failure> {
    let values = json::arguments(arguments.json.as_deref())?;
    let mut client = sources.connection.client(&arguments.address)?;
    let services = match &arguments.wsdl {
        Some(wsdl) => Some(sources.services(wsdl)?),
        None if arguments.dry_run => None,
        None => sources.connection.wait(reflect(&client))?,
    };
    // XML-RPC's own methods are in no schema.
    let services = services.filter(|_| !arguments.method.starts_with("system."));
    let method = services.map(|services| find_method(services, &arguments.method)).transpose()?;
    if client.codec() == Builtin::Bincode && !arguments.address.starts_with("bincode+") {
        client = client
            .with_codec(usual_codec(method.as_ref().map(|(schema, _)| schema), arguments.dry_run));
    }
    let request = Arc::new(OnceLock::new());
    if arguments.dry_run {
        client = client.with_transport(keeping(Arc::clone(&request)));
    }
    let result = sources.connection.wait(call(client, method, &arguments.method, values));
    match request.get() {
        Some(body) if str::from_utf8(body).is_ok() => crate::print([body, &b"\n"[..]].concat()),
        Some(body) => crate::print(body),
        None => crate::print(json::text(&result?)),
    }
}

/// `None` for a server that answers, but not as a Farcall server with reflection does.
async fn reflect(client: &Client) -> Result<Option<Vec<Schema>>, Failure> {
    match reflection::fetch(client).await {
        Ok(services) => Ok(Some(services)),
        Err(error)
            if error.side() == farcall::Side::Local
                && error.outcome() == farcall::Outcome::NotRun =>
        {
            Err(error.into())
        }
        Err(error) if error.code() == Code::DeadlineExceeded => {
            Err(Failure::NoAnswer(error.message().into()))
        }
        Err(_) => Ok(None),
    }
}

/// For an address that names no codec.
fn usual_codec(schema: Option<&Schema>, is_for_reading: bool) -> Builtin {
    match schema.filter(|schema| schema.xml.imported) {
        Some(schema) if schema.xml.ports.first().is_some_and(|port| port.soap12) => Builtin::Soap12,
        Some(_) => Builtin::Soap11,
        None if is_for_reading => Builtin::Json,
        None => Builtin::MessagePack,
    }
}

/// A transport that keeps the body of the request, and goes nowhere.
fn keeping(body: Arc<OnceLock<Bytes>>) -> Transport {
    Transport::new(tower::service_fn(move |request: Request| {
        body.get_or_init(|| request.body);
        std::future::ready(Err::<Response, _>(Error::not_run(Code::Cancelled, "a dry run")))
    }))
}

async fn call(
    client: Client,
    method: Option<(Schema, usize)>,
    name: &str,
    values: Value,
) -> Result<Value, Failure> {
    let Some((schema, index)) = method else {
        let values = if values == Value::Null { Value::List(Vec::new()) } else { values };
        return Ok(client.call(name, values).await?);
    };
    let name = schema.methods[index].name.clone();
    match client.with_schema(Arc::new(schema)).call_dynamic(&name, values).await {
        Ok(result) => Ok(json::described(result)),
        Err(CallError::Service(own)) => Err(Failure::own(json::described(own))),
        Err(CallError::Call(error)) => Err(error.into()),
    }
}
