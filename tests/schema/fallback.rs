//! When MessagePack stands in for bincode between ends of one version.

use farcall::codec::Codec;
use farcall::{Builtin, CallError, Code, Error, Outcome, Router, Stream, Stub, Transport};
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};

use crate::support::{Runs, Wire};

/// Written by position without its note, its `bin` would be read as the note.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Line {
    sku: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(default)]
    bin: Option<String>,
}

fn line(has_note: bool) -> Line {
    Line { sku: "B-2".into(), note: has_note.then(|| "fragile".into()), bin: Some("K9".into()) }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Event {
    Opened { id: u32 },
}

#[farcall::service]
trait Depot {
    async fn echo(&self, line: Line) -> Line;
    async fn make(&self, has_note: bool) -> Line;
    async fn refuse(&self, has_note: bool) -> Result<(), Line>;
    async fn list(&self) -> Stream<Line>;
    async fn relay(&self, lines: Stream<Line>) -> Stream<Line>;
    async fn event(&self, event: Event) -> Event;
    async fn forward(&self) -> Result<(), Error>;
    #[farcall(oneway)]
    async fn note(&self, id: u32);
}

impl Depot for Runs {
    async fn echo(&self, line: Line) -> Line {
        self.count();
        line
    }

    async fn make(&self, has_note: bool) -> Line {
        self.count();
        line(has_note)
    }

    async fn refuse(&self, has_note: bool) -> Result<(), Line> {
        self.count();
        Err(line(has_note))
    }

    async fn list(&self) -> Stream<Line> {
        self.count();
        Stream::iter([true, false, true].map(line))
    }

    async fn relay(&self, lines: Stream<Line>) -> Stream<Line> {
        lines
    }

    async fn event(&self, event: Event) -> Event {
        self.count();
        event
    }

    async fn forward(&self) -> Result<(), Error> {
        self.count();
        Err(Error::not_run(Code::Incompatible, "refused further down"))
    }

    async fn note(&self, _: u32) {
        self.count();
    }
}

fn depot() -> (DepotClient, Wire, Runs) {
    let runs = Runs::default();
    let wire = Wire::to(DepotServer::new(runs.clone()));
    (wire.client(), wire, runs)
}

#[tokio::test]
async fn an_argument_that_skips_a_field_goes_by_name() {
    let (depot, wire, runs) = depot();
    for (has_note, codec) in [(true, "bincode"), (false, "msgpack"), (true, "bincode")] {
        assert_eq!(depot.echo(line(has_note)).await.unwrap(), line(has_note));
        assert_eq!((wire.take_codecs(), runs.take()), (vec![codec], 1));
    }
}

#[tokio::test]
async fn a_skipped_field_survives_every_codec_with_names() {
    let (depot, ..) = depot();
    for codec in Builtin::ALL.iter().filter(|codec| codec.envelope().abilities().names) {
        assert_eq!(depot.with_codec(*codec).echo(line(false)).await.unwrap(), line(false));
    }
}

#[tokio::test]
async fn a_reply_that_does_not_fit_is_encoded_again_and_never_run_again() {
    let (depot, wire, runs) = depot();
    assert_eq!(depot.make(false).await.unwrap(), line(false));
    assert_eq!(depot.refuse(false).await.unwrap_err().service(), Some(&line(false)));
    let lines: Vec<_> = depot.list().await.unwrap().try_collect().await.unwrap();
    assert_eq!(lines, [true, false, true].map(line));
    assert_eq!((wire.take_codecs(), runs.take()), (vec!["bincode"; 3], 3));
}

#[tokio::test]
async fn bincode_named_outright_refuses_what_does_not_fit() {
    let (depot, wire, runs) = depot();
    let depot = depot.with_codec(Builtin::Bincode);
    let error = depot.echo(line(false)).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (Code::Unencodable, Outcome::NotRun));
    assert!(error.message().contains("Depot.echo at `line.note`: `Line` skips"), "{error}");
    assert!(wire.take_codecs().is_empty());

    let Err(CallError::Call(own_error)) = depot.refuse(false).await else { panic!() };
    let mut lines = depot.list().await.unwrap();
    assert_eq!(lines.next().await.unwrap().unwrap(), line(true));
    let item_error = lines.next().await.unwrap().unwrap_err();
    for error in [depot.make(false).await.unwrap_err(), own_error, item_error] {
        assert_eq!((error.code(), error.outcome()), (Code::Incompatible, Outcome::Ran));
        assert!(error.message().contains("Depot.") && error.message().contains("Line"), "{error}");
    }
    assert_eq!(runs.take(), 3);
}

#[tokio::test]
async fn a_tagged_enum_works_or_is_refused_before_it_is_sent() {
    let ((depot, wire, runs), event) = (depot(), Event::Opened { id: 7 });
    assert_eq!(depot.event(event.clone()).await.unwrap(), event);
    assert_eq!((wire.take_codecs(), runs.take()), (vec!["msgpack"], 1));

    let error = depot.with_codec(Builtin::Bincode).event(event).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (Code::Incompatible, Outcome::NotRun));
    assert_eq!(
        error.message(),
        "bincode cannot carry Depot.event: `Event` needs a format that describes its values"
    );
    assert!(wire.take_codecs().is_empty());
}

#[tokio::test]
async fn calls_that_could_not_hear_a_refusal_start_by_name() {
    let (depot, wire, _) = depot();
    depot.note(1).await.unwrap();
    let relayed = depot.relay(Stream::iter([true, false].map(line))).await.unwrap();
    assert_eq!(relayed.try_collect::<Vec<_>>().await.unwrap(), [true, false].map(line));
    assert_eq!(depot.as_client().call::<Line>("Depot.make", (true,)).await.unwrap(), line(true));
    assert_eq!(wire.take_codecs(), ["msgpack"; 3]);
}

#[tokio::test]
async fn a_refusal_that_a_handler_passes_on_is_not_taken_for_ours() {
    let (depot, wire, runs) = depot();
    assert_eq!(depot.forward().await.unwrap_err().outcome(), Outcome::Ran);
    assert_eq!((wire.take_codecs(), runs.take()), (vec!["bincode"], 1));
}

#[tokio::test]
async fn a_server_with_one_of_the_two_codecs_is_still_reached() {
    for codec in ["bincode", "msgpack"] {
        let runs = Runs::default();
        let router = Router::builder().service(DepotServer::new(runs.clone())).only_codecs([codec]);
        let depot: DepotClient = Stub::over(Transport::local(router.build().unwrap()));
        assert_eq!(depot.make(true).await.unwrap(), line(true));
        // A call that is refused in both must not turn the next away from the one that works.
        let _ = depot.echo(line(false)).await;
        assert_eq!(depot.echo(line(true)).await.unwrap(), line(true));
    }
}
