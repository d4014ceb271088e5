//! The Rust names of the structs and enums.

use farcall_core::schema::{Enum, EnumKind, Struct, Type, TypeId, XmlType};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::identifiers::{Scope, camel};

/// A struct or an enum that the code needs.
pub(super) struct Needed<'a> {
    pub(super) id: TypeId,
    /// The name of the type or the operation in which it was first met.
    pub(super) owner: &'a str,
    /// Whether it holds the parameters of an operation.
    pub(super) is_params: bool,
}

/// Names each of `needed`, in the order of the names.
///
/// What the schema names keeps its name before what is called after an element, and that before
/// what we make up.
pub(super) fn assign(
    types: &[Type],
    mut needed: Vec<Needed<'_>>,
    scope: &mut Scope,
) -> IndexMap<TypeId, String> {
    let facts = |needed: &Needed<'_>| name_and_facts(&types[needed.id.index()]);
    needed.sort_by_key(|it| {
        let (name, xml) = facts(it);
        (it.is_params, xml.anonymous, xml.kind == EnumKind::Derived, name, &xml.namespace, it.owner)
    });
    let mut anonymous = FxHashMap::<String, FxHashSet<&str>>::default();
    for it in needed.iter().filter(|it| !it.is_params && facts(it).1.anonymous) {
        anonymous.entry(camel(facts(it).0)).or_default().insert(it.owner);
    }
    let mut names = IndexMap::new();
    for it in &needed {
        let (name, xml) = facts(it);
        let name = camel(name);
        let owned = || format!("{}{name}", camel(it.owner));
        let in_namespace = || format!("{}{name}", namespace_word(xml));
        let wishes = match xml {
            _ if it.is_params => vec![format!("{name}Request"), format!("{name}Params")],
            XmlType { kind: EnumKind::Derived, .. } => {
                vec![format!("Any{name}"), format!("Any{}", in_namespace())]
            }
            // Of many that are called `item`, none has a better claim to `Item`.
            XmlType { anonymous: true, .. } if anonymous[&name].len() > 1 => vec![owned()],
            XmlType { anonymous: true, .. } if name.starts_with(&camel(it.owner)) => {
                vec![name.clone(), format!("{name}Element")]
            }
            XmlType { anonymous: true, .. } => vec![name.clone(), owned()],
            _ => vec![name.clone(), in_namespace(), format!("{name}Type")],
        };
        names.insert(it.id, scope.claim(&wishes));
    }
    names.sort_by(|_, one, _, other| one.cmp(other));
    names
}

pub(super) fn name_and_facts(ty: &Type) -> (&str, &XmlType) {
    match ty {
        Type::Struct(Struct { name, xml, .. }) | Type::Enum(Enum { name, xml, .. }) => (name, xml),
        _ => unreachable!("only structs and enums are named"),
    }
}

/// The last word of its namespace that says something: `Billing` for `urn:shop:billing:v2`.
fn namespace_word(xml: &XmlType) -> String {
    const EMPTY_WORDS: [&str; 12] = [
        "com", "http", "https", "net", "org", "schema", "types", "urn", "ver", "wsdl", "www", "xsd",
    ];
    let words = xml.namespace.as_deref().unwrap_or_default().rsplit(|it: char| !it.is_alphabetic());
    let mut words = words.filter(|word| word.len() > 2);
    words.find(|word| !EMPTY_WORDS.contains(&&*word.to_lowercase())).map(camel).unwrap_or_default()
}
