"""peer.py [URL]: calls the server at URL or, without one, serves and prints its port."""

import sys
from datetime import datetime
from xmlrpc.client import Fault, ServerProxy
from xmlrpc.server import SimpleXMLRPCServer

EXPECTED = {
    "texts": ["", "  padded  ", "Zoë 日本語", "<a href=\"x\">&'</a>]]>", "one\ntwo\tthree", "😀"],
    "ints": [-(2**31), 2**31 - 1],
    "long": -(2**63),
    "doubles": [1.5, 3.0, 1e300, 1e-7, 0.1 + 0.2],
    "flag": True,
    "holes": [None, 0],
    "lists": [[], [1], [1, 2, 3]],
    "when": datetime(2024, 2, 29, 12, 34, 56),
    "bytes": bytes(range(256)),
}
# Python reads <i8> but cannot write it.
SENT = EXPECTED | {"long": str(EXPECTED["long"]), "absent": None}
OPTIONS = {"allow_none": True, "use_builtin_types": True}


def swap(sample):
    assert repr(sample) == repr(EXPECTED), sample
    return SENT


def greet(name, title="Dear"):
    return f"{title} {name}"


def refuse():
    raise Fault(7, "Zoë <b>")


def fault_of(call):
    try:
        sys.exit(f"expected a fault, got {call()!r}")
    except Fault as fault:
        return fault.faultCode, fault.faultString


def serve():
    server = SimpleXMLRPCServer(("127.0.0.1", 0), logRequests=False, **OPTIONS)
    server.register_multicall_functions()
    for method in (swap, greet, refuse):
        server.register_function(method)
    print(server.server_address[1])
    server.serve_forever()


def call(url):
    server = ServerProxy(url, **OPTIONS)
    swap(server.swap(SENT))
    assert server.greet("Zoë") == "Dear Zoë"
    assert ServerProxy(url, encoding="iso-8859-1").greet("Zoë", "日本") == "日本 Zoë"
    assert fault_of(server.refuse) == (7, '{"Sealed":"Zoë <b>"}')
    assert fault_of(server.nothing)[0] == -32601
    print("ok")


if len(sys.argv) > 1:
    call(sys.argv[1])
else:
    serve()
