"""The two origins of a host, both on loopback: its own page with the endpoints behind it, and the app's sandbox."""

import asyncio
import hmac
import json
from pathlib import Path
from secrets import token_hex

from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.types import Receive, Scope, Send

from ...client.apps.bridge import Bridge
from ...masking import secrets
from ...masking.secrets import quote
from ...protocol import apps
from ...protocol.breaches import Kind
from ...runtime.hosting import Site

# Only the host's page is given this, and never over HTTP.
KEY = token_hex(16)


class Sites:
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self.host = Site()
        self.sandbox = Site()
        self._started: list[Site] = []

    async def start(self) -> None:
        secrets.add(KEY)
        await self.host.start(lambda _: self._serve_host, 0)
        self._started.append(self.host)
        await self.sandbox.start(lambda _: self._serve_sandbox, 0)
        self._started.append(self.sandbox)

    async def stop(self) -> None:
        await asyncio.gather(*(site.stop() for site in self._started))

    async def _serve_sandbox(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The app's frame inherits the policy. It holds for the sandbox too, in which the app could run code.
        response = Response(status_code=404)
        if scope["path"] == "/":
            response = _page("sandbox.html", apps.policy(self._bridge.app.content))
        else:
            asked = f"asked for {quote(scope['path'], 200)}, but a host serves no file beside the UI."
            advice = "Put it into the HTML, or on an origin that the CSP lists."
            self._bridge.findings.add(Kind.APP_BLOCKED, f"{asked} {advice}")
        await response(scope, receive, send)

    async def _serve_host(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._answer(Request(scope, receive))
        except ClientDisconnect:
            return
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        path = request.url.path
        if path == "/":
            return _page("host.html", f"frame-src {self.sandbox.url}; frame-ancestors 'none'")
        has_key = hmac.compare_digest(request.headers.get("x-key", "").encode(), KEY.encode())
        if not has_key or request.headers.get("origin") != self.host.url:
            return Response("Only the host's own page may use this.", 403)
        if path == "/from-app":
            self._bridge.receive(await request.body())
            return Response(status_code=204)
        outbox = self._bridge.outbox
        items = [await outbox.get()]
        while not outbox.empty():
            items.append(outbox.get_nowait())
        return Response(json.dumps(items), media_type="application/json")


def _page(name: str, policy: str) -> Response:
    return HTMLResponse(Path(__file__).with_name(name).read_bytes(), headers={"Content-Security-Policy": policy})
