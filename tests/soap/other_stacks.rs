//! Traits that describe services of .NET and JAX-WS.

use farcall::schema::Schema;
use farcall::{Builtin, Router};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Part {
    name: Option<String>,
}

#[farcall::service(
    namespace = "http://tempuri.org/",
    types_namespace = "urn:parts",
    rename_all = "PascalCase",
    qualified,
    wrapped_lists,
    action = "http://tempuri.org/ICalc/{method}",
    result = "{method}Result",
    refine = data_contracts
)]
trait Wcf {
    async fn pick(&self, ids: Vec<i32>, tags: Vec<String>) -> Vec<Part> {
        ids.iter().map(|id| Part { name: tags.get(*id as usize).cloned() }).collect()
    }
}

fn data_contracts(schema: &mut Schema) {
    schema.xml_field("Pick", "Tags").items("{urn:arrays}string");
    schema.xml_field("Part", "Name").nillable();
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Price {
    amount: f64,
    currency: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Line {
    price: Price,
    id: u32,
    lang: Option<String>,
    part: Part,
}

#[farcall::service(namespace = "urn:java", refine = jaxb)]
trait JaxWs {
    #[farcall(response = "quoted", inline_result)]
    async fn quote(&self, line: Line) -> Line {
        line
    }
    async fn parts(&self) -> Vec<Part> {
        Vec::new()
    }
}

fn jaxb(schema: &mut Schema) {
    schema.xml_field("Line", "id").attribute().rename("ID");
    schema.xml_field("Line", "lang").attribute();
    schema.xml_field("Price", "amount").text();
    schema.xml_type("Part").namespace("urn:parts").qualified(true);
}

impl Wcf for () {}
impl JaxWs for () {}

fn both() -> Router {
    Router::builder().service(WcfServer::new(())).service(JaxWsServer::new(())).build().unwrap()
}

#[tokio::test]
async fn dotnet_has_qualified_names_actions_and_wrapped_arrays() {
    let server = Scripted::replying(concat!(
        "<PickResponse xmlns='http://tempuri.org/'><PickResult xmlns:a='urn:parts'>",
        "<a:Part><a:Name>b</a:Name></a:Part><a:Part><a:Name xsi:nil='true'/></a:Part>",
        "</PickResult></PickResponse>"
    ));
    let parts = [Part { name: Some("b".into()) }, Part { name: None }];
    assert_eq!(
        server.client::<WcfClient>().pick(vec![0, 1], vec!["b".into()]).await.unwrap(),
        parts
    );
    assert_eq!(server.route().action.as_deref(), Some("http://tempuri.org/ICalc/Pick"));
    let request = server.request();
    assert_eq!(
        body_of(&request),
        concat!(
            r#"<tns:Pick xmlns:tns="http://tempuri.org/" xmlns:ns1="urn:arrays" xmlns:ns2="urn:parts">"#,
            "<tns:Ids><tns:int>0</tns:int><tns:int>1</tns:int></tns:Ids>",
            "<tns:Tags><ns1:string>b</ns1:string></tns:Tags></tns:Pick>"
        )
    );
    assert_eq!(
        between(
            text(&post(&both(), body_of(&request)).await),
            "<tns:PickResult>",
            "</tns:PickResult>"
        ),
        r#"<ns2:Part><ns2:Name>b</ns2:Name></ns2:Part><ns2:Part><ns2:Name xsi:nil="true"/></ns2:Part>"#
    );
}

#[tokio::test]
async fn jax_ws_has_attributes_text_and_several_results() {
    let line = Line {
        price: Price { amount: 1.5, currency: "EUR".into() },
        id: 7,
        lang: Some("\"a\"\n".into()),
        part: Part { name: Some("b".into()) },
    };
    let (attributes, children) = (
        r#" ID="7" lang="&quot;a&quot;&#10;""#,
        r#"<price currency="EUR">1.5</price><part><ns1:Name>b</ns1:Name></part>"#,
    );
    let server = Scripted::replying(&format!(
        "<quoted{attributes} xmlns:ns1='urn:parts'>{children}</quoted>"
    ));
    assert_eq!(server.client::<JaxWsClient>().quote(line.clone()).await.unwrap(), line);
    assert_contains(server.request(), &format!("<line{attributes}>{children}</line>"));

    let line = Line { lang: None, part: Part { name: None }, ..line };
    for codec in [Builtin::Soap11, Builtin::Json] {
        assert_eq!(client::<JaxWsClient>(&both(), codec).quote(line.clone()).await.unwrap(), line);
    }
}

#[tokio::test]
async fn what_a_trait_leaves_undeclared_is_never_read_as_none() {
    let parts = async |content: &str| {
        let reply = format!("<partsResponse><return{content}</return></partsResponse>");
        Scripted::replying(&reply).client::<JaxWsClient>().parts().await
    };
    assert_eq!(parts(" Name='a'>").await.unwrap(), [Part { name: Some("a".into()) }]);
    assert_contains(parts("><Part><Name>a</Name></Part>").await.unwrap_err(), "wrapped_lists");
}

#[test]
fn the_wsdl_has_the_same_facts() {
    let wsdl = farcall::wsdl::write(JaxWsServer::schema(), "")
        + &farcall::wsdl::write(WcfServer::schema(), "");
    for part in [
        r#"<xs:attribute name="ID" type="xs:unsignedInt" use="required"/>"#,
        r#"<xs:extension base="xs:double">"#,
        r#"<xs:element name="quoted" type="tns:Line"/>"#,
        r#"<xs:import namespace="urn:parts"/>"#,
        r#"<xs:element name="Ids" type="tns:ArrayOfInt" form="qualified"/>"#,
        r#"<soap:operation soapAction="http://tempuri.org/ICalc/Pick"/>"#,
    ] {
        assert_contains(&wsdl, part);
    }
}

#[test]
#[should_panic = "the field Line.ID is not in the service"]
fn a_fact_about_nothing_is_a_mistake() {
    Schema::clone(JaxWsServer::schema()).xml_field("Line", "ID");
}
