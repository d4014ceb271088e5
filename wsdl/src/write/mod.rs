//! A schema as WSDL 1.1, document/literal wrapped.

mod element;
mod types;

use farcall_codecs::Soap;
use farcall_codecs::xml_mapping::{Mapping, Member, Operation, escape_name};
use farcall_core::codec::Codec;
use farcall_core::schema::{Method, QName, Schema};

use self::element::Element;

/// The WSDL of a service at `address`, with a SOAP 1.1 port and then a SOAP 1.2 port.
///
/// Methods with a stream are left out, since SOAP cannot carry them.
pub fn write(schema: &Schema, address: &str) -> String {
    with_ports(schema, address, Soap::ALL)
}

pub(crate) fn with_ports(schema: &Schema, address: &str, versions: &[Soap]) -> String {
    let service = Service::of(schema);
    let mut definitions = Element::new("wsdl:definitions")
        .with("xmlns:wsdl", "http://schemas.xmlsoap.org/wsdl/")
        .with("xmlns:soap", "http://schemas.xmlsoap.org/wsdl/soap/")
        .with("xmlns:soap12", "http://schemas.xmlsoap.org/wsdl/soap12/");
    definitions = declaring(definitions, service.mapping).with("name", &service.name).with_if(
        !schema.xml.namespace.is_empty(),
        "targetNamespace",
        &schema.xml.namespace,
    );
    let elements: Vec<_> = service.messages.iter().map(|message| message.element).collect();
    let ports = versions.iter().map(|version| service.port(*version, address));
    let endpoint = Element::new("wsdl:service").with("name", format!("{}Service", service.name));
    definitions
        .child(types::types(service.mapping, &elements))
        .children(service.messages.iter().map(|message| service.message(message)))
        .child(service.port_type())
        .children(versions.iter().map(|version| service.binding(*version)))
        .child(endpoint.documented(&schema.doc).children(ports))
        .into_document()
}

/// `element` with a prefix for each namespace of the mapping.
fn declaring(element: Element, mapping: &Mapping) -> Element {
    let namespaces = mapping.namespaces.iter().filter(|namespace| !namespace.is_empty());
    namespaces.fold(element, |element, namespace| {
        element.with(&format!("xmlns:{}", mapping.prefix(namespace)), namespace)
    })
}

fn prefixed(mapping: &Mapping, QName { namespace, local }: &QName) -> String {
    match namespace.as_str() {
        "" => local.clone(),
        _ => format!("{}:{local}", mapping.prefix(namespace)),
    }
}

/// An element of WSDL's extension for `version`.
fn extension(version: Soap, local: &str) -> Element {
    Element::new(format!("{}:{local}", if version == Soap::V11 { "soap" } else { "soap12" }))
}

/// The message that has one top-level element as its only part.
struct Message<'a> {
    name: String,
    part: &'a str,
    element: &'a Member,
}

struct Service<'a> {
    schema: &'a Schema,
    mapping: &'a Mapping,
    name: String,
    messages: Vec<Message<'a>>,
}

impl<'a> Service<'a> {
    fn of(schema: &'a Schema) -> Self {
        let (mapping, name) = (&**Mapping::of(schema), escape_name(&schema.name).into());
        let mut service = Self { schema, mapping, name, messages: Vec::new() };
        for (method, operation) in service.operations() {
            // Tools take an operation for wrapped by this name of its part.
            service.add_message("parameters", &operation.request);
            if !method.oneway {
                service.add_message("parameters", &operation.response);
                operation.fault.iter().for_each(|fault| service.add_message("fault", fault));
            }
        }
        for header in mapping.headers.iter().chain(&mapping.reply_headers) {
            service.add_message(&header.name.local, header);
        }
        service
    }

