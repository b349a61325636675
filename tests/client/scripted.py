"""A server that sends exactly what a test has scripted, written without the SDK.

`scripted.py REVISION [SCRIPT [PORT]]`. The script is JSON, with any of:

- `capabilities`: what it declares, besides tools
- `tool`: more fields for its one tool, `play`
- `answers`: the result, or the `error`, of any method
- `agreed`: what it acknowledges of a subscription
- `to_initialized`: the error with which it answers notifications/initialized
- `frame`: how it writes the answer to a call over HTTP, with `%s` for the message, and `status` for that response
- `quirk`: one way in which its transport misbehaves

The tool sends the messages in `before`, answers with `result`, and sends those in `after`. In these, "TOKEN" stands for
the call's progress token and "LISTEN" for the id of the latest subscription. With `busy`, it first asks for time.
With `id`, the answer has that id.
"""

import json
import queue
import sys
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REVISION = sys.argv[1]
SCRIPT = json.loads(sys.argv[2]) if sys.argv[2:] else {}
QUIRK = SCRIPT.get("quirk")
IS_STATELESS = REVISION >= "2026"
GREETING = {"capabilities": {"tools": {}, **SCRIPT.get("capabilities", {})}}
STREAM = "text/event-stream"
names = {"LISTEN": None, "TOKEN": None}
seen = set()
FOR_GET = queue.Queue()


def filled(message):
    text = json.dumps({"jsonrpc": "2.0", **message})
    for name, value in names.items():
        text = text.replace(f'"{name}"', json.dumps(value))
    return text.encode()


def play(params):
    arguments = params["arguments"]
    names["TOKEN"] = params["_meta"]["progressToken"]
    if "busy" in arguments:
        ends = float(params.get("requestState") or time.monotonic() + arguments["busy"])
        if time.monotonic() < ends:
            return {"resultType": "input_required", "requestState": str(ends)}
    if "inputResponses" in params:
        return {"content": [{"type": "text", "text": json.dumps(params["inputResponses"])}]}
    return arguments.get("result", {"content": []})


def result_of(method, params):
    if method in SCRIPT.get("answers", {}):
        return SCRIPT["answers"][method]
    if method == "server/discover" and IS_STATELESS:
        return {**GREETING, "supportedVersions": [REVISION]}
    if method == "initialize":
        return {
            **GREETING,
            "protocolVersion": min(REVISION, "2025-11-25"),
            "serverInfo": {"name": "scripted", "version": "1"},
        }
    if method == "tools/list":
        return {"tools": [{"name": "play", "inputSchema": {"type": "object"}, **SCRIPT.get("tool", {})}]}
    if method == "tools/call":
        return play(params)
    return {} if method == "ping" else {"error": {"code": -32601, "message": "Method not found"}}


def replies(message):
    """Returns the text of each message that follows this one."""
    if isinstance(message, list):
        return [b"[" + b",".join(reply for item in message for reply in replies(item)) + b"]"]
    if message.get("method") == "notifications/initialized" and "to_initialized" in SCRIPT:
        return [filled({"id": None, "error": SCRIPT["to_initialized"]})]
    if "id" not in message or "method" not in message:
        return []
    method = message["method"]
    params = message.get("params", {})
    seen.add(method)
    if (QUIRK, method) in (("deaf", "server/discover"), ("slow-task", "tasks/result")):
        return []
    if method == "subscriptions/listen" and method not in SCRIPT.get("answers", {}):
        names["LISTEN"] = message["id"]
        agreed = {"notifications": SCRIPT.get("agreed", params["notifications"])}
        agreed["_meta"] = {"io.modelcontextprotocol/subscriptionId": "other" if QUIRK == "wrong-listen" else "LISTEN"}
        return [filled({"method": "notifications/subscriptions/acknowledged", "params": agreed})]
    result = result_of(method, params)
    usual = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    if "initialize" in seen or QUIRK == "bare":
        usual = {}
    is_error = "error" in result and (QUIRK, method) != ("error-in-result", "tools/call")
    answer = result if is_error else {"result": usual | result}
    arguments = params.get("arguments", {})
    id = None if QUIRK == "errors-without-id" and "error" in answer else arguments.get("id", message["id"])
    sent = [*arguments.get("before", []), {"id": id, **answer}, *arguments.get("after", [])]
    if QUIRK == "deaf":
        sent.append({"id": "stray", "result": {}})
    return [filled(one) for one in sent]


def serve_stdio():
    time.sleep(3 if QUIRK == "slow" else 0)
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # This is buffered, whatever the environment says.
        for line in sys.stdin.buffer:
            output.writelines(reply + b"\n" for reply in replies(json.loads(line)))
            if QUIRK != "no-flush":
                output.flush()


def events(lines):
    return b"".join(b"data: " + line + b"\n\n" for line in lines)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    held = ()  # These are the messages of a stream that has been cut.
    streams = 0

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", kind="text/plain", *, more=0, encoding="identity"):
        """With `more`, the body is that many bytes short of what the headers promise."""
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Encoding", encoding)
        self.send_header("Content-Length", len(body) + more)
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = bool(more)

    def stay_open(self, body, **options):
        self.reply(200, body, STREAM, more=2**20, **options)
        threading.Event().wait(120)

    def do_GET(self):
        Handler.streams += 1
        resumed = self.headers.get("Last-Event-ID")
        if resumed == "1":
            self.reply(200, b"id: 2\n\nid: 3\ndata: {", STREAM, more=9)
        elif resumed == "2":
            self.reply(200, events(self.held), STREAM)
        elif QUIRK == "endpoint":
            self.stay_open(b"event: endpoint\ndata: " + SCRIPT["endpoint"].encode() + b"\n\n")
        elif QUIRK in ("stream-ends", "stream-returns") and self.streams == 1:
            self.reply(200, b"retry: 1500\n\n", STREAM)
        elif QUIRK == "answer-on-get":
            self.reply(200, b"", STREAM, more=2**20)
            self.wfile.write(events(FOR_GET.get()))
        elif QUIRK == "stream-returns":
            self.stay_open(b"")
        else:
            self.reply(500 if QUIRK in ("stream-ends", "stream-refused") else 405)

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        method = message.get("method") if isinstance(message, dict) else None
        lines = replies(message)
        if QUIRK == "endpoint":
            self.reply(404 if self.path == SCRIPT["endpoint"] else 405)
        elif QUIRK == "forbid-discover" and method == "server/discover":
            self.reply(403)
        elif not lines:
            self.reply(202)
        elif "frame" in SCRIPT and method == "tools/call":
            body = SCRIPT["frame"].encode().replace(b"%s", lines[0])
            self.reply(SCRIPT.get("status", 200), body, "application/json" if "status" in SCRIPT else STREAM)
        elif QUIRK == "answer-on-get" and method == "tools/call":
            FOR_GET.put(lines)
            self.stay_open(b"")
        elif QUIRK == "cut-twice" and method == "tools/call":
            Handler.held = lines
            self.reply(200, b"id: 1\nretry: 10\n\n", STREAM, more=9)
        elif QUIRK == "gzip" and method == "tools/call":
            self.stay_open(zlib.compressobj(wbits=31).compress(events(lines)), encoding="gzip")
        elif QUIRK == "latin-1" and method == "tools/call":
            self.reply(200, events(lines).replace(b"\\u00e9", b"\xe9"), STREAM)
        else:
            self.reply(200, (b"\xef\xbb\xbf" if QUIRK == "mark" else b"") + events(lines), STREAM)


if sys.argv[3:]:
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[3])), Handler).serve_forever()
serve_stdio()
