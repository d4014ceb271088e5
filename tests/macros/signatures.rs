//! Every form of parameter and return type, through an in-process client.

use std::path::Path;
use std::sync::Mutex;

use farcall::{CallError, Code, Context, Error, Outcome, Stream, Stub};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Point {
    x: i32,
    y: i32,
}

/// Not a `Result`, whatever its name suggests.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct SearchResult {
    hits: u32,
}

/// Has serde and nothing else that an error usually has.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Refusal {
    TooBig { limit: u8 },
}

type Outcomes<T> = Result<T, Refusal>;
type Failing = farcall::Error;

/// Draws things.
///
/// Twice.
#[farcall::service(namespace = "urn:canvas")]
trait Canvas {
    async fn nothing(&self);
    /// Joins its arguments.
    async fn borrowed(
        &self,
        text: &str,
        numbers: &[u16],
        point: &Point,
        bytes: &[u8],
        path: &Path,
    ) -> String;
    async fn nested(&self, text: Option<&str>, point: Option<&Point>, words: &[&str]) -> String;
    #[expect(clippy::too_many_arguments)]
    async fn many(
        &self,
        a: u8,
        b: u8,
        c: u8,
        d: u8,
        e: u8,
        f: u8,
        g: u8,
        h: u8,
        i: u8,
        j: u8,
        k: u8,
        l: u8,
        m: u8,
        n: u8,
        o: u8,
        p: u8,
        q: u8,
        r: u8,
    ) -> Vec<u8>;
    async fn search(&self) -> SearchResult;
    async fn aliased(&self, size: u8) -> Outcomes<u8>;
    async fn parse(&self, text: String) -> Result<i32, Failing>;
    async fn either(&self, text: String) -> Result<u8, CallError<Refusal>>;
    async fn who(&self, before: u8, cx: &Context, after: u8) -> String;
    async fn r#type(&self, r#ref: u8, service: u8, incoming: u8) -> u8;
    async fn sums(&self, start: i32, numbers: Stream<i32>) -> Stream<i32>;
    async fn provided(&self, number: u8) -> u8 {
        number + 1
    }
    #[cfg(false)]
    async fn absent(&self, unknown: NoSuchType);
    #[cfg(true)]
    async fn present(&self) -> bool;
}

struct Painter;

impl Canvas for Painter {
    async fn nothing(&self) {}

    async fn borrowed(
        &self,
        text: &str,
        numbers: &[u16],
        point: &Point,
        bytes: &[u8],
        path: &Path,
    ) -> String {
        format!("{text} {numbers:?} {} {bytes:?} {}", point.y, path.display())
    }

    async fn nested(&self, text: Option<&str>, point: Option<&Point>, words: &[&str]) -> String {
        format!("{text:?} {:?} {words:?}", point.map(|point| point.x))
    }

    async fn many(
        &self,
        a: u8,
        b: u8,
        c: u8,
        d: u8,
        e: u8,
        f: u8,
        g: u8,
        h: u8,
        i: u8,
        j: u8,
        k: u8,
        l: u8,
        m: u8,
        n: u8,
        o: u8,
        p: u8,
        q: u8,
        r: u8,
    ) -> Vec<u8> {
        vec![a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r]
    }

    async fn search(&self) -> SearchResult {
        SearchResult { hits: 3 }
    }

    async fn aliased(&self, size: u8) -> Outcomes<u8> {
        if size > 9 { Err(Refusal::TooBig { limit: 9 }) } else { Ok(size) }
    }

    async fn parse(&self, text: String) -> Result<i32, Error> {
        if text.is_empty() {
            return Err(Error::new(Code::NotFound, "no text"));
        }
        Ok(text.parse()?)
    }

    async fn either(&self, text: String) -> Result<u8, CallError<Refusal>> {
        self.aliased(text.parse()?).await.map_err(CallError::Service)
    }

    async fn who(&self, before: u8, cx: &Context, after: u8) -> String {
        cx.set_reply_metadata("seen", "yes").unwrap();
        format!("{before} {} {after}", cx.metadata().get("user").unwrap_or("nobody"))
    }

