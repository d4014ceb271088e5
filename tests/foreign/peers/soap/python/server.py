"""A spyne service in the manner of .NET. The argument is the SOAP version: 1.1 or 1.2."""

import logging
import sys
from wsgiref.simple_server import WSGIRequestHandler, make_server

import spyne
from report import show
from spyne import Array, ComplexModel, Integer32, Unicode, rpc
from spyne.model.enum import Enum
from spyne.protocol.soap import Soap11, Soap12
from spyne.server.wsgi import WsgiApplication

TYPES = "urn:lab:types"
Colour = Enum("Red", "DarkBlue", type_name="Colour")


class Part(ComplexModel):
    __namespace__ = TYPES
    name = Unicode
    count = Integer32


class Sample(ComplexModel):
    __namespace__ = TYPES
    text = Unicode
    note = Unicode
    flag = spyne.Boolean
    # spyne leaves no room for a sign in its limit on length.
    small = Integer32(max_str_len=11)
    big = spyne.Integer64(max_str_len=20)
    huge = spyne.UnsignedInteger64
    ratios = Array(spyne.Double)
    price = spyne.Decimal
    when = spyne.DateTime
    day = spyne.Date
    blob = spyne.ByteArray
    colour = Colour
    tags = Array(Unicode)
    spare = Part
    parts = Array(Part)
    label = spyne.XmlAttribute(Unicode)


class Session(ComplexModel):
    __namespace__ = "urn:lab"
    user = Unicode
    ticket = Integer32


class Receipt(ComplexModel):
    __namespace__ = "urn:lab"
    holder = Unicode
    serial = Integer32


def plain(value):
    if isinstance(value, ComplexModel):
        return {name: plain(getattr(value, name)) for name in value._type_info}
    if isinstance(value, tuple):  # spyne keeps bytes in chunks.
        return b"".join(value)
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value


class Lab(spyne.Service):
    @rpc(Sample, _returns=Sample)
    def echo(context, sample):
        show("sample", plain(sample))
        # spyne reads empty bytes as None, and would leave them out.
        sample.blob = sample.blob or (b"",)
        return sample

    @rpc(Integer32)
    def reserve(context, count):
        if count < 0:
            raise spyne.Fault("Client", "négatif")
        if count > 5:
            detail = {"Shortage": {"item": "écrou <M6>", "missing": str(count - 5)}}
            raise spyne.Fault("Server", "too few", detail=detail)

    @rpc(_returns=Unicode, _in_header=(Session,), _out_header=(Receipt,))
    def greet(context):
        session = context.in_header
        show("session", plain(session))
        context.out_header = Receipt(holder=session.user, serial=session.ticket + 1)
        return f"¡Hola, {session.user}!"

    @rpc(Unicode)
    def log(context, line):
        show("line", line)


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


logging.disable()
soap = {"1.1": Soap11, "1.2": Soap12}[sys.argv[1]]
application = spyne.Application(
    [Lab], "urn:lab", in_protocol=soap(validator="lxml"), out_protocol=soap()
)
server = make_server("127.0.0.1", 0, WsgiApplication(application), handler_class=Quiet)
print(server.server_port)
server.serve_forever()
