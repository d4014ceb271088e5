//! Generated values through every codec.

use std::fmt::Debug;

use farcall::codec::Codec;
use farcall::{Builtin, Call, CallError, Stub};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::shapes::{self, EchoClient, EchoServer, Mirror};

const CASES: u32 = 64;

/// A client that names no codec, and one for each codec that can be named for `method`.
fn clients(method: &str) -> Vec<(&'static str, EchoClient)> {
    let is_proved = EchoServer::schema().method(method).unwrap().fingerprint.is_ok();
    // bincode named outright refuses a value that skips a field.
    let is_safe = is_proved && method != "scalars";
    let auto = EchoClient::local(Mirror);
    let codecs = Builtin::ALL.iter().filter(|codec| is_safe || codec.envelope().abilities().names);
    let named = codecs.map(|codec| (codec.envelope().name(), auto.with_codec(*codec)));
    named.chain([("auto", auto.clone())]).collect()
}

/// Values are compared by `Debug`, which tells `-0.0` from `0.0`, and one offset from another.
fn check<T: Debug + Clone>(
    method: &str,
    values: impl Strategy<Value = T>,
    echo: fn(&EchoClient, T) -> Call<'static, T>,
) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let failures = clients(method).into_iter().filter_map(|(codec, client)| {
        let verdict = shapes::runner(CASES).run(&values, |sent| {
            let received = runtime.block_on(echo(&client, sent.clone()));
            let received = received.map_err(|error| TestCaseError::fail(error.to_string()))?;
            prop_assert_eq!(format!("{received:?}"), format!("{sent:?}"));
            Ok(())
        });
        verdict.err().map(|failure| format!("{codec}: {failure}\n"))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}

macro_rules! round_trips {
    ($($method:ident: $values:expr,)*) => {$(
        #[test]
        fn $method() {
            check(stringify!($method), $values, EchoClient::$method);
        }
    )*};
}

round_trips! {
    scalars: shapes::scalars(),
    lists: shapes::lists(),
    maps: shapes::maps(),
    enums: vec(shapes::shape(), 0..4),
    tagged: shapes::tagged(),
    well_known: shapes::well_known(),
    decimal: shapes::decimal(),
    tree: shapes::tree(),
    dynamic: shapes::dynamic(),
    optional_list: shapes::optional_list(),
}

#[tokio::test]
async fn typed_errors() {
    for (codec, client) in clients("fail") {
        for sent in shapes::examples(shapes::shape(), CASES) {
            match client.fail(sent.clone()).await {
                Err(CallError::Service(received)) => assert_eq!(received, sent, "{codec}"),
                other => panic!("{codec}: {sent:?} came back as {other:?}"),
            }
        }
    }
}

#[test]
fn only_types_that_hide_their_shape_need_the_fallback() {
    let methods = EchoServer::schema().methods.iter();
    let unproved: Vec<_> = methods.filter(|m| m.fingerprint.is_err()).map(|m| &m.name).collect();
    assert_eq!(unproved, ["tagged", "decimal", "dynamic"]);
}
