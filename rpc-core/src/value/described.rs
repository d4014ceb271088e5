//! A dynamic value that travels as a type of a schema does, so that a typed peer can read it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use serde::ser::{Error, Serialize, SerializeMap, Serializer};

use super::{Members, Value};
use crate::schema::{
    Enum, EnumKind, Field, Schema, Struct, Text, Type, TypeId, Variant, XmlField, XmlValue,
    did_you_mean,
};

/// It serializes as a Rust value of the type would, and refuses what that could not be.
#[derive(Clone, Copy)]
pub(crate) struct Described<'a> {
    schema: &'a Schema,
    ty: &'a Type,
    value: &'a Value,
    /// How many dimensions of an array have been entered.
    dimension: u8,
}

impl<'a> Described<'a> {
    pub(crate) fn new(schema: &'a Schema, ty: TypeId, value: &'a Value) -> Self {
        Self { schema, ty: &schema[ty], value, dimension: 0 }
    }

    fn part(self, ty: TypeId, value: &'a Value) -> Self {
        Self::new(self.schema, ty, value)
    }

    /// In SOAP encoding, which alone has `xsd_type`, any member may be nil.
    fn member(self, ty: TypeId, facts: &XmlField, value: &'a Value) -> Self {
        let part = self.part(ty, value);
        if facts.xsd_type.is_some() && *value == Value::Null {
            Self { ty: &Type::Any, ..part }
        } else {
            part
        }
    }

    fn fields<S: Serializer>(
        self,
        record: &'a Struct,
        members: &'a Members,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let is_known = |name: &&String| {
            record.fields.iter().any(|field| is_called(field, name))
                || *name == EnumKind::TYPE
                    && members[*name].as_str().is_some_and(|it| is_named(record, it))
        };
        if let Some(name) = members.keys().find(|name| !is_known(name)) {
            let hint = did_you_mean(name, record.fields.iter().map(|field| &*field.name));
            return Err(S::Error::custom(format_args!(
                "{} has no member {name:?}{hint}",
                record.name
            )));
        }
        let mut entries = Vec::new();
        for field in &record.fields {
            let mut names = [&field.name].into_iter().chain(&field.aliases);
            match (names.find_map(|name| members.get(name)), &self.schema[field.ty]) {
                (Some(value), _) => {
                    entries.push((&field.name, self.member(field.ty, &field.xml, value)))
                }
                // A list of arguments has no other way to pass over one.
                (None, Type::Option(_))
                    if field.required || field.defaults_to_none && !field.xml.nillable =>
                {
                    entries.push((&field.name, self.part(field.ty, &Value::Null)));
                }
                (None, ty) if !field.required || *ty == Type::Xml(XmlValue::Attributes) => {}
                (None, _) => {
                    let (owner, name) = (&record.name, &field.name);
                    return Err(S::Error::custom(format_args!(
                        "{owner} needs the member {name:?}"
                    )));
                }
            }
        }
        let derived =
            members.get_key_value(EnumKind::TYPE).filter(|_| matches!(self.ty, Type::Enum(_)));
        let mut map = serializer.serialize_map(Some(entries.len() + derived.iter().count()))?;
        derived.into_iter().try_for_each(|(key, name)| map.serialize_entry(key, name))?;
        entries.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        map.end()
    }

    fn variant<S: Serializer>(self, choice: &'a Enum, serializer: S) -> Result<S::Ok, S::Error> {
        let unknown = |name: &str| {
            let hint = did_you_mean(name, choice.variants.iter().map(|variant| &*variant.name));
            S::Error::custom(format_args!(
                "{} has no variant {name:?} of this form{hint}",
                choice.name
            ))
        };
        match (choice.xml.kind, self.value) {
            (EnumKind::Enumeration, Value::String(_) | Value::Int(_) | Value::Bool(_)) => {
                self.value.serialize(serializer)
            }
            (EnumKind::Derived, Value::Struct(members)) => {
                let name = members.get(EnumKind::TYPE).and_then(Value::as_str);
                let record = derived(self.schema, choice, name).ok_or_else(|| match name {
                    Some(name) => unknown(name),
                    None => S::Error::custom(format_args!("{} needs a \"$type\"", choice.name)),
                })?;
                self.fields(record, members, serializer)
            }
            (EnumKind::Plain | EnumKind::Choice, Value::String(name)) => {
                match variant_of(choice, name).map(|variant| variant.content) {
                    Some(None) => serializer.serialize_str(name),
                    _ => Err(unknown(name)),
                }
            }
            (EnumKind::Plain | EnumKind::Choice, Value::Struct(members)) if members.len() == 1 => {
                let (name, value) = members.first().expect("there is one");
                let variant = variant_of(choice, name).ok_or_else(|| unknown(name))?;
                let content = variant.content.ok_or_else(|| unknown(name))?;
                serializer.collect_map([(name, self.member(content, &variant.xml, value))])
            }
            _ => Err(self.misfit(&format!("one variant of {}", choice.name))),
        }
    }

    /// JSON spells a key that is not text as its JSON.
    fn entries<S: Serializer>(
        self,
        (from, to): (TypeId, TypeId),
        members: &Members,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let is_text = matches!(bare(self.schema, from), Type::Text(_) | Type::Char | Type::Any);
        let mut map = serializer.serialize_map(Some(members.len()))?;
        for (name, value) in members {
            let parsed = (!is_text).then(|| serde_json::from_str(name).ok()).flatten();
            let key = parsed.unwrap_or_else(|| name.as_str().into());
            map.serialize_entry(&self.part(from, &key), &self.part(to, value))?;
        }
        map.end()
    }

    fn misfit<E: Error>(self, expected: &str) -> E {
        let found = match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::Float(_) => "a number",
            Value::String(_) | Value::DateTime(_) => "text",
            Value::Bytes(_) => "bytes",
            Value::List(_) => "a list",
            Value::Struct(_) | Value::Map(_) => "a struct",
        };
        E::custom(format_args!("expected {expected}, found {found}"))
    }
}

