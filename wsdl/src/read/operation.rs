//! A bound operation as a method: its parameters, its result and its faults.

use farcall_core::schema::{Field, Method, QName, Style, Type, TypeId, XmlOperation, XmlPlace};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Result;
use super::binding::{Fault, Message, Operation, Part};
use super::definitions::Kind;
use super::node::{Name, Node};
use super::xsd::{Element, Occurs, Types};

/// What the Body of a message holds.
#[derive(Default)]
struct Body {
    wrapper: Option<QName>,
    /// The struct of the fields, if the schema declares one.
    declared: Option<TypeId>,
    fields: Vec<Field>,
}

impl<'a> Part<'a> {
    pub(super) fn element(self, types: &mut Types<'a>) -> Result<Element<'a>> {
        if self.node.get("element").is_some() {
            return types.element_ref(self.node, "element");
        }
        let name = Name { namespace: self.namespace, local: self.node.require("name")? };
        types.element_named(name, self.node)
    }
}

impl<'a> Operation<'a> {
    pub(super) fn method(
        &self,
        name: String,
        declaration: Node<'a>,
        types: &mut Types<'a>,
    ) -> Result<Method> {
        let messages = || [&self.input].into_iter().chain(&self.output);
        if messages()
            .any(|message| message.is_encoded != self.is_encoded() && !message.body.is_empty())
        {
            return Err(declaration.error("one encoded and one literal message are not supported"));
        }
        let operation = declaration.nearest_name();
        let (style, request, reply) = self.bodies(operation, types)?;
        let mut xml = XmlOperation::default();
        (xml.action, xml.style, xml.encoded) = (self.action.into(), style, self.is_encoded());
        let action_of = |tag| declaration.child(tag)?.extension_attribute("Action");
        xml.request_action = action_of("input").filter(|it| *it != self.action).map(Into::into);
        xml.reply_action = action_of("output").map(Into::into);
        xml.request = request.wrapper;
        if let Some(QName { namespace, local }) = reply.wrapper {
            (xml.response, xml.response_namespace) = (Some(local), Some(namespace));
        }
        let params = types.add_struct(&name, declaration, request.fields)?;
        let result = match &reply.fields[..] {
            [] => types.leaf(Type::Unit),
            [only] if only.xml.place == XmlPlace::Element => {
                xml.result = only.xml.clone();
                xml.result.name.get_or_insert_with(|| only.name.clone());
                only.ty
            }
            _ => {
                xml.inline_result = true;
                let name = format!("{operation}Response");
                let undeclared = || types.add_struct(&name, declaration, reply.fields);
                reply.declared.map_or_else(undeclared, Ok)?
            }
        };
        let mut method = Method::new(name, params, result);
        (method.doc, method.oneway, method.xml) = (declaration.doc(), self.output.is_none(), xml);
        Ok(method)
    }

    fn bodies(&self, operation: &str, types: &mut Types<'a>) -> Result<(Style, Body, Body)> {
        let output = self.output.as_ref();
        if !self.is_rpc
            && let Some(request) = self.input.unwrapped(types)?
            && let Some(reply) =
                output.map_or(Ok(Some(Body::default())), |output| output.unwrapped(types))?
        {
            return Ok((Style::Wrapped, request, reply));
        }
        let mut body = |message: &Message<'a>, suffix| {
            let name = || QName::new(message.namespace, format!("{operation}{suffix}"));
            let fields = message.parts(self.is_rpc, types)?;
            Ok(Body { wrapper: self.is_rpc.then(name), declared: None, fields })
        };
        let request = body(&self.input, "")?;
        let reply = output.map_or(Ok(Body::default()), |output| body(output, "Response"))?;
        Ok((if self.is_rpc { Style::Rpc } else { Style::Bare }, request, reply))
    }
}

impl<'a> Message<'a> {
    /// The content of its one element, if that can stand for a list of parameters.
    fn unwrapped(&self, types: &mut Types<'a>) -> Result<Option<Body>> {
        let [part] = self.body[..] else { return Ok(None) };
        let name = part.get("element").map(|name| part.resolve(name)).transpose()?;
        let Some(declaration) =
            name.and_then(|name| types.definitions.get(Kind::Element, name, part))
        else {
            return Ok(None);
        };
        let element = types.element(declaration)?;
        let body = |fields| Body {
            wrapper: Some(element.name.into()),
            declared: Some(element.ty),
            fields,
        };
        let fields = types.struct_fields(element.ty)?;
        let has_no_text =
            |fields: &Vec<Field>| fields.iter().all(|field| field.xml.place != XmlPlace::Text);
        Ok(fields.filter(has_no_text).map(body))
    }

    fn parts(&self, is_rpc: bool, types: &mut Types<'a>) -> Result<Vec<Field>> {
        let field = |&node: &Node<'a>| {
            let mut element = Part { node, namespace: "" }.element(types)?;
            // A part cannot be declared nillable, and in SOAP encoding any reference may be null.
            element.xml.nillable |=
                is_rpc && self.is_encoded && !types.is_number_or_bool(element.ty);
            Ok(types.element_field(&element, Occurs::ONCE))
        };
        self.body.iter().map(field).collect()
    }
}

/// The error types of a service's methods.
pub(super) struct Faults<'a, 's> {
    service: String,
    /// The faults that most operations have, whose one enum is named after the service.
    common: &'s [Fault<'a>],
    common_type: Option<TypeId>,
}

impl<'a, 's> Faults<'a, 's> {
    pub(super) fn new(service: &str, operations: impl Iterator<Item = &'s Operation<'a>>) -> Self {
        let mut counts = IndexMap::<&[Fault<'a>], usize>::new();
        for operation in operations.filter(|operation| !operation.faults.is_empty()) {
            *counts.entry(&operation.faults).or_default() += 1;
        }
        let shared = counts.into_iter().filter(|(_, count)| *count > 1);
        let common = shared.max_by_key(|(_, count)| *count).map_or(&[][..], |(faults, _)| faults);
        Self { service: service.into(), common, common_type: None }
    }

    pub(super) fn of(
        &mut self,
        operation: &Operation<'a>,
        declaration: Node<'a>,
        types: &mut Types<'a>,
    ) -> Result<Option<TypeId>> {
        if operation.faults.is_empty() {
            return Ok(None);
        }
        if operation.faults != self.common {
            return choice(declaration.nearest_name(), &operation.faults, declaration, types)
                .map(Some);
        }
        if self.common_type.is_none() {
            self.common_type = Some(choice(&self.service, self.common, declaration, types)?);
        }
        Ok(self.common_type)
    }
}

fn choice<'a>(
    owner: &str,
    faults: &[Fault<'a>],
    at: Node<'a>,
    types: &mut Types<'a>,
) -> Result<TypeId> {
    let mut seen = FxHashSet::default();
    let mut alternatives = Vec::new();
    for fault in faults {
        let mut element = fault.part.element(types)?;
        element.xml.nillable = false;
        if seen.insert((element.name, element.ty)) {
            let mut field = types.element_field(&element, Occurs::ONCE);
            // Axis calls the part of every fault `fault`, and tells them apart by type.
            if fault.part.node.get("element").is_none() {
                field.xml.name = Some(std::mem::replace(&mut field.name, fault.name.into()));
            }
            alternatives.push(field);
        }
    }
    types.add_choice(&format!("{owner}Fault"), at, alternatives)
}