    async fn r#type(&self, r#ref: u8, service: u8, incoming: u8) -> u8 {
        r#ref + service + incoming
    }

    async fn sums(&self, mut sum: i32, numbers: Stream<i32>) -> Stream<i32> {
        Stream::new(futures_util::TryStreamExt::map_ok(numbers, move |number| {
            sum += number;
            sum
        }))
    }

    async fn present(&self) -> bool {
        true
    }
}

/// A second service in the module, with names that the client has a use for too.
#[farcall::service(name = "supervisor", rename_all = "camelCase")]
trait Switch {
    async fn connect(&self, line_number: u8) -> u8;
    async fn local(&self) -> u8;
    #[farcall(name = "system.listMethods")]
    async fn with_timeout(&self, #[farcall(name = "ms")] milliseconds: u8) -> u8;
    #[farcall(oneway)]
    async fn note(&self, line: &str);
}

#[derive(Default)]
struct Board(Mutex<Vec<String>>);

impl Switch for Board {
    async fn connect(&self, line_number: u8) -> u8 {
        line_number
    }

    async fn local(&self) -> u8 {
        1
    }

    async fn with_timeout(&self, milliseconds: u8) -> u8 {
        milliseconds
    }

    async fn note(&self, line: &str) {
        self.0.lock().unwrap().push(line.to_owned());
    }
}

#[tokio::test]
async fn parameters_may_be_owned_or_borrowed() {
    let canvas = CanvasClient::local(Painter);
    let point = Point { x: 1, y: 2 };
    canvas.nothing().await.unwrap();
    let joined = canvas.borrowed("a\"b", &[3, 4], &point, b"\x05", Path::new("p/q")).await.unwrap();
    assert_eq!(joined, "a\"b [3, 4] 2 [5] p/q");
    let json = canvas.with_codec(farcall::Builtin::Json);
    let joined = json.nested(Some("\n"), Some(&point), &["a", "b"]).await.unwrap();
    assert_eq!(joined, r#"Some("\n") Some(1) ["a", "b"]"#);
    assert_eq!(canvas.nested(None, None, &[]).await.unwrap(), "None None []");
    let many = canvas.many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18);
    assert_eq!(many.await.unwrap(), (1..=18).collect::<Vec<u8>>());
    assert_eq!(canvas.r#type(1, 2, 3).await.unwrap(), 6);
    assert_eq!(canvas.provided(1).await.unwrap(), 2);
    assert!(canvas.present().await.unwrap());
}

#[tokio::test]
async fn results_are_told_by_type_not_by_name() {
    let canvas = CanvasClient::local(Painter);
    let found: Result<SearchResult, Error> = canvas.search().await;
    assert_eq!(found.unwrap(), SearchResult { hits: 3 });
    assert_eq!(canvas.aliased(9).await.unwrap(), 9);
    let refused: CallError<Refusal> = canvas.aliased(10).await.unwrap_err();
    assert_eq!(refused.service(), Some(&Refusal::TooBig { limit: 9 }));
}

#[tokio::test]
async fn handlers_fail_with_a_code_or_keep_their_cause() {
    let canvas = CanvasClient::local(Painter);
    let coded: Error = canvas.parse(String::new()).await.unwrap_err();
    assert_eq!(
        (coded.code(), coded.message(), coded.outcome()),
        (Code::NotFound, "no text", Outcome::Ran)
    );
    assert_eq!(coded.side(), farcall::Side::Remote);
    let hidden = canvas.parse("x".into()).await.unwrap_err();
    assert_eq!((hidden.code(), hidden.message()), (Code::Internal, "internal error"));
    assert!(!format!("{hidden:?}").contains("InvalidDigit"));

    assert!(canvas.either("10".into()).await.unwrap_err().service().is_some());
    assert_eq!(canvas.either("x".into()).await.unwrap_err().code(), Code::Internal);
}

#[tokio::test]
async fn errors_pass_into_anyhow_and_boxes() {
    async fn with_anyhow(canvas: &CanvasClient) -> anyhow::Result<u8> {
        canvas.nothing().await?;
        Ok(canvas.aliased(10).await?)
    }
    async fn with_box(canvas: &CanvasClient) -> Result<i32, Box<dyn std::error::Error>> {
        canvas.aliased(1).await?;
        Ok(canvas.parse(String::new()).await?)
    }
    let canvas = CanvasClient::local(Painter);
    let error = with_anyhow(&canvas).await.unwrap_err();
    assert_eq!(error.to_string(), r#"remote application: {"TooBig":{"limit":9}}"#);
    let error = with_box(&canvas).await.unwrap_err();
    assert_eq!(error.downcast_ref::<farcall::ErrorDetails>().unwrap().code(), Code::NotFound);
}

#[tokio::test]
async fn the_context_is_not_an_argument() {
    let canvas = CanvasClient::local(Painter);
    let reply = canvas.who(1, 2).metadata("user", "ada").with_reply().await.unwrap();
    assert_eq!((&*reply.value, reply.metadata.get("seen")), ("1 ada 2", Some("yes")));
    let refused = canvas.who(1, 2).metadata("user", "a\r\nb").await.unwrap_err();
    assert_eq!((refused.code(), refused.outcome()), (Code::InvalidArgument, Outcome::NotRun));
}

#[tokio::test]
async fn a_call_with_owned_arguments_can_be_spawned() {
    let call = CanvasClient::local(Painter).sums(10, Stream::iter([1, 2, 3]));
    let sums = tokio::spawn(call).await.unwrap().unwrap();
    assert_eq!(sums.into_vec().await.unwrap(), [11, 13, 16]);
}

#[tokio::test]
async fn methods_keep_names_that_the_client_also_uses() {
    let board = std::sync::Arc::new(Board::default());
    let switch = <SwitchClient as Stub>::local(SwitchServer::from_arc(board.clone()));
    assert_eq!(switch.connect(4).await.unwrap(), 4);
    assert_eq!(switch.local().await.unwrap(), 1);
    assert_eq!(switch.with_timeout(7).await.unwrap(), 7);
    switch.note("on").await.unwrap();
    assert_eq!(*board.0.lock().unwrap(), ["on"]);
}

#[test]
fn the_schema_has_wire_names_and_documentation() {
    let canvas = CanvasServer::schema();
    assert_eq!((&*canvas.doc, &*canvas.xml.namespace), ("Draws things.\n\nTwice.", "urn:canvas"));
    assert_eq!(canvas.method("borrowed").unwrap().doc, "Joins its arguments.");
    assert!(canvas.method("absent").is_none() && canvas.method("type").is_some());

    let switch = SwitchServer::schema();
    let names: Vec<_> = switch.methods.iter().map(|method| &*method.full_name).collect();
    assert_eq!(
        names,
        ["supervisor.connect", "supervisor.local", "system.listMethods", "supervisor.note"]
    );
    let first_param = |index: usize| &*switch.params(&switch.methods[index]).unwrap()[0].name;
    assert_eq!((first_param(0), first_param(2)), ("lineNumber", "ms"));
}

#[test]
fn clients_are_shareable_and_errors_small() {
    fn shareable<T: Clone + Send + Sync + std::fmt::Debug>() {}
    shareable::<CanvasClient>();
    assert_eq!(size_of::<Error>(), size_of::<usize>());
}

/// The output must not lean on names that the user's module may have changed.
#[expect(dead_code, non_camel_case_types)]
mod hygiene {
    struct Result;
    struct Option;
    struct Ok;
    struct Vec;
    struct Send;
    struct usize;

    #[derive(serde::Serialize, serde::Deserialize)]
    pub(super) struct T;

    #[derive(serde::Serialize, serde::Deserialize)]
    pub(super) struct C;

    #[farcall::service]
    pub(super) trait Shadowed {
        async fn swap(&self, schema: &[T], method: &str) -> C;
    }

    #[farcall::service]
    trait Empty {}
}
