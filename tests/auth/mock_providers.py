"""A Robot library of mock identity providers, each with an MCP server that takes its tokens.

Each mock has the habits of its provider that matter to a login, and nothing else. None has been compared with a live
tenant. The client is always `app`.
"""

import base64
import hashlib
import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from robot.api.deco import keyword

ROBOT_AUTO_KEYWORDS = False

_running = []


class Refused(Exception):
    def __init__(self, status, error, description=""):
        self.status = status
        self.body = {"error": error, "error_description": description}


class Plain:
    """This one follows the specifications. `page` is its login page, whose scripts find the redirect in `home`."""

    pkce_methods = ("S256",)
    revokes = True

    def __init__(self, origin, page=None, resource=None, pkce=None, gate=None, issuer=None):
        self.origin = origin
        self.issuer = issuer or f"{origin}/tenant"
        self.gate = gate  # Each request needs this in the header X-Gate.
        self.gate_headers = set()
        self.url = f"{origin}/mcp"
        self.page = page
        self.resource = resource or self.url
        self.pkce_methods = [pkce] if pkce else self.pkce_methods
        self.sent = {}  # This has the latest parameters that each endpoint got.
        self._codes = {}
        self._refresh_tokens = {}
        self._access_tokens = set()

    def metadata(self):
        endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token"}
        if self.revokes:
            endpoints["revocation_endpoint"] = "revoke"
        document = {name: f"{self.issuer}/{path}" for name, path in endpoints.items()}
        if self.pkce_methods:
            document["code_challenge_methods_supported"] = self.pkce_methods
        return {**document, "issuer": self.issuer}

    def check(self, endpoint, sent):
        """Raises `Refused` where this provider would refuse."""

    def is_for_the_server(self, asked):
        return True

    def authorize(self, sent):
        try:
            self.check("authorize", sent)
        except Refused as refusal:
            answer = refusal.body
        else:
            answer = {"code": secrets.token_urlsafe()}
            self._codes[answer["code"]] = sent
        return f"{sent['redirect_uri']}?{urlencode({**answer, 'state': sent['state']})}"

    def token(self, sent):
        self.check("token", sent)
        if sent.get("client_id") != "app":
            raise Refused(401, "invalid_client")
        asked = self._grant_of(sent)
        tokens = {"access_token": secrets.token_urlsafe(), "token_type": "Bearer", "expires_in": 3600}
        if self.is_for_the_server(asked):
            self._access_tokens.add(tokens["access_token"])
        if sent["grant_type"] != "client_credentials":
            tokens["refresh_token"] = secrets.token_urlsafe()
            self._refresh_tokens[tokens["refresh_token"]] = asked
        return tokens

    def revoke(self, sent):
        self.check("revoke", sent)
        self._access_tokens.discard(sent["token"])
        self._refresh_tokens.pop(sent["token"], None)
        return {}

    def accepts(self, authorization):
        return authorization.removeprefix("Bearer ") in self._access_tokens

    def _grant_of(self, sent):
        """Returns the parameters with which access was first asked for."""
        if sent["grant_type"] == "client_credentials":
            return sent
        if sent["grant_type"] == "refresh_token" and sent["refresh_token"] in self._refresh_tokens:
            return self._refresh_tokens.pop(sent["refresh_token"])
        asked = self._codes.pop(sent.get("code"), {})
        digest = hashlib.sha256(sent.get("code_verifier", "").encode()).digest()
        if asked.get("code_challenge") != base64.urlsafe_b64encode(digest).decode().rstrip("="):
            raise Refused(400, "invalid_grant")
        return asked


class Cognito(Plain):
    """It lists no PKCE method, and revokes only refresh tokens."""

    pkce_methods = ()

    def check(self, endpoint, sent):
        if endpoint == "revoke" and sent["token"] not in self._refresh_tokens:
            raise Refused(400, "unsupported_token_type")


class Entra(Plain):
    """It lists no PKCE method, refuses `resource` and revokes nothing. This tenant's users may not give consent."""

    pkce_methods = ()
    revokes = False

    def check(self, endpoint, sent):
        if "resource" in sent:
            raise Refused(400, "invalid_request", "AADSTS901002: The 'resource' request parameter isn't supported.")
        if sent.get("prompt") == "consent":
            raise Refused(400, "access_denied", "AADSTS90094: Admin consent is needed.")


