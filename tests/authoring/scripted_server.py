"""Plays the JSON file named by its argument: it takes just those calls, in order, and gives their answers."""

import json
import sys
from pathlib import Path

script = json.loads(Path(sys.argv[1]).read_text())
calls = iter(script["calls"])
CAPABILITIES = {"tools": {}, "prompts": {}, "resources": {}}


def answer(method, params):
    if method == "initialize":
        info = {"name": "scripted", "version": "1"}
        return {"result": {"protocolVersion": "2025-11-25", "capabilities": CAPABILITIES, "serverInfo": info}}
    if method in ("tools/list", "prompts/list"):
        kind = method.removesuffix("/list")
        return {"result": {kind: script[kind]}}
    if method not in ("tools/call", "resources/read", "prompts/get"):
        return {"error": {"code": -32601, "message": "No such method"}}
    expected = next(calls)
    got = {key: value for key, value in params.items() if key != "_meta" and value != {}}
    # Python's own comparison has `True == 1 == 1.0`.
    if json.dumps([method, got], sort_keys=True) != json.dumps(
        [expected["method"], expected["params"]], sort_keys=True
    ):
        sys.exit(f"Expected {expected['params']!a}, got {got!a}")
    return {"error": expected["error"]} if expected["error"] else {"result": expected["result"]}


for line in sys.stdin.buffer:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
