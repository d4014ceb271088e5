"""Checks SOAP messages against a WSDL with libxml2, which shares no code with the importer.

Reads one job as JSON from standard input, and prints one line for each fault that it finds.
Nothing is fetched: a URL is read only from the file that the job maps it to.
"""

import json
import sys
import tempfile
from collections import defaultdict
from decimal import Decimal, InvalidOperation
from pathlib import Path

from lxml import etree

XSD = "http://www.w3.org/2001/XMLSchema"
XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
XML = "http://www.w3.org/XML/1998/namespace"
XS = f"{{{XSD}}}"
WSDL = "{http://schemas.xmlsoap.org/wsdl/}"
PARSER = etree.XMLParser(no_network=True, remove_comments=True, remove_pis=True)


def resolve(node, name):
    prefix, _, local = name.strip().rpartition(":")
    return etree.QName(node.nsmap.get(prefix or None), local)


def standalone(element):
    """A copy that declares every prefix in scope, since attribute values use them too."""
    return etree.fromstring(etree.tostring(element, with_tail=False), PARSER)


class Description:
    """The documents of a WSDL, rearranged into one schema for each namespace.

    libxml2 reads only the first schema of a namespace, and none that is inside a WSDL.
    """

    def __init__(self, job, folder):
        self.maps, self.folder = job["maps"], folder
        self.roots, self.wsdls, self.schemas, self.included = {}, [], [], set()
        self.read(Path(job["wsdl"]))
        if all(schema.get("targetNamespace") != XML for schema in self.schemas):
            self.read(Path(job["xml_schema"]))
        self.rpc = etree.Element(XS + "schema", targetNamespace="urn:rpc")
        self.bodies = dict(self.expected_bodies())

    def read(self, path):
        path = path.resolve()
        if path not in self.roots:
            root = self.roots[path] = etree.parse(path, PARSER).getroot()
            if root.tag == XS + "schema":
                self.schemas.append(root)
            else:
                self.wsdls.append(root)
                self.schemas.extend(root.iter(XS + "schema"))
            for link in root.iter(WSDL + "import", XS + "import", XS + "include", XS + "redefine"):
                if location := link.get("location") or link.get("schemaLocation"):
                    target = self.read(Path(self.maps.get(location, path.parent / location)))
                    if link.tag in (XS + "include", XS + "redefine"):
                        self.included.add(target)
                        link.set("schemaLocation", f"{self.schemas.index(target)}.xsd")
        return self.roots[path]

    def find(self, kind, node, attribute):
        name = resolve(node, node.get(attribute))
        roots = (root for root in self.wsdls if root.get("targetNamespace") == name.namespace)
        found = (root.find(f"{WSDL}{kind}[@name='{name.localname}']") for root in roots)
        return next(definition for definition in found if definition is not None)

    def expected_bodies(self):
        """The elements of each message, and for an rpc wrapper the name of its declaration."""
        for binding in (found for root in self.wsdls for found in root.findall(WSDL + "binding")):
            port_type = self.find("portType", binding, "type")
            declarations = {found.get("name"): found for found in port_type}
            for bound in binding.iterfind(WSDL + "operation/*/{*}body"):
                direction, operation = bound.getparent(), bound.getparent().getparent()
                name = operation.get("name")
                message = self.find("message", declarations[name].find(direction.tag), "message")
                parts = message.findall(WSDL + "part")
                headers = direction.findall("{*}header")
                if (chosen := bound.get("parts")) is not None:
                    parts = [part for part in parts if part.get("name") in chosen.split()]
                for header in headers:
                    if self.find("message", header, "message") is message:
                        parts = [part for part in parts if part.get("name") != header.get("part")]
                key = (port_type.get("name"), name, etree.QName(direction).localname)
                if "rpc" in binding.xpath("*/@style") + operation.xpath("*/@style"):
                    wrapper = name + ("Response" if key[2] == "output" else "")
                    wrapper = etree.QName(bound.get("namespace"), wrapper).text
                    yield key, ([wrapper], self.declare_wrapper(parts))
                else:
                    yield key, ([resolve(part, part.get("element")).text for part in parts], None)

    def declare_wrapper(self, parts):
        name = f"wrapper{len(self.rpc)}"
        parent = etree.SubElement(self.rpc, XS + "element", name=name)
        for tag in ("complexType", "sequence"):
            parent = etree.SubElement(parent, XS + tag)
        for part in parts:
            given = {"ref": part.get("element")} if part.get("element") else part.attrib
            etree.SubElement(parent, XS + "element", given, nsmap=part.nsmap)
        return "{urn:rpc}" + name

    def compile(self):
        members = defaultdict(list)
        schemas = [*self.schemas, self.rpc]
        for index, schema in enumerate(schemas):
            if schema not in self.included or self.is_in_a_cycle(schema):
                members[schema.get("targetNamespace")].append(index)
        namespaces = list({**members, "urn:example": None, None: None})

        def write(schema, file):
            # libxml2 does not have the schema for schemas, which .NET's data sets refer to.
            for used in schema.iterfind(f".//{XS}element[@ref]"):
                if resolve(used, used.get("ref")).namespace == XSD:
                    del used.attrib["ref"]
                    used.tag = XS + "any"
                    used.attrib.update({"namespace": XSD, "processContents": "skip"})
            for link in schema.findall(XS + "import"):
                schema.remove(link)
            for index, namespace in enumerate(namespaces):
                if namespace != schema.get("targetNamespace"):
                    link = etree.Element(XS + "import", schemaLocation=f"all{index}.xsd")
                    link.attrib.update({"namespace": namespace} if namespace else {})
                    schema.insert(0, link)
            (self.folder / file).write_bytes(etree.tostring(schema))

        for index, schema in enumerate(schemas):
            write(standalone(schema), f"{index}.xsd")
        for index, namespace in enumerate(namespaces):
            whole = etree.Element(XS + "schema", {"targetNamespace": namespace} if namespace else {})
            for member in members[namespace]:
                etree.SubElement(whole, XS + "include", schemaLocation=f"{member}.xsd")
            # What an example puts where a wildcard stands. A strict one needs it declared.
            for kind in ("element", "attribute"):
                if not any(self.declares(schema, namespace, kind) for schema in self.schemas):
                    etree.SubElement(whole, XS + kind, name="extension")
            write(whole, f"all{index}.xsd")
        return etree.XMLSchema(etree.parse(self.folder / "all0.xsd", PARSER))

    def is_in_a_cycle(self, schema):
        def includes(parent):
            links = parent.findall(XS + "include")
            return [self.schemas[int(link.get("schemaLocation")[:-4])] for link in links]

        return schema.get("targetNamespace") and any(schema in includes(x) for x in includes(schema))

    @staticmethod
    def declares(schema, namespace, kind):
        found = schema.find(f"{XS}{kind}[@name='extension']")
        return found is not None and schema.get("targetNamespace") == namespace


