"""A server that does what real ones do wrong, written without the SDK.

`awkward.py [--http PORT] [QUIRK...]`. A quirk changes the whole server; each tool misbehaves in one way of its own.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

QUIRKS = set(sys.argv[1:])
OBJECT = {"type": "object"}
INTEGER = {"type": "integer"}
ECHO_SCHEMA = {
    "type": "object",
    "$defs": {"Point": {"type": "object", "properties": {"x": INTEGER, "label": {"type": "string"}}}},
    "properties": {
        "count": INTEGER,
        "ratio": {"type": "number"},
        "flag": {"type": "boolean"},
        "zip": {"type": "string"},
        "name": {"type": "string"},
        "timeout": INTEGER,
        "self": INTEGER,
        "anything": {},
        "maybe_count": {"anyOf": [INTEGER, {"type": "null"}]},
        "maybe_text": {"type": ["string", "null"]},
        "level": {"enum": ["auto", 1, 2]},
        "numbers": {"type": "array", "items": INTEGER},
        "switches": {"type": "object", "additionalProperties": {"type": "boolean"}},
        "point": {"anyOf": [{"$ref": "#/$defs/Point"}, {"type": "null"}]},
        "remote": {"$ref": os.environ.get("REMOTE_REF", "other.json")},
    },
}
TOTAL_SCHEMA = {"type": "object", "properties": {"total": INTEGER}, "required": ["total"]}
TOOLS = [
    {"name": "echo", "inputSchema": ECHO_SCHEMA},
    {"name": "typed", "inputSchema": OBJECT, "outputSchema": TOTAL_SCHEMA},
    {"name": "task", "inputSchema": OBJECT, "execution": {"taskSupport": "required"}},
    *({"name": name, "inputSchema": OBJECT} for name in ("answer", "act", "seen", "wire", "big", "flood", "ask")),
]
TIMES = {"createdAt": "2026-01-02T03:04:05Z", "lastUpdatedAt": "2026-01-02T03:04:05Z", "ttl": None, "ttlMs": None}
TASK = {"taskId": "t1", "status": "working", **TIMES}
seen = []
task_states = []


def text(value):
    return {"result": {"content": [{"type": "text", "text": value}]}}


def data(value):
    return text(json.dumps(value, ensure_ascii=False))


def act(what, send):
    if what == "crash":
        print("Traceback (most recent call last):\nKeyError: 'API_URL'", file=sys.stderr, flush=True)
        os._exit(3)
    if what == "hang":
        return None
    if what == "stderr":
        sys.stderr.write("noise\n" * 1_000_000 + "the end\n")
    if what == "endless":
        while True:
            sys.stdout.write("x" * 2**20)
    if what == "deep":
        send(b'{"jsonrpc": "2.0", "method": "x", "params": {"a": ' + b"[" * 300 + b"]" * 300 + b"}}")
    if what == "latin1":
        send(b'{"jsonrpc": "2.0", "method": "x", "params": {"a": "\xe9"}}')
    return text("done")


def call(request, send):
    name, arguments = request["params"]["name"], request["params"]["arguments"]
    if "log" in arguments:
        print(arguments["log"], file=sys.stderr, flush=True)
    if name == "echo":
        return data(arguments)
    if name in ("answer", "typed"):
        return arguments["with"]
    if name == "act":
        return act(arguments["what"], send)
    if name == "seen":
        return data(seen)
    if name == "wire":
        for line in arguments["lines"]:
            send(
                json.dumps(line).replace('"ID"', json.dumps(request["id"])).encode()
                if isinstance(line, dict)
                else line.encode()
            )
        return text("done") if arguments.get("answer", True) else None
    if name == "big":
        return text("é" * arguments["characters"])
    if name == "flood":
        for number in range(arguments["count"]):
            send({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": number}})
        return text("done")
    if name == "ask":
        return {"result": {"resultType": "input_required", "inputRequests": {"again": {"method": "roots/list"}}}}
    if name == "task":
        TASK["taskId"] += "1"  # Each task has an id of its own.
        task_states[:] = [{**TASK, **state} for state in arguments["states"]]
        started = TASK
        return {"result": {"resultType": "task", **started} if "stateless" in QUIRKS else {"task": started}}
    return {"error": {"code": -32602, "message": f"Unknown tool: {name}"}}


def list_tools(cursor):
    if "cursor-loop" in QUIRKS:
        return {"tools": [], "nextCursor": "same"}
    if "endless-pages" in QUIRKS:
        return {"tools": [], "nextCursor": f"{int(cursor or 0) + 1}"}
    if "paged" in QUIRKS:
        pages = {None: (TOOLS[:1], ""), "": (TOOLS[1:3], "last"), "last": (TOOLS[3:], None)}
        tools, following = pages[cursor]
        return {"tools": tools} if following is None else {"tools": tools, "nextCursor": following}
    return {"tools": [*TOOLS, {"name": "broken", "inputSchema": "none"}] if "malformed-tool" in QUIRKS else TOOLS}


def respond(request, send):
    method, params = request["method"], request.get("params", {})
    if method == "server/discover":
        if "exit-on-discover" in QUIRKS:
            os._exit(1)
        if "ignore-discover" in QUIRKS:
            return None
        if "stateless" in QUIRKS:
            return {"result": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}}
    if method == "initialize" and "stateless" not in QUIRKS:
        revision = "2024-11-05" if "oldest" in QUIRKS else params["protocolVersion"]
        info = {"name": "awkward", "version": "1"}
        tasks = {} if "no-tasks" in QUIRKS else {"tasks": {"requests": {"tools": {"call": {}}}}}
        declared = {"tools": {}, "logging": {}, **tasks}
        return {"result": {"protocolVersion": revision, "capabilities": declared, "serverInfo": info}}
    if method == "tools/list" and "no-list" not in QUIRKS:
        return {"result": list_tools(params.get("cursor"))}
    if method == "tools/call":
        return call(request, send)
    if method == "tasks/get":
        return {"result": task_states.pop(0) if len(task_states) > 1 else task_states[0]}
    if method == "tasks/result":
        related = {"_meta": {"io.modelcontextprotocol/related-task": {"taskId": TASK["taskId"]}}}
        return {"result": task_states[-1]["result"] | related} if "result" in task_states[-1] else None
    if method == "tasks/cancel":
        return {"result": {**TASK, "status": "cancelled"}}
    if method in ("tasks/update", "ping"):
        return {"result": {}}
    return {"error": {"code": -32601, "message": "Method not found"}}


def handle(message, write):
    def send(line):
        write(line if isinstance(line, bytes) else json.dumps(line, ensure_ascii=False).encode())

    seen.append(message)
    if "id" in message and "method" in message and (answer := respond(message, send)):
        if "stateless" in QUIRKS and "result" in answer:
            answer = {"result": {"resultType": "complete", "ttlMs": 0, "cacheScope": "private", **answer["result"]}}
        send({"jsonrpc": "2.0", "id": message["id"], **answer})


def serve_stdio():
    def write(line):
        sys.stdout.buffer.write(line + (b"\r\n" if "crlf" in QUIRKS else b"\n"))
        sys.stdout.flush()

    if "exit-at-start" in QUIRKS:
        sys.exit("API_URL is not set")
    if "slow-start" in QUIRKS:
        time.sleep(4)
    if "banner" in QUIRKS:
        write(b"Server v1.2 listening on stdio")
    if "stubborn" in QUIRKS:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
        print(f"pids {os.getpid()} {child.pid}", file=sys.stderr, flush=True)
    for line in sys.stdin.buffer:
        try:
            message = json.loads(line)
        except ValueError:
            write(b'{"jsonrpc": "2.0", "id": null, "error": {"code": -32700, "message": "Parse error"}}')
        else:
            handle(message, write)
    if "goodbye" in QUIRKS:
        write(b"Goodbye!")
    if "last-progress" in QUIRKS:
        write(b'{"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": 9, "progress": 1}}')
    if "stubborn" in QUIRKS:
        time.sleep(300)


class Handler(BaseHTTPRequestHandler):
    """The path picks a behaviour: /mcp, /events (answers as a stream), /moved, /away?URL, /status/401."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", kind="application/json", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def refuse(self, status):
        if status == 200:
            return self.reply(200, b"<html><h1>Please sign in</h1></html>", "text/html")
        challenge = {"WWW_Authenticate": 'Bearer error="invalid_token"'} if status in (401, 403) else {}
        return self.reply(status, b"Not today", "text/plain", **challenge)

    def do_GET(self):
        self.reply(405)

    def do_DELETE(self):
        seen.append({"method": "DELETE"})
        self.reply(200)

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message["headers"] = {name.lower(): value for name, value in self.headers.items()}
        path, _, query = self.path.partition("?")
        arguments = message.get("params", {}).get("arguments", {})
        if path in ("/moved", "/away"):
            return self.reply(307, Location=query or "/mcp")
        if "padding" in arguments:
            page = {"trace": "x" * arguments["padding"], "owner": "alice"}
            return self.reply(403, json.dumps(page).encode())
        if path.startswith("/status/") or "status" in arguments:
            return self.refuse(arguments.get("status") or int(path.removeprefix("/status/")))
        lines = []
        handle(message, lines.append)
        if "id" not in message or "method" not in message:
            return self.reply(202)
        if not lines:
            threading.Event().wait(60)
        if path == "/events":
            return self.reply(200, b"".join(b"data: " + line + b"\r\n\r\n" for line in lines), "text/event-stream")
        return self.reply(200, lines[-1], Mcp_Session_Id="session-1")


if __name__ == "__main__":
    if "--http" in QUIRKS:
        ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler).serve_forever()
    serve_stdio()
