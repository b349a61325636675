"""A correct MCP server with no SDK under it, which can be given one flaw at a time.

`python flawed_server.py REVISION [FLAW]` serves stdio; `serving(REVISION, FLAW)` serves HTTP and OAuth discovery.
A FLAW that starts with `[` is the list of tools, as JSON. One that starts with `{` maps methods to fields that go into
their results, and `says MESSAGE` sends that message before the list of prompts. `app PARTS` has an MCP App, which only
a client that declares the extension is told of. PARTS is JSON that changes its `tool`, `listed`, `item` or `result`.
"""

import contextlib
import itertools
import json
import sys
import threading
import time
import uuid

STATELESS = "2026-07-28"
META = "io.modelcontextprotocol/"
TOKEN = "the-right-token-1"
APP_TYPE = "text/html;profile=mcp-app"
INFO = {"name": "flawed", "version": "1"}
TOOL = {"title": "It", "description": "Does it.", "annotations": {"readOnlyHint": True}}
TOOLS = [
    {"name": name, **TOOL, "inputSchema": {"type": "object", "properties": {"a": {"type": "string"}}}}
    for name in ("first", "second", "third")
]


class Refused(Exception):
    def __init__(self, code, status=200, data=None, message="No"):
        self.status = status
        self.error = {"code": code, "message": message}
        if data:
            self.error["data"] = data


