//! Each recorded request and reply is read by its WSDL, written again, and compared with itself.

use std::sync::{Arc, Mutex};

use farcall::schema::Schema;
use farcall::{Builtin, Bytes, CallError, Client, Error, Request, Response, Transport, Value};
use farcall_wsdl::read::Importer;

use super::{Case, check_manual, parse, read, same};
use crate::recorded::received;
use crate::support::test_data;

async fn run(case: &Case) -> Result<(), String> {
    let wsdl = test_data(&format!("conformance/soapbuilders/{}", case.wsdl.as_ref().unwrap()));
    let import = Importer::new().file(wsdl).map_err(|error| error.to_string())?;
    let [request, reply] = [&case.request, &case.response]
        .map(|file| Bytes::from(read("soapbuilders", file.as_ref().unwrap())));
    let mut outcome = Err("the WSDL has no service".into());
    for schema in import.services {
        outcome = outcome.or(exchange(case, &schema.into(), &request, &reply).await);
    }
    outcome
}

async fn exchange(
    case: &Case,
    schema: &Arc<Schema>,
    request: &Bytes,
    reply: &Bytes,
) -> Result<(), String> {
    let served = received(schema, "text/xml", request.clone(), Ok(Value::Null)).await;
    let Some((method, arguments)) = served.call else {
        let is_due = case.fault_code.as_deref() == Some("MustUnderstand")
            && served.reply.contains(">soap:MustUnderstand<");
        return if is_due { Ok(()) } else { Err(served.reply) };
    };

    let (sent, replayed) = (Arc::new(Mutex::new(Bytes::new())), reply.clone());
    let noted = Arc::clone(&sent);
    let server = tower::service_fn(move |request: Request| {
        *noted.lock().unwrap() = request.body;
        std::future::ready(Ok::<_, Error>(Response::new(replayed.clone())))
    });
    let client = Client::new(Transport::new(server)).with_codec(Builtin::Soap11);
    let outcome =
        match client.with_schema(Arc::clone(schema)).call_dynamic(&method, arguments).await {
            Ok(result) => Ok(result),
            Err(CallError::Service(own)) => Err(own),
            Err(CallError::Call(error)) => return Err(format!("{error:?}")),
        };
    let part = if outcome.is_ok() { "Body" } else { "detail" };
    let served = received(schema, "text/xml", request.clone(), outcome).await;
    same("Body", &parse(&sent.lock().unwrap()), &parse(request))?;
    same(part, &parse(served.reply.as_bytes()), &parse(reply))
}

#[tokio::test]
async fn the_rounds_pass_as_the_manual_says() {
    let cases: Vec<Case> = serde_json::from_slice(&read("soapbuilders", "index.json")).unwrap();
    let mut outcomes = std::collections::BTreeMap::new();
    for case in cases {
        outcomes.insert(case.id.clone(), run(&case).await);
    }
    check_manual("SOAPBuilders", outcomes);
}
