//! Spans as `tracing-opentelemetry` exports them.

use farcall::telemetry::Spans;
use farcall::{Context, Error, Server, Stub};
use opentelemetry::trace::{SpanKind, Status, TracerProvider};
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider, SpanData};
use tracing::subscriber::DefaultGuard;
use tracing::{Instrument, Span, info_span};
use tracing_subscriber::layer::SubscriberExt;

use crate::rig::{DeskClient, SCHEMES, connect, local, post, serve, subscribe};

#[farcall::service]
trait Front {
    async fn relay(&self, cx: &Context, how: String) -> Result<i32, Error>;
}

struct Relay(DeskClient);

impl Front for Relay {
    async fn relay(&self, cx: &Context, how: String) -> Result<i32, Error> {
        let traced = self.0.with_layer(Spans::client()).add(2, 3);
        match &*how {
            "directly" => traced.await,
            "in a span" => traced.context(cx).instrument(info_span!("step")).await,
            "on a task" => tokio::spawn(traced.context(cx)).await?,
            _ => self.0.add(2, 3).context(cx).await,
        }
    }
}

struct Exported {
    exporter: InMemorySpanExporter,
    _default: DefaultGuard,
}

impl Exported {
    fn new() -> Self {
        let exporter = InMemorySpanExporter::default();
        let provider = SdkTracerProvider::builder().with_simple_exporter(exporter.clone()).build();
        let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("test"));
        let subscriber = tracing_subscriber::registry().with(layer);
        Self { exporter, _default: subscribe(subscriber) }
    }

    /// The spans that have ended since the last time, in the order of their ends.
    fn take(&self) -> Vec<SpanData> {
        let spans = self.exporter.get_finished_spans().unwrap();
        self.exporter.reset();
        spans
    }
}

fn attribute(span: &SpanData, name: &str) -> Option<String> {
    let mut values = span.attributes.iter().filter(|pair| pair.key.as_str() == name);
    values.next_back().map(|pair| pair.value.to_string())
}

/// The names, if each span is a child of the next.
#[track_caller]
fn ancestry(spans: &[SpanData]) -> Vec<String> {
    for [child, parent] in spans.array_windows() {
        assert_eq!(child.span_context.trace_id(), parent.span_context.trace_id());
        assert_eq!(child.parent_span_id, parent.span_context.span_id());
    }
    spans.iter().map(|span| format!("{:?} {}", span.span_kind, span.name)).collect()
}

#[tokio::test]
async fn spans_follow_the_conventions_and_join_up() {
    let exported = Exported::new();
    let (address, _bench) = serve(Server::new().layer(Spans::server())).await;
    for scheme in SCHEMES {
        let desk = connect(scheme, address).await.with_layer(Spans::client());
        desk.halve(2).instrument(info_span!("job")).await.unwrap();
        let spans = exported.take();
        assert_eq!(ancestry(&spans), ["Server Desk/halve", "Client Desk/halve", "Internal job"]);
        assert_eq!(attribute(&spans[0], "network.peer.address").unwrap(), "127.0.0.1");
        for span in &spans[..2] {
            let names = ["rpc.system.name", "rpc.method", "rpc.status_code"];
            assert_eq!(names.map(|n| attribute(span, n).unwrap()), ["farcall", "Desk/halve", "ok"]);
            assert_eq!((attribute(span, "error.type"), &span.status), (None, &Status::Unset));
        }

        desk.halve(3).await.unwrap_err();
        let spans = exported.take();
        assert_eq!(ancestry(&spans), ["Server Desk/halve", "Client Desk/halve"]);
        for span in spans {
            assert_eq!(attribute(&span, "error.type").unwrap(), "application");
            assert_eq!(span.status, Status::error(""));
        }
    }
}

#[tokio::test]
async fn a_trace_goes_on_to_the_calls_that_a_handler_makes() {
    let exported = Exported::new();
    let (back, _bench) = serve(Server::new().layer(Spans::server())).await;
    let relay = FrontServer::new(Relay(connect("tcp", back).await));
    let (front, _bench) = serve(Server::new().layer(Spans::server()).service(relay)).await;
    let front = FrontClient::from_client(connect("http", front).await.as_client());
    for (how, between) in [
        ("directly", &["Client Desk/add"][..]),
        ("in a span", &["Client Desk/add", "Internal step"]),
        ("on a task", &["Client Desk/add"]),
        ("without the layer", &[]),
    ] {
        front.with_layer(Spans::client()).relay(how.into()).await.unwrap();
        let expected =
            [&["Server Desk/add"], between, &["Server Front/relay", "Client Front/relay"]];
        assert_eq!(ancestry(&exported.take()), expected.concat(), "{how}");
    }
}

#[tokio::test]
async fn a_foreign_trace_is_continued_and_a_malformed_one_is_not() {
    let exported = Exported::new();
    let (address, _bench) = serve(Server::new().layer(Spans::server())).await;
    let (trace, parent) = ("0123456789abcdef0123456789abcdef", "00000000000000a1");
    let headers = format!("traceparent: 00-{trace}-{parent}-01\r\ntracestate: a=b\r\n");
    let reply = post(address, "/Desk/header", &headers, r#"{"name":"tracestate"}"#).await;
    assert!(reply.ends_with("\"a=b\""), "{reply}");
    let [span] = &exported.take()[..] else { panic!("there is one span") };
    assert_eq!(span.span_context.trace_id().to_string(), trace);
    assert_eq!(span.parent_span_id.to_string(), parent);

    post(address, "/Desk/whoami", "traceparent: 00-nonsense\r\n", "{}").await;
    assert_eq!(exported.take()[0].parent_span_id, opentelemetry::SpanId::INVALID);
}

#[tokio::test]
async fn a_span_lasts_as_long_as_its_stream() {
    let exported = Exported::new();
    let (desk, bench) = local(Server::new().layer(Spans::server()));
    let desk = desk.with_layer(Spans::client());
    for code in ["ok", "aborted", "cancelled"] {
        let mut items = desk.watch(code == "aborted").await.unwrap();
        items.next().await.unwrap().unwrap();
        assert!(exported.take().is_empty() && Span::current().is_none());
        if code == "cancelled" {
            drop(items);
        } else {
            bench.open_gate();
            while items.next().await.is_some() {}
        }
        let spans = exported.take();
        let ends = spans.iter().map(|s| (s.span_kind.clone(), attribute(s, "rpc.status_code")));
        assert!(
            ends.eq([SpanKind::Server, SpanKind::Client].map(|kind| (kind, Some(code.into()))))
        );
    }
}
