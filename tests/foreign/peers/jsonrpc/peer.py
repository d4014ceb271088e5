"""peer.py [URL]: calls the server at URL or, without one, serves and prints its port."""

import logging
import sys

from jsonrpclib import AppError, Fault, MultiCall, ServerProxy
from jsonrpclib.SimpleJSONRPCServer import SimpleJSONRPCServer

SAMPLE = {
    "texts": ["", "  padded  ", "Zoë 日本語", "<a href=\"x\">&'</a>]]>", "one\ntwo\tthree", "😀"],
    "ints": [-(2**31), 2**31 - 1],
    "long": -(2**63),
    "doubles": [1.5, 3.0, 1e300, 1e-7, 0.1 + 0.2],
    "flag": True,
    "absent": None,
    "holes": [None, 0],
    "lists": [[], [1], [1, 2, 3]],
    "when": "2024-02-29T12:34:56Z",
    "bytes": list(range(256)),
}


def serve():
    logging.disable()
    server = SimpleJSONRPCServer(("127.0.0.1", 0), logRequests=False)
    methods = {
        "swap": lambda sample: SAMPLE if repr(sample) == repr(SAMPLE) else Fault(1, "another"),
        "greet": lambda name, title: f"{title or 'Dear'} {name}",
        "refuse": lambda: Fault(7, "Zoë <b>"),
    }
    for name, method in methods.items():
        server.register_function(method, name)
    print(server.server_address[1])
    server.serve_forever()


def call(url):
    server = ServerProxy(url)
    assert repr(server.swap(SAMPLE)) == repr(SAMPLE)
    assert server.greet(name="Zoë") == "Dear Zoë"
    server._notify.greet("nobody")
    try:
        sys.exit(f"expected an error, got {server.refuse()!r}")
    except AppError as error:
        assert error.args[0] == (7, "Sealed", {"Sealed": "Zoë <b>"}), error

    together = MultiCall(server)
    together.greet("Ada", "Lady")
    together._notify.greet("nobody")
    together.greet("Zoë")
    assert list(together()) == ["Lady Ada", "Dear Zoë"]
    print("ok")


if len(sys.argv) > 1:
    call(sys.argv[1])
else:
    serve()