impl Serialize for Described<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use XmlValue::{Array, Attributes, Element, Hex, Words};
        match (self.ty, self.value) {
            (Type::Option(_), Value::Null) => serializer.serialize_none(),
            (Type::Option(inner) | Type::Newtype(_, inner), value) => match &self.schema[*inner] {
                Type::Option(_) | Type::Newtype(..) if *value == Value::Null => {
                    serializer.serialize_none()
                }
                _ => Self { ty: bare(self.schema, *inner), ..*self }.serialize(serializer),
            },
            (Type::Any | Type::Xml(Element | Attributes), value)
            | (Type::Unit, value @ Value::Null)
            | (Type::Bool, value @ Value::Bool(_))
            | (Type::F32 | Type::F64, value @ Value::Float(_))
            | (Type::Xml(Hex), value @ Value::String(_)) => value.serialize(serializer),
            (Type::Integer(_), Value::Int(number)) => match (*number).try_into() {
                Ok(number) => serializer.serialize_i64(number),
                Err(_) => serializer.serialize_i128(*number),
            },
            (Type::Integer(_), Value::String(text)) => match (text.parse(), text.parse()) {
                (Ok(number), _) => {
                    Described { value: &Value::Int(number), ..*self }.serialize(serializer)
                }
                (_, Ok(number)) => serializer.serialize_u128(number),
                _ => Err(self.misfit("an integer")),
            },
            (Type::F32 | Type::F64, Value::Int(number)) => serializer.serialize_f64(*number as f64),
            (Type::F32 | Type::F64, Value::String(text)) => {
                serializer.serialize_f64(text.parse().map_err(|_| self.misfit("a number"))?)
            }
            (Type::Text(_) | Type::Char, Value::String(text) | Value::DateTime(text)) => {
                serializer.serialize_str(text)
            }
            (Type::Text(Text::Decimal), Value::Int(number)) => serializer.collect_str(number),
            (Type::Bytes | Type::Xml(Hex), Value::Bytes(bytes)) => {
                serializer.serialize_bytes(bytes)
            }
            (Type::Bytes, Value::String(text)) => {
                let bytes = STANDARD_PAD_INDIFFERENT.decode(text);
                serializer.serialize_bytes(&bytes.map_err(|_| self.misfit("base64"))?)
            }
            (Type::Bytes, Value::List(items)) => {
                serializer.serialize_bytes(&as_bytes(items).ok_or_else(|| self.misfit("bytes"))?)
            }
            (Type::Xml(Array { dimensions, .. }), Value::List(rows))
                if self.dimension + 1 < *dimensions =>
            {
                let dimension = self.dimension + 1;
                serializer.collect_seq(rows.iter().map(|value| Self { value, dimension, ..*self }))
            }
            // Any item of an array may be nil.
            (Type::Xml(Array { item, .. }), Value::List(items)) => {
                let given = |value: &&Value| **value != Value::Null;
                let items =
                    items.iter().map(|it| Some(it).filter(given).map(|it| self.part(*item, it)));
                serializer.collect_seq(items)
            }
            (Type::List(item) | Type::Xml(Words(item)), Value::List(items)) => {
                serializer.collect_seq(items.iter().map(|value| self.part(*item, value)))
            }
            (Type::Tuple(types), Value::List(items)) if types.len() == items.len() => serializer
                .collect_seq(types.iter().zip(items).map(|(ty, value)| self.part(*ty, value))),
            (Type::Map(from, to), Value::Map(entries)) => serializer.collect_map(
                entries.iter().map(|(key, value)| (self.part(*from, key), self.part(*to, value))),
            ),
            (Type::Map(from, to), Value::Struct(members)) => {
                self.entries((*from, *to), members, serializer)
            }
            (Type::Struct(record), Value::Struct(members)) => {
                self.fields(record, members, serializer)
            }
            (Type::Enum(choice), _) => self.variant(choice, serializer),
            (ty, _) => Err(self.misfit(&self.schema.spell_type(ty))),
        }
    }
}

