//! Working a mapping out from a schema, from the methods down.

mod members;
mod shapes;

use std::collections::{HashMap, HashSet};

use farcall_core::schema::{Header, Method, QName, Schema, Type, TypeId};

use super::{
    Complex, Kind, Mapping, Member, Occurs, Operation, Shape, ShapeId, declaration, escape_name,
    prefix_among, split_expanded,
};

pub(super) fn mapping(schema: &Schema) -> Mapping {
    let mut builder = Builder {
        schema,
        shapes: vec![Shape::Any],
        known: HashMap::new(),
        unit: None,
        type_names: HashSet::new(),
        namespaces: vec![schema.xml.namespace.clone()],
        local_namespaces: Vec::new(),
    };
    // The user's types come first, so that it is a method's wrapper that gives way on a name.
    for method in schema.methods.iter().filter(|method| !method.is_streaming()) {
        let params = schema.params(method).unwrap_or_default().iter();
        for param in params {
            builder.field(param, &builder.own_space());
        }
        builder.result(method);
        method.error.map(|error| builder.element("", error, &builder.own_space()));
    }
    let mut operations: Vec<_> = schema.methods.iter().map(|m| builder.operation(m)).collect();
    let [mut headers, mut reply_headers]: [Vec<_>; 2] =
        [&schema.xml.headers, &schema.xml.reply_headers]
            .map(|headers| headers.iter().map(|header| builder.header(header)).collect());
    let in_bodies =
        operations.iter_mut().flat_map(|Operation { request, response, fault, .. }| {
            [request, response].into_iter().chain(fault)
        });
    for element in in_bodies.chain(&mut headers).chain(&mut reply_headers) {
        builder.declare_namespaces(element);
    }
    let Builder { shapes, namespaces, .. } = builder;
    let roles = schema.xml.roles.clone();
    Mapping { shapes, operations, headers, reply_headers, namespaces, roles, is_imported: false }
}

/// Where a type is, and whether its elements are there too.
struct Space<'a> {
    namespace: &'a str,
    qualified: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Type(TypeId),
    /// Every list and set of one item is one type, unless its items have a name of their own.
    ListOf(TypeId, Option<&'a str>),
}

struct Builder<'a> {
    schema: &'a Schema,
    shapes: Vec<Shape>,
    known: HashMap<Key<'a>, ShapeId>,
    unit: Option<ShapeId>,
    type_names: HashSet<String>,
    namespaces: Vec<String>,
    /// Those of elements inside types, which each top element declares.
    local_namespaces: Vec<&'a str>,
}

impl<'a> Builder<'a> {
    fn operation(&mut self, method: &'a Method) -> Operation {
        let expanded = split_expanded(&method.full_name);
        let (namespace, name) = expanded.unwrap_or((&self.schema.xml.namespace, &method.name));
        let response_name = method.xml.response.clone().unwrap_or(format!("{name}Response"));
        let (mut request, mut response) =
            (self.top(namespace, name), self.top(namespace, &response_name));
        let (mut result, mut fault) = (None, None);
        if !method.is_streaming() {
            if let Some(params) = self.schema.params(method) {
                let mut members = self.fields(params, &self.own_space());
                // What JAX-WS and PHP call an argument whose name they do not know.
                for (index, member) in members.iter_mut().enumerate() {
                    member.aliases.extend([format!("arg{index}"), format!("param{index}")]);
                }
                request.shape = self.record(name, members);
            }
            let returned = self.result(method);
            let is_record = self.shapes[returned.shape.0].complex(Kind::Record).is_some();
            if method.xml.inline_result && is_record && returned.occurs == Occurs::Once {
                response.shape = returned.shape;
            } else {
                result = Some(returned).filter(|_| self.schema[method.result] != Type::Unit);
                response.shape = self.record(&response_name, result.iter().cloned().collect());
            }
            fault = method.error.map(|error| self.fault(method, error));
        }
        Operation { request, response, fault, result, is_foreign: expanded.is_some() }
    }

    fn result(&mut self, method: &'a Method) -> Member {
        let name = method.xml.result.name.as_deref().unwrap_or("return");
        self.member(name, method.result, &method.xml.result, &self.own_space())
    }

    /// It is named after its type if that is a struct or an enum, as JAX-WS does.
    fn fault(&mut self, method: &Method, error: TypeId) -> Member {
        let held = self.element("", error, &self.own_space());
        let is_taken = |name: &str| {
            let mut methods = self.schema.methods.iter().map(|method| &*method.name);
            methods.any(|method| method == name || name.strip_suffix("Response") == Some(method))
        };
        let name = match &self.shapes[held.shape.0] {
            Shape::Enumeration(name, _)
            | Shape::Complex(Complex { name, kind: Kind::Record | Kind::Choice, .. })
                if !is_taken(&name.local) && !held.nillable =>
            {
                name.clone()
            }
            _ => QName::new(&self.schema.xml.namespace, format!("{}Fault", method.name)),
        };
        Member {
            shape: held.shape,
            nillable: held.nillable,
            ..self.top(&name.namespace, &name.local)
        }
    }

    fn header(&mut self, Header { name, ty, .. }: &Header) -> Member {
        let Member { shape, nillable, .. } = self.element("", *ty, &self.own_space());
        Member { shape, nillable, ..self.top(&name.namespace, &name.local) }
    }

    /// An element that stands directly in a Body, a Header or a fault's detail.
    fn top(&mut self, namespace: &str, name: &str) -> Member {
        Member { nillable: false, ..self.named(namespace, name) }
    }

    fn named(&mut self, namespace: &str, name: &str) -> Member {
        let local = escape_name(name);
        let tag = match namespace {
            "" => local.to_string(),
            _ => format!("{}:{local}", self.prefix(namespace)),
        };
        Member { name: QName::new(namespace, local), field: name.into(), ..Member::any(&tag) }
    }

    fn prefix(&mut self, namespace: &str) -> String {
        if self.namespaces.iter().all(|known| known != namespace) {
            self.namespaces.push(namespace.into());
        }
        prefix_among(&self.namespaces, namespace)
    }

    fn declare_namespaces(&self, element: &mut Member) {
        let own = &*element.name.namespace;
        let others = self.local_namespaces.iter().copied().filter(|other| *other != own);
        for namespace in [own].into_iter().chain(others).filter(|namespace| !namespace.is_empty()) {
            element.open += &declaration(&prefix_among(&self.namespaces, namespace), namespace);
        }
    }
}
