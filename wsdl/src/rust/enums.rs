//! Enumerations, choices, faults and families of derived types as enums.

use farcall_core::schema::{Enum, EnumKind, TypeId};
use heck::ToSnakeCase;
use rustc_hash::FxHashMap;

use super::code::{Code, emit, literal};
use super::identifiers::{Scope, breaks_self_convention, camel, spelled_out};
use super::plan::{Holder, Member, Plan, Spelled};

struct Variant<'a> {
    name: String,
    of: &'a farcall_core::schema::Variant,
    content: Option<Spelled>,
}

pub(super) fn write(code: &mut Code, plan: &Plan<'_>, id: TypeId, choice: &Enum, name: &str) {
    let (variants, mut scope) = variants(plan, id, choice);
    let is_enumeration = choice.xml.kind == EnumKind::Enumeration;
    let other = is_enumeration.then(|| scope.claim(&["Other".into(), "Unlisted".into()]));
    code.gap();
    code.doc(&choice.doc);
    let hashable = if is_enumeration { " Eq, Hash," } else { "" };
    emit!(code, "#[derive(Clone, Debug, PartialEq,{hashable} Serialize, Deserialize)]");
    if repeats_a_word(name, variants.iter().map(|it| &it.name).chain(&other)) {
        code.line("#[allow(clippy::enum_variant_names)]");
    }
    code.block(format_args!("pub enum {name}"), |code| {
        for Variant { name, of, content } in &variants {
            code.doc(&of.doc);
            if *name != of.name {
                emit!(code, "#[serde(rename = {})]", literal(&of.name));
            }
            match content {
                Some(content) => emit!(code, "{name}({content}),"),
                None => emit!(code, "{name},"),
            }
        }
        if let Some(other) = &other {
            code.line("/// A value that the schema does not list.");
            emit!(code, "#[serde(rename = {})]", literal(EnumKind::OTHER));
            emit!(code, "{other}(String),");
        }
    });
    if let Some(other) = other {
        code.gap();
        return emit!(code, "farcall::enumeration_text!({name}::{other});");
    }
    write_conversions(code, name, &variants);
    if plan.faults.contains(&id) {
        write_error(code, name);
    } else if choice.xml.kind == EnumKind::Derived {
        write_accessors(code, plan, name, &variants);
    }
}

fn variants<'a>(plan: &Plan<'_>, id: TypeId, choice: &'a Enum) -> (Vec<Variant<'a>>, Scope) {
    let mut namesakes = FxHashMap::<String, usize>::default();
    choice.variants.iter().for_each(|it| *namesakes.entry(camel(&it.name)).or_default() += 1);
    let mut scope = Scope::without("Self");
    let variant = |(index, of): (usize, &'a farcall_core::schema::Variant)| {
        let content = of.content.map(|ty| plan.spell_member(id, index, ty));
        let name = match camel(&of.name) {
            name if name == "Self" => "Itself".into(),
            name if namesakes[&name] == 1 && of.name.contains(char::is_alphanumeric) => name,
            _ => camel(&spelled_out(&of.name)),
        };
        Variant { name: scope.claim(&[name]), of, content }
    };
    (choice.variants.iter().enumerate().map(variant).collect(), scope)
}

/// Whether clippy may object that the vendor's names repeat the enum's, or all share a word.
fn repeats_a_word<'a>(name: &str, variants: impl Iterator<Item = &'a String> + Clone) -> bool {
    let words = |variant: &String| -> Vec<String> {
        let snake = variant.to_snake_case();
        snake
            .split(|it: char| !it.is_alphabetic())
            .filter(|it| !it.is_empty())
            .map(Into::into)
            .collect()
    };
    let all: Vec<_> = variants.clone().map(words).collect();
    all.len() >= 3
        && (variants.into_iter().any(|it| it.starts_with(name) || it.ends_with(name))
            || all.iter().all(|words| words.first() == all[0].first())
            || all.iter().all(|words| words.last() == all[0].last()))
}

/// `From` for each type that only one variant holds.
fn write_conversions(code: &mut Code, name: &str, variants: &[Variant<'_>]) {
    let held = || variants.iter().filter_map(|it| Some((&it.name, it.content.as_ref()?)));
    let mut holders = FxHashMap::<&str, usize>::default();
    held().for_each(|(_, ty)| *holders.entry(&ty.inner).or_default() += 1);
    for (variant, Spelled { holder, is_boxed, inner }) in held() {
        if holders[&**inner] > 1 || inner == name {
            continue;
        }
        let value = if *is_boxed { "Box::new(value)" } else { "value" };
        let (from, value) = match holder {
            Holder::Option => (inner.clone(), format!("Some({value})")),
            _ => (holder.around(inner), value.into()),
        };
        code.gap();
        code.block(format_args!("impl From<{from}> for {name}"), |code| {
            code.block(format_args!("fn from(value: {from}) -> Self"), |code| {
                emit!(code, "Self::{variant}({value})");
            });
        });
    }
}

/// With this, `?` in a handler sends the fault.
fn write_error(code: &mut Code, name: &str) {
    code.gap();
    code.block(format_args!("impl std::fmt::Display for {name}"), |code| {
        code.block("fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result", |code| {
            code.line("std::fmt::Debug::fmt(self, f)");
        });
    });
    code.gap();
    emit!(code, "impl std::error::Error for {name} {{}}");
}

/// A method for each field that all the derived types have, and so for those of their base.
fn write_accessors(code: &mut Code, plan: &Plan<'_>, name: &str, variants: &[Variant<'_>]) {
    let fields = |variant: &Variant<'_>| variant.of.content.map(|id| plan.members(id, ""));
    let structs: Vec<Vec<Member<'_>>> = variants.iter().flat_map(fields).collect();
    let mut alike = indexmap::IndexMap::<_, Vec<_>>::new();
    for member in structs.iter().flatten() {
        let Member { field, ty, .. } = member;
        alike.entry((&field.name, ty.holder.around(&ty.inner))).or_default().push(member);
    }
    alike.retain(|_, members| members.len() == variants.len());
    if alike.is_empty() {
        return;
    }
    let mut scope = Scope::default();
    let methods: Vec<_> = alike.keys().map(|(field, _)| scope.claim_method(field)).collect();
    let unusual = methods.iter().any(|method| breaks_self_convention(method));
    code.gap();
    emit!(
        code,
        "#[allow(dead_code{})]",
        if unusual { ", clippy::wrong_self_convention" } else { "" }
    );
    code.block(format_args!("impl {name}"), |code| {
        for (method, members) in methods.iter().zip(alike.values()) {
            code.gap();
            code.doc(&members[0].field.doc);
            let head = format!("pub fn {method}(&self) -> {}", borrowed(&members[0].ty));
            code.block(head, |code| {
                code.block("match self", |code| {
                    for (variant, member) in variants.iter().zip(members) {
                        emit!(code, "Self::{}(it) => {},", variant.name, borrow(member));
                    }
                });
            });
        }
    });
}

/// The type through which a field is read: `&str`, `Option<&T>`, `&[T]`.
fn borrowed(Spelled { holder, inner, .. }: &Spelled) -> String {
    match holder {
        Holder::Vec => format!("&[{inner}]"),
        _ if inner == "String" => holder.around("&str"),
        _ => holder.around(&format!("&{inner}")),
    }
}

fn borrow(Member { name, ty, .. }: &Member<'_>) -> String {
    match ty.holder {
        Holder::None | Holder::Vec => format!("&it.{name}"),
        _ if ty.is_boxed || ty.inner == "String" => format!("it.{name}.as_deref()"),
        _ => format!("it.{name}.as_ref()"),
    }
}
