//! Sends example values through the generated types.
//!
//! A dynamic client calls a dynamic server directly, and then through a proxy that is the generated
//! server in front of the generated client. Both ends must see the same values both times.

use std::sync::{Arc, Mutex};

use farcall::codec::{Codec, Soap};
use farcall::schema::{Method, Schema, example};
use farcall::{CallError, Client, Mount, Router, Transport, Value};
use tokio::sync::oneshot;

const SEEDS: u64 = 3;

/// One for each service of the import, in its order.
const PROXIES: &[fn(Transport) -> Mount] = &include!(concat!(env!("OUT_DIR"), "/proxies.rs"));

/// A result or a fault.
type Answer = Result<Value, Value>;

/// What the server answers next, and where it leaves the arguments.
type Script = Mutex<Option<(Answer, oneshot::Sender<Value>)>>;

fn transport(mount: Mount) -> Transport {
    Transport::local(Router::builder().service(mount).build().unwrap())
}

fn scripted(schema: &Arc<Schema>, script: Arc<Script>) -> Transport {
    transport(Mount::dynamic(Arc::clone(schema), Soap::ALL, move |_, arguments| {
        let (answer, seen) = script.lock().unwrap().take().expect("a call is expected");
        seen.send(arguments).unwrap();
        std::future::ready(answer.map_err(CallError::Service))
    }))
}

/// What the server and the client see of one call.
async fn call(
    client: &Client<Soap>,
    script: &Script,
    method: &Method,
    (arguments, answer): (Value, Answer),
) -> Result<(Value, Answer), String> {
    let (sender, seen) = oneshot::channel();
    *script.lock().unwrap() = Some((answer, sender));
    let answer = match client.call_dynamic(&method.name, arguments).await {
        Ok(result) => Ok(result),
        Err(CallError::Service(fault)) => Err(fault),
        Err(CallError::Call(error)) => return Err(format!("{error:?}")),
    };
    // A one-way call that the proxy fails to pass on never arrives.
    let seen = tokio::time::timeout(std::time::Duration::from_secs(30), seen).await;
    Ok((seen.map_err(|_| "the call did not arrive")?.unwrap(), answer))
}

fn examples(schema: &Schema, method: &Method) -> Vec<(Value, Answer)> {
    let with_seed = |seed| {
        let fault = method.error.filter(|_| !method.oneway).map(|ty| example(schema, ty, seed));
        let answers = [Ok(example(schema, method.result, seed))].into_iter().chain(fault.map(Err));
        answers.map(move |answer| (example(schema, method.params, seed), answer))
    };
    (0..SEEDS).flat_map(with_seed).collect()
}

/// The first place where two values differ, with what leads up to it.
fn difference(direct: impl std::fmt::Debug, typed: impl std::fmt::Debug) -> String {
    let (direct, typed) = (format!("{direct:?}"), format!("{typed:?}"));
    let same = direct.chars().zip(typed.chars()).take_while(|(one, other)| one == other).count();
    let near = |text: &str| String::from_iter(text.chars().skip(same.saturating_sub(80)).take(400));
    format!("\n  direct: {}\n  typed:  {}", near(&direct), near(&typed))
}

#[tokio::test]
async fn every_operation_passes_through_the_generated_types_unchanged() {
    let services = crate::vendor::import().unwrap().services;
    assert_eq!(services.len(), PROXIES.len());
    let (mut passed, mut failures) = (0, Vec::new());
    for (schema, proxy) in services.into_iter().map(Arc::new).zip(PROXIES) {
        let script = Arc::new(Script::default());
        let server = scripted(&schema, Arc::clone(&script));
        let [direct, proxied] = [server.clone(), transport(proxy(server))]
            .map(|transport| Client::new(transport).with_schema(Arc::clone(&schema)));
        'methods: for method in &schema.methods {
            for values in examples(&schema, method) {
                let expected = call(&direct, &script, method, values.clone()).await;
                let found = call(&proxied, &script, method, values).await;
                if expected.is_err() || found != expected {
                    failures.push(format!("{}: {}", method.name, difference(expected, found)));
                    continue 'methods;
                }
            }
            passed += 1;
        }
    }
    println!("{passed} operations passed, {} failed", failures.len());
    assert!(passed > 0 && failures.is_empty(), "{}", failures.join("\n"));
}
