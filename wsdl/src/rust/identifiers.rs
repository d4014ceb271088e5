//! Any text as an idiomatic identifier, in ASCII and distinct from its neighbours.

use heck::{ToSnakeCase, ToUpperCamelCase};
use rustc_hash::FxHashMap;

/// Those of every edition, and the placeholder names that clippy refuses.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield foo baz quux";

/// Methods that Rust, clippy or the service macro give a meaning of their own.
const RESERVED_METHODS: &str = "as_mut as_ref borrow clone connect deref drop local new";

/// Types that generated code names, or that a glob import of it should not hide.
pub(super) const RESERVED_TYPES: &str = "Box Clone Debug Default Deserialize Eq Err From Hash Into \
    None Ok Option PartialEq Result Self Send Serialize Some String Sync Vec";

/// What tells `<` from `<=`, or `A+` from `A-`.
const SYMBOLS: [(char, &str); 12] = [
    ('+', "plus"),
    ('-', "minus"),
    ('<', "less"),
    ('>', "greater"),
    ('=', "equal"),
    ('!', "not"),
    ('*', "star"),
    ('/', "slash"),
    ('%', "percent"),
    ('#', "hash"),
    ('.', "dot"),
    (',', "comma"),
];

/// `order_id`, or `type_` for a keyword.
pub(super) fn snake(text: &str) -> String {
    match deunicode::deunicode(text).to_snake_case() {
        name if name.is_empty() => "value".into(),
        name if name.starts_with(|it: char| it.is_ascii_digit()) => format!("n{name}"),
        name if RESERVED.split(' ').any(|word| word == name) => name + "_",
        name => name,
    }
}

/// `OrderId`, or `V1_5` for what starts with a digit.
pub(super) fn camel(text: &str) -> String {
    let is_digit = |it: char| it.is_ascii_digit();
    let mut name = String::new();
    for word in deunicode::deunicode(text).to_snake_case().split('_') {
        match name.chars().last() {
            None if word.starts_with(is_digit) => name.push('V'),
            Some(last) if is_digit(last) && word.starts_with(is_digit) => name.push('_'),
            _ => {}
        }
        name += &word.to_upper_camel_case();
    }
    match name {
        name if name.is_empty() => "Empty".into(),
        // Words of one letter each would read as an acronym.
        name if name.bytes().all(|it| it.is_ascii_uppercase()) => name.to_upper_camel_case(),
        name => name,
    }
}

/// `text` with words for its symbols.
pub(super) fn spelled_out(text: &str) -> String {
    SYMBOLS.iter().fold(text.into(), |text, (it, word)| text.replace(*it, &format!(" {word} ")))
}

/// Whether clippy expects a method of this name to take something other than `&self`.
pub(super) fn breaks_self_convention(method: &str) -> bool {
    ["from_", "into_"].iter().any(|prefix| method.starts_with(prefix))
        || (method.starts_with("to_") && method.ends_with("_mut"))
}

/// The names that are taken, each with the last number that was put after it.
#[derive(Default)]
pub(super) struct Scope(FxHashMap<String, usize>);

impl Scope {
    pub(super) fn without(reserved: &str) -> Self {
        Self(reserved.split(' ').map(|name| (name.to_owned(), 1)).collect())
    }

    pub(super) fn is_free(&self, name: &str) -> bool {
        !self.0.contains_key(name)
    }

    /// The first of `wishes` that is free, or else the very first with a number.
    pub(super) fn claim(&mut self, wishes: &[String]) -> String {
        let plain = &wishes[0];
        let mut name = wishes.iter().find(|name| self.is_free(name)).unwrap_or(plain).clone();
        let is_snake = plain.starts_with(|it: char| it.is_ascii_lowercase());
        let gap =
            if is_snake || plain.ends_with(|it: char| it.is_ascii_digit()) { "_" } else { "" };
        while !self.is_free(&name) {
            let number = self.0.get_mut(plain).expect("the plain name is taken");
            *number += 1;
            name = format!("{}{gap}{number}", plain.trim_end_matches('_'));
        }
        self.0.insert(name.clone(), 1);
        name
    }

    /// The name of a method. One that is reserved gets an underscore, as a keyword does.
    pub(super) fn claim_method(&mut self, text: &str) -> String {
        let name = snake(text);
        let is_reserved = RESERVED_METHODS.split(' ').any(|word| word == name);
        self.claim(&[if is_reserved { name + "_" } else { name }])
    }
}
