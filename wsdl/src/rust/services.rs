//! A port type as a service trait, and its header blocks.

use farcall_core::schema::Method;

use super::Generator;
use super::code::{Code, emit, literal};
use super::identifiers::{Scope, breaks_self_convention};
use super::plan::{Header, Holder, Member, Plan, Service, fault};

pub(super) fn write_service(
    code: &mut Code,
    plan: &Plan<'_>,
    Service { name, schema }: &Service<'_>,
    generator: &Generator<'_>,
) {
    let has_headers = !schema.xml.headers.is_empty() || !schema.xml.reply_headers.is_empty();
    let has_context = generator.context.unwrap_or(has_headers);
    let mut scope = Scope::default();
    let methods: Vec<_> = schema.methods.iter().map(|it| scope.claim_method(&it.name)).collect();

    let mut options = vec![format!("name = {}", literal(&schema.name)), "schema = SCHEMA".into()];
    options.extend(generator.embed_wsdl.then(|| "wsdl = WSDL".into()));
    code.gap();
    code.doc(&schema.doc);
    code.list("#[farcall::service(", &options, ")]");
    if methods.iter().any(|method| breaks_self_convention(method)) {
        code.line("#[allow(clippy::wrong_self_convention)]");
    }
    code.block(format_args!("pub trait {name}"), |code| {
        for (name, method) in methods.iter().zip(&schema.methods) {
            write_method(code, plan, name, method, has_context);
        }
    });
    if let Some(port) = schema.xml.ports.first() {
        code.gap();
        code.line("#[allow(dead_code)]");
        code.block(format_args!("impl {name}Client"), |code| {
            code.line("/// Where the WSDL says that the service is.");
            emit!(code, "pub const ADDRESS: &str = {};", literal(&port.address));
        });
    }
}

fn write_method(code: &mut Code, plan: &Plan<'_>, name: &str, method: &Method, has_context: bool) {
    let mut parameters = vec!["&self".to_owned()];
    parameters.extend(has_context.then(|| "context: &farcall::Context".into()));
    let mut options = vec![format!("name = {}", literal(&method.name))];
    options.extend(method.oneway.then(|| "oneway".into()));
    let mut doc = method.doc.clone();
    if let Some(request) = plan.names.get(&method.params) {
        options.push("inline_params".into());
        parameters.push(format!("request: {request}"));
    } else {
        for member in plan.members(method.params, if has_context { "context" } else { "" }) {
            parameters.push(parameter(&member));
            if !member.field.doc.is_empty() {
                doc += &format!("\n\n{}: {}", member.name, member.field.doc);
            }
        }
    }
    let error = match fault(method) {
        Some(fault) => format!("farcall::CallError<{}>", plan.spell(fault)),
        None => "farcall::Error".into(),
    };
    code.gap();
    code.doc(&doc);
    code.list("#[farcall(", &options, ")]");
    let returns = format!(") -> Result<{}, {error}>;", plan.spell(method.result));
    code.list(&format!("async fn {name}("), &parameters, &returns);
}

fn parameter(Member { name, field, ty }: &Member<'_>) -> String {
    let is_text = ty.inner == "String" && ty.holder != Holder::Vec;
    let ty = ty.holder.around(if is_text { "&str" } else { &ty.inner });
    if *name == field.name {
        return format!("{name}: {ty}");
    }
    format!("#[farcall(name = {})] {name}: {ty}", literal(&field.name))
}

pub(super) fn write_header(code: &mut Code, plan: &Plan<'_>, header: &Header<'_>) {
    let content = plan.spell(header.ty).to_string();
    if let Some(wrapper) = &header.wrapper {
        code.gap();
        code.doc(&format!("The header block {}.", header.element.local));
        code.line("#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]");
        code.line("#[serde(transparent)]");
        emit!(code, "pub struct {wrapper}(pub {content});");
    }
    let name = header.wrapper.as_ref().unwrap_or(&content);
    code.gap();
    code.line("#[allow(dead_code)]");
    code.block(format_args!("impl farcall::SoapHeader for {name}"), |code| {
        emit!(code, "const NAME: &str = {};", literal(&header.element.local));
        emit!(code, "const NAMESPACE: &str = {};", literal(&header.element.namespace));
    });
}
