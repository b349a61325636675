"""A server that costs next to nothing, so that a row times the client. Handshake era, standard library only.

    instant.py [--tools N] [--http PORT]

Tools: echo(text), big(megabytes), rows(count), notify(count), and N more that do nothing, listed in pages of 1,000.
Over HTTP it prints its origin. /mcp is Streamable HTTP and /sse the older transport.
"""

import json
import sys

OPTIONS = dict(zip(sys.argv[1::2], map(int, sys.argv[2::2]), strict=True))
PAGE = 1000


def tool(name, argument, kind):
    schema = {"title": name, "type": "object", "properties": {argument: {"type": kind}}, "required": [argument]}
    return {"name": name, "description": f"The {name} tool.", "inputSchema": schema}


def object_of(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


TEXT = {"type": "string"}
ROW = object_of(id={"type": "integer"}, title=TEXT, url=TEXT, price={"type": "number"}, tags={"items": TEXT})

TOOLS = [tool("echo", "text", "string"), tool("big", "megabytes", "integer"), tool("notify", "count", "integer")]
TOOLS += [{**tool("rows", "count", "integer"), "outputSchema": object_of(rows={"type": "array", "items": ROW})}]
TOOLS += [tool(f"tool_{number}", "text", "string") for number in range(OPTIONS.get("--tools", 0))]


def answer(request):
    """Yield the messages that answer one from the client."""
    if "id" not in request or "method" not in request:
        return
    params = request.get("params") or {}
    arguments = params.get("arguments") or {}
    reply = {"jsonrpc": "2.0", "id": request["id"]}
    match request["method"], params.get("name"):
        case "initialize", _:
            info = {"name": "instant", "version": "1"}
            capabilities = {"tools": {}, "logging": {}}
            reply["result"] = {"protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": info}
        case "tools/list", _:
            start = int(params.get("cursor") or 0)
            more = {"nextCursor": str(start + PAGE)} if start + PAGE < len(TOOLS) else {}
            reply["result"] = {"tools": TOOLS[start : start + PAGE], **more}
        case "tools/call", "big":
            reply["result"] = text_result("lorem ips " * 100_000 * int(arguments["megabytes"]) + "end")
        case "tools/call", "rows":
            data = {"rows": [row(number) for number in range(1, int(arguments["count"]) + 1)]}
            reply["result"] = {**text_result(json.dumps(data)), "structuredContent": data}
        case "tools/call", "notify":
            for number in range(1, int(arguments["count"]) + 1):
                log = {"level": "info", "data": f"note {number}"}
                yield {"jsonrpc": "2.0", "method": "notifications/message", "params": log}
            reply["result"] = text_result("sent")
        case "tools/call", _ if "text" in arguments:
            reply["result"] = text_result(arguments["text"])
        case "tools/call", _:
            reply["error"] = {"code": -32602, "message": "Unknown tool"}
        case "ping" | "logging/setLevel", _:
            reply["result"] = {}
        case _:
            reply["error"] = {"code": -32601, "message": "Method not found"}
    yield reply


def text_result(text):
    return {"content": [{"type": "text", "text": text}]}


def row(number):
    url = f"https://shop.example/items/{number}"
    return {"id": number, "title": f"Item {number} of the catalog", "url": url, "price": number / 4, "tags": ["new"]}


def serve_stdio():
    for line in sys.stdin.buffer:
        sys.stdout.buffer.writelines(json.dumps(message).encode() + b"\n" for message in answer(json.loads(line)))
        sys.stdout.buffer.flush()


def serve_http(port):
    import threading
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    def events(messages):
        return "".join(f"event: message\ndata: {json.dumps(message)}\n\n" for message in messages).encode()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            if self.path != "/sse":
                return self.reply(405)
            self.server.stream = self.wfile
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")
            self.wfile.write(b"event: endpoint\ndata: /messages\n\n")
            return threading.Event().wait()

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path == "/mcp":
                match list(answer(json.loads(body))):
                    case []:
                        self.reply(202)
                    case [only]:
                        self.reply(200, json.dumps(only).encode(), "application/json")
                    case several:
                        self.reply(200, events(several), "text/event-stream")
            elif self.path == "/messages":
                self.reply(202)
                self.server.stream.write(events(answer(json.loads(body))))
            else:
                self.reply(405)

        def reply(self, status, body=b"", content_type=None):
            self.send_response(status)
            if content_type:
                self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if "--http" in OPTIONS:
    serve_http(OPTIONS["--http"])
else:
    serve_stdio()
