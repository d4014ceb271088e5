//! What is decided before any code is written: which items there are, and how types are spelled.

use std::cell::Cell;
use std::fmt;
use std::ops::Index;

use farcall_core::schema::{Field, Method, QName, Schema, Text, Type, TypeId, XmlPlace, XmlValue};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::boxes;
use super::identifiers::{RESERVED_TYPES, Scope, camel, snake};
use super::type_names::{self, Needed, name_and_facts};

/// An operation with more takes them as one struct.
const MOST_PARAMETERS: usize = 4;

pub(super) struct Plan<'a> {
    types: &'a [Type],
    pub(super) services: Vec<Service<'a>>,
    /// The structs and enums to write.
    pub(super) names: IndexMap<TypeId, String>,
    pub(super) headers: Vec<Header<'a>>,
    pub(super) faults: FxHashSet<TypeId>,
    boxed: FxHashSet<(TypeId, usize)>,
    pub(super) uses_xsd: Cell<bool>,
}

pub(super) struct Service<'a> {
    pub(super) name: String,
    pub(super) schema: &'a Schema,
}

pub(super) struct Header<'a> {
    pub(super) element: &'a QName,
    pub(super) ty: TypeId,
    /// The name of a struct around the content, unless that is a struct of this header alone.
    pub(super) wrapper: Option<String>,
}

/// A field or a parameter.
pub(super) struct Member<'a> {
    pub(super) name: String,
    pub(super) field: &'a Field,
    pub(super) ty: Spelled,
}

/// A Rust type, such as `Option<Box<Order>>`.
pub(super) struct Spelled {
    pub(super) holder: Holder,
    pub(super) is_boxed: bool,
    pub(super) inner: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holder {
    None,
    Option,
    Nillable,
    Vec,
}

impl fmt::Display for Spelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inner = if self.is_boxed { &format!("Box<{}>", self.inner) } else { &self.inner };
        f.write_str(&self.holder.around(inner))
    }
}

impl Holder {
    pub(super) fn around(self, inner: &str) -> String {
        match self {
            Self::None => inner.into(),
            Self::Option => format!("Option<{inner}>"),
            Self::Nillable => format!("xsd::Nillable<{inner}>"),
            Self::Vec => format!("Vec<{inner}>"),
        }
    }
}

impl<'a> Plan<'a> {
    pub(super) fn new(schemas: &'a [Schema]) -> Self {
        let types = schemas.first().map_or(&[][..], |schema| &schema.types);
        let mut scope = Scope::without(RESERVED_TYPES);
        let service = |schema: &'a Schema| {
            let name = camel(&schema.name);
            let is_free = |name: &String| {
                ["", "Client", "Server"].iter().all(|end| scope.is_free(&format!("{name}{end}")))
            };
            let wishes = [name.clone(), format!("{name}Service")].into_iter();
            let name = wishes.chain((2..).map(|number| format!("{name}V{number}"))).find(is_free);
            let name = name.expect("the numbers do not end");
            for end in ["", "Client", "Server"] {
                scope.claim(&[format!("{name}{end}")]);
            }
            Service { name, schema }
        };
        let services = schemas.iter().map(service).collect();
        let names = type_names::assign(types, needed(types, schemas), &mut scope);
        let methods = schemas.iter().flat_map(|schema| &schema.methods);
        let faults = methods.flat_map(fault).collect();
        let (headers, boxed) = (headers(schemas, &mut scope), boxes::choose(types, &faults));
        Self { types, services, names, headers, faults, boxed, uses_xsd: Cell::new(false) }
    }

    /// The fields of the struct `id`. None is called `reserved`.
    pub(super) fn members(&self, id: TypeId, reserved: &str) -> Vec<Member<'a>> {
        let mut scope = Scope::without(reserved);
        let member = |(index, field): (usize, &'a Field)| {
            let mut ty = self.spell_member(id, index, field.ty);
            if is_nillable(self.types, field) {
                self.uses_xsd.set(true);
                ty.holder = Holder::Nillable;
            }
            Member { name: scope.claim(&[snake(&field.name)]), field, ty }
        };
        fields(self.types, id).iter().enumerate().map(member).collect()
    }

    /// The type `ty` of the field or variant at `index` in `owner`.
    pub(super) fn spell_member(&self, owner: TypeId, index: usize, ty: TypeId) -> Spelled {
        Spelled { is_boxed: self.boxed.contains(&(owner, index)), ..self.spell(ty) }
    }

    pub(super) fn spell(&self, id: TypeId) -> Spelled {
        let plain = |name: &str| (Holder::None, name.to_owned());
        let xsd = |name: &str| {
            self.uses_xsd.set(true);
            (Holder::None, format!("xsd::{name}"))
        };
        let (holder, inner) = match &self[id] {
            Type::Unit => plain("()"),
            Type::Bool => plain("bool"),
            Type::Integer(integer) => plain(&format!("{integer:?}").to_lowercase()),
            Type::F32 => plain("f32"),
            Type::F64 => plain("f64"),
            Type::Text(Text::Timestamp) => xsd("DateTime"),
            Type::Text(Text::Date) => xsd("Date"),
            Type::Text(Text::Time) => xsd("Time"),
            Type::Text(Text::Duration) => xsd("Duration"),
            Type::Text(Text::Decimal) => xsd("Decimal"),
            Type::Text(Text::QName) => xsd("QName"),
            Type::Text(_) => plain("String"),
            Type::Bytes | Type::Xml(XmlValue::Hex) => plain("farcall::Bytes"),
            Type::Xml(XmlValue::Element) => xsd("Element"),
            Type::Xml(XmlValue::Attributes) => xsd("Attributes"),
            Type::Option(inner) => (Holder::Option, self.spell(*inner).to_string()),
            Type::List(item) | Type::Xml(XmlValue::Words(item)) => {
                (Holder::Vec, self.spell(*item).to_string())
            }
            Type::Xml(XmlValue::Array { item, dimensions, .. }) => {
                let item = self.spell(*item).to_string();
                (Holder::Vec, (1..*dimensions).fold(item, |row, _| Holder::Vec.around(&row)))
            }
            Type::Struct(_) | Type::Enum(_) => plain(&self.names[&id]),
            Type::Char | Type::Tuple(_) | Type::Map(..) | Type::Newtype(..) | Type::Any => {
                unreachable!("an import has no such type")
            }
        };
        Spelled { holder, is_boxed: false, inner }
    }
}

