//! A complex type as a struct.

use farcall_core::schema::{Struct, Type, TypeId};

use super::code::{Code, emit, literal};
use super::plan::{Holder, Member, Plan};

/// Clippy's limit.
const MOST_ARGUMENTS: usize = 7;

pub(super) fn write(code: &mut Code, plan: &Plan<'_>, id: TypeId, record: &Struct, name: &str) {
    let members = plan.members(id, "");
    let required: Vec<_> = members.iter().filter(|member| is_required(member)).collect();
    code.gap();
    code.doc(&record.doc);
    let default = if required.is_empty() { " Default," } else { "" };
    emit!(code, "#[derive(Clone, Debug,{default} PartialEq, Serialize, Deserialize)]");
    if members.is_empty() {
        return emit!(code, "pub struct {name} {{}}");
    }
    code.block(format_args!("pub struct {name}"), |code| {
        members.iter().for_each(|member| write_field(code, plan, member));
    });
    if !required.is_empty() && required.len() < members.len() {
        code.gap();
        code.line("#[allow(dead_code)]");
        code.block(format_args!("impl {name}"), |code| write_new(code, &members, &required));
    }
}

/// Whether a value has to be given. An element that is required but nillable can start as nil.
fn is_required(member: &Member<'_>) -> bool {
    member.field.required && member.ty.holder != Holder::Option
}

fn write_field(code: &mut Code, plan: &Plan<'_>, Member { name, field, ty }: &Member<'_>) {
    let mut options = Vec::new();
    if *name != field.name {
        options.push(format!("rename = {}", literal(&field.name)));
    }
    if matches!(plan[field.ty], Type::List(_)) || (!field.required && ty.holder != Holder::Option) {
        options.push("default".into());
    }
    if ty.holder == Holder::Nillable {
        options.push("skip_serializing_if = \"xsd::Nillable::is_absent\"".into());
    }
    code.doc(&field.doc);
    if !options.is_empty() {
        emit!(code, "#[serde({})]", options.join(", "));
    }
    emit!(code, "pub {name}: {ty},");
}

fn write_new(code: &mut Code, members: &[Member<'_>], required: &[&Member<'_>]) {
    let is_text =
        |Member { ty, .. }: &Member<'_>| ty.holder == Holder::None && ty.inner == "String";
    let parameter = |member: &&Member<'_>| match member {
        Member { name, .. } if is_text(member) => format!("{name}: impl Into<String>"),
        Member { name, ty, .. } => format!("{name}: {}", ty.holder.around(&ty.inner)),
    };
    let value = |member: &Member<'_>| {
        let Member { name, ty, .. } = member;
        match ty.holder {
            Holder::Option => format!("{name}: None"),
            Holder::Nillable => format!("{name}: xsd::Nillable::Absent"),
            Holder::Vec if !is_required(member) => format!("{name}: Vec::new()"),
            Holder::None if !is_required(member) => format!("{name}: {}::default()", ty.inner),
            _ if ty.is_boxed => format!("{name}: Box::new({name})"),
            _ if is_text(member) => format!("{name}: {name}.into()"),
            _ => name.clone(),
        }
    };
    code.line("/// With only what is required.");
    if required.len() > MOST_ARGUMENTS {
        code.line("#[allow(clippy::too_many_arguments)]");
    }
    code.list("pub fn new(", &Vec::from_iter(required.iter().map(parameter)), ") -> Self {");
    code.indented(|code| code.list("Self { ", &Vec::from_iter(members.iter().map(value)), " }"));
    code.line('}');
}
