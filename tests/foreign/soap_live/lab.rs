//! The service whose WSDL the peers read, and the values that cross.

use farcall::schema::Schema;
use farcall::{Bytes, CallError, Code, Context, Error, Server, SoapHeader};
use jiff::Timestamp;
use jiff::civil::{Date, date};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use tempfile::{TempDir, tempdir};
use tokio::process::Command;
use tokio::sync::mpsc;

use super::report;
use super::shapes::Shapes;
use crate::support::{run, serve};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sample {
    pub(super) text: String,
    pub(super) note: Option<String>,
    pub(super) flag: bool,
    pub(super) small: i32,
    pub(super) big: i64,
    pub(super) huge: u64,
    pub(super) ratios: Vec<f64>,
    pub(super) price: Decimal,
    pub(super) when: Timestamp,
    pub(super) day: Date,
    pub(super) blob: Bytes,
    pub(super) colour: Colour,
    pub(super) tags: Vec<String>,
    pub(super) spare: Option<Part>,
    pub(super) parts: Vec<Part>,
    pub(super) label: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) enum Colour {
    #[default]
    Red,
    DarkBlue,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub(super) name: String,
    pub(super) count: i32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Shortage {
    pub(super) item: String,
    pub(super) missing: i32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Session {
    pub(super) user: String,
    pub(super) ticket: i32,
}

impl SoapHeader for Session {
    const NAME: &str = "Session";
    const NAMESPACE: &str = "urn:lab";
    const MUST_UNDERSTAND: bool = true;
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub(super) holder: String,
    pub(super) serial: i32,
}

impl SoapHeader for Receipt {
    const NAME: &str = "Receipt";
    const NAMESPACE: &str = "urn:lab";
}

/// Samples with lists of none, one and many, in that order.
pub(super) fn samples() -> [Sample; 3] {
    let part = |name: &str, count| Part { name: name.into(), count };
    let none = Sample { day: date(1970, 1, 1), ..Sample::default() };
    let one = Sample {
        text: "  Zoë 日本語 🦀 <a b=\"c\">&amp;'</a> ]]> ".into(),
        note: Some(String::new()),
        flag: true,
        small: i32::MIN,
        big: i64::MIN,
        huge: 1,
        ratios: vec![0.1 + 0.2],
        price: "-0.0000001".parse().unwrap(),
        when: "1969-07-20T20:17:40Z".parse().unwrap(),
        day: date(1000, 1, 1),
        blob: Bytes::from_static(&[0]),
        colour: Colour::DarkBlue,
        tags: vec!["only".into()],
        spare: Some(part("spare", 0)),
        parts: vec![part("bolt", 1)],
        label: " \"ü\" <&> ".into(),
    };
    let many = Sample {
        text: "\tCR\rLF\nboth\r\n".into(),
        note: Some(" ".into()),
        flag: false,
        small: i32::MAX,
        big: i64::MAX,
        huge: u64::MAX,
        ratios: vec![f64::MAX, 5e-324, -0.0, 1e21, f64::INFINITY, f64::NEG_INFINITY, f64::NAN],
        price: "12345678901234567890.12345670".parse().unwrap(),
        when: "2040-02-29T23:59:59.123Z".parse().unwrap(),
        day: date(9999, 12, 31),
        blob: (0..=u8::MAX).collect(),
        colour: Colour::Red,
        tags: ["a", "", " b ", "a"].map(String::from).into(),
        spare: None,
        parts: vec![part("nut", -1), part("", 2), part("rivet", 3)],
        label: "a\tb\nc\rd".into(),
    };
    [none, one, many]
}

pub(super) fn label_as_attribute(schema: &mut Schema) {
    schema.xml_field("Sample", "label").attribute();
}

/// A service for <peers> & their "tools" to read.
#[farcall::service(
    namespace = "urn:lab",
    headers(Session),
    reply_headers(Receipt),
    refine = label_as_attribute
)]
trait Lab {
    /// Gives what a client is to send back to `echo`.
    async fn samples(&self) -> Vec<Sample>;
    async fn echo(&self, sample: Sample) -> Sample;
    /// Gives what a client is to send back to `mirror`.
    async fn shapes(&self) -> Shapes;
    async fn mirror(&self, shapes: Shapes);
    async fn reserve(&self, count: i32) -> Result<(), CallError<Shortage>>;
    async fn greet(&self, cx: &Context) -> Result<String, Error>;
    #[farcall(oneway)]
    async fn log(&self, line: String);
}

/// Reports what it is sent, in the lines in which a peer would.
struct Witness(mpsc::UnboundedSender<String>);

impl Witness {
    fn report(&self, lines: impl IntoIterator<Item = String>) {
        lines.into_iter().for_each(|line| self.0.send(line).unwrap());
    }
}

impl Lab for Witness {
    async fn samples(&self) -> Vec<Sample> {
        samples().into()
    }

    async fn echo(&self, sample: Sample) -> Sample {
        self.report(report::of([&sample]));
        sample
    }

    async fn shapes(&self) -> Shapes {
        Shapes::example()
    }

    async fn mirror(&self, shapes: Shapes) {
        self.report(shapes.report());
    }

    async fn reserve(&self, count: i32) -> Result<(), CallError<Shortage>> {
        let shortage = Shortage { item: "écrou <M6>".into(), missing: count - 5 };
        match count {
            ..0 => Err(Error::new(Code::InvalidArgument, "négatif").into()),
            0..=5 => Ok(()),
            _ => Err(CallError::Service(shortage)),
        }
    }

    async fn greet(&self, cx: &Context) -> Result<String, Error> {
        let Session { user, ticket } = cx.header()?.expect("a Session");
        self.report([format!("user={user}"), format!("ticket={ticket}")]);
        cx.set_reply_header(Receipt { holder: user.clone(), serial: ticket + 1 });
        Ok(format!("¡Hola, {user}!"))
    }

    async fn log(&self, line: String) {
        self.report([format!("line={line}")]);
    }
}

/// Serves `Lab`, and gives the URL of its WSDL and the lines that it reports.
pub(super) async fn start() -> (String, mpsc::UnboundedReceiver<String>) {
    let (sender, lines) = mpsc::unbounded_channel();
    let address = serve(Server::new().service(LabServer::new(Witness(sender)))).await;
    (format!("http://{address}/Lab?wsdl"), lines)
}

/// A folder with our WSDL as `lab.wsdl`.
pub(super) async fn folder_with_wsdl() -> TempDir {
    let (folder, (wsdl, _)) = (tempdir().unwrap(), start().await);
    run(Command::new("curl").args(["-fsS", "-o", "lab.wsdl", &wsdl]).current_dir(&folder)).await;
    folder
}
