//! WSDLs around the part that a test is about, and types spelled in one line.

use std::io;

use farcall_core::schema::{Field, Schema, Type, TypeId, XmlField, XmlPlace};
use farcall_wsdl::read::{Import, ImportError, Importer};

const PREFIXES: &str = "xmlns:xs='http://www.w3.org/2001/XMLSchema' xmlns:t='urn:t' \
    xmlns:o='urn:o' xmlns:enc='http://schemas.xmlsoap.org/soap/encoding/'";

/// A WSDL in `urn:t`, with `content` starting on its first line.
pub(crate) fn definitions(content: &str) -> String {
    format!(
        "<definitions targetNamespace='urn:t' xmlns='http://schemas.xmlsoap.org/wsdl/' \
         xmlns:w='http://schemas.xmlsoap.org/wsdl/' xmlns:s='http://schemas.xmlsoap.org/wsdl/soap/' \
         xmlns:s12='http://schemas.xmlsoap.org/wsdl/soap12/' {PREFIXES}>{content}</definitions>"
    )
}

pub(crate) fn schema(attributes: &str, content: &str) -> String {
    format!(
        "<schema xmlns='http://www.w3.org/2001/XMLSchema' {PREFIXES} {attributes}>{content}</schema>"
    )
}

pub(crate) fn types(content: &str) -> String {
    format!("<types>{}</types>", schema("targetNamespace='urn:t'", content))
}

/// One operation, whose one parameter has the type `t:T`.
pub(crate) const SEND_T: &str = "<message name='In'><part name='it' type='t:T'/></message>\
    <portType name='P'><operation name='send'><input message='t:In'/></operation></portType>\
    <binding name='B' type='t:P'><s:binding style='rpc'/><operation name='send'/></binding>";

pub(crate) fn wsdl(schema_content: &str) -> String {
    definitions(&(types(schema_content) + SEND_T))
}

/// Imports the first of `documents`, as if all were served under `http://test.invalid/`.
pub(crate) fn import_all(documents: &[(&str, &str)]) -> Result<Import, ImportError> {
    let url = |name| format!("http://test.invalid/{name}");
    let fetch = |wanted: &str| {
        let found = documents.iter().find(|(name, _)| url(*name) == wanted);
        found.map(|(_, text)| text.as_bytes().to_vec()).ok_or(io::ErrorKind::NotFound.into())
    };
    Importer::new().fetch(fetch).url(url(documents[0].0))
}

pub(crate) fn import(wsdl: &str) -> Result<Import, ImportError> {
    import_all(&[("a.wsdl", wsdl)])
}

pub(crate) fn service(wsdl: &str) -> Schema {
    import(wsdl).unwrap().services.remove(0)
}

/// The error, from its line number on.
pub(crate) fn error(wsdl: &str) -> String {
    import(wsdl).unwrap_err().to_string().replace("http://test.invalid/a.wsdl:", "")
}

pub(crate) fn first_param(schema: &Schema) -> &Field {
    &schema.params(&schema.methods[0]).unwrap()[0]
}

/// The outline of the type `T` that `schema_content` defines.
pub(crate) fn t(schema_content: &str) -> String {
    outline_of_t(&service(&wsdl(schema_content)))
}

pub(crate) fn outline_of_t(schema: &Schema) -> String {
    outline(schema, first_param(schema).ty)
}

/// A type, and after it each struct and enum that it reaches.
///
/// `@` marks an attribute, `#` text, `~` a group, `?` what is not required and `!` what is nillable.
pub(crate) fn outline(schema: &Schema, ty: TypeId) -> String {
    let mut reached = vec![ty];
    let mut parts = Vec::new();
    let mut next = 0;
    while let Some(&ty) = reached.get(next) {
        let mut inner = Vec::new();
        let mut member = |name: &str, ty: Option<TypeId>, required: bool, xml: &XmlField| {
            inner.extend(ty);
            let ty = ty.map(|ty| format!(": {}", schema.spell(ty))).unwrap_or_default();
            let default = xml.default.as_ref().map(|text| format!(" = {text}")).unwrap_or_default();
            format!("{}{}{ty}{default}", label(name, xml), if required { "" } else { "?" })
        };
        match &schema[ty] {
            Type::Struct(found) => {
                let fields =
                    found.fields.iter().map(|f| member(&f.name, Some(f.ty), f.required, &f.xml));
                parts.push(format!(
                    "{} {{ {} }}",
                    found.name,
                    fields.collect::<Vec<_>>().join(", ")
                ));
            }
            Type::Enum(found) => {
                let variants =
                    found.variants.iter().map(|v| member(&v.name, v.content, true, &v.xml));
                let variants = variants.collect::<Vec<_>>().join(" | ");
                parts.push(format!("{:?} {} [{variants}]", found.xml.kind, found.name));
            }
            Type::Option(item) | Type::List(item) if next > 0 => inner.push(*item),
            _ if next == 0 => parts.push(schema.spell(ty)),
            _ => {}
        }
        for ty in inner {
            if !reached.contains(&ty) {
                reached.push(ty);
            }
        }
        next += 1;
    }
    parts.join("; ")
}

fn label(name: &str, xml: &XmlField) -> String {
    let mut label = String::from(match xml.place {
        XmlPlace::Attribute => "@",
        XmlPlace::Text => "#",
        XmlPlace::Group => "~",
        _ => "",
    });
    let namespace = xml.namespace.iter().filter(|namespace| !namespace.is_empty());
    label.extend(namespace.map(|namespace| format!("{}:", namespace.trim_start_matches("urn:"))));
    label.push_str(name);
    label.extend(xml.name.iter().map(|name| format!("({name})")));
    label.extend(xml.nillable.then_some('!'));
    label
}
