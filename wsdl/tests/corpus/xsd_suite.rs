//! The valid instances of a part of the W3C's XML Schema test suite.
//!
//! An instance passes if it is read, and what is then written is valid and says the same.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use farcall_codecs::Soap;
use farcall_core::value::Value;
use farcall_core::{BoxService, Response};
use farcall_wsdl::read::Importer;

use crate::support::{Loopback, Message, client, index, test_data, validate};

const FOLDER: &str = "conformance/xsd-suite";

/// The instances that do not pass, as docs/wsdl-import.md explains.
const MISSES: [&str; 1] = ["sunData/CType/targetNS/targetNS00101m/targetNS00101m1_p.xml"];

#[derive(serde::Deserialize)]
struct Case {
    schemas: Vec<PathBuf>,
    instances: Vec<Instance>,
}

#[derive(serde::Deserialize)]
struct Instance {
    file: String,
    valid: bool,
}

/// A service that echoes the element `root`.
fn echo_wsdl(schemas: &[PathBuf], root: roxmltree::ExpandedName<'_, '_>) -> String {
    let import =
        |path| format!("<w:import location='{}'/>", test_data(FOLDER).join(path).display());
    let imports: String = schemas.iter().map(import).collect();
    let (namespace, local) = (root.namespace().unwrap_or_default(), root.name());
    let body = "<s:body use='literal' namespace='urn:echo'/>";
    format!(
        "<w:definitions targetNamespace='urn:echo' xmlns:t='urn:echo'
            xmlns:w='http://schemas.xmlsoap.org/wsdl/' xmlns:s='http://schemas.xmlsoap.org/wsdl/soap/'>
          {imports}
          <w:message name='M'><w:part name='it' element='{local}' xmlns='{namespace}'/></w:message>
          <w:portType name='Echo'>
            <w:operation name='echo'><w:input message='t:M'/><w:output message='t:M'/></w:operation>
          </w:portType>
          <w:binding name='B' type='t:Echo'><s:binding style='rpc'/>
            <w:operation name='echo'><w:input>{body}</w:input><w:output>{body}</w:output></w:operation>
          </w:binding>
        </w:definitions>"
    )
}

async fn check(schemas: &[PathBuf], instance: &Path) -> Result<(), String> {
    let text = fs::read_to_string(instance).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let wsdl = tempfile::NamedTempFile::new().unwrap();
    fs::write(&wsdl, echo_wsdl(schemas, document.root_element().tag_name())).unwrap();
    let mut import = Importer::new().file(&wsdl).map_err(|error| error.to_string())?;
    let schema = Arc::new(import.services.remove(0));
    let method = &schema.methods[0];

    let reply = format!(
        "<e:Envelope xmlns:e='{}'><e:Body><r:echoResponse xmlns:r='urn:echo'>{}</r:echoResponse></e:Body></e:Envelope>",
        Soap::V11.namespace(),
        &text[document.root_element().range()]
    );
    let server = BoxService::from_fn(move |_| {
        Box::pin(std::future::ready(Ok(Response::new(reply.clone()))))
    });
    let example = farcall_core::schema::example(&schema, method.params, 0);
    let read = client(&schema, Soap::V11, server).call_dynamic("echo", example).await;
    let value = read.map_err(|error| format!("{error:?}"))?;

    let name = &schema.params(method).unwrap()[0].name;
    let arguments = Value::from_iter([(name, value.clone())]);
    let exchange = Loopback::new(&schema, Soap::V11).exchange(method, arguments, Ok(value)).await?;
    let written = Message {
        service: schema.name.clone(),
        operation: method.name.clone(),
        direction: "input",
        xml: exchange.request,
        original: Some(instance.into()),
    };
    validate(wsdl.path(), &BTreeMap::new(), &[written]).pop().map_or(Ok(()), Err)
}

#[tokio::test]
async fn valid_instances_are_read_and_written_again() {
    let mut misses = BTreeMap::new();
    let mut count = 0;
    for Case { schemas, instances } in index(FOLDER) {
        for Instance { file, .. } in instances.into_iter().filter(|instance| instance.valid) {
            count += 1;
            if let Err(reason) = check(&schemas, &test_data(FOLDER).join(&file)).await {
                misses.insert(file, reason);
            }
        }
    }
    assert_eq!(count, 101);
    assert!(misses.keys().eq(MISSES), "{misses:#?}");
}
