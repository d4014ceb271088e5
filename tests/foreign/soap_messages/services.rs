//! Traits for the services whose messages were recorded, written from their WSDLs.

use farcall::schema::Schema;
use farcall::{Context, Error, SoapHeader};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Serialize, Deserialize)]
pub(super) struct Sample {
    i: i32,
    l: i64,
    d: Vec<Option<f64>>,
    dec: rust_decimal::Decimal,
    b: bool,
    text: String,
    empty: String,
    nothing: Option<String>,
    when: jiff::Timestamp,
    data: Vec<u8>,
    address: Address,
    none: Vec<i32>,
    one: Vec<i32>,
    many: Vec<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shape: Option<Shape>,
}

#[derive(Serialize, Deserialize)]
struct Address {
    city: String,
    zip: i32,
}

/// With the field of the one derived type.
#[derive(Serialize, Deserialize)]
struct Shape {
    label: String,
    radius: Option<f64>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Problem {
    pub(super) code: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Ints {
    item: Vec<i32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Token(pub(super) String);

impl SoapHeader for Token {
    const NAME: &str = "Token";
    const NAMESPACE: &str = "urn:probe";
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Security {
    username_token: UsernameToken,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct UsernameToken {
    username: String,
    password: Password,
}

#[derive(Serialize, Deserialize)]
struct Password {
    kind: String,
    text: String,
}

impl SoapHeader for Security {
    const NAME: &str = "Security";
    const NAMESPACE: &str =
        "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd";
}

/// A handler gives back the JSON of the headers that it found.
#[farcall::service(namespace = "urn:probe", headers(Token, Security), refine = passwords)]
pub(super) trait Probe {
    async fn echo(&self, v: Sample) -> Sample {
        v
    }
    async fn ints(&self) -> Ints {
        Ints { item: Vec::new() }
    }
    async fn fail(&self, code: i32) -> Result<(), Problem> {
        Err(Problem { code, reason: None })
    }
    async fn hello(&self, cx: &Context, name: String) -> Result<String, Error> {
        Ok(json!({"name": name, "header": cx.header::<Token>()?}).to_string())
    }
    async fn blob(&self, cx: &Context, data: Vec<u8>) -> Result<String, Error> {
        let UsernameToken { username, password } = cx.header::<Security>()?.unwrap().username_token;
        let digest = password.kind.ends_with("#PasswordDigest");
        let password = (!digest).then_some(password.text);
        let header = json!({"username": username, "password": password, "digest": digest});
        Ok(json!({"data": data, "header": header}).to_string())
    }
}

impl Probe for () {}

fn passwords(schema: &mut Schema) {
    schema.xml_field("Password", "kind").rename("Type");
    schema.xml_field("Password", "text").text();
}

#[farcall::service(namespace = "urn:probe", qualified, result = "{method}Result", refine = arrays)]
pub(super) trait Spyne {
    async fn echo(&self) -> Sample;
}

fn arrays(schema: &mut Schema) {
    for list in ["none", "one", "many"] {
        schema.xml_field("Sample", list).items("int");
    }
}

macro_rules! structs {
    ($($name:ident { $($field:ident: $ty:ty),* })*) => {$(
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(super) struct $name { $($field: $ty),* }
    )*};
}

structs! {
    Bins { bin: Vec<String>, hold: Vec<String> }
    Stock { on_hand: Option<i32>, reserved: Option<i32>, inbound: Option<i32> }
    Label { prefix: String, separator: String, text: String }
    Hours { closes: jiff::civil::Time, valid_until: jiff::Timestamp }
    Place { town: String }
    Carrier { code: String }
    // The arguments of each method that has a recorded request.
    Shipment { to: Place, by: Carrier }
    Item { id: String }
    Echoed { v: Sample }
    Failed { code: i32 }
    Greeted { name: String }
    Data { data: Vec<u8> }
}

#[farcall::service(namespace = "urn:example:depot", qualified, refine = three_namespaces)]
pub(super) trait Depot {
    #[farcall(name = "ListBins", inline_result)]
    async fn list_bins(&self) -> Bins {
        unreachable!()
    }
    #[farcall(name = "GetStock", inline_result)]
    async fn get_stock(&self, id: String) -> Stock {
        Stock { on_hand: id.len().try_into().ok(), reserved: None, inbound: None }
    }
    #[farcall(name = "GetLabel", inline_result)]
    async fn get_label(&self) -> Label {
        unreachable!()
    }
    #[farcall(name = "GetHours", inline_result)]
    async fn get_hours(&self) -> Hours {
        unreachable!()
    }
    #[farcall(name = "Ship", result = "ok")]
    async fn ship(&self, to: Place, by: Carrier) -> bool {
        to.town != by.code
    }
}

impl Depot for () {}

fn three_namespaces(schema: &mut Schema) {
    schema.xml_type("Place").namespace("urn:example:address");
    schema.xml_type("Carrier").namespace("urn:example:carrier").qualified(false);
}