impl Index<TypeId> for Plan<'_> {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }
}

/// Nobody hears of the fault of a one-way operation.
pub(super) fn fault(method: &Method) -> Option<TypeId> {
    method.error.filter(|_| !method.oneway)
}

fn fields(types: &[Type], id: TypeId) -> &[Field] {
    if let Type::Struct(record) = &types[id.index()] { &record.fields } else { &[] }
}

/// Whether it can be both absent and nil.
fn is_nillable(types: &[Type], field: &Field) -> bool {
    field.xml.nillable && !field.required && matches!(types[field.ty.index()], Type::Option(_))
}

/// Only the field of a struct can be absent without being `None`.
fn takes_a_struct(types: &[Type], method: &Method) -> bool {
    let needs_default = |field: &Field| {
        is_nillable(types, field) || (field.xml.place != XmlPlace::Element && !field.required)
    };
    let params = fields(types, method.params);
    params.len() > MOST_PARAMETERS || params.iter().any(needs_default)
}

fn needed<'a>(types: &'a [Type], schemas: &'a [Schema]) -> Vec<Needed<'a>> {
    let (mut waiting, mut params) = (std::collections::VecDeque::new(), FxHashSet::default());
    for schema in schemas {
        for method in &schema.methods {
            let mut roots = vec![method.params];
            params.insert(method.params);
            if !takes_a_struct(types, method) {
                roots = boxes::members(&types[method.params.index()]);
            }
            let roots = roots.into_iter().chain([method.result]).chain(fault(method));
            waiting.extend(roots.map(|id| (id, &*method.name)));
        }
        let headers = schema.xml.headers.iter().chain(&schema.xml.reply_headers);
        waiting.extend(headers.map(|header| (header.ty, &*header.name.local)));
    }
    let (mut needed, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some((id, owner)) = waiting.pop_front() {
        match &types[id.index()] {
            _ if !seen.insert(id) => {}
            Type::Option(item)
            | Type::List(item)
            | Type::Xml(XmlValue::Words(item) | XmlValue::Array { item, .. }) => {
                waiting.push_front((*item, owner));
            }
            ty @ (Type::Struct(_) | Type::Enum(_)) => {
                needed.push(Needed { id, owner, is_params: params.contains(&id) });
                waiting.extend(boxes::members(ty).into_iter().map(|it| (it, name_and_facts(ty).0)));
            }
            _ => {}
        }
    }
    needed
}

fn headers<'a>(schemas: &'a [Schema], scope: &mut Scope) -> Vec<Header<'a>> {
    let all = schemas.iter().flat_map(|it| it.xml.headers.iter().chain(&it.xml.reply_headers));
    let elements: IndexMap<_, _> = all.map(|header| (&header.name, header.ty)).collect();
    let mut uses = FxHashMap::<TypeId, usize>::default();
    elements.values().for_each(|ty| *uses.entry(*ty).or_default() += 1);
    let header = |(element, ty): (&'a QName, TypeId)| {
        let is_its_own = uses[&ty] == 1 && matches!(schemas[0][ty], Type::Struct(_));
        let name = camel(&element.local);
        let wrapper = (!is_its_own).then(|| scope.claim(&[name.clone(), format!("{name}Header")]));
        Header { element, ty, wrapper }
    };
    elements.into_iter().map(header).collect()
}
