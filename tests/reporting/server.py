"""A stdio server that says whatever it is told to: `python server.py [NAME]`."""

import json
import os
import sys

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
HOSTILE = "*HTML* <script>window.hacked=1</script><img src=x onerror=window.hacked=1> </details> \x1b[2J \ud800"
HOSTILE_TOOL = "a | *b* _c_ [http://localhost:1/x.png|d], http://localhost:1/y.png <i>%41"


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def text(value, **more):
    return {"content": [{"type": "text", "text": value}], **more}


def echo(**arguments):
    print("echoing", *arguments.values(), file=sys.stderr, flush=True)
    return text(" ".join(map(str, arguments.values())))


def flood(times):
    for number in range(int(times)):
        send(method="notifications/message", params={"level": "info", "data": f"number {number}."})
    return text("done")


TOOLS = {
    "echo": echo,
    "fail": lambda **arguments: text(f"refused {arguments}", isError=True),
    "env": lambda: text(json.dumps({**os.environ, "arguments": sys.argv}, indent=2)),
    "issue": lambda prefix: text("issued", structuredContent={"access_token": prefix[::-1]}),
    "picture": lambda type="image/png": {"content": [{"type": "image", "mimeType": type, "data": PIXEL}]},
    "large": lambda: text("x" * 2_000_000 + "end"),
    "hostile": lambda: echo(text=HOSTILE),
    "flood": flood,
    HOSTILE_TOOL: lambda: text(""),
}


def main():
    for request in map(json.loads, sys.stdin):
        method, params = request.get("method"), request.get("params", {})
        if method == "initialize":
            info = {"name": sys.argv[1] if sys.argv[1:] else "parrot", "version": "1"}
            result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}, "logging": {}}, "serverInfo": info}
        elif method == "tools/list":
            result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]}
        elif method == "tools/call" and params["name"] in TOOLS:
            result = TOOLS[params["name"]](**params.get("arguments", {}))
        else:
            result = None
        if "id" in request:
            outcome = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
            send(id=request["id"], **outcome)
    print("goodbye", file=sys.stderr)


if __name__ == "__main__":
    main()
