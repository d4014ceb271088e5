"""Prints values as tests/foreign/soap_live/report.rs expects them."""

import datetime
import decimal
import struct

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


def spell(value):
    match value:
        case bool():
            return str(value).lower()
        case float():
            return struct.pack(">d", value).hex()
        case datetime.datetime():
            return (value - EPOCH) // datetime.timedelta(milliseconds=1)
        case decimal.Decimal():
            return format(value, "f")
        case bytes():
            return value.hex()
        case _:
            return str(value).replace("\r", r"\r").replace("\n", r"\n")


def show(name, value):
    if isinstance(value, dict):
        for field, member in value.items():
            show(field, member)
    elif isinstance(value, list):
        for item in value:
            show(name, item)
    elif value is not None:
        print(f"{name}={spell(value)}")