    fn operations(&self) -> impl Iterator<Item = (&'a Method, &'a Operation)> + use<'a> {
        let all = self.schema.methods.iter().zip(&self.mapping.operations);
        all.filter(|(method, _)| !method.is_streaming())
    }

    fn add_message(&mut self, part: &'a str, element: &'a Member) {
        if self.messages.iter().all(|message| message.element.name != element.name) {
            let mut name = element.name.local.clone();
            while self.messages.iter().any(|message| message.name == name) {
                name.push('_');
            }
            self.messages.push(Message { name, part, element });
        }
    }

    fn message_of(&self, element: &Member) -> &Message<'a> {
        let found = self.messages.iter().find(|message| message.element.name == element.name);
        found.expect("every top-level element has a message")
    }

    /// A reference to one of this document's own definitions.
    fn own(&self, name: &str) -> String {
        prefixed(self.mapping, &QName::new(&self.schema.xml.namespace, name))
    }

    fn message(&self, Message { name, part, element }: &Message<'_>) -> Element {
        let element = prefixed(self.mapping, &element.name);
        let part = Element::new("wsdl:part").with("name", part).with("element", element);
        Element::new("wsdl:message").with("name", name).child(part)
    }

    fn port_type(&self) -> Element {
        let carrying = |tag, element| {
            Element::new(tag).with("message", self.own(&self.message_of(element).name))
        };
        let operations = self.operations().map(|(method, operation)| {
            let output = replies(method, operation, |response, fault| {
                let named = |it| carrying("wsdl:fault", it).with("name", &self.message_of(it).name);
                (carrying("wsdl:output", response), fault.map(named))
            });
            let element =
                Element::new("wsdl:operation").with("name", &operation.request.name.local);
            let input = carrying("wsdl:input", &operation.request);
            element.documented(&method.doc).child(input).children(output)
        });
        let port_type = Element::new("wsdl:portType").with("name", &self.name);
        port_type.documented(&self.schema.doc).children(operations)
    }

    fn binding(&self, version: Soap) -> Element {
        let literal = |local| extension(version, local).with("use", "literal");
        let body = |tag, headers: &[Member]| {
            let headers = headers.iter().map(|header| self.message_of(header)).map(|message| {
                literal("header")
                    .with("message", self.own(&message.name))
                    .with("part", message.part)
            });
            Element::new(tag).child(literal("body")).children(headers)
        };
        let operations = self.operations().map(|(method, operation)| {
            let output = replies(method, operation, |_, fault| {
                let fault = fault.map(|fault| &self.message_of(fault).name).map(|name| {
                    let bound = literal("fault").with("name", name);
                    Element::new("wsdl:fault").with("name", name).child(bound)
                });
                (body("wsdl:output", &self.mapping.reply_headers), fault)
            });
            Element::new("wsdl:operation")
                .with("name", &operation.request.name.local)
                .child(extension(version, "operation").with("soapAction", &method.xml.action))
                .child(body("wsdl:input", &self.mapping.headers))
                .children(output)
        });
        let style = extension(version, "binding").with("style", "document");
        Element::new("wsdl:binding")
            .with("name", self.port_name(version))
            .with("type", self.own(&self.name))
            .child(style.with("transport", "http://schemas.xmlsoap.org/soap/http"))
            .children(operations)
    }

    fn port(&self, version: Soap, address: &str) -> Element {
        let name = self.port_name(version);
        let port = Element::new("wsdl:port").with("name", &name).with("binding", self.own(&name));
        port.child(extension(version, "address").with("location", address))
    }

    fn port_name(&self, version: Soap) -> String {
        format!("{}Soap{}", self.name, if version == Soap::V11 { "11" } else { "12" })
    }
}

/// The output and the fault that `describe` makes of an operation, unless it is one-way.
fn replies<'a>(
    method: &Method,
    operation: &'a Operation,
    describe: impl FnOnce(&'a Member, Option<&'a Member>) -> (Element, Option<Element>),
) -> impl Iterator<Item = Element> {
    let described =
        (!method.oneway).then(|| describe(&operation.response, operation.fault.as_ref()));
    described.into_iter().flat_map(|(output, fault)| [output].into_iter().chain(fault))
}
