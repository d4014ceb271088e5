//! What a SOAP binding says about each operation of its port type.

use std::ops::Range;

use farcall_core::schema::Port;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Result;
use super::definitions::{Definitions, Kind};
use super::node::Node;

const SOAP_11: &str = "http://schemas.xmlsoap.org/wsdl/soap/";
const SOAP_12: &str = "http://schemas.xmlsoap.org/wsdl/soap12/";
const MIME: &str = "http://schemas.xmlsoap.org/wsdl/mime/";

pub(super) struct Binding<'a> {
    pub(super) node: Node<'a>,
    pub(super) port_type: Node<'a>,
    pub(super) is_soap12: bool,
    /// By their declarations in the port type.
    pub(super) operations: IndexMap<Node<'a>, Operation<'a>>,
}

pub(super) struct Operation<'a> {
    pub(super) action: &'a str,
    pub(super) is_rpc: bool,
    pub(super) input: Message<'a>,
    pub(super) output: Option<Message<'a>>,
    pub(super) faults: Vec<Fault<'a>>,
}

pub(super) struct Message<'a> {
    pub(super) is_encoded: bool,
    /// That of the element around the parts, in the rpc style.
    pub(super) namespace: &'a str,
    pub(super) body: Vec<Node<'a>>,
    pub(super) headers: Vec<Part<'a>>,
}

/// A part that is an element by itself, with the namespace that it has if it gives only a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Part<'a> {
    pub(super) node: Node<'a>,
    pub(super) namespace: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fault<'a> {
    pub(super) name: &'a str,
    pub(super) part: Part<'a>,
}

/// The children of `node` that belong to either SOAP binding.
pub(super) fn soap<'a>(node: Node<'a>, tag: &'static str) -> impl Iterator<Item = Node<'a>> {
    node.elements().filter(move |child| {
        child.tag() == tag && matches!(child.tag_namespace(), SOAP_11 | SOAP_12)
    })
}

/// Where a SOAP port states its address. WCF does so a second time, in an endpoint reference.
pub(super) fn addresses(port: Node<'_>) -> Vec<(Range<usize>, Port)> {
    let Some(address) = soap(port, "address").next() else { return Vec::new() };
    let references = port.elements().filter(|child| child.tag() == "EndpointReference");
    let repeated = references.filter_map(|reference| reference.child("Address")?.range_of_text());
    let location = address.get("location").unwrap_or_default();
    let port = Port::new(port.nearest_name(), address.tag_namespace() == SOAP_12, location);
    address.range_of("location").into_iter().chain(repeated).map(|at| (at, port.clone())).collect()
}

impl<'a> Binding<'a> {
    /// `None` for a binding to something other than SOAP.
    pub(super) fn read(definitions: &Definitions<'a>, node: Node<'a>) -> Result<Option<Self>> {
        let Some(protocol) = soap(node, "binding").next() else { return Ok(None) };
        let port_type = definitions.follow(node, "type", Kind::PortType)?;
        let mut declared = FxHashMap::<_, Vec<_>>::default();
        for operation in port_type.all("operation") {
            declared.entry(operation.require("name")?).or_default().push(operation);
        }
        let mut operations = IndexMap::new();
        for bound in node.all("operation") {
            let name = bound.require("name")?;
            let overloads = declared.get_mut(name).ok_or_else(|| {
                bound.error(format_args!("the port type has no operation `{name}`"))
            })?;
            // Overloads differ in the names of their messages, or else only in their order.
            let same =
                overloads.iter().position(|found| message_names(*found) == message_names(bound));
            if !overloads.is_empty() {
                let declaration = overloads.remove(same.unwrap_or(0));
                let operation = Operation::read(definitions, protocol, bound, declaration)?;
                operations.insert(declaration, operation);
            }
        }
        let is_soap12 = protocol.tag_namespace() == SOAP_12;
        Ok(Some(Self { node, port_type, is_soap12, operations }))
    }
}

fn message_names(operation: Node<'_>) -> [Option<&str>; 2] {
    ["input", "output"].map(|tag| operation.child(tag)?.get("name"))
}

