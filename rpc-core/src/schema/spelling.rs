//! Types and methods spelled for people, much as Rust would.

use super::{Integer, Method, Schema, Text, Type, TypeId, XmlValue};

impl Integer {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::I128 => "i128",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::U128 => "u128",
        }
    }
}

impl Schema {
    /// The method in one line: `find(id: u64) -> Result<Order, ShopError>`.
    pub fn signature(&self, method: &Method) -> String {
        let mut params = match self.params(method) {
            Some(params) => {
                params.iter().map(|p| format!("{}: {}", p.name, self.spell(p.ty))).collect()
            }
            None => vec!["..".to_owned()],
        };
        params.extend(method.stream_param.map(|item| format!("Stream<{}>", self.spell(item))));
        let mut result = self.spell(method.result);
        if method.stream_result {
            result = format!("Stream<{result}>");
        }
        if let Some(error) = method.error {
            result = format!("Result<{result}, {}>", self.spell(error));
        }
        format!("{}({}) -> {result}", method.name, params.join(", "))
    }

    /// The type's name: `Option<Order>`.
    pub fn spell(&self, ty: TypeId) -> String {
        self.spell_type(&self[ty])
    }

    pub(crate) fn spell_type(&self, ty: &Type) -> String {
        // A transparent struct can hold a list of itself, which leaves no name to stop at.
        const MOST_LEVELS: usize = 6;
        self.spell_within(ty, MOST_LEVELS)
    }

    fn spell_within(&self, ty: &Type, levels: usize) -> String {
        let Some(levels) = levels.checked_sub(1) else { return "..".into() };
        let inner = |ty: &TypeId| self.spell_within(&self[*ty], levels);
        match ty {
            Type::Unit => "()".into(),
            Type::Bool => "bool".into(),
            Type::Integer(integer) => integer.name().into(),
            Type::F32 => "f32".into(),
            Type::F64 => "f64".into(),
            Type::Char => "char".into(),
            Type::Text(Text::Plain) => "String".into(),
            Type::Text(kind) => format!("{kind:?}"),
            Type::Bytes | Type::Xml(XmlValue::Hex) => "Bytes".into(),
            Type::Option(value) => format!("Option<{}>", inner(value)),
            Type::List(item) | Type::Xml(XmlValue::Words(item)) => format!("Vec<{}>", inner(item)),
            Type::Tuple(items) => {
                format!("({})", items.iter().map(inner).collect::<Vec<_>>().join(", "))
            }
            Type::Map(key, value) => format!("Map<{}, {}>", inner(key), inner(value)),
            Type::Newtype(name, _) => name.clone(),
            Type::Struct(fields) => fields.name.clone(),
            Type::Enum(variants) => variants.name.clone(),
            Type::Any => "Value".into(),
            Type::Xml(XmlValue::Array { item, dimensions, .. }) => {
                (0..*dimensions).fold(inner(item), |items, _| format!("Vec<{items}>"))
            }
            Type::Xml(XmlValue::Element) => "Element".into(),
            Type::Xml(XmlValue::Attributes) => "Attributes".into(),
        }
    }
}

/// `; did you mean "…"?` with the known name that is nearest to a mistyped one, if any is near.
pub fn did_you_mean<'a>(mistyped: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LEAST_LIKENESS: f64 = 0.5;
    const LONGEST_NAME: usize = 200;
    let typed: String = mistyped.to_lowercase().chars().take(LONGEST_NAME).collect();
    let likeness =
        |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
    let near = known
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS);
    match near.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, name)) if name != mistyped => format!("; did you mean {name:?}?"),
        _ => String::new(),
    }
}
