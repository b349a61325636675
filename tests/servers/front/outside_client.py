"""A client that is none of ours, and sends just what it is told to. It is a Robot library too."""

import base64
import hashlib
import json
import queue
import subprocess
import threading
from urllib.parse import parse_qsl, urlsplit

import httpx2

ACCEPT = "application/json, text/event-stream"
HANDSHAKE = "2025-11-25"
STATELESS = "2026-07-28"
STAMP = {"io.modelcontextprotocol/protocolVersion": STATELESS, "io.modelcontextprotocol/clientCapabilities": {}}
VERIFIER = "outside-verifier-" + "v" * 40
REDIRECT = "http://127.0.0.1:1/back"


def request(method, id=1, /, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def notification(name, /, **params):
    return {"jsonrpc": "2.0", "method": f"notifications/{name}", "params": params}


def initialize(revision=HANDSHAKE, **changes):
    params = {"protocolVersion": revision, "capabilities": {"roots": {}}, "clientInfo": {"name": "c", "version": "1"}}
    return request("initialize", "hello", **params | changes)


def add(id=1, **params):
    return request("tools/call", id, **{"name": "calculator_add", "arguments": {"a": 1, "b": 2}} | params)


def _present(fields):
    return {name: value for name, value in fields.items() if value is not None}


def _as_bytes(message):
    return message if isinstance(message, bytes) else json.dumps(message).encode()


class OverStdio:
    def __init__(self, fake, env=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen([fake.command, *fake.args], env=env, **pipes)
        self._lines = queue.Queue()
        self._reader = threading.Thread(target=lambda: list(map(self._lines.put, self._process.stdout)), daemon=True)
        self._reader.start()

    def send(self, message):
        self._process.stdin.write(_as_bytes(message) + b"\n")
        self._process.stdin.flush()

    def read(self):
        return json.loads(self._lines.get(timeout=30))

    def ask(self, message):
        self.send(message)
        return self.read()

    def shake_hands(self, revision=HANDSHAKE):
        self.ask(initialize(revision))
        self.send(notification("initialized"))

    def close(self):
        """The fake has read all that was sent when this returns."""
        self._process.stdin.close()
        self._process.wait(30)
        self._reader.join(30)
        self._process.stdout.close()


class OverHttp:
    def __init__(self, fake):
        self._fake = fake
        self.web = httpx2.Client(trust_env=False, timeout=30, verify=False)  # Loading certificates is slow.
        self.headers = {"accept": ACCEPT, "content-type": "application/json"}

    def send(self, message, headers=None, **options):
        headers = _present(self.headers | (headers or {}))
        return self.web.post(self._fake.url, content=_as_bytes(message), headers=headers, **options)

    def send_stateless(self, message, headers=None, **options):
        params = {"_meta": STAMP} | message["params"]
        mirrors = {"mcp-protocol-version": STATELESS, "mcp-method": message["method"], "mcp-name": params.get("name")}
        return self.send(message | {"params": params}, mirrors | (headers or {}), **options)

    def bodiless(self, verb, headers=None):
        with self.web.stream(verb, self._fake.url, headers=_present(self.headers | (headers or {}))) as response:
            return response

    def shake_hands(self, revision=HANDSHAKE):
        self.headers["mcp-session-id"] = self.send(initialize(revision)).headers["mcp-session-id"]
        if revision >= "2025-06-18":
            self.headers["mcp-protocol-version"] = revision
        self.send(notification("initialized"))

    def log_in(self, query=None, form=None):
        """`query` changes the authorization request, and `form` the token request."""
        issuer = self._fake.issuer
        metadata = {"redirect_uris": [REDIRECT], "token_endpoint_auth_method": "client_secret_post"}
        self.registered = self.web.post(f"{issuer}/register", json=metadata).json()
        common = {"client_id": self.registered["client_id"], "resource": self._fake.url}
        challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
        pkce = {"code_challenge": challenge, "code_challenge_method": "S256"}
        asked = common | pkce | {"response_type": "code", "scope": "read"} | (query or {})
        location = self.web.get(f"{issuer}/authorize", params=_present(asked)).headers["location"]
        self.code = dict(parse_qsl(urlsplit(location).query)).get("code")
        proof = {"code": self.code, "code_verifier": VERIFIER, "client_secret": self.registered["client_secret"]}
        swap = common | proof | {"grant_type": "authorization_code"} | (form or {})
        self.tokens = self.web.post(f"{issuer}/token", data=_present(swap)).json()
        self.headers["authorization"] = f"Bearer {self.tokens.get('access_token')}"

    def close(self):
        self.web.close()


def write_lines(fake, *lines):
    client = OverStdio(fake)
    for line in lines:
        client.send(line.encode())
    client.close()


def add_from_outside(fake):
    client = OverHttp(fake)
    client.send_stateless(add())
    client.close()


def leave_a_session_behind(fake):
    client = OverHttp(fake)
    client.shake_hands()
    client.close()


def log_in_and_add(fake):
    """Returns the secrets that have gone over the wire."""
    client = OverHttp(fake)
    client.send(initialize())
    client.log_in()
    client.shake_hands()
    client.bodiless("GET")
    client.send(add(arguments={"a": 1, "b": 2, "password": "outside-hunter2"}))
    client.send(request("tools/call", 2, name="whoami"))
    client.bodiless("DELETE")
    client.close()
    tokens = [client.tokens["access_token"], client.tokens["refresh_token"]]
    return [*tokens, client.code, client.registered["client_secret"], VERIFIER, "outside-hunter2"]