impl<'a> Operation<'a> {
    fn read(
        definitions: &Definitions<'a>,
        protocol: Node<'a>,
        bound: Node<'a>,
        declaration: Node<'a>,
    ) -> Result<Self> {
        let first = declaration.children().find(|child| child.tag() != "fault");
        let input = first.filter(|first| first.tag() == "input").ok_or_else(|| {
            declaration.error("an operation that the server begins is not supported")
        })?;
        let extension = soap(bound, "operation").next();
        let style = extension.and_then(|found| found.get("style")).or(protocol.get("style"));
        let is_rpc = match style {
            None | Some("document") => false,
            Some("rpc") => true,
            Some(other) => return Err(bound.error(format_args!("unknown style `{other}`"))),
        };
        let action = extension.and_then(|found| found.verbatim("soapAction"));
        let message =
            |declared: Node<'a>, tag| Message::read(definitions, declared, bound.child(tag));
        Ok(Self {
            action: action.or(input.extension_attribute("Action")).unwrap_or_default(),
            is_rpc,
            input: message(input, "input")?,
            output: declaration
                .child("output")
                .map(|output| message(output, "output"))
                .transpose()?,
            faults: faults(definitions, bound, declaration)?,
        })
    }

    /// Whether a call by one binding would be understood by the other.
    pub(super) fn is_same_call(&self, other: &Self) -> bool {
        let same = |ours: &Message<'a>, theirs: &Message<'a>| {
            (ours.is_encoded, &ours.body) == (theirs.is_encoded, &theirs.body)
                && (!self.is_rpc || ours.namespace == theirs.namespace)
        };
        (self.action, self.is_rpc) == (other.action, other.is_rpc)
            && same(&self.input, &other.input)
            && self.output.iter().zip(&other.output).all(|(ours, theirs)| same(ours, theirs))
    }

    pub(super) fn add_headers_of(&mut self, other: &Self) {
        self.input.headers.extend(&other.input.headers);
        if let (Some(ours), Some(theirs)) = (&mut self.output, &other.output) {
            ours.headers.extend(&theirs.headers);
        }
    }

    pub(super) fn is_encoded(&self) -> bool {
        self.input.is_encoded || self.output.as_ref().is_some_and(|output| output.is_encoded)
    }
}

fn faults<'a>(
    definitions: &Definitions<'a>,
    bound: Node<'a>,
    declaration: Node<'a>,
) -> Result<Vec<Fault<'a>>> {
    let namespaces: FxHashMap<_, _> = bound
        .all("fault")
        .filter_map(|fault| fault.get("name").zip(soap(fault, "fault").next()?.get("namespace")))
        .collect();
    let mut faults = Vec::new();
    for fault in declaration.all("fault") {
        let message = definitions.follow(fault, "message", Kind::Message)?;
        let name = fault.get("name").unwrap_or(message.nearest_name());
        let namespace = namespaces.get(name).copied().unwrap_or_default();
        faults
            .extend(message.all("part").map(|node| Fault { name, part: Part { node, namespace } }));
    }
    Ok(faults)
}

impl<'a> Message<'a> {
    fn read(
        definitions: &Definitions<'a>,
        declared: Node<'a>,
        bound: Option<Node<'a>>,
    ) -> Result<Self> {
        let message = definitions.follow(declared, "message", Kind::Message)?;
        let bound = bound.map(envelope_part).transpose()?;
        let mut headers = Vec::new();
        for header in bound.into_iter().flat_map(|bound| soap(bound, "header")) {
            let message = definitions.follow(header, "message", Kind::Message)?;
            let node = part(message, header.require("part")?, header)?;
            headers.push(Part { node, namespace: header.get("namespace").unwrap_or_default() });
        }
        let extension = bound.and_then(|bound| soap(bound, "body").next());
        let get = |attribute| extension.and_then(|found| found.get(attribute));
        let mut body: Vec<_> = message.all("part").collect();
        if let Some((names, extension)) = get("parts").zip(extension) {
            let named = names.split_whitespace().map(|name| part(message, name, extension));
            let named = named.collect::<Result<Vec<_>>>()?;
            body.retain(|part| named.contains(part));
        } else {
            body.retain(|part| headers.iter().all(|header| header.node != *part));
        }
        Ok(Self {
            is_encoded: get("use") == Some("encoded"),
            namespace: get("namespace").unwrap_or(declared.scope.namespace),
            body,
            headers,
        })
    }
}

/// The element that describes the envelope: `bound`, or the one part of its MIME message.
fn envelope_part(bound: Node<'_>) -> Result<Node<'_>> {
    let Some(mime) = bound.elements().find(|child| child.tag_namespace() == MIME) else {
        return Ok(bound);
    };
    let mut parts = mime.all("part");
    match (parts.next(), parts.next()) {
        (Some(only), None) if soap(only, "body").next().is_some() => Ok(only),
        _ => Err(mime.error("MIME attachments other than MTOM are not supported")),
    }
}

fn part<'a>(message: Node<'a>, name: &str, user: Node<'a>) -> Result<Node<'a>> {
    message.all("part").find(|part| part.get("name") == Some(name)).ok_or_else(|| {
        user.error(format_args!("the message `{}` has no part `{name}`", message.nearest_name()))
    })
}
