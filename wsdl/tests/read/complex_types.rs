//! Content models, attributes and derivation.

use farcall_core::schema::Type;

use crate::support::{SEND_T, definitions, first_param, outline_of_t, schema, service, t, wsdl};

const A: &str = "<element name='a' type='int'/>";
const B: &str = "<element name='b' type='string'/>";

fn complex(name: &str, content: &str) -> String {
    format!("<complexType name='{name}'>{content}</complexType>")
}

fn derived(name: &str, kind: &str, step: &str, base: &str, content: &str) -> String {
    complex(
        name,
        &format!("<{kind}Content><{step} base='{base}'>{content}</{step}></{kind}Content>"),
    )
}

fn sequence(content: &str) -> String {
    complex("T", &format!("<sequence>{content}</sequence>"))
}

#[test]
fn absent_nil_and_repeated_are_told_apart() {
    let elements = "<element name='a' type='int' minOccurs='0' default='7'/>
        <element name='b' type='int' nillable='1'/>
        <element name='c' type='int' nillable='true' minOccurs='0'/>
        <element name='d' type='int' maxOccurs='2'/>
        <element name='e' type='int' nillable='true' minOccurs='0' maxOccurs='unbounded'/>
        <element name='f' type='int' minOccurs='0' maxOccurs='0'/>";
    assert_eq!(
        t(&sequence(elements)),
        "T { a?: Option<i32> = 7, b!: Option<i32>, c!?: Option<i32>, d: Vec<i32>, \
         e!?: Vec<Option<i32>> }"
    );
}

#[test]
fn forms_decide_the_namespace_of_local_names() {
    let content = complex(
        "T",
        &format!(
            "<all>{A}<element name='b' type='int' form='unqualified'/></all>
            <attribute name='c'/><attribute name='d' form='qualified'/>"
        ),
    );
    let schema = schema("targetNamespace='urn:t' elementFormDefault='qualified'", &content);
    assert_eq!(
        outline_of_t(&service(&definitions(&format!("<types>{schema}</types>{SEND_T}")))),
        "T { t:a: i32, b: i32, @c?: Option<String>, @t:d?: Option<String> }"
    );
}

#[test]
fn a_sequence_has_a_struct_only_if_it_is_optional_or_repeats() {
    let nested = |occurs| t(&sequence(&format!("<sequence {occurs}>{A}{B}</sequence>")));
    assert_eq!(nested(""), "T { a: i32, b: String }");
    let inner = "TSequence { a: i32, b: String }";
    assert_eq!(nested("minOccurs='0'"), format!("T {{ ~sequence?: Option<TSequence> }}; {inner}"));
    assert_eq!(nested("maxOccurs='9'"), format!("T {{ ~sequence: Vec<TSequence> }}; {inner}"));
    assert_eq!(t(&sequence(&format!("<choice maxOccurs='9'>{A}</choice>"))), "T { a: Vec<i32> }");
}

#[test]
fn a_choice_is_an_enum() {
    let choice = |occurs| {
        t(&sequence(&format!(
            "<choice {occurs}><element name='n' type='int' minOccurs='0' maxOccurs='9'/>
             <choice>{A}<sequence>{B}{A}</sequence></choice></choice>"
        )))
    };
    let rest = "a: i32 | ~sequence: TSequence]; TSequence { b: String, a: i32 }";
    assert_eq!(
        choice(""),
        format!("T {{ ~choice?: Option<TChoice> }}; Choice TChoice [n: Vec<i32> | {rest}")
    );
    assert_eq!(
        choice("maxOccurs='unbounded'"),
        format!("T {{ ~choice?: Vec<TChoice> }}; Choice TChoice [n: i32 | {rest}")
    );
}

#[test]
fn a_named_group_gives_its_name() {
    let group = format!("<group name='G'><choice>{A}{B}</choice></group>");
    assert_eq!(
        t(&(group + &sequence("<group ref='t:G'/><group ref='t:G' minOccurs='0'/>"))),
        "T { ~G: G, ~G_2?: Option<G> }; Choice G [a: i32 | b: String]"
    );
}

#[test]
fn a_substitution_group_is_a_choice_of_its_concrete_members() {
    let elements = "<element name='head' type='int' abstract='true'/>
        <element name='x' substitutionGroup='t:head'/>
        <element name='y' type='short' substitutionGroup='t:x'/>";
    assert_eq!(
        t(&(sequence("<element ref='t:head'/>") + elements)),
        "T { ~head: headGroup }; Choice headGroup [t:x: i32 | t:y: i16]"
    );
}