class Server:
    def __init__(self, revision, flaw=""):
        self.revision, self.flaw = revision, flaw
        self.stateless = revision == STATELESS
        self.methods = []
        self.called = set()
        self.was_busy = False
        self.declared = {}
        self.tools = json.loads(flaw) if flaw.startswith("[") else list(TOOLS)
        if flaw in ("many tools", "long tools"):
            count, words = (129, 1) if flaw == "many tools" else (20, 1200)
            self.tools = [TOOLS[0] | {"name": f"t{n}", "description": "Text " * words} for n in range(count)]

    def unless(self, flaw, sound, flawed):
        return flawed if self.flaw == flaw else sound

    def answer(self, request):
        """The HTTP status and the message, if one is due."""
        self.methods.append(request.get("method"))
        if self.flaw == "takes no _meta for the older era" and "params" not in request:
            self.flaw = "without resultType"
        if self.flaw == "starts slowly, and speaks both eras" and request.get("method") == "initialize":
            self.revision = request["params"]["protocolVersion"]
            self.stateless = False
        if "method" not in request or ("id" not in request and self.flaw != "answers notifications"):
            return 202, None
        key = request.get("id")
        reply = {"jsonrpc": "2.0", "id": self.unless("loses id 0", key, key or None)}
        if self.flaw == "no jsonrpc" and request["method"] == "prompts/list":
            del reply["jsonrpc"]
        try:
            if reply["id"] is None:
                raise Refused(-32600)
            result = self.result(request["method"], request.get("params", {}))
        except Refused as refused:
            return refused.status if self.stateless else 200, reply | {"error": refused.error}
        if self.stateless:
            result |= {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
            result["_meta"] = self.unless("nameless", {META + "serverInfo": INFO}, {})
            result.pop(self.flaw.removeprefix("without "), None)
            if self.flaw == "public second page" and "cursor" in request["params"]:
                result["cacheScope"] = "public"
            if request["method"] == "subscriptions/listen":
                result["_meta"][META + "subscriptionId"] = key
        if self.flaw.startswith("{"):
            result |= json.loads(self.flaw).get(request["method"], {})
        return 200, reply | {"result": result}

    def result(self, method, params):
        if method == "initialize" and self.flaw.startswith("also speaks "):
            return {"protocolVersion": self.flaw.removeprefix("also speaks "), "capabilities": {}, "serverInfo": INFO}
        if self.stateless:
            if "_meta" not in params:
                raise Refused(-32602, 400)
            meta = params["_meta"]
            if META + "clientCapabilities" not in meta and self.flaw != "needs no meta":
                raise Refused(-32602, 400)
            asked = meta[META + "protocolVersion"]
            if asked < STATELESS and self.flaw == "tells eras by date":
                raise Refused(-32601)
            is_unchecked = self.flaw == "looks at the first revision only" and len(self.methods) > 1
            if asked != STATELESS and self.flaw != "takes any revision" and not is_unchecked:
                raise Refused(-32022, 400, {"supported": self.unless("supports nothing", [STATELESS], [])})
        capabilities = {name: {} for name in ("tools", "resources", "prompts", "logging", "completions")}
        capabilities.pop(self.flaw.removeprefix("undeclared "), None)
        if self.flaw == "only tools, with any name header":
            capabilities = {"tools": {}}
            if method.startswith(("prompts/", "resources/")):
                method = "unknown"
        if not self.stateless and "resources" in capabilities:
            capabilities["resources"] = {"subscribe": True}
        if self.flaw.endswith("subscriptions"):
            capabilities["tools"] = {"listChanged": True}
        if self.flaw == f"lacks {method}":
            method = "unknown"
        if self.flaw.startswith("app ") and (answer := self.about_the_app(method, params)):
            return answer
        match method, self.stateless:
            case "server/discover", True:
                return {"supportedVersions": [STATELESS], "capabilities": capabilities}
            case "server/discover", False if self.flaw == "offers a string":
                return {"supportedVersions": STATELESS}
            case "server/discover", False if self.flaw == "exits on discovery":
                sys.exit("unknown request")
            case "initialize", False:
                revision = self.unless("takes any revision", self.revision, params["protocolVersion"])
                if self.flaw == "counters with its oldest" and params["protocolVersion"] != revision:
                    revision = "2024-11-05"
                info = self.unless("no version", INFO, {"name": "flawed"})
                return {"protocolVersion": revision, "capabilities": capabilities, "serverInfo": info}
            case "ping", False:
                return self.unless("says pong", {}, {"pong": True})
            case "tools/list", _:
                return self.page(params.get("cursor"))
            case "subscriptions/listen", True if self.flaw == "ends subscriptions":
                return {}
            case "tools/call", _:
                return self.call(params["name"])
            case "resources/list", _:
                return {"resources": [{"uri": self.unless("bad uri", "notes://a%20b", "notes://a b"), "name": "a"}]}
            case "resources/templates/list", _:
                return {"resourceTemplates": []}
            case "resources/read", _:
                raise Refused(self.unless("wrong not found", -32602 if self.stateless else -32002, -32603))
            case "resources/subscribe" | "resources/unsubscribe", False:
                return {}
            case "prompts/list", _:
                return {"prompts": [{"name": "greet", "arguments": [{"name": "who", "required": True}]}]}
            case "prompts/get", _ if self.flaw == f"gives prompt {'greet' if params['name'] == 'greet' else 'any'}":
                return {"messages": []}
            case "logging/setLevel", False if self.flaw == "takes any level":
                return {}
            case "completion/complete", _ if self.flaw == "undeclared completions":
                return {"completion": {"values": ["Al"] if params["argument"]["name"] == "who" else []}}
            case "completion/complete", _ if self.flaw == "reserved code":
                raise Refused(-32050)
            case ("prompts/get" | "completion/complete", _) | ("logging/setLevel", False):
                raise Refused(-32602)
        if self.flaw == "knows every method" and method != "server/discover":
            return {}
        raise Refused(self.unless("wrong code", -32601, -32602), self.unless("no 404", 404, 200))

    def about_the_app(self, method, params):
        parts = json.loads(self.flaw.removeprefix("app "))
        self.declared = params.get("_meta", params).get(META + "clientCapabilities", self.declared)
        if method == "initialize":
            self.declared = params["capabilities"]
        if method == "resources/list":
            return {"resources": [{"uri": "ui://a", "name": "a"} | parts.get("listed", {})]}
        if method == "tools/list" and self.declared.get("extensions") == {META + "ui": {"mimeTypes": [APP_TYPE]}}:
            return {"tools": [TOOLS[0] | {"_meta": {"ui": {"resourceUri": "ui://a"} | parts.get("tool", {})}}]}
        if method == "resources/read" and params["uri"] == "ui://a":
            item = {"uri": "ui://a", "mimeType": APP_TYPE, "text": "<p>"} | parts.get("item", {})
            return {"contents": [item]} | parts.get("result", {})
        return None

    def call(self, name):
        self.called.add(name)
        if self.flaw == "unknown tool is a result":
            return {"content": [], "isError": True}
        if self.flaw.startswith("-32601: "):
            raise Refused(-32601, message=self.flaw.removeprefix("-32601: ").format(name))
        raise Refused(-32602)

    def page(self, cursor):
        if self.flaw == "always another page":
            return {"tools": [], "nextCursor": f"{cursor}+"}
        if cursor is None and self.flaw == "shuffles":
            self.tools[:2] = self.tools[1::-1]
        if cursor is None or self.flaw == "endless" or (cursor != "rest" and self.flaw == "takes any cursor"):
            return {"tools": self.tools[:2], "nextCursor": "rest"}
        if cursor != "rest":
            raise Refused(-32602)
        used_up = self.flaw == "cursor works once" and self.methods.count("tools/list") > 2
        return {"tools": [] if used_up else self.tools[2:]}


def serve_stdio(server):
    def say(message):
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    if server.flaw == "starts slowly, and speaks both eras":
        time.sleep(3)
    if server.flaw == "banner":
        print("Listening <b>now</b>", flush=True)
    for line in sys.stdin:
        try:
            request = json.loads(line)
        except ValueError:
            if server.flaw == "dies on junk":
                raise
            say({"id": None, "error": {"code": -32700, "message": "Parse error"}})
            continue
        method = request.get("method", "")
        if server.flaw == "ignores unknown" and method.endswith("/method"):
            continue
        if method == "subscriptions/listen" and server.flaw == "ignores subscriptions":
            continue
        if method == "subscriptions/listen" and server.flaw in ("has subscriptions", "has nameless subscriptions"):
            meta = server.unless("has nameless subscriptions", {META + "subscriptionId": request["id"]}, {})
            say({"method": "notifications/subscriptions/acknowledged", "params": request["params"] | {"_meta": meta}})
            continue
        if method == "prompts/list" and server.flaw.startswith("says {"):
            say(json.loads(server.flaw.removeprefix("says ")))
        if method == "initialize" and server.flaw == "changes early":
            say({"method": "notifications/prompts/list_changed"})
        if method == "prompts/list" and server.flaw == "asks for roots":
            say({"id": "mine", "method": "roots/list"})
        if method == "prompts/list" and server.flaw == "undeclared logging":
            say({"method": "notifications/message", "params": {"level": "info", "data": "hello"}})
        if method != "notifications/initialized" and (reply := server.answer(request)[1]):
            print(json.dumps(reply), flush=True)
    if server.flaw == "farewell":
        print("Bye")
    if server.flaw == "stays":
        time.sleep(60)


@contextlib.contextmanager
def serving(revision, flaw="", *, protected=False):
    """Yields the URL and the server."""
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    server, sessions, numbers = Server(revision, flaw), set(), itertools.count()
    unless = server.unless

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def reply(self, status, body=None, **headers):
            data = b"" if body is None else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"content_type": "application/json", "content_length": len(data), **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(data)

        def do_GET(self):
            if self.path == "/mcp" and self.headers["origin"] and flaw == "GET from any origin":
                return self.reply(200, content_type="text/event-stream")
            if self.path == "/mcp":
                return self.reply(unless("GET is 404", 405, 404))
            assert "authorization" not in self.headers
            document = documents().get(self.path) if protected and flaw != "no oauth" else None
            return self.reply(200 if document else 404, document)

        def do_DELETE(self):
            if self.headers["origin"] and flaw != "DELETE from any origin":
                return self.reply(403)
            sessions.discard(self.headers["mcp-session-id"])
            return self.reply(200)

        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            try:
                request = json.loads(body)
            except ValueError:
                return self.reply(unless("dies on junk", 400, 500))
            if refusal := self.gate(request) or self.check_headers(request):
                return self.reply(refusal[0], **refusal[1])
            status, reply = server.answer(request)
            if reply is None:
                return self.reply(unless("notification is 200", 202, 200), unless("202 has a body", None, "Accepted"))
            if request["method"] != "initialize":
                return self.reply(status, reply)
            session = unless("counted sessions", uuid.uuid4().hex, f"session-number-{next(numbers):06}")
            sessions.add(session := unless("space in session", session, f"a {session}"))
            return self.reply(status, reply, mcp_session_id=session)

        def gate(self, request):
            given = self.headers["authorization"]
            if flaw == "busy" and server.methods:
                return 429, {}
            if flaw == "busy once" and request.get("method") == "prompts/list" and not server.was_busy:
                server.was_busy = True
                return 429, {"retry_after": 1}
            if flaw.startswith("calls are ") and request.get("method") == "tools/call":
                return int(flaw.removeprefix("calls are ")), {}
            looks_local = self.headers.get("origin", "").startswith("http://localhost")
            if self.headers["origin"] and flaw != "any origin" and not (flaw == "origin prefix" and looks_local):
                return unless("origin is 400", 403, 400), {}
            if not protected or given == f"Bearer {TOKEN}" or (flaw == "no token needed" and not given):
                return None
            if flaw == "opens without a token" and not given and not request["method"].endswith("/list"):
                return None
            if (given and flaw == "any token") or (self.headers["mcp-session-id"] and flaw == "trusts sessions"):
                return None
            challenge = f'Bearer resource_metadata="{origin}/.well-known/oauth-protected-resource/mcp"'
            challenge = unless("no oauth", challenge + unless("no scope", ', scope="read"', ""), "Bearer")
            status = 403 if flaw == "missing token is 403" and not given else 401
            return status, unless("no challenge", {"www_authenticate": challenge}, {})

        def check_headers(self, request):
            params, version = request.get("params", {}), self.headers["mcp-protocol-version"]
            if server.stateless:
                code = self.header_error(request["method"], params, version)
                error = Refused(code, data={"supported": [STATELESS]}).error
                return (400, {"body": {"jsonrpc": "2.0", "id": request.get("id"), "error": error}}) if code else None
            if request["method"] == "initialize":
                return None
            if version != revision and flaw != "any version header":
                return 400, {}
            if (session := self.headers["mcp-session-id"]) is None:
                return unless("no session is 404", 400, 404), {}
            return None if session in sessions else (unless("old session is 400", 404, 400), {})

        def header_error(self, method, params, version):
            """The code with which a stateless server refuses the request's headers, if it does."""
            in_meta = params.get("_meta", {}).get(META + "protocolVersion", version)
            name = self.headers["mcp-name"]
            if version is None:
                return None if flaw == "needs no version header" or flaw.startswith("also speaks ") else -32020
            if flaw == "refuses the revision first" and {version, in_meta} != {STATELESS}:
                return -32022
            if flaw == f"also speaks {version}":
                return -32600  # The older era wants a session.
            if version != in_meta:
                if flaw == "mismatch is -32600":
                    return -32600
                is_overlooked = flaw == "takes an older header" and version == "2025-11-25"
                return None if flaw == "any version header" or is_overlooked else -32020
            if self.headers["mcp-method"] != method and flaw != "any method header":
                return -32020
            if flaw.endswith("any name header") or (name is None and flaw == "needs no name header"):
                return None
            return None if name == params.get("name", params.get("uri")) else -32020

    def documents():
        resource = {
            "resource": origin + flaw.removeprefix("resource ") if flaw.startswith("resource ") else f"{origin}/mcp",
            "authorization_servers": unless("no issuers", [f"{origin}/tenant"], []),
            "scopes_supported": ["read"],
        }
        issuer = {
            "issuer": unless("other issuer", f"{origin}/tenant", origin),
            "authorization_endpoint": f"{origin}/authorize",
            "token_endpoint": unless("plain http", f"{origin}/token", "http://login.invalid/token"),
            "registration_endpoint": f"{origin}/register",
            "code_challenge_methods_supported": unless("plain pkce", ["S256"], ["plain"]),
            "authorization_response_iss_parameter_supported": True,
        }
        issuer.pop(flaw.removeprefix("without "), None)
        if flaw == "issuer with a slash":
            issuer["issuer"] += "/"
        if flaw == "listed with a slash":
            resource["authorization_servers"] = [f"{origin}/tenant/"]
        if flaw == "plain http issuer":
            resource["authorization_servers"] = ["http://login.invalid"]
        if revision == "2025-03-26" and flaw != "plain http issuer":  # That revision has no resource metadata.
            return {"/.well-known/oauth-authorization-server": issuer | {"issuer": origin}}
        return {
            "/.well-known/oauth-protected-resource/mcp": unless("no resource metadata", resource, None),
            "/tenant/.well-known/openid-configuration": unless("no server metadata", issuer, None),
        }

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        origin = f"http://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        try:
            yield f"{origin}/mcp", server
        finally:
            listener.shutdown()


if __name__ == "__main__":
    serve_stdio(Server(*sys.argv[1:]))
