"""Prints the rules of WS-I Basic Profile 1.1 that a WSDL file with no imports breaks."""

import sys

from lxml import etree

NAMESPACES = {
    "w": "http://schemas.xmlsoap.org/wsdl/",
    "s": "http://schemas.xmlsoap.org/wsdl/soap/",
    "x": "http://www.w3.org/2001/XMLSchema",
}
USES = "(//s:body | //s:fault | //s:header | //s:headerfault)"

# Each path finds what its rule forbids.
FORBIDDEN = {
    "R2023": "w:types/preceding-sibling::w:*[not(self::w:documentation or self::w:import)]",
    "R2026": "//*[@w:required = 'true' or @w:required = '1']",
    "R2105": "w:types/x:schema[not(string(@targetNamespace))][*[not(self::x:import)]]",
    "R2110": "//x:*[substring-after(@base, ':') = 'Array']",
    "R2111": "//@w:arrayType",
    "R2112": "//x:element[starts-with(@name, 'ArrayOf')]",
    "R2201": "//s:body[contains(normalize-space(@parts), ' ')]",
    "R2204": "w:message/w:part[not(@element)]",
    "R2303": "w:portType/w:operation[(w:input | w:output)[1][self::w:output]]",
    "R2304": "w:portType/w:operation[@name = preceding-sibling::w:operation/@name]",
    "R2306": "w:message/w:part[@element and @type]",
    "R2401": "self::*[not(w:binding/s:binding)]",
    "R2702": "//s:binding[not(@transport = 'http://schemas.xmlsoap.org/soap/http')]",
    "R2705": "(//s:binding | //s:operation)[@style != 'document']",
    "R2706": USES + "[@use != 'literal']",
    "R2711": "//w:port[s:address/@location = preceding::s:address/@location]",
    "R2716": USES + "[@namespace]",
    "R2720": "(//s:header | //s:headerfault)[not(@part) or @parts]",
    "R2740": "w:binding[s:binding]/w:operation/w:fault[not(s:fault)]",
    "R2754": "//s:fault[not(@name = ../@name)]",
}

document = etree.parse(sys.argv[1])
root = document.getroot()


def find(path, node=root, **variables):
    return node.xpath(path, namespaces=NAMESPACES, **variables)


def expand(node, attribute):
    prefix, _, local = node.get(attribute).rpartition(":")
    return {"namespace": node.nsmap.get(prefix or None, ""), "local": local}


def definition(kind, node, attribute):
    path = f"self::*[@targetNamespace = $namespace]/w:{kind}[@name = $local]"
    (found,) = find(path, **expand(node, attribute))
    return found


def component(kinds, node, attribute):
    path = f"w:types/x:schema[@targetNamespace = $namespace]/*[{kinds}][@name = $local]"
    return find(path, **expand(node, attribute))


def broken_by_references():
    for node in find("w:types//x:*[@type]"):
        namespace = expand(node, "type")["namespace"]
        known = find("ancestor::x:schema/@targetNamespace | ancestor::x:schema/x:import/@namespace", node)
        is_defined = len(component("self::x:complexType or self::x:simpleType", node, "type")) == 1
        if namespace != NAMESPACES["x"] and not (namespace in known and is_defined):
            yield "R2102"
    for part in find("w:message/w:part[@element]"):
        if len(component("self::x:element", part, "element")) != 1:
            yield "R2206"
    for header in find("//s:header"):
        if header.get("part") not in find("w:part/@name", definition("message", header, "message")):
            yield "R2205"


def broken_by_binding(binding):
    port_type, signatures = definition("portType", binding, "type"), []
    for path, rule in [("w:operation/@name", "R2718"), ("w:operation/w:fault/@name", "R2740")]:
        if find(path, binding) != find(path, port_type):
            yield rule
    for use in find("w:operation/w:input | w:operation/w:output", port_type):
        parts = find("w:part", definition("message", use, "message"))
        path = "w:operation[@name = $name]/*[name() = name($use)]/s:body"
        (body,) = find(path, binding, name=use.getparent().get("name"), use=use)
        if body.get("parts") is None and len(parts) > 1:
            yield "R2210"
        if etree.QName(use).localname == "input":
            signatures.append(parts[0].get("element") if parts else None)
    if len(set(signatures)) < len(signatures):
        yield "R2710"


broken = {rule for rule, path in FORBIDDEN.items() if find(path)}
broken.update(broken_by_references())
for binding in find("w:binding[s:binding]"):
    broken.update(broken_by_binding(binding))
if document.docinfo.encoding.upper() not in ("UTF-8", "UTF-16"):
    broken.add("R4003")
if document.docinfo.xml_version != "1.0":
    broken.add("R4004")
print(*sorted(broken))
