"""A program that breaks one rule for clients, pays no heed to the answer, and exits with code 0.

Its arguments are the name of the flaw, and then a fake's URL, or its command and arguments.
"""

import sys
from types import SimpleNamespace

from outside_client import OverHttp, OverStdio, add

flaw, target, *args = sys.argv[1:]
fake = SimpleNamespace(url=target, issuer=target.removesuffix("/mcp"), command=target, args=args)
client = OverStdio(fake) if args else OverHttp(fake)

if flaw == "no-pkce":
    client.log_in({"code_challenge": None, "code_challenge_method": None}, {"code_verifier": None})
    sys.exit()
if flaw == "no-resource":
    client.log_in({"resource": None}, {"resource": None})
if flaw == "sound-login":
    client.log_in()
if flaw != "no-handshake":
    client.shake_hands()

match flaw:
    case "junk":
        client.send(b"Thinking...")
    case "malformed":
        client.send(add(arguments='{"a": 1, "b": 2}'))
    case "missing-header":
        client.send(add(), {"mcp-protocol-version": None})
    case "wrong-header":
        client.send(add(), {"accept": "application/json"})
    case _:
        client.send(add())
client.close()
