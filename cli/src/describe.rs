//! `farcall describe`.

use std::collections::BTreeSet;
use std::fmt::Write;

use farcall::reflection;
use farcall::schema::{self, EnumKind, Schema, Type, TypeId};

use crate::source::{Sources, find_method};
use crate::{Failure, json};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A Farcall server's address, a WSDL's file or URL, or what --json saved
    #[arg(value_name = "ADDRESS-or-WSDL")]
    source: String,
    /// Prints the whole schema, to be saved for `diff`
    #[arg(long, conflicts_with = "example")]
    json: bool,
    /// Prints valid arguments for a call of METHOD, with the optional parts filled in
    #[arg(long, value_name = "METHOD")]
    example: Option<String>,
}

pub(crate) fn run(arguments: &Arguments, sources: &Sources<'_>) -> Result<(), Failure> {
    let services = sources.services(&arguments.source)?;
    crate::print(match &arguments.example {
        Some(method) => {
            let (schema, index) = find_method(services, method)?;
            json::text(&json::described(schema::example(&schema, schema.methods[index].params, 0)))
        }
        None if arguments.json => reflection::to_json(&services) + "\n",
        None => crate::printable(&services.iter().map(outline).collect::<Vec<_>>().join("\n")),
    })
}

fn outline(schema: &Schema) -> String {
    let mut text = comment(&schema.doc, "");
    let _ = writeln!(text, "service {} ({})", schema.name, schema.xml.namespace);
    for port in &schema.xml.ports {
        let _ = writeln!(
            text,
            "    port {}: SOAP {} at {}",
            port.name,
            if port.soap12 { "1.2" } else { "1.1" },
            port.address
        );
    }
    for method in &schema.methods {
        let flags = [(method.idempotent, "  [idempotent]"), (method.oneway, "  [oneway]")];
        let flags: String =
            flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| *flag).collect();
        let _ = writeln!(
            text,
            "{}    {}{flags}",
            comment(&method.doc, "    "),
            schema.signature(method)
        );
    }
    for ty in named_types(schema) {
        text += &definition(schema, ty);
    }
    text
}

fn comment(doc: &str, indent: &str) -> String {
    doc.lines().map(|line| format!("{indent}/// {}\n", line.trim())).collect()
}

/// The structs and enums that the methods reach, in the order of their first mention.
fn named_types(schema: &Schema) -> Vec<TypeId> {
    let mut waiting: Vec<_> = schema.xml.headers.iter().map(|header| header.ty).collect();
    for method in schema.methods.iter().rev() {
        waiting
            .extend([method.error, Some(method.result), method.stream_param].into_iter().flatten());
        waiting.extend(schema[method.params].parts().into_iter().rev());
    }
    let (mut seen, mut named) = (BTreeSet::new(), Vec::new());
    while let Some(ty) = waiting.pop() {
        if seen.insert(ty) {
            waiting.extend(schema[ty].parts().into_iter().rev());
            named.extend(
                matches!(schema[ty], Type::Struct(_) | Type::Enum(_) | Type::Newtype(..))
                    .then_some(ty),
            );
        }
    }
    named
}

fn definition(schema: &Schema, ty: TypeId) -> String {
    let (head, lines): (_, Vec<_>) = match &schema[ty] {
        Type::Struct(record) => {
            let field =
                |field: &schema::Field| format!("{}: {}", field.name, schema.spell(field.ty));
            (format!("struct {}", record.name), record.fields.iter().map(field).collect())
        }
        Type::Enum(choice) => {
            let variant = |variant: &schema::Variant| match variant.content {
                Some(content) if choice.xml.kind != EnumKind::Derived => {
                    format!("{}({})", variant.name, schema.spell(content))
                }
                _ => variant.name.clone(),
            };
            let word =
                if choice.xml.kind == EnumKind::Derived { "one \"$type\" of" } else { "enum" };
            (format!("{word} {}", choice.name), choice.variants.iter().map(variant).collect())
        }
        Type::Newtype(name, inner) => {
            (format!("type {name} = {}", schema.spell(*inner)), Vec::new())
        }
        _ => return String::new(),
    };
    lines.iter().fold(format!("\n{head}\n"), |text, line| text + "    " + line + "\n")
}
