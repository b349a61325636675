"""The proxy on loopback through which a user's browser context reaches HTTPS sites.

Chromium can't be given a CA or a client certificate for one context. So the gateway makes the TLS connection to the
site, verifies it as a connection to an MCP server is verified, and only then answers Chromium with a key that was made
for this run. Where it doesn't accept a site, it passes the bytes on untouched, and Chromium verifies the site itself.
"""

import asyncio
import base64
import contextlib
import datetime
import hashlib
import ssl
from collections.abc import Iterable
from functools import cache

import httpx2
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from ..errors import UsageError
from ..masking.secrets import quote
from ..protocol import loopback
from ..transports import tls, tunnels
from ..transports.certificates import NONE, Certificates
from ..transports.tunnels import END_OF_HEAD, Stream

_CHUNK_BYTES = 2**16
_CONNECTED = b"HTTP/1.1 200 Connected" + END_OF_HEAD
_HOP_HEADERS = (b"connection:", b"proxy-connection:")
_GONE = (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError)


def chromium_option() -> str:
    """Makes Chromium accept the gateway's key. It verifies every certificate with another key as always."""
    public = _key().public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return f"--ignore-certificate-errors-spki-list={base64.b64encode(hashlib.sha256(public).digest()).decode()}"


class Gateway:
    """Its coroutines run on the loop, and its other methods on any thread."""

    def __init__(self) -> None:
        self._problems: dict[str, str] = {}  # This says why a try to reach a site failed.
        self._passed_on: set[str] = set()  # Chromium alone has judged these sites.
        self._certificates = NONE
        self._server: asyncio.Server | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self) -> dict[str, str]:
        """Returns the proxy option for the browser's context."""
        self._server = self._server or await asyncio.start_server(self._accept, "127.0.0.1", 0)
        # Plain HTTP needs the gateway only on its way to another proxy. A WebSocket without TLS would ask for a tunnel,
        # and a tunnel is taken to carry TLS.
        hosts = loopback.PATTERNS if tunnels.has_proxy_for_plain_http() else ["*"]
        direct = ["ws://*", *(f"http://{host}" for host in hosts)]
        port = self._server.sockets[0].getsockname()[1]
        # The first rule ends Chromium's own exception for loopback, and later rules win.
        return {"server": f"http://127.0.0.1:{port}", "bypass": ",".join(["<-loopback>", *direct])}

    def use(self, certificates: Certificates) -> None:
        """Connections that were made with other certificates end, or the browser would go on using them."""
        if certificates == self._certificates:
            return
        self._certificates = certificates
        self._passed_on.clear()
        for task in list(self._tasks):
            task.get_loop().call_soon_threadsafe(task.cancel)

    async def close(self) -> None:
        if self._server:
            self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(Stream(reader, writer)))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def forget_problems(self) -> None:
        self._problems.clear()

    def troubled_sites(self) -> list[str]:
        return list(self._problems)

    async def explain(self, addresses: Iterable[str], seconds: float) -> list[str]:
        """Returns a text for each site of these URLs that has a problem."""
        found = []
        for site in dict.fromkeys(_site_of(httpx2.URL(address)) for address in addresses):
            if site in self._passed_on:
                await self._look_at(site, seconds)
            problem = self._problems.get(site)
            if problem:
                found.append(f"The browser can't reach {quote(site)}: {problem}")
        return found

    async def _look_at(self, site: str, seconds: float) -> None:
        """Chromium doesn't say which certificate it refused, so this shakes hands with the site to find out."""
        url = httpx2.URL(site)
        with contextlib.suppress(OSError), contextlib.ExitStack() as undo:
            async with asyncio.timeout(seconds):
                await self._secure(await _open(url, undo), url)

    async def _serve(self, browser: Stream) -> None:
        with contextlib.suppress(*_GONE, ValueError, httpx2.InvalidURL), contextlib.ExitStack() as undo:
            undo.callback(browser.writer.close)
            head = await browser.reader.readuntil(END_OF_HEAD)
            request_line, *headers = head.removesuffix(END_OF_HEAD).split(b"\r\n")
            method, target, _ = request_line.decode().split(" ")
            url = httpx2.URL(f"https://{target}" if method == "CONNECT" else target)
            try:
                if method == "CONNECT":
                    await self._tunnel(browser, url, undo)
                elif url.scheme == "http":
                    await _forward(browser, request_line, headers, url, undo)
            except (OSError, UsageError) as error:
                self._note(url, error)

    async def _tunnel(self, browser: Stream, url: httpx2.URL, undo: contextlib.ExitStack) -> None:
        server = await _open(url, undo)
        if not (self._certificates or tls.names_system_cas()):
            self._passed_on.add(_site_of(url))
        elif await self._secure(server, url):
            await self._relay_as_site(browser, server, url)
            return
        else:
            server = await _open(url, undo)
        browser.writer.write(_CONNECTED)
        await _relay(browser, server)

    async def _secure(self, server: Stream, url: httpx2.URL) -> bool:
        """Starts TLS, and says whether the site's certificate is accepted."""
        try:
            await server.writer.start_tls(tls.context_for(self._certificates), server_hostname=url.raw_host.decode())
        except ssl.SSLCertVerificationError as error:
            self._note(url, error)
            return False
        return True

    async def _relay_as_site(self, browser: Stream, server: Stream, url: httpx2.URL) -> None:
        context = _own_context()
        browser.writer.write(_CONNECTED)
        try:
            await browser.writer.start_tls(context)
        except OSError:
            return  # Chromium opens connections ahead of need, and drops them.
        # In TLS 1.3, a site refuses a client's certificate only after the handshake.
        if not await _relay(browser, server):
            self._note(url, server.reader.exception() or ConnectionResetError())

    def _note(self, url: httpx2.URL, error: BaseException) -> None:
        problem = None if isinstance(error, tunnels.ProxyRefusal) else tls.explain(error, str(url), self._certificates)
        reason = "connection refused" if isinstance(error, ConnectionRefusedError) else quote(str(error))
        self._problems[_site_of(url)] = problem or f"{reason.rstrip('.')}."


