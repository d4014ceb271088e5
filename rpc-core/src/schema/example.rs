//! Making up a valid value of any type.

use super::{
    Enum, EnumKind, Field, Method, Schema, Struct, Text, Type, TypeId, XmlField, XmlPlace, XmlValue,
};
use crate::value::{Members, Value};

/// Filling in every optional part of a large vendor's type can take millions of values.
const MOST_VALUES: usize = 4000;
const MOST_LEVELS: u32 = 24;

/// A valid value of `ty` with its optional parts filled in, as deep as a few thousand values
/// allow and without going round a recursive type. `seed` picks among choices and derived types.
pub fn example(schema: &Schema, ty: TypeId, seed: u64) -> Value {
    make(schema, ty, &XmlField::default(), seed)
}

/// An [`example`] of what `method` returns, within the facets of its result's element.
pub fn example_result(schema: &Schema, method: &Method, seed: u64) -> Value {
    make(schema, method.result, &method.xml.result, seed)
}

fn make(schema: &Schema, ty: TypeId, xml: &XmlField, seed: u64) -> Value {
    let mut best = None;
    for levels in 0..=MOST_LEVELS {
        let heights = &schema.derived(Heights::of).0;
        let mut maker = Maker {
            schema,
            heights,
            random: seed,
            levels,
            open: Vec::new(),
            made: 0,
            ids: 0,
            was_cut: false,
        };
        let value = maker.value(ty, xml);
        if maker.made > MOST_VALUES && best.is_some() {
            break;
        }
        best = Some(value);
        if !maker.was_cut {
            break;
        }
    }
    best.unwrap_or_default()
}

/// How deep the smallest value of each type is, or `u32::MAX` if it has none.
struct Heights(Vec<u32>);

impl Heights {
    fn of(schema: &Schema) -> Self {
        let mut heights = vec![u32::MAX; schema.types.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (index, ty) in schema.types.iter().enumerate() {
                let of = |ty: TypeId| heights[ty.index()];
                let needed = |field: &Field| match schema[field.ty] {
                    Type::List(item) if must_have_items(schema, field) => of(item),
                    _ if field.required => of(field.ty),
                    _ => 0,
                };
                let below = match ty {
                    Type::Newtype(_, inner) => of(*inner),
                    Type::Tuple(items) => items.iter().copied().map(of).max().unwrap_or(0),
                    Type::Struct(record) => record.fields.iter().map(needed).max().unwrap_or(0),
                    Type::Enum(choice) => choice
                        .variants
                        .iter()
                        .map(|it| it.content.map_or(0, of))
                        .min()
                        .unwrap_or(u32::MAX),
                    _ => 0,
                };
                let height = below.saturating_add(1);
                has_changed |= std::mem::replace(&mut heights[index], height) != height;
            }
        }
        Self(heights)
    }
}

fn must_have_items(schema: &Schema, field: &Field) -> bool {
    field.required && schema.xml.imported
}

struct Maker<'a> {
    schema: &'a Schema,
    heights: &'a [u32],
    random: u64,
    /// Below this many levels, only what is required is made.
    levels: u32,
    /// The types that we are in.
    open: Vec<TypeId>,
    made: usize,
    /// How many `xs:ID` have been made.
    ids: usize,
    /// More levels would have filled in more.
    was_cut: bool,
}

