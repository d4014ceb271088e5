//! The schemas and the original documents, as the constants that `embedded` reads.

use std::ops::Range;

use farcall_core::schema::{Port, Schema, Type, XmlField};

use super::code::{Code, emit, literal, long_literal};
use crate::read::{Document, Import};

pub(super) fn write_schema(code: &mut Code, schemas: &[Schema]) {
    let services = schemas.iter().map(|schema| {
        let mut service = Schema::new(&schema.name);
        (service.methods, service.xml) = (schema.methods.clone(), schema.xml.clone());
        for method in &mut service.methods {
            strip(&mut method.doc, &mut method.xml.result);
        }
        serde_json::to_string(&service)
    });
    let types = schemas.iter().take(1).flat_map(|schema| &schema.types);
    let types = types.map(|ty| serde_json::to_string(&stripped(ty)));
    let [services, types] = [services.collect(), types.collect()]
        .map(|lines: Result<Vec<_>, _>| lines.expect("a schema is JSON").join(",\n"));
    code.gap();
    code.line("/// How the operations and the types stand in XML.");
    emit!(
        code,
        "const SCHEMA: &str = {};",
        long_literal(&format!("[[\n{services}\n], [\n{types}\n]]"))
    );
}

/// Without what only people and examples need.
fn stripped(ty: &Type) -> Type {
    let mut ty = ty.clone();
    match &mut ty {
        Type::Struct(record) => {
            record.doc.clear();
            record.fields.iter_mut().for_each(|it| strip(&mut it.doc, &mut it.xml));
        }
        Type::Enum(choice) => {
            choice.doc.clear();
            choice.variants.iter_mut().for_each(|it| strip(&mut it.doc, &mut it.xml));
        }
        _ => {}
    }
    ty
}

fn strip(doc: &mut String, xml: &mut XmlField) {
    (*doc, xml.sample) = Default::default();
}

pub(super) fn write_documents(code: &mut Code, import: &Import) {
    code.gap();
    code.line("/// The WSDL and its imports, which a server publishes.");
    code.line("static WSDL: farcall::wsdl::embedded::Documents = {");
    code.indented(|code| {
        code.line("use farcall::wsdl::embedded::Piece;");
        code.line("&[");
        code.indented(|code| {
            for document in &import.documents {
                code.line("&[");
                code.indented(|code| write_pieces(code, document, &import.services));
                code.line("],");
            }
        });
        code.line(']');
    });
    code.line("};");
}

fn write_pieces(code: &mut Code, document: &Document, services: &[Schema]) {
    let Document { text, imports, addresses, .. } = document;
    let imports = imports.iter().map(|(range, index)| (range, format!("Import({index})")));
    let addresses = addresses.iter().filter_map(|(range, port)| {
        let is_it = |it: &Port| (&it.name, &it.address) == (&port.name, &port.address);
        let service = services.iter().find(|service| service.xml.ports.iter().any(is_it))?;
        let (service, original) = (literal(&service.name), literal(&text[range.clone()]));
        Some((range, format!("Address({service}, {original})")))
    });
    let mut holes: Vec<(&Range<usize>, String)> = imports.chain(addresses).collect();
    holes.sort_by_key(|(range, _)| range.start);
    // XML reads both kinds of line end alike.
    let xml = |text: &str| long_literal(&text.replace("\r\n", "\n"));
    let mut done = declaration_len(text);
    for (range, piece) in holes {
        // An entity can put one place in a document twice.
        let Some(before) = text.get(done..range.start) else { continue };
        emit!(code, "Piece::Xml({}),", xml(before));
        emit!(code, "Piece::{piece},");
        done = range.end;
    }
    emit!(code, "Piece::Xml({}),", xml(&text[done..]));
}

/// The declaration is left out, since it may name another encoding than the UTF-8 that is served.
fn declaration_len(text: &str) -> usize {
    let markup = text.trim_start();
    let declaration = markup.strip_prefix("<?xml").filter(|it| it.starts_with(char::is_whitespace));
    let rest = declaration.and_then(|it| it.split_once("?>")).map_or(markup, |(_, rest)| rest);
    text.len() - rest.trim_start().len()
}
