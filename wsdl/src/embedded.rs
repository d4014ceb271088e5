//! What generated code carries of its WSDL: the schemas, and the documents to serve.

use std::sync::OnceLock;

use farcall_core::schema::{Schema, Type};

/// The services of an import, and the types that they share. In generated code it is JSON.
type Embedded = (Vec<Schema>, Vec<Type>);

/// The service `name` of generated `json`, with these `methods` in this order.
///
/// # Panics
///
/// If `json` does not have them, which takes an edit by hand.
pub fn schema(json: &str, name: &str, methods: &[&str]) -> Schema {
    const REMEDY: &str = "import the WSDL again";
    let (services, types): Embedded = serde_json::from_str(json)
        .unwrap_or_else(|cause| panic!("the schema of {name} is unreadable ({cause}): {REMEDY}"));
    let mut schema = (services.into_iter().find(|service| service.name == name))
        .unwrap_or_else(|| panic!("the schema has no service {name}: {REMEDY}"));
    let find = |method: &&str| {
        let found = schema.method(method).cloned();
        found.unwrap_or_else(|| panic!("the schema of {name} has no method {method}: {REMEDY}"))
    };
    (schema.methods, schema.types) = (methods.iter().map(find).collect(), types);
    schema
}

/// A part of an original WSDL, or of a document that it imports.
#[derive(Clone, Copy, Debug)]
pub enum Piece {
    /// XML that is served as it is.
    Xml(&'static str),
    /// The location of the document with this index.
    Import(usize),
    /// The address of a port: the service that it belongs to, and the XML that stood here.
    Address(&'static str, &'static str),
}

/// A WSDL, and then every document that it imports.
pub type Documents = &'static [&'static [Piece]];

/// Only a server sets it, so that a program with only a client is linked without the documents.
#[derive(Default)]
struct Original(OnceLock<Documents>);

fn original(schema: &Schema) -> &OnceLock<Documents> {
    &schema.derived(|_| Original::default()).0
}

/// Makes `documents` what is served as the WSDL of `schema`.
pub fn publish(schema: &Schema, documents: Documents) {
    original(schema).get_or_init(|| documents);
}

/// The original document with this index, as it is for `schema` at `address`.
pub(crate) fn document(schema: &Schema, index: usize, address: &str) -> Option<String> {
    let address = quick_xml::escape::escape(address);
    let mut text = String::new();
    for piece in *original(schema).get()?.get(index)? {
        match *piece {
            Piece::Import(index) => text += &format!("{address}?wsdl={index}"),
            Piece::Address(service, _) if service == schema.name => text += &address,
            Piece::Xml(xml) | Piece::Address(_, xml) => text += xml,
        }
    }
    Some(text)
}
