//! A schema for each port type that is bound to SOAP.

use farcall_core::schema::{Header, Port, QName, Schema};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::binding::{self, Binding, Message, Operation};
use super::definitions::{Definitions, Kind};
use super::node::Node;
use super::operation::Faults;
use super::xsd::{Types, UniqueNames};
use super::{ImportError, Result, prune};

/// The bindings of one port type that put the same messages in the Body.
struct Service<'a> {
    name: &'a str,
    port_type: Node<'a>,
    operations: IndexMap<Node<'a>, Operation<'a>>,
    ports: Vec<Port>,
    doc: String,
}

pub(super) fn read(definitions: &Definitions<'_>, location: &str) -> Result<Vec<Schema>> {
    let services = services(definitions)?;
    if services.is_empty() {
        return Err(ImportError::new(location, None, "there is no SOAP binding"));
    }
    let mut operations = services.iter().flat_map(|service| service.operations.values());
    let mut types = Types::new(definitions, operations.any(Operation::is_encoded));
    let mut names = UniqueNames::default();
    let schemas =
        services.iter().map(|service| service.schema(names.claim(service.name), &mut types));
    let schemas = schemas.collect::<Result<_>>()?;
    Ok(prune::with_reached_types(schemas, types.finish(services.len(), services[0].port_type)?))
}

fn services<'a>(definitions: &Definitions<'a>) -> Result<Vec<Service<'a>>> {
    // Bindings with a port come first, so that the service that is deployed gets the plain name.
    let mut bindings = IndexMap::<_, Vec<_>>::new();
    for port in definitions.services.iter().flat_map(|service| service.all("port")) {
        if let Some(address) = binding::soap(port, "address").next() {
            let binding = definitions.follow(port, "binding", Kind::Binding)?;
            bindings.entry(binding).or_default().push((port, address));
        }
    }
    for binding in definitions.all(Kind::Binding) {
        bindings.entry(binding).or_default();
    }
    let mut services = Vec::<Service<'a>>::new();
    let mut by_port_type = FxHashMap::<_, Vec<usize>>::default();
    for (node, ports) in bindings {
        let Some(binding) = Binding::read(definitions, node)? else { continue };
        let known = by_port_type.entry(binding.port_type).or_default();
        let agreeing = known.iter().copied().find(|index| services[*index].agrees_with(&binding));
        let index = agreeing.unwrap_or_else(|| {
            let namesake = if known.is_empty() { binding.port_type } else { binding.node };
            known.push(services.len());
            services.push(Service::new(namesake.nearest_name(), binding.port_type));
            services.len() - 1
        });
        services[index].add(binding, &ports);
    }
    Ok(services)
}

impl<'a> Service<'a> {
    fn new(name: &'a str, port_type: Node<'a>) -> Self {
        Self {
            name,
            port_type,
            operations: IndexMap::new(),
            ports: Vec::new(),
            doc: port_type.doc(),
        }
    }

    fn agrees_with(&self, binding: &Binding<'a>) -> bool {
        binding.operations.iter().all(|(declaration, theirs)| {
            self.operations.get(declaration).is_none_or(|ours| ours.is_same_call(theirs))
        })
    }

    fn add(&mut self, binding: Binding<'a>, ports: &[(Node<'a>, Node<'a>)]) {
        for (declaration, operation) in binding.operations {
            let known = self.operations.entry(declaration);
            known.and_modify(|known| known.add_headers_of(&operation)).or_insert(operation);
        }
        for (port, address) in ports {
            let address = address.get("location").unwrap_or_default();
            self.ports.push(Port::new(port.nearest_name(), binding.is_soap12, address));
        }
        let service = ports.first().and_then(|(port, _)| port.ancestors().nth(1));
        if let Some(service) = service.filter(|_| self.doc.is_empty()) {
            self.doc = service.doc();
        }
    }

    fn schema(&self, name: String, types: &mut Types<'a>) -> Result<Schema> {
        let mut schema = Schema::new(name);
        schema.doc.clone_from(&self.doc);
        schema.xml.namespace = self.port_type.scope.namespace.into();
        schema.xml.imported = true;
        schema.xml.ports.clone_from(&self.ports);
        let operations = || self.operations.values();
        let mut faults = Faults::new(&schema.name, operations());
        let mut names = UniqueNames::default();
        for declaration in self.port_type.all("operation") {
            if let Some(operation) = self.operations.get(&declaration) {
                let name = names.claim(declaration.nearest_name());
                let mut method = operation.method(name, declaration, types)?;
                method.full_name = format!("{}.{}", schema.name, method.name);
                method.error = faults.of(operation, declaration, types)?;
                schema.methods.push(method);
            }
        }
        schema.xml.headers = headers(operations().map(|operation| &operation.input), types)?;
        schema.xml.reply_headers =
            headers(operations().flat_map(|operation| &operation.output), types)?;
        Ok(schema)
    }
}

fn headers<'a: 'm, 'm>(
    messages: impl Iterator<Item = &'m Message<'a>>,
    types: &mut Types<'a>,
) -> Result<Vec<Header>> {
    let parts: IndexSet<_> = messages.flat_map(|message| &message.headers).collect();
    let mut headers = IndexMap::<QName, _>::new();
    for part in parts {
        let element = part.element(types)?;
        headers.entry(element.name.into()).or_insert(element.ty);
    }
    Ok(headers.into_iter().map(|(name, ty)| Header::new(name, ty)).collect())
}
