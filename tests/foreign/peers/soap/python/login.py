"""Logs in to Vault with zeep's WS-Security. Argument: the WSDL's URL."""

import sys

import zeep
from zeep.wsse.username import UsernameToken


class Repeating(zeep.Transport):
    """Can send the last request again, byte for byte, in place of the next."""

    last = None
    repeats = False

    def post(self, address, message, headers):
        if not self.repeats:
            self.last = message
        return super().post(address, self.last, headers)


transport = Repeating()
client = zeep.Client(sys.argv[1], transport=transport)
for port in ["VaultSoap11", "VaultSoap12"]:
    vault = client.bind("VaultService", port)
    for step in ["text", "digest", "replay", "again", "wrong"]:
        password = "guess" if step == "wrong" else "sésame"
        client.wsse = UsernameToken("ada", password, use_digest=step != "text")
        transport.repeats = step == "replay"
        try:
            print(f"{step}: {vault.who()}")
        except zeep.exceptions.Fault as fault:
            print(f"{step}: {fault.message}")
