//! The XML Schemas of a service, one for each namespace.

use farcall_codecs::xml_mapping::{
    ANY_LIST, ANY_NAMESPACE, ANY_STRUCT, Complex, Kind, Mapping, Member, Occurs, Shape,
};
use farcall_core::schema::{QName, XmlPlace};

use super::element::Element;
use super::prefixed;

const XS: &str = "http://www.w3.org/2001/XMLSchema";

/// `wsdl:types`, with `globals` as its top-level elements.
pub(super) fn types(mapping: &Mapping, globals: &[&Member]) -> Element {
    let in_types = mapping.shapes.iter().flat_map(|shape| match shape {
        Shape::Complex(complex) => &complex.members[..],
        _ => &[],
    });
    let mut members = in_types.chain(globals.iter().copied());
    let has_any = members.any(|member| matches!(mapping[member.shape], Shape::Any));
    let mut namespaces: Vec<_> = mapping.namespaces.iter().map(String::as_str).collect();
    // A header or a type in no namespace has no prefix, so the mapping may not list that.
    if globals.iter().any(|it| it.name.namespace.is_empty()) && !namespaces.contains(&"") {
        namespaces.push("");
    }
    let schemas = namespaces.iter().map(|namespace| {
        let mut definitions = Definitions { mapping, namespace, imports: Vec::new() };
        let content = definitions.all(globals);
        let uses_any = has_any && *namespace == namespaces[0];
        let imports = definitions.imports.into_iter().chain(uses_any.then_some(ANY_NAMESPACE));
        let imports = imports
            .map(|other| Element::new("xs:import").with_if(!other.is_empty(), "namespace", other));
        // It declares every prefix itself, for tools that take it out of the WSDL.
        super::declaring(schema(namespace), mapping).children(imports).children(content)
    });
    Element::new("wsdl:types").children(schemas).children(has_any.then(self_describing))
}

fn schema(namespace: &str) -> Element {
    let schema = Element::new("xs:schema").with("xmlns:xs", XS);
    schema.with_if(!namespace.is_empty(), "targetNamespace", namespace)
}

/// The types that `xsi:type` names inside a value of `xs:anyType`.
fn self_describing() -> Element {
    let any_number_of = |name, particle: Element| {
        let particle = particle.with("minOccurs", "0").with("maxOccurs", "unbounded");
        let sequence = Element::new("xs:sequence").child(particle);
        Element::new("xs:complexType").with("name", name).child(sequence)
    };
    let item = Element::new("xs:element").with("name", "item").with("type", "xs:anyType");
    let member = Element::new("xs:any").with("processContents", "lax");
    schema(ANY_NAMESPACE)
        .child(any_number_of(ANY_LIST, item.with("nillable", "true")))
        .child(any_number_of(ANY_STRUCT, member))
}

/// What one namespace defines.
struct Definitions<'a> {
    mapping: &'a Mapping,
    namespace: &'a str,
    /// The other namespaces that it has referred to.
    imports: Vec<&'a str>,
}

impl<'a> Definitions<'a> {
    fn all(&mut self, globals: &[&'a Member]) -> Vec<Element> {
        let (mapping, namespace) = (self.mapping, self.namespace);
        let globals = globals.iter().filter(|global| global.name.namespace == namespace);
        let mut all: Vec<_> = globals.map(|global| self.element(global)).collect();
        all.extend(mapping.shapes.iter().filter_map(|shape| match shape {
            Shape::Enumeration(name, values) if name.namespace == namespace => {
                Some(enumeration(name, values))
            }
            Shape::Complex(complex) if complex.name.namespace == namespace => {
                Some(self.complex(complex))
            }
            _ => None,
        }));
        all
    }

    fn complex(&mut self, complex: &'a Complex) -> Element {
        let at = |place| complex.members.iter().filter(move |member| member.place == place);
        let attributes: Vec<_> = at(XmlPlace::Attribute).map(|it| self.attribute(it)).collect();
        let definition = Element::new("xs:complexType").with("name", &complex.name.local);
        if let Some(text) = at(XmlPlace::Text).next() {
            let extension = Element::new("xs:extension").with("base", self.type_of(text));
            let content = Element::new("xs:simpleContent").child(extension.children(attributes));
            return definition.child(content);
        }
        let group = if complex.kind == Kind::Choice { "xs:choice" } else { "xs:sequence" };
        let elements = at(XmlPlace::Element).map(|member| {
            self.element(member)
                .with_if(!member.name.namespace.is_empty(), "form", "qualified")
                .with_if(member.occurs != Occurs::Once, "minOccurs", "0")
                .with_if(member.occurs == Occurs::Repeated, "maxOccurs", "unbounded")
        });
        definition.child(Element::new(group).children(elements)).children(attributes)
    }

    fn element(&mut self, member: &Member) -> Element {
        let element = Element::new("xs:element").with("name", &member.name.local);
        element.with("type", self.type_of(member)).with_if(member.nillable, "nillable", "true")
    }

    fn attribute(&mut self, member: &Member) -> Element {
        let attribute = Element::new("xs:attribute").with("name", &member.name.local);
        let is_required = member.occurs == Occurs::Once;
        attribute.with("type", self.type_of(member)).with_if(is_required, "use", "required")
    }

    fn type_of(&mut self, member: &Member) -> String {
        let name = match &self.mapping[member.shape] {
            Shape::Simple(simple) => return format!("xs:{}", simple.xsd_name()),
            Shape::Any => return "xs:anyType".into(),
            Shape::Enumeration(name, _) | Shape::Complex(Complex { name, .. }) => name,
        };
        if name.namespace != self.namespace && !self.imports.contains(&&*name.namespace) {
            self.imports.push(&name.namespace);
        }
        prefixed(self.mapping, name)
    }
}

fn enumeration(name: &QName, values: &[String]) -> Element {
    let values = values.iter().map(|value| Element::new("xs:enumeration").with("value", value));
    let restriction = Element::new("xs:restriction").with("base", "xs:string").children(values);
    Element::new("xs:simpleType").with("name", &name.local).child(restriction)
}