#[test]
fn a_base_type_is_an_enum_of_the_concrete_types() {
    let types = |is_abstract| {
        format!(
            "<complexType name='T' abstract='{is_abstract}'><sequence>{A}</sequence></complexType>"
        ) + &derived("U", "complex", "extension", "t:T", &format!("<sequence>{B}</sequence>"))
            + &derived("V", "complex", "extension", "t:U", "<attribute name='a' use='required'/>")
    };
    let structs = "U { a: i32, b: String }; V { a: i32, b: String, @a_2(a): String }";
    assert_eq!(t(&types(true)), format!("Derived T [t:U: U | t:V: V]; {structs}"));
    assert_eq!(
        t(&types(false)),
        format!("Derived T [t:T: T | t:U: U | t:V: V]; T {{ a: i32 }}; {structs}")
    );
}

#[test]
fn a_restriction_replaces_elements_and_inherits_attributes() {
    let base = format!(
        "<sequence>{A}<any minOccurs='0'/></sequence>
         <attribute name='x'/><attribute name='y'/><attribute name='z'/><anyAttribute/>"
    );
    let own = format!(
        "<sequence>{A}</sequence>
         <attribute name='x' use='prohibited'/><attribute name='y' use='required' fixed='1'/>"
    );
    assert_eq!(
        t(&(complex("Base", &base) + &derived("T", "complex", "restriction", "t:Base", &own))),
        "T { a: i32, @y: String = 1, @z?: Option<String> }"
    );
}

#[test]
fn simple_content_is_a_text_field_beside_attributes() {
    let group =
        "<attributeGroup name='G'><attribute ref='xml:lang' default='de'/></attributeGroup>";
    let base = derived("Base", "simple", "extension", "integer", "<attributeGroup ref='t:G'/>");
    let own = derived("T", "simple", "restriction", "t:Base", "<totalDigits value='3'/>");
    assert_eq!(
        t(&format!("{group}{base}{own}")),
        "T { #value: i32, @http://www.w3.org/XML/1998/namespace:lang?: Option<String> = de }"
    );
}

#[test]
fn mixed_content_keeps_the_order_of_text_and_elements() {
    let mixed = |content| t(&format!("<complexType name='T' mixed='true'>{content}</complexType>"));
    assert_eq!(mixed(String::new()), "T { #value: String }");
    assert_eq!(
        mixed(format!("<sequence>{A}{B}{A}</sequence>")),
        "T { ~content?: Vec<TContent> }; Choice TContent [#text: String | a: i32 | b: String]"
    );
}

#[test]
fn wildcards_and_untyped_elements_are_raw_xml() {
    let content =
        "<sequence><element name='a'/><element ref='schema'/><any maxOccurs='2'/></sequence>
        <anyAttribute/>";
    assert_eq!(
        t(&complex("T", content)),
        "T { a: Element, http://www.w3.org/2001/XMLSchema:schema: Element, ~any: Vec<Element>, \
         @anyAttributes?: Attributes }"
    );
}

#[test]
fn types_and_groups_may_be_recursive() {
    let group = "<group name='G'><sequence><element name='up' type='t:T' minOccurs='0'/>
        <element name='in' minOccurs='0'><complexType><group ref='t:G'/></complexType></element>
        </sequence></group>";
    let fields = "{ up?: Option<T>, in?: Option<in> }";
    assert_eq!(
        t(&(complex("T", "<group ref='t:G'/>") + group)),
        format!("T {fields}; in {fields}")
    );
}

#[test]
fn encoded_arrays_are_declared_in_several_ways() {
    let array = |content: &str| t(&derived("T", "complex", "restriction", "enc:Array", content));
    let typed = |ty| array(&format!("<attribute ref='enc:arrayType' w:arrayType='{ty}'/>"));
    assert_eq!(typed("xs:int[]"), "Vec<i32>");
    assert_eq!(typed("xs:int[,]"), "Vec<Vec<i32>>");
    assert_eq!(typed("xs:int[][]"), "Vec<Vec<i32>>");
    assert_eq!(array(&format!("<sequence>{B}</sequence>")), "Vec<String>");
    assert_eq!(array(""), "Vec<Element>");
}

#[test]
fn documentation_is_kept_without_its_indentation() {
    let doc = "<annotation><documentation>\n  One &amp; <o:b>two</o:b>.\n\n\n  Three.\n </documentation></annotation>";
    let schema =
        service(&wsdl(&complex("T", &format!("{doc}<attribute name='a'>{doc}</attribute>"))));
    let Type::Struct(found) = &schema[first_param(&schema).ty] else { panic!("no struct") };
    assert_eq!([&found.doc, &found.fields[0].doc], ["One & two.\n\nThree."; 2]);
}