def value(text):
    """A text, without what differs between two spellings of one value."""
    text = " ".join((text or "").split())
    try:
        return str(Decimal({"true": "1", "false": "0"}.get(text, text)).normalize())
    except InvalidOperation:
        return text


def information(element):
    """What an element says. Its children are sorted, as `xs:all` allows any order."""
    attributes = [(k, value(v)) for k, v in element.items() if not k.startswith(XSI)]
    text = value(" ".join([element.text or "", *(child.tail or "" for child in element)]))
    return element.tag, sorted(attributes), text, sorted(map(information, element))


def faults(description, schema, message):
    body = etree.fromstring(message["xml"].encode(), PARSER).find("{*}Body")
    elements = [standalone(element) for element in body]
    if message["direction"] == "fault":
        elements = map(standalone, body.xpath("*/detail/* | */*[local-name() = 'Detail']/*"))
    else:
        key = (message["service"], message["operation"], message["direction"])
        expected, wrapper = description.bodies[key]
        if (found := [element.tag for element in elements]) != expected:
            yield f"the Body has {found}, and not {expected}"
        elif wrapper:
            elements[0].tag = wrapper
    for element in elements:
        if not schema.validate(element):
            yield schema.error_log[0].message
        if message["original"]:
            original = information(etree.parse(message["original"], PARSER).getroot())
            if original != information(element[0]):
                yield f"{original} became {information(element[0])}"


def main():
    job = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as folder:
        description = Description(job, Path(folder))
        try:
            schema = description.compile()
        except etree.XMLSchemaParseError as error:
            print("libxml2 cannot load the schema:", error)
            return
    for message in job["messages"]:
        for fault in faults(description, schema, message):
            print(message["operation"], message["direction"], " ".join(fault.split())[:500])


main()
