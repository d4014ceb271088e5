//! What serde's own buffer, behind `flatten` and most tagged enums, cannot hold.

use std::collections::BTreeMap;

use farcall::codec::{Abilities, Codec};
use farcall::{Builtin, Outcome, Stub};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Wide { number: u128 },
    Keyed { map: BTreeMap<u8, u8> },
}

#[farcall::service]
trait Buffer {
    async fn echo(&self, value: Tagged) -> Tagged {
        value
    }
}

impl Buffer for () {}

/// Expects `sent` to come back, or from the codecs that `refuses` names an error before the handler.
async fn check(sent: Tagged, refuses: fn(Abilities) -> bool) {
    for codec in Builtin::ALL.iter().filter(|codec| codec.envelope().abilities().names) {
        let reply = BufferClient::local(()).with_codec(*codec).echo(sent.clone()).await;
        let expected = if refuses(codec.envelope().abilities()) {
            Err(Outcome::NotRun)
        } else {
            Ok(sent.clone())
        };
        assert_eq!(reply.map_err(|error| error.outcome()), expected, "{codec:?}");
    }
}

#[tokio::test]
async fn wide_integers_are_refused() {
    check(Tagged::Wide { number: 1 }, |_| true).await;
    check(Tagged::Wide { number: u128::MAX }, |_| true).await;
}

#[tokio::test]
async fn keys_that_became_text_are_refused() {
    check(Tagged::Keyed { map: [(1, 2)].into() }, |abilities| !abilities.any_keys).await;
}
