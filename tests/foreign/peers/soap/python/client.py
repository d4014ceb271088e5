"""Calls Lab with zeep. Arguments: the WSDL's URL and the SOAP version."""

import sys

import zeep
from lxml import etree
from report import show
from zeep.helpers import serialize_object

client = zeep.Client(sys.argv[1])
lab = client.bind("LabService", "LabSoap" + sys.argv[2].replace(".", ""))
ENVELOPE = lab._binding.nsmap["soap-env"]


def show_fault(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except zeep.exceptions.Fault as fault:
        show("fault", fault.code.split(":")[-1])
        return fault
    sys.exit("no fault")


for sample in lab.samples().body["return"]:
    show("sample", serialize_object(sample))
    # zeep reads an empty element as None, which it then refuses to send.
    sample.text, sample.blob = sample.text or "", sample.blob or b""
    sample.tags = [tag or "" for tag in sample.tags]
    for part in sample.parts:
        part.name = part.name or ""
    lab.echo(sample)

shapes = serialize_object(lab.shapes().body["return"], dict)
# For the same reason it cannot tell which variant without data it was sent.
shapes["figures"] = [
    {name: data for name, data in figure.items() if data} or {"Point": {}}
    for figure in shapes["figures"]
]
shapes["grid"] = [row or {} for row in shapes["grid"]]
lab.mirror(shapes)

lab.reserve(1)
shortage = show_fault(lab.reserve, 9).detail.find("{urn:lab}Shortage")
element = client.get_element(shortage.tag)
show("shortage", serialize_object(element.parse(shortage, client.wsdl.types)))
show("reason", show_fault(lab.reserve, -1).message)

reply = lab.greet(_soapheaders={"Session": {"user": "Zoë", "ticket": 7}})
show("greeting", reply.body["return"])
show("receipt", serialize_object(reply.header.Receipt))

audit = etree.Element("{urn:audit}Audit", {f"{{{ENVELOPE}}}mustUnderstand": "1"})
show_fault(lab.greet, _soapheaders=[audit])

lab.log(" fin ✓ ")
