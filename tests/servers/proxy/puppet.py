"""A server that says just what a call tells it to, byte for byte. `puppet.py [PORT]` has /mcp and /sse over HTTP."""

import json
import os
import queue
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
REGION = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}
TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("say", "wait", "exit", "status", "report")]
TOOLS += [{"name": "count", "inputSchema": NUMBER, "outputSchema": NUMBER}, {"name": "where", "inputSchema": REGION}]
STATELESS = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}

heard = []


def result(message, fields):
    is_stateless = "io.modelcontextprotocol/protocolVersion" in message.get("params", {}).get("_meta", {})
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": fields | STATELESS if is_stateless else fields})


def answer(data, headers):
    """Returns the texts to send. The last is None if the request is to stay open."""
    heard.append(data.decode("latin-1"))
    try:
        message = json.loads(data)
    except ValueError:
        return []
    if isinstance(message, list):
        return [f"[{','.join(result(one, {}) for one in message)}]"]
    if "id" not in message or "method" not in message:
        return []
    params = message.get("params", {})
    capabilities = {"tools": {}, "logging": {}}
    match message["method"]:
        case "initialize":
            greeting = {"protocolVersion": params["protocolVersion"], "serverInfo": {"name": "puppet", "version": "1"}}
            return [result(message, greeting | {"capabilities": capabilities})]
        case "server/discover":
            return [result(message, {"supportedVersions": ["2026-07-28"], "capabilities": capabilities})]
        case "tools/list":
            return [result(message, {"tools": TOOLS})]
        case "tools/call":
            return call(message, params["name"], params.get("arguments", {}), headers)
    return [result(message, {})]


def call(message, name, arguments, headers):
    token = json.dumps(message["params"].get("_meta", {}).get("progressToken"))
    said = [
        text.replace("$ID", json.dumps(message["id"])).replace("$TOKEN", token) for text in arguments.get("say", [])
    ]
    if "stderr" in arguments:
        print(arguments["stderr"], file=sys.stderr, flush=True)
    if "spawn" in arguments:
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"], stdin=subprocess.DEVNULL)
    if name == "exit":
        os._exit(arguments["code"])
    if name in ("say", "wait"):
        return said if name == "say" else [*said, None]
    if name == "count" and isinstance(arguments.get("n"), int):
        return [result(message, {"content": [], "structuredContent": arguments.get("give", arguments)})]
    report = {"pid": os.getpid(), "heard": heard, "headers": headers, "flavour": os.environ.get("FLAVOUR")}
    text = "x" * arguments["size"] if "size" in arguments else json.dumps(report)
    return [result(message, {"content": [{"type": "text", "text": text}], "isError": name not in ("report", "where")})]


def as_event(text):
    return b"".join(b"data: %s\n" % line for line in text.encode("latin-1").split(b"\n")) + b"\n"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    streams = {}  # noqa: RUF012

    def do_GET(self):
        if self.path != "/sse":
            return self.reply(405)
        session = f"/messages/{uuid.uuid4().hex}"
        self.streams[session] = queue.Queue()
        self.start_stream()
        self.wfile.write(b"event: endpoint\ndata: %s\n\n" % session.encode())
        while True:
            self.wfile.write(as_event(self.streams[session].get()))

    def do_DELETE(self):
        heard.append("DELETE")
        self.reply(405)

    def do_POST(self):
        data = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/sse":
            return self.reply(405)
        if self.path == "/older" and b'"server/discover"' in data:
            return self.reply(400, b"No session.")
        if b'"name": "status"' in data:
            arguments = json.loads(data)["params"]["arguments"]
            return self.reply(arguments["status"], b"Not now.", arguments.get("headers", {}))
        texts = answer(data, {name.lower(): value for name, value in self.headers.items()})
        if self.path in self.streams or not texts:
            self.reply(202)
            for text in filter(None, texts):
                self.streams[self.path].put(text)
            return None
        opens_session = b'"initialize"' in data and self.path != "/sessionless"
        self.start_stream({"Mcp-Session-Id": uuid.uuid4().hex, "Set-Cookie": "a=b"} if opens_session else {})
        self.wfile.write(b"".join(map(as_event, filter(None, texts))))
        if texts[-1] is None:
            self.rfile.read()
            heard.append("closed")
        return None

    def start_stream(self, headers=None):
        self.send_response(200)
        for name, value in {"Content-Type": "text/event-stream", "Connection": "close", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def reply(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    if len(sys.argv) > 1:
        server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        threading.Thread(target=server.serve_forever).start()
    else:
        for line in sys.stdin.buffer:
            for text in filter(None, answer(line.removesuffix(b"\n"), {})):
                sys.stdout.buffer.write(text.encode("latin-1") + b"\n")
            sys.stdout.buffer.flush()
        if "LAST_WORDS" in os.environ:
            print(os.environ["LAST_WORDS"])