def _site_of(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


async def _open(url: httpx2.URL, undo: contextlib.ExitStack) -> Stream:
    server = await tunnels.open_tunnel(url)
    undo.callback(server.writer.close)
    return server


async def _forward(
    browser: Stream, request_line: bytes, headers: list[bytes], url: httpx2.URL, undo: contextlib.ExitStack
) -> None:
    """Passes on one request in plain HTTP. The next may be for another host, so the connection ends with it."""
    kept = [line for line in headers if not line.lower().startswith(_HOP_HEADERS)]
    proxy = tunnels.proxy_for(url)
    if proxy:
        server = await tunnels.open_proxy(proxy)
        kept += tunnels.credentials_for(proxy)
    else:
        server = await tunnels.open_direct(url)
        method, _, version = request_line.split(b" ")
        request_line = b" ".join([method, url.raw_path, version])
    undo.callback(server.writer.close)
    server.writer.write(b"\r\n".join([request_line, *kept, b"Connection: close"]) + END_OF_HEAD)
    await _relay(browser, server, first_lines=b"Proxy-Connection: close\r\n")


async def _relay(browser: Stream, server: Stream, first_lines: bytes = b"") -> bool:
    """Copies both ways until one side ends. Returns False if the server hung up before it had said anything.

    `first_lines` go after the first line of the server's answer.
    """
    has_answered = False

    async def answer() -> None:
        nonlocal has_answered
        with contextlib.suppress(*_GONE):
            start = await (server.reader.readuntil() if first_lines else server.reader.readexactly(1))
            has_answered = True
            browser.writer.write(start + first_lines)
            await _copy(server, browser)

    asking = asyncio.create_task(_copy(browser, server))
    answering = asyncio.create_task(answer())
    try:
        await asyncio.wait([asking, answering], return_when=asyncio.FIRST_COMPLETED)
        return has_answered or browser.reader.at_eof() or bool(browser.reader.exception())
    finally:
        asking.cancel()
        answering.cancel()


async def _copy(source: Stream, target: Stream) -> None:
    with contextlib.suppress(OSError):
        while chunk := await source.reader.read(_CHUNK_BYTES):
            target.writer.write(chunk)
            await target.writer.drain()


@cache
def _key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


@cache
def _own_context() -> ssl.SSLContext:
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "RobotMCPLibrary gateway")])
    now = datetime.datetime.now(datetime.UTC)
    until = now + datetime.timedelta(days=30)
    unsigned = x509.CertificateBuilder(name, name, _key().public_key(), x509.random_serial_number(), now, until)
    key = _key().private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_key_and_chain(context, key + unsigned.sign(_key(), hashes.SHA256()).public_bytes(Encoding.PEM))
    return context