class Auth0(Plain):
    """It goes by `audience`. Without one, a client gets no token, and a user gets one that no API takes."""

    def check(self, endpoint, sent):
        if sent.get("grant_type") == "client_credentials" and "audience" not in sent:
            raise Refused(403, "access_denied", "No audience parameter was provided")

    def is_for_the_server(self, asked):
        return asked.get("audience") == "notes-api"


class Okta(Plain):
    """An assertion must name its key, `key-2`, and be addressed to the very endpoint that gets it."""

    def __init__(self, origin):
        super().__init__(origin)
        self._key = ec.generate_private_key(ec.SECP256R1())
        pem = self._key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        self.private_key = pem.decode()

    def check(self, endpoint, sent):
        if endpoint == "authorize":
            return
        assertion = sent["client_assertion"]
        if jwt.get_unverified_header(assertion).get("kid") != "key-2":
            raise Refused(401, "invalid_client", "The client_assertion JWT kid is invalid.")
        try:
            jwt.decode(assertion, self._key.public_key(), ["ES256"], audience=f"{self.issuer}/{endpoint}")
        except jwt.InvalidAudienceError:
            raise Refused(401, "invalid_client", "The audience claim must be the endpoint invoked.") from None


class Handler(BaseHTTPRequestHandler):
    def parse_request(self):
        is_parsed = super().parse_request()
        provider = self.server.provider
        provider.gate_headers.add(self.headers.get("X-Gate"))
        if provider.gate and self.headers.get("X-Gate") != provider.gate:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self._send(403, "Closed", "text/plain")
            return False
        return is_parsed

    def do_GET(self):
        provider = self.server.provider
        address = urlsplit(self.path)
        if address.path == "/.well-known/oauth-protected-resource":
            self._answer(200, {"resource": provider.resource, "authorization_servers": [provider.issuer]})
        elif address.path == "/tenant/.well-known/openid-configuration":
            self._answer(200, provider.metadata())
        elif address.path == "/tenant/authorize":
            provider.sent["authorize"] = dict(parse_qsl(address.query, keep_blank_values=True))
            home = provider.authorize(provider.sent["authorize"])
            if provider.page:
                self._send(200, f"<script>const home = {json.dumps(home)}</script>{provider.page}", "text/html")
            else:
                self._answer(302, {}, Location=home)
        else:
            self._answer(405 if address.path.startswith("/mcp") else 404, {})

    def do_POST(self):
        provider = self.server.provider
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path in ("/mcp", "/mcp/"):
            self._serve_mcp(json.loads(body))
            return
        endpoint = self.path.removeprefix("/tenant/")
        sent = provider.sent[endpoint] = dict(parse_qsl(body, keep_blank_values=True))
        basic = self.headers.get("Authorization", "").removeprefix("Basic ")
        if basic:
            sent["client_id"] = base64.b64decode(basic).decode().partition(":")[0]
        try:
            self._answer(200, {"token": provider.token, "revoke": provider.revoke}[endpoint](sent))
        except Refused as refusal:
            self._answer(refusal.status, refusal.body)

    def log_message(self, *_):
        """Robot's console stays free of the requests."""

    def _serve_mcp(self, message):
        info = {"name": "mock", "version": "1"}
        results = {
            "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info},
            "tools/list": {"tools": [{"name": "work", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": []},
        }
        reply = {"jsonrpc": "2.0", "id": message.get("id")}
        if not self.server.provider.accepts(self.headers.get("Authorization", "")):
            self._answer(401, {}, **{"WWW-Authenticate": "Bearer"})
        elif "id" not in message:
            self._send(202, "", "text/plain")
        elif message["method"] in results:
            self._answer(200, {**reply, "result": results[message["method"]]})
        else:
            self._answer(200, {**reply, "error": {"code": -32601, "message": "No such method"}})

    def _answer(self, status, body, **headers):
        self._send(status, json.dumps(body), "application/json", **headers)

    def _send(self, status, text, content_type, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(text.encode()), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())


@keyword
def start_provider(name, **options):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    kinds = {kind.__name__: kind for kind in (Plain, Cognito, Entra, Auth0, Okta)}
    server.provider = kinds[name](f"http://localhost:{server.server_port}", **options)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    _running.append(server)
    return server.provider


@keyword
def stop_providers():
    while _running:
        server = _running.pop()
        server.shutdown()
        server.server_close()