impl Maker<'_> {
    fn value(&mut self, id: TypeId, xml: &XmlField) -> Value {
        self.made += 1;
        if self.heights[id.index()] == u32::MAX {
            return Value::Null;
        }
        let (ty, given) = (&self.schema[id], xml.sample.as_deref().or(xml.default.as_deref()));
        if let (Type::Text(_), Some(text), true) = (ty, given, xml.is_id) {
            // The first is the text that a reference to an id has.
            self.ids += 1;
            return if self.ids == 1 { text.into() } else { format!("{text}{}", self.ids).into() };
        }
        if let Some(value) = given.and_then(|text| self.given(ty, text)) {
            return value;
        }
        match ty {
            Type::Unit => Value::Null,
            Type::Bool => true.into(),
            Type::Integer(_) => 1.into(),
            Type::F32 | Type::F64 => 1.5.into(),
            Type::Char => "a".into(),
            Type::Text(kind) => text(*kind).into(),
            Type::Any => "text".into(),
            Type::Bytes => b"data".to_vec().into(),
            Type::Xml(XmlValue::Hex) => "DA7A".into(),
            Type::Option(inner) => self.optional(*inner, xml).unwrap_or_default(),
            Type::Newtype(_, inner) => self.value(*inner, xml),
            Type::List(item) => self.mixed(*item, xml).unwrap_or_else(|| {
                self.optional(*item, xml)
                    .map_or(Value::List(Vec::new()), |first| self.list_from(first, *item, xml))
            }),
            Type::Xml(XmlValue::Words(item)) => {
                vec![self.value(*item, &XmlField::default())].into()
            }
            Type::Xml(XmlValue::Array { item, dimensions, .. }) => {
                match self.optional(*item, xml) {
                    Some(item) => (0..*dimensions).fold(item, |inner, _| vec![inner].into()),
                    None => Value::List(Vec::new()),
                }
            }
            Type::Xml(XmlValue::Element) => any_element(xml),
            Type::Xml(XmlValue::Attributes) => Value::Struct(Members::new()),
            Type::Tuple(items) => {
                Value::List(items.iter().map(|item| self.value(*item, xml)).collect())
            }
            Type::Map(key, value) => match (self.value(*key, xml), self.optional(*value, xml)) {
                (_, None) => Value::Struct(Members::new()),
                (Value::String(name), Some(value)) => Value::from_iter([(name, value)]),
                (key, Some(value)) => Value::Map(vec![(key, value)]),
            },
            Type::Struct(record) => self.within(id, |maker| Value::Struct(maker.members(record))),
            Type::Enum(choice) => self.within(id, |maker| maker.variant(choice)),
        }
    }

    /// The value of a simple type that the schema spells as `text`.
    fn given(&self, ty: &Type, text: &str) -> Option<Value> {
        match ty {
            Type::Bool => Some(matches!(text, "true" | "1").into()),
            Type::Integer(_) => text.parse().ok().map(Value::Int),
            Type::F32 | Type::F64 => text.parse().ok().map(Value::Float),
            Type::Bytes => base64::Engine::decode(&base64::engine::general_purpose::STANDARD, text)
                .ok()
                .map(Value::from),
            Type::Text(_) | Type::Xml(XmlValue::Hex) => Some(text.into()),
            Type::Enum(choice) if choice.xml.kind == EnumKind::Enumeration => Some(text.into()),
            Type::Xml(XmlValue::Words(item)) => {
                let words =
                    text.split_whitespace().map(|word| self.given(&self.schema[*item], word));
                words.collect::<Option<_>>().map(Value::List)
            }
            _ => None,
        }
    }

    /// The shortest list that is not empty.
    fn items(&mut self, item: TypeId, xml: &XmlField) -> Value {
        let first = self.value(item, xml);
        self.list_from(first, item, xml)
    }

    fn list_from(&mut self, first: Value, item: TypeId, xml: &XmlField) -> Value {
        let mut items = vec![first];
        while items.len() < xml.min_items.unwrap_or(1) as usize && self.made <= MOST_VALUES {
            items.push(self.value(item, xml));
        }
        Value::List(items)
    }

    /// Mixed content is a list of any variants, of which only its sample shows a valid order.
    fn mixed(&mut self, item: TypeId, xml: &XmlField) -> Option<Value> {
        let Type::Enum(choice) = &self.schema[item] else { return None };
        let sample = xml.sample.as_ref().filter(|_| choice.xml.kind == EnumKind::Choice)?;
        let part = |word: &str| {
            let variant = choice.variants.get(word.trim_end_matches('?').parse::<usize>().ok()?)?;
            let content = variant.content?;
            let value = if word.ends_with('?') || self.open.contains(&content) {
                self.optional(content, &variant.xml)?
            } else {
                self.value(content, &variant.xml)
            };
            Some(Value::from_iter([(&variant.name, value)]))
        };
        Some(Value::List(sample.split(' ').filter_map(part).collect()))
    }

    fn within(&mut self, id: TypeId, make: impl FnOnce(&mut Self) -> Value) -> Value {
        self.open.push(id);
        let value = make(self);
        self.open.pop();
        value
    }

    fn optional(&mut self, id: TypeId, xml: &XmlField) -> Option<Value> {
        // A wildcard may take only elements that the vendor has declared elsewhere.
        let is_wildcard =
            xml.place == XmlPlace::Group && self.schema[id] == Type::Xml(XmlValue::Element);
        if is_wildcard && xml.sample.is_none() || !self.has_room_for(id) {
            return None;
        }
        // A transparent type can hold a list of itself, with no struct in between to be noticed.
        let is_named = matches!(self.schema[id], Type::Struct(_) | Type::Enum(_));
        Some(if is_named {
            self.value(id, xml)
        } else {
            self.within(id, |maker| maker.value(id, xml))
        })
    }

    fn has_room_for(&mut self, id: TypeId) -> bool {
        if self.open.contains(&id) || self.heights[id.index()] == u32::MAX {
            return false;
        }

        let has_room = self.open.len() <= self.levels as usize && self.made <= MOST_VALUES;
        self.was_cut |= !has_room;
        has_room
    }

    fn members(&mut self, record: &Struct) -> Members {
        let mut members = Members::new();
        for field in &record.fields {
            let value = match &self.schema[field.ty] {
                Type::Xml(XmlValue::Attributes) => {
                    field.xml.sample.as_ref().map(|name| Value::from_iter([(name, "text")]))
                }
                Type::List(item) if must_have_items(self.schema, field) => {
                    Some(self.items(*item, &field.xml))
                }
                Type::Option(inner) if !field.required => self.optional(*inner, &field.xml),
                _ if field.required
                    || self.has_room_for(field.ty)
                    || matches!(self.schema[field.ty], Type::List(_)) =>
                {
                    Some(self.value(field.ty, &field.xml))
                }
                _ => None,
            };
            members.extend(value.map(|value| (field.name.clone(), value)));
        }
        members
    }

    fn variant(&mut self, choice: &Enum) -> Value {
        let height = |content: Option<TypeId>| content.map_or(0, |id| self.heights[id.index()]);
        let lowest = choice.variants.iter().map(|it| height(it.content)).min();
        let mut usable = Vec::new();
        for variant in choice.variants.iter().filter(|it| it.name != EnumKind::OTHER) {
            let is_lowest =
                Some(variant.content.map_or(0, |id| self.heights[id.index()])) == lowest;
            if is_lowest || variant.content.is_none_or(|id| self.has_room_for(id)) {
                usable.push(variant);
            }
        }
        let Some(variant) = usable.get(self.pick(usable.len())) else { return "text".into() };
        let Some(content) = variant.content else { return variant.name.as_str().into() };
        match (self.value(content, &variant.xml), &self.schema[content]) {
            (Value::Struct(mut members), Type::Struct(record))
                if choice.xml.kind == EnumKind::Derived =>
            {
                let namespace = record.xml.namespace.clone().unwrap_or_default();
                let name = super::QName::new(namespace, &record.name).to_string();
                members.shift_insert(0, EnumKind::TYPE.into(), name.into());
                Value::Struct(members)
            }
            (Value::List(items), Type::List(item))
                if items.is_empty() && self.schema.xml.imported =>
            {
                // With no element, nothing would say which variant this is.
                Value::from_iter([(&variant.name, self.items(*item, &variant.xml))])
            }
            (value, _) => Value::from_iter([(&variant.name, value)]),
        }
    }

    /// Seed 0 always picks the first.
    fn pick(&mut self, count: usize) -> usize {
        self.random = self.random.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
        (self.random % count.max(1) as u64) as usize
    }
}

fn text(kind: Text) -> &'static str {
    match kind {
        Text::Plain => "text",
        Text::Timestamp => "2024-02-29T12:34:56Z",
        Text::LocalDateTime => "2024-02-29T12:34:56",
        Text::Date => "2024-02-29",
        Text::Time => "12:34:56",
        Text::Duration => "PT1H",
        Text::Decimal => "1.5",
        Text::Uuid => "6f1c0e0a-3b5d-4c7e-9a2f-8d4b1e6c7a90",
        Text::QName => "{urn:example}name",
    }
}

fn any_element(xml: &XmlField) -> Value {
    let name = xml.sample.as_deref().unwrap_or("{urn:example}any");
    if xml.place != XmlPlace::Group {
        return "text".into();
    }
    let element = match name.strip_prefix('{').and_then(|name| name.split_once('}')) {
        Some((namespace, local)) => {
            let escapes = [("&", "&amp;"), ("<", "&lt;"), ("\"", "&quot;")];
            let escape = |text: String, (from, to)| text.replace(from, to);
            format!("<{local} xmlns=\"{}\"/>", escapes.into_iter().fold(namespace.into(), escape))
        }
        None => format!("<{name}/>"),
    };
    Value::from_iter([("$xml", element)])
}
