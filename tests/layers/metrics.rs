//! Counts and latencies, as a recorder gets them.

use std::sync::Arc;
use std::time::Duration;

use farcall::telemetry::Metrics;
use farcall::{BoxService, Builtin, Response, Server, Stub, Transport};
use metrics::{
    Counter, CounterFn, Gauge, Histogram, HistogramFn, Key, KeyName, Metadata, Recorder,
    SharedString, Unit,
};
use tokio::sync::mpsc;

use crate::rig::{Bench, DeskClient, local};

const SECOND: Duration = Duration::from_secs(1);

/// Each value that is recorded, as a line of text.
struct Lines(mpsc::UnboundedSender<String>);

struct Series(Key, mpsc::UnboundedSender<String>);

impl HistogramFn for Series {
    fn record(&self, value: f64) {
        let labels: Vec<_> =
            self.0.labels().map(|l| format!("{}={}", l.key(), l.value())).collect();
        let _ = self.1.send(format!("{} {} {value}", self.0.name(), labels.join(" ")));
    }
}

impl CounterFn for Series {
    fn increment(&self, value: u64) {
        self.record(value as f64);
    }

    fn absolute(&self, _: u64) {
        unreachable!("counts only go up");
    }
}

impl Recorder for Lines {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        Counter::from_arc(Arc::new(Series(key.clone(), self.0.clone())))
    }

    fn register_gauge(&self, _: &Key, _: &Metadata<'_>) -> Gauge {
        Gauge::noop()
    }

    fn register_histogram(&self, key: &Key, _: &Metadata<'_>) -> Histogram {
        Histogram::from_arc(Arc::new(Series(key.clone(), self.0.clone())))
    }
}

struct Recorded(mpsc::UnboundedReceiver<String>);

impl Recorded {
    /// Checks that each of these ends has recorded one call, and nothing else.
    async fn expect(&mut self, ends: &[&str], method: &str, code: &str, seconds: u32) {
        let service = method.split('/').next().unwrap();
        let error = if code == "ok" { String::new() } else { format!(" error.type={code}") };
        let labels = format!(
            "rpc.system.name=farcall rpc.service={service} rpc.method={method} rpc.status_code={code}{error}"
        );
        let (mut found, mut expected) = (Vec::new(), Vec::new());
        for end in ends {
            expected.push(format!("rpc.{end}.call.duration {labels} {seconds}"));
            expected.push(format!("rpc.{end}.calls {labels} 1"));
        }
        while found.len() < expected.len() {
            found.push(self.0.recv().await.unwrap());
        }
        found.extend(self.0.try_recv());
        found.sort();
        assert_eq!(found, expected);
    }
}

const BOTH: &[&str] = &["client", "server"];

async fn recording(case: impl AsyncFnOnce(DeskClient, Bench, Recorded)) {
    let (sender, lines) = mpsc::unbounded_channel();
    let recorder = Lines(sender);
    let _default = metrics::set_default_local_recorder(&recorder);
    let (desk, bench) = local(Server::new().layer(Metrics::server()));
    let case = case(desk.with_layer(Metrics::client()), bench, Recorded(lines));
    tokio::time::timeout(1000 * SECOND, case).await.expect("a call was not recorded");
}

#[tokio::test(start_paused = true)]
async fn a_call_is_recorded_by_method_and_code_in_every_codec() {
    recording(async |desk, _bench, mut recorded| {
        for codec in <Builtin as farcall::codec::Codec>::ALL {
            let desk = desk.with_codec(*codec);
            desk.add(2, 3).await.unwrap();
            recorded.expect(BOTH, "Desk/add", "ok", 0).await;
            desk.halve(3).await.unwrap_err();
            recorded.expect(BOTH, "Desk/halve", "application", 0).await;
        }
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_stream_is_timed_to_its_end() {
    recording(async |desk, bench, mut recorded| {
        for (then_fail, code) in [(false, "ok"), (true, "aborted")] {
            let items = desk.watch(then_fail).await.unwrap();
            tokio::time::advance(3 * SECOND).await;
            bench.open_gate();
            assert_eq!(items.into_vec().await.is_err(), then_fail);
            recorded.expect(BOTH, "Desk/watch", code, 3).await;
        }
        drop(desk.watch(false).await.unwrap());
        recorded.expect(BOTH, "Desk/watch", "cancelled", 0).await;
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_dropped_or_late_is_no_success() {
    recording(async |desk, bench, mut recorded| {
        tokio::time::timeout(SECOND, desk.hang()).await.unwrap_err();
        recorded.expect(BOTH, "Desk/hang", "cancelled", 1).await;
        desk.hang().timeout(2 * SECOND).await.unwrap_err();
        recorded.expect(BOTH, "Desk/hang", "deadline_exceeded", 2).await;

        desk.work().timeout(SECOND).await.unwrap_err();
        recorded.expect(&["client"], "Desk/work", "deadline_exceeded", 1).await;
        tokio::time::advance(SECOND).await;
        bench.open_gate();
        recorded.expect(&["server"], "Desk/work", "deadline_exceeded", 2).await;
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_foreign_fault_or_an_unreadable_reply_is_no_success() {
    let fault = "<methodResponse><fault><value><struct>\
        <member><name>faultCode</name><value><int>4</int></value></member>\
        <member><name>faultString</name><value>no</value></member>\
        </struct></value></fault></methodResponse>";
    let unknown = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"no"}}"#;
    recording(async |_, _, mut recorded| {
        for (codec, status, body, code) in [
            (Builtin::XmlRpc, 200, fault, "application"),
            (Builtin::JsonRpc, 200, unknown, "unknown_method"),
            (Builtin::Json, 200, "\"five\"", "invalid_reply"),
            (Builtin::Json, 503, "<html>", "unavailable"),
        ] {
            let foreign = BoxService::from_fn(move |_| {
                let mut response = Response::new(body);
                response.http_status = Some(status);
                Box::pin(async { Ok(response) })
            });
            let desk = DeskClient::over(Transport::new(foreign)).with_codec(codec);
            desk.with_layer(Metrics::client()).add(2, 3).await.unwrap_err();
            recorded.expect(&["client"], "Desk/add", code, 0).await;
        }
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_name_that_no_trait_declares_is_no_label() {
    recording(async |desk, _bench, mut recorded| {
        desk.as_client().call::<i32>("Any.thing", ()).await.unwrap_err();
        recorded.expect(&["client"], "_OTHER", "unknown_method", 0).await;
    })
    .await;
}
