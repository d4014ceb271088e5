//! A client and a server built from different versions of a service.

use std::fmt::Debug;
use std::sync::Arc;

use farcall::codec::{Bincode, Codec};
use farcall::{Builtin, Code, Error, Mount, Outcome, Stub};

use crate::support::{Runs, Wire};

/// One version of a service. Its `show` says what arrived, and its `sample` returns the value given.
macro_rules! version {
    ($module:ident: $keyword:ident $body:tt = $sample:expr) => {
        mod $module {
            #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
            pub(super) $keyword Item $body

            pub(super) fn sample() -> Item {
                $sample
            }

            #[farcall::service]
            pub(super) trait Store {
                async fn show(&self, item: Item) -> String;
                async fn sample(&self) -> Item;
            }

            impl Store for super::Runs {
                async fn show(&self, item: Item) -> String {
                    self.count();
                    format!("{item:?}")
                }

                async fn sample(&self) -> Item {
                    self.count();
                    sample()
                }
            }
        }
    };
}

version!(base: struct { low: u32, high: u32 } = Item { low: 1, high: 2 });
version!(swapped: struct { high: u32, low: u32 } = Item { high: 2, low: 1 });
version!(optional: struct { low: u32, mid: Option<u32>, high: u32 } = Item { low: 1, mid: Some(9), high: 2 });
version!(required: struct { low: u32, mid: u32, high: u32 } = Item { low: 1, mid: 9, high: 2 });
version!(widened: struct { low: i64, high: u64 } = Item { low: 1, high: 1 << 40 });
version!(retyped: struct { low: u32, high: Vec<(u8, u8)> } = Item { low: 1, high: vec![(2, 3)] });
version!(renamed: struct { low: u32, top: u32 } = Item { low: 1, top: 2 });
version!(aliased: struct { low: u32, #[serde(alias = "high")] top: u32 } = Item { low: 1, top: 2 });
version!(states: enum { Paid(u32), Refunded(u32) } = Item::Paid(5));
version!(reordered: enum { Refunded(u32), Paid(u32) } = Item::Paid(5));
version!(extended: enum { Lost(u32), Paid(u32), Refunded(u32) } = Item::Lost(5));

/// What a codec with names makes of a call.
#[derive(Clone, Copy)]
enum Expect {
    Gives(&'static str),
    /// The arguments are refused, with this word in the message.
    Refused(&'static str),
    /// The handler runs and its result is refused, with this word in the message.
    Unread(&'static str),
}
use Expect::{Gives, Refused, Unread};

async fn check<S: Stub<Codec = Builtin>, T: Debug, M: Into<Mount>>(
    server: fn(Runs) -> M,
    call: impl AsyncFn(&S) -> Result<T, Error>,
    expect: Expect,
) {
    check_in(|_| true, server, call, expect).await;
}

/// Makes the call with no codec named, and in each codec that `is_covered` accepts.
async fn check_in<S: Stub<Codec = Builtin>, T: Debug, M: Into<Mount>>(
    is_covered: fn(Builtin) -> bool,
    server: fn(Runs) -> M,
    call: impl AsyncFn(&S) -> Result<T, Error>,
    expect: Expect,
) {
    let runs = Runs::default();
    let auto: S = Wire::to(server(runs.clone())).client();
    let codecs = Builtin::ALL.iter().copied().filter(|codec| is_covered(*codec));
    for codec in codecs.map(Some).chain([None]) {
        let named = codec.map(|codec| auto.with_codec(codec));
        let reply = call(named.as_ref().unwrap_or(&auto)).await;
        let (code, outcome, word) = match expect {
            _ if codec == Some(Builtin::Bincode) => (Code::Incompatible, Outcome::NotRun, "Store."),
            Refused(word) => (Code::InvalidArgument, Outcome::NotRun, word),
            Unread(word) => (Code::InvalidReply, Outcome::Ran, word),
            Gives(value) => {
                let reply = reply.unwrap_or_else(|error| panic!("{codec:?}: {error}"));
                assert_eq!(format!("{reply:?}").trim_matches('"'), value, "{codec:?}");
                assert_eq!(runs.take(), 1, "{codec:?}");
                continue;
            }
        };
        let error = reply.expect_err(&format!("{codec:?}"));
        assert_eq!((error.code(), error.outcome()), (code, outcome), "{codec:?}: {error}");
        assert!(error.message().contains(word), "{codec:?}: {error}");
        assert_eq!(runs.take(), usize::from(outcome == Outcome::Ran), "{codec:?}");
    }
}

/// A value of the first version goes to the second: as an argument, and as a result.
macro_rules! crossings {
    ($($test:ident: $from:ident -> $to:ident, $expect:expr;)*) => {$(
        #[tokio::test]
        async fn $test() {
            let show = async |store: &$from::StoreClient| store.show($from::sample()).await;
            check($to::StoreServer::new, show, $expect).await;
            let of_result = if let Refused(word) = $expect { Unread(word) } else { $expect };
            let sample = async |store: &$to::StoreClient| store.sample().await;
            check($from::StoreServer::new, sample, of_result).await;
        }
    )*};
}

crossings! {
    fields_swapped: base -> swapped, Gives("Item { high: 2, low: 1 }");
    optional_field_added: base -> optional, Gives("Item { low: 1, mid: None, high: 2 }");
    required_field_added: base -> required, Refused("`mid`");
    field_removed: required -> base, Gives("Item { low: 1, high: 2 }");
    integers_widened: base -> widened, Gives("Item { low: 1, high: 2 }");
    integer_narrowed: widened -> base, Refused("high`");
    field_retyped: base -> retyped, Refused("high");
    field_retyped_back: retyped -> base, Refused("high");
    field_renamed: base -> renamed, Refused("`top`");
    field_renamed_with_an_alias: base -> aliased, Gives("Item { low: 1, top: 2 }");
    variants_reordered: states -> reordered, Gives("Paid(5)");
    variant_added: states -> extended, Gives("Paid(5)");
    variant_unknown: extended -> states, Refused("Lost");
}

/// One version of a method, which says what arrived.
macro_rules! parameters {
    ($module:ident: $($name:ident: $ty:ty),*) => {
        mod $module {
            #[farcall::service]
            pub(super) trait Store {
                async fn pay(&self, $($name: $ty),*) -> String;
            }

            impl Store for super::Runs {
                async fn pay(&self, $($name: $ty),*) -> String {
                    self.count();
                    [$(format!("{}={:?}", stringify!($name), $name)),*].join(" ")
                }
            }
        }
    };
}

parameters!(two: from: u32, to: u32);
parameters!(turned: to: u32, from: u32);
parameters!(with_optional: from: u32, to: u32, fee: Option<u32>);
parameters!(with_required: from: u32, to: u32, fee: u32);

#[tokio::test]
async fn parameters_added() {
    let old = async |store: &two::StoreClient| store.pay(1, 2).await;
    check(with_optional::StoreServer::new, old, Gives("from=1 to=2 fee=None")).await;
    check(with_required::StoreServer::new, old, Refused("`fee`")).await;
}

#[tokio::test]
async fn a_surplus_argument_is_refused_if_it_has_a_value() {
    let pay = |fee| async move |store: &with_optional::StoreClient| store.pay(1, 2, fee).await;
    check(two::StoreServer::new, pay(None), Gives("from=1 to=2")).await;
    check(two::StoreServer::new, pay(Some(3)), Refused("parameter")).await;
}

#[tokio::test]
async fn parameters_swapped() {
    // XML-RPC has no names for parameters, so there their order is part of the contract.
    let names_them = |codec: Builtin| codec.envelope().name() != "xmlrpc";
    let old = async |store: &two::StoreClient| store.pay(1, 2).await;
    check_in(names_them, turned::StoreServer::new, old, Gives("to=2 from=1")).await;
}

#[tokio::test]
async fn bincode_named_outright_names_the_method_and_the_type() {
    let store: base::StoreClient = Wire::to(swapped::StoreServer::new(Runs::default())).client();
    let error = store.with_codec(Builtin::Bincode).show(base::sample()).await.unwrap_err();
    assert_eq!(
        error.message(),
        "Store.show is not served in bincode: \
         the caller's types differ from the server's `show(item: Item) -> String`"
    );
}

#[tokio::test]
async fn a_client_keeps_to_bincode_for_a_server_without_the_fallback() {
    let wire = Wire::to(
        swapped::StoreServer::without_codecs(Arc::new(Runs::default())).with_codec::<Bincode>(),
    );
    let store: base::StoreClient = wire.client();
    assert_eq!(store.sample().await.unwrap_err().code(), Code::Incompatible);
    wire.deploy(
        base::StoreServer::without_codecs(Arc::new(Runs::default())).with_codec::<Bincode>(),
    );
    assert_eq!(store.sample().await.unwrap(), base::sample());
}

#[tokio::test]
async fn a_client_follows_its_server_from_version_to_version() {
    let runs = Runs::default();
    let wire = Wire::to(base::StoreServer::new(runs.clone()));
    let store: base::StoreClient = wire.client();
    let call = async || {
        assert_eq!(store.sample().await.unwrap(), base::sample());
        assert_eq!(runs.take(), 1);
        wire.take_codecs()
    };
    assert_eq!(call().await, ["bincode"]);

    wire.deploy(swapped::StoreServer::new(runs.clone()));
    assert_eq!(call().await, ["bincode", "msgpack"]);
    assert_eq!(call().await, ["msgpack"]);

    wire.deploy(base::StoreServer::new(runs.clone()));
    for _ in 1..1000 {
        assert_eq!(call().await, ["msgpack"]);
    }
    assert_eq!(call().await, ["bincode"]);
}
