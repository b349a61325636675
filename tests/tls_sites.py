"""Private CAs, HTTPS sites with an MCP server and a passkey login, and a proxy. All of it listens on loopback."""

import asyncio
import base64
import contextlib
import datetime
import socket
import ssl
import threading
from dataclasses import dataclass

import uvicorn
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from RobotMCPLibrary.servers.oauth import AuthorizationServer, Config

BEHIND_PROXY = "staging.test"
PROXY_LOGIN = "lea:Tarn8cold-proxy"


@dataclass
class Issued:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @property
    def pem(self):
        return self.certificate.public_bytes(Encoding.PEM)

    @property
    def key_pem(self):
        return self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def issue(name, by=None, hosts=(), is_ca=False, days_left=30):
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    issuer, signer = (by.certificate.subject, by.key) if by else (subject, key)
    until = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=days_left)
    since = until - datetime.timedelta(days=60)
    draft = x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number(), since, until)
    draft = draft.add_extension(x509.BasicConstraints(is_ca, None), critical=True)
    draft = draft.add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
    draft = draft.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    if is_ca:
        draft = draft.add_extension(x509.KeyUsage(*[False] * 5, True, True, False, False), critical=True)
    if hosts:
        draft = draft.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, hosts)), critical=False)
    return Issued(draft.sign(signer, hashes.SHA256()), key)


def write_certificates(folder):
    """Writes NAME.pem and NAME.key for each, and returns them by name."""
    ca, other_ca = issue("Test CA", is_ca=True), issue("Other CA", is_ca=True)
    issued = {
        "ca": ca,
        "other_ca": other_ca,
        "good": issue("good", ca, ["localhost", BEHIND_PROXY]),
        "misnamed": issue("misnamed", ca, ["elsewhere.test"]),
        "expired": issue("expired", ca, ["localhost"], days_left=-1),
        "foreign": issue("foreign", other_ca, ["localhost"]),
        "client": issue("client", ca),
        "stranger": issue("stranger", other_ca),
    }
    for name, one in issued.items():
        (folder / f"{name}.pem").write_bytes(one.pem)
        (folder / f"{name}.key").write_bytes(one.key_pem)
    return issued


def _answer(message):
    results = {
        "initialize": {
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "site", "version": "1"},
        },
        "ping": {},
        "tools/list": {"tools": [{"name": "hello", "inputSchema": {"type": "object", "properties": {}}}]},
        "tools/call": {"content": [{"type": "text", "text": "hello"}]},
    }
    unknown = {"error": {"code": -32601, "message": "No such method"}}
    outcome = {"result": results[message["method"]]} if message["method"] in results else unknown
    return {"jsonrpc": "2.0", "id": message["id"], **outcome}


class _Mcp:
    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        response = Response(status_code=405)
        if request.method == "POST":
            message = await request.json()
            response = JSONResponse(_answer(message)) if "id" in message else Response(status_code=202)
        await response(scope, receive, send)


def _app(origin, login):
    auth = AuthorizationServer(Config(issuer=origin, resources=[f"{origin}/mcp"], login=login))
    answers = asyncio.Queue()

    async def events():
        yield b"event: endpoint\ndata: /messages\n\n"
        while True:
            yield b"event: message\ndata: " + JSONResponse(await answers.get()).body + b"\n\n"

    async def post(request):
        message = await request.json()
        if "id" in message:
            answers.put_nowait(_answer(message))
        return Response(status_code=202)

    routes = [
        Route("/mcp", auth.protect(_Mcp(), f"{origin}/mcp")),
        Route("/open", _Mcp()),
        Route("/sse", lambda _: StreamingResponse(events(), media_type="text/event-stream")),
        Route("/messages", post, methods=["POST"]),
        Route("/page", lambda _: PlainTextResponse("A page")),
        Route("/away", lambda request: RedirectResponse(request.query_params["to"])),
    ]
    return Starlette(routes=[*auth.routes, *routes])


class Sites:
    """`urls` has each site's origin, and `proxied` the first line of each request that the proxy let through."""

    def __init__(self, folder):
        self.folder = folder
        self.issued = write_certificates(folder)
        self.urls = {}
        self.proxied = []
        self._servers = []
        self._ports = set()
        for name in ("good", "misnamed", "expired", "foreign"):
            self._add(name, name)
        self._add("mutual", "good", is_mutual=True)
        self._add("mutual_auto", "good", is_mutual=True, login="auto")
        self._add("far", "good", host=BEHIND_PROXY)
        self._add("far_plain", None, host=BEHIND_PROXY)
        self._proxy = socket.create_server(("127.0.0.1", 0))
        self.proxy_address = f"127.0.0.1:{self._proxy.getsockname()[1]}"
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)
        self._thread.start()

    def _add(self, name, certificate, is_mutual=False, login="passkey", host="localhost"):
        listener = socket.create_server(("127.0.0.1", 0))
        port = listener.getsockname()[1]
        self._ports.add(port)
        self.urls[name] = f"{'https' if certificate else 'http'}://{host}:{port}"
        options = {"log_config": None, "log_level": "critical", "lifespan": "off", "timeout_graceful_shutdown": 1}
        if certificate:
            options["ssl_certfile"] = self.folder / f"{certificate}.pem"
            options["ssl_keyfile"] = self.folder / f"{certificate}.key"
        if is_mutual:
            options |= {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_ca_certs": str(self.folder / "ca.pem")}
        self._servers.append((uvicorn.Server(uvicorn.Config(_app(self.urls[name], login), **options)), listener))

    async def _serve(self):
        proxy = await asyncio.start_server(self._pass_on, sock=self._proxy)
        await asyncio.gather(*(server.serve([listener]) for server, listener in self._servers))
        proxy.close()

    async def _pass_on(self, reader, writer):
        """The proxy knows only one host, and only the ports of these sites."""
        with contextlib.suppress(OSError, EOFError, asyncio.CancelledError), contextlib.closing(writer):
            head = await reader.readuntil(b"\r\n\r\n")
            method, target, _ = head.decode().split(" ", 2)
            port = next((port for port in self._ports if f"{BEHIND_PROXY}:{port}" in target), None)
            if not port or base64.b64encode(PROXY_LOGIN.encode()) not in head:
                writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
                return
            self.proxied.append(f"{method} {target}")
            site_reader, site_writer = await asyncio.open_connection("127.0.0.1", port)
            if method == "CONNECT":
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                site_writer.write(head.replace(f"http://{BEHIND_PROXY}:{port}".encode(), b"", 1))
            await asyncio.gather(_copy(reader, site_writer), _copy(site_reader, writer))

    def close(self):
        for server, _ in self._servers:
            server.should_exit = True
        self._thread.join()


async def _copy(reader, writer):
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while chunk := await reader.read(2**16):
            writer.write(chunk)
