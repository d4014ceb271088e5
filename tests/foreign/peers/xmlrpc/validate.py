"""validate.py URL: runs the XML-RPC validation suite, and more, on the interop example."""

import random
import sys
from datetime import datetime
from xmlrpc.client import Fault, MultiCall, ServerProxy

server = ServerProxy(sys.argv[1], use_builtin_types=True, allow_none=True)
suite = server.validator1
chance = random.Random(1)
WHEN = datetime(1998, 7, 17, 14, 8, 55)


def stooges():
    return {name: chance.randint(-(2**31), 2**31 - 1) for name in ("moe", "larry", "curly")}


def same(found, expected):
    """Compares types too, where Python has True == 1 == 1.0."""
    assert repr(found) == repr(expected), f"{found!r} is not {expected!r}"


structs = [stooges() for _ in range(20)]
same(suite.arrayOfStructsTest(structs), sum(one["curly"] for one in structs))
same(suite.easyStructTest(structs[0]), sum(structs[0].values()))
same(
    suite.countTheEntities("<<<<<é>>>>&&&''\""),
    {
        "ctLeftAngleBrackets": 5,
        "ctRightAngleBrackets": 4,
        "ctAmpersands": 3,
        "ctApostrophes": 2,
        "ctQuotes": 1,
    },
)
anything = {"z": structs, "a": {"": [], "<&>": {}}, "when": WHEN, "raw": b"\0", "no": None}
same(suite.echoStructTest(anything), anything)
many = [-12, True, " Zoë ", -12.214, WHEN, bytes(range(256))]
same(suite.manyTypesTest(*many), many)
strings = [f"string {number}" for number in range(150)]
same(suite.moderateSizeArrayCheck(strings), "string 0string 149")
calendar = {
    str(year): {f"{month:02}": {f"{day:02}": {} for day in range(1, 29)} for month in range(1, 13)}
    for year in (1999, 2000, 2001)
}
calendar["2000"]["04"].update({"01": structs[1], "02": structs[2], "03": "closed"})
same(suite.nestedStructTest(calendar), sum(structs[1].values()))
same(suite.simpleStructReturnTest(-7), {"times10": -70, "times100": -700, "times1000": -7000})

order = {
    "id": 1234567,
    "customer": "Zoë Müller & Söhne",
    "email": "zoe@example.org",
    "created": WHEN,
    "currency": "EUR",
    "total": 1234.56,
    "paid": True,
    "priority": 3,
    "note": "Leave at the door <rear entrance>",
    "shipTo": {"street": "12 Harbour Road", "city": "Bergen", "zip": "5003", "country": "NO"},
    "items": [{"sku": "SKU-1", "name": "Widget", "qty": 2, "price": 0.99, "taxable": False}],
}
same(server.Shop.echo(order), order)
same(server.Probe.echo(anything), anything)
same(ServerProxy(sys.argv[1] + "/Shop").add(2, 3), 5)

assert {"Shop.add", "validator1.manyTypesTest"} <= set(server.system.listMethods())
same(server.system.methodSignature("Shop.add"), [["int", "int", "int"]])
same(server.system.methodHelp("Shop.add"), "Adds two numbers.")

together = MultiCall(server)
together.Shop.add(2, 3)
together.Shop.divide(1, 0)
results = together()
same(results[0], 5)
try:
    sys.exit(f"1 / 0 is {results[1]}")
except Fault as fault:
    same((fault.faultCode, fault.faultString), (1, "DivideByZero"))
