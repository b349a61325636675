"""A quick server whose tools each fail in one way when `count` is 7 or more. Its arguments name the tools to list.

It appends each call to calls.jsonl. With `--http PORT` first, it serves HTTP.
"""

import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

COUNT = {"type": "integer", "minimum": 0, "maximum": 1000}
INPUT = {"type": "object", "properties": {"count": COUNT, "note": {"type": "string"}}, "required": ["count"]}
SAFE = {"readOnlyHint": True, "openWorldHint": False}
UNUSUAL = {
    "wrong_output": {"outputSchema": {"type": "object", "properties": {"count": {"maximum": 6}}}},
    "writes": {"annotations": {"openWorldHint": False}},
    "fetches": {"annotations": {"readOnlyHint": True}},
    "unmarked": {"annotations": {}},
    "signs_in": {"inputSchema": INPUT | {"properties": {"count": COUNT, "password": {"type": "string"}}}},
    "odd_text": {"inputSchema": INPUT | {"properties": {"count": COUNT, "note": {"const": "${x}  \\ é\n #"}}}},
    "bare": {"inputSchema": {"type": "object"}},
    "impossible": {"inputSchema": INPUT | {"properties": {"count": {"type": "integer", "minimum": 2, "maximum": 1}}}},
}
PASSWORD = {"type": "object", "properties": {"password": {"type": "string", "minLength": 12}}, "required": ["password"]}
UNUSUAL |= {name: {"inputSchema": PASSWORD} for name in ("hashes_long", "hashes_ascii")}
UNUSUAL["odd_text"]["inputSchema"]["required"] = ["count", "note"]
port = int(sys.argv[2]) if sys.argv[1] == "--http" else None
names = sys.argv[3:] if port else sys.argv[1:]
calls = []


def text(said, **more):
    return {"result": {"content": [{"type": "text", "text": said}], **more}}


def call(name, arguments):
    calls.append(name)
    with Path("calls.jsonl").open("a", encoding="utf-8") as file:
        print(json.dumps([name, arguments]), file=file)
    if name == "refuses_all" or (name == "needs_note" and arguments.get("note") != "known"):
        return text("There is no such note.", isError=True)
    if name.startswith("hashes"):
        is_bad = len(arguments["password"]) > 72 if name == "hashes_long" else not arguments["password"].isascii()
        return text(f"Error executing tool {name}", isError=True) if is_bad else text("ok")
    if name == "wrong_output":
        return text("ok", structuredContent=arguments)
    if name == "wears_out" and len(calls) == 5:
        os._exit(4)
    if arguments.get("count", 0) < 7:
        return text("ok")
    match name:
        case "crashes" | "signs_in" | "odd_text":
            print("out of cheese", file=sys.stderr, flush=True)
            os._exit(3)
        case "hangs":
            time.sleep(600)
        case "internal_error":
            return {"error": {"code": -32603, "message": "Oops"}}
        case "hides":
            return text("Error executing tool hides", isError=True)
        case "traces":
            return text("Traceback (most recent call last):\nKeyError: 7")
        case "prints":
            print("debugging", flush=True)
        case "refuses_some":
            return {"error": {"code": -32602, "message": "Too many."}}
    return text("ok")


def answer(request):
    match request["method"]:
        case "initialize":
            info = {"name": "fragile", "version": "1"}
            reply = {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}}
        case "tools/list":
            tools = [{"name": n, "inputSchema": INPUT, "annotations": SAFE} | UNUSUAL.get(n, {}) for n in names]
            reply = {"result": {"tools": tools}}
        case "tools/call":
            reply = call(request["params"]["name"], request["params"].get("arguments", {}))
        case "ping":
            reply = {"result": {}}
        case _:
            reply = {"error": {"code": -32601, "message": "Method not found"}}
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = answer(request).encode() if "id" in request else b""
        is_limited = calls[-1:] == ["rate_limited"] and request["method"] == "tools/call"
        self.send_response(429 if is_limited else 200 if body else 202)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b"" if is_limited else body)

    def do_GET(self):
        self.send_error(405)


if port:
    HTTPServer(("127.0.0.1", port), Handler).serve_forever()
for line in sys.stdin.buffer:
    request = json.loads(line)
    if "id" not in request:
        continue
    print(answer(request), flush=True)
    params = request.get("params") or {}
    if params.get("name") == "dies_afterwards" and params["arguments"]["count"] >= 7:
        os._exit(5)