/// Gives back to a value what its format spelled as something else: bytes, instants, wide integers.
pub(crate) fn restore(schema: &Schema, ty: TypeId, value: &mut Value) {
    match (bare(schema, ty), &mut *value) {
        (Type::Bytes, Value::List(items)) => {
            if let Some(bytes) = as_bytes(items) {
                *value = bytes.into();
            }
        }
        // XML-RPC's date has no zone, and an instant of ours is written there in UTC.
        (Type::Text(Text::Timestamp), Value::DateTime(text))
            if !schema.xml.imported
                && text
                    .split_once('T')
                    .is_some_and(|(_, time)| !time.contains(['Z', '+', '-'])) =>
        {
            text.push('Z');
        }
        (Type::Integer(_), Value::String(text)) => {
            if let Ok(number) = text.parse() {
                *value = Value::Int(number);
            }
        }
        // As bytes they would be shown in base64, which could be taken back for hexadecimal.
        (Type::Xml(XmlValue::Hex), Value::Bytes(bytes)) => *value = format!("{bytes:X}").into(),
        (Type::Xml(XmlValue::Array { item, dimensions, .. }), _) => {
            restore_rows(schema, *item, *dimensions, value);
        }
        (Type::List(item) | Type::Xml(XmlValue::Words(item)), Value::List(items)) => {
            items.iter_mut().for_each(|value| restore(schema, *item, value));
        }
        (Type::Tuple(types), Value::List(items)) => {
            types.iter().zip(items).for_each(|(ty, value)| restore(schema, *ty, value));
        }
        (Type::Map(_, to), Value::Map(entries)) => {
            entries.iter_mut().for_each(|(_, value)| restore(schema, *to, value));
        }
        (owner, Value::Struct(members)) => {
            let record = match owner {
                Type::Struct(record) => Some(record),
                Type::Enum(choice) if choice.xml.kind == EnumKind::Derived => {
                    derived(schema, choice, members.get(EnumKind::TYPE).and_then(Value::as_str))
                }
                _ => None,
            };
            for (name, value) in members {
                let ty = match (record, owner) {
                    (Some(record), _) => {
                        record.fields.iter().find(|it| is_called(it, name)).map(|field| field.ty)
                    }
                    (_, Type::Enum(choice)) => {
                        variant_of(choice, name).and_then(|variant| variant.content)
                    }
                    (_, Type::Map(_, to)) => Some(*to),
                    _ => None,
                };
                ty.into_iter().for_each(|ty| restore(schema, ty, value));
            }
        }
        _ => {}
    }
}

fn restore_rows(schema: &Schema, item: TypeId, dimensions: u8, value: &mut Value) {
    match (dimensions.checked_sub(1), value) {
        (Some(inner), Value::List(rows)) => {
            rows.iter_mut().for_each(|row| restore_rows(schema, item, inner, row));
        }
        (_, value) => restore(schema, item, value),
    }
}

/// Arguments that may be given by position, or not at all, as a struct.
pub(crate) fn by_name(params: Option<&[Field]>, arguments: Value) -> Result<Value, &'static str> {
    match (params, arguments) {
        (Some(_), Value::Null) => Ok(Value::Struct(Members::new())),
        (Some(params), Value::List(items)) if items.len() > params.len() => {
            Err("there are more arguments than parameters")
        }
        (Some(params), Value::List(items)) => {
            Ok(params.iter().map(|param| &param.name).zip(items).collect())
        }
        (_, arguments) => Ok(arguments),
    }
}

/// The type inside any options and newtypes. One can hold a box of itself.
fn bare(schema: &Schema, mut ty: TypeId) -> &Type {
    for _ in 0..schema.types.len() {
        match &schema[ty] {
            Type::Option(inner) | Type::Newtype(_, inner) => ty = *inner,
            found => return found,
        }
    }
    &Type::Any
}

fn is_called(field: &Field, name: &str) -> bool {
    field.name == name || field.aliases.iter().any(|alias| alias == name)
}

fn variant_of<'a>(choice: &'a Enum, name: &str) -> Option<&'a Variant> {
    choice.variants.iter().find(|it| it.name == name || it.aliases.iter().any(|it| it == name))
}

/// The struct that `$type` names, or with no name the declared one.
fn derived<'a>(schema: &'a Schema, choice: &Enum, name: Option<&str>) -> Option<&'a Struct> {
    let is_it = |record: &&Struct| match name {
        Some(name) => is_named(record, name),
        None => record.name == choice.name && record.xml.namespace == choice.xml.namespace,
    };
    let contents = choice.variants.iter().filter_map(|variant| variant.content);
    let mut records = contents.filter_map(|ty| match bare(schema, ty) {
        Type::Struct(record) => Some(record),
        _ => None,
    });
    records.find(is_it)
}

/// Whether `{namespace}local`, or `local` in any namespace, is the name of an imported struct.
fn is_named(record: &Struct, name: &str) -> bool {
    let Some(own) = &record.xml.namespace else { return false };
    let expanded = name.strip_prefix('{').and_then(|name| name.split_once('}'));
    expanded.unwrap_or((own, name)) == (own, &record.name)
}

fn as_bytes(items: &[Value]) -> Option<Vec<u8>> {
    items.iter().map(|item| item.as_i64()?.try_into().ok()).collect()
}
