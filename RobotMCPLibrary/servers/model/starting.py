"""Starts a fake model behind a front, which records its traffic and carries out its faults."""

from collections.abc import Mapping, Sequence
from typing import Any

from mcp.server.lowlevel.server import Server
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from ...masking import secrets
from ...runtime import hosting, loop
from ...values.json_values import Json
from ..front import http
from ..front.access import Access
from ..front.backend import Client, ClientOf
from ..front.core import Front
from ..front.exchange import Exchange
from ..front.faults import Fault, Place
from ..front.web_recorder import WebRecorder
from ..models import explained
from .anthropic_messages import AnthropicMessages
from .app import ModelApp
from .handle import ModelHandle


class _NoMcpServer:
    """A model has only endpoints, so the backend of its front offers nothing."""

    protocol = "auto"

    def new_server(self, client_of: ClientOf) -> Server[Any]:
        return Server("model")

    async def on_listening(self, client: Client) -> None:
        pass

    def on_gone(self, client: Client) -> None:
        pass

    def tools(self) -> Mapping[str, Json]:
        return {}

    def capabilities_needed(self, tool: str, arguments: Json) -> list[Json]:
        return []

    def has_offered(self, tool: str) -> bool:
        return False


class _ModelFront(Front):
    def inject(self, fields: Json) -> Fault:
        is_malformed = fields.get("kind") == "malformed"
        return super().inject({"data": {}} | fields if is_malformed else fields)

    def place_of(self, fault: Fault) -> Place:
        return "model"

    def check_name(self, name: str, *, notifications: bool = False) -> None:
        raise ValueError(f"'{secrets.quote(name)}' is no path of the model's: {', '.join(sorted(self.endpoints))}")

    async def take_endpoint_request(self, path: str, exchange: Exchange) -> None:
        """A fault needs no `on` here, so it must spare a request that only asks whether the server is there."""
        asks_for_reply = exchange.received.verb == "POST"
        await self._finish(exchange, self._strike([None, path] if asks_for_reply else [], in_session=False))


def start(port: int = 0, allow_host: Sequence[str] | str = "") -> ModelHandle:
    """Starts it on the background loop, until the current test or suite ends."""
    with explained("The fake model"):
        access = Access.model_validate({"allowHost": allow_host})
    app = ModelApp()
    front = _ModelFront(_NoMcpServer(), "http")
    front.record.observers.append(app)
    recorder = WebRecorder(front.record)

    def build_app(site: hosting.Site) -> ASGIApp:
        site.admit(access.allowed_hosts)
        # Clients that run in a web page need CORS. The site has refused every origin that it doesn't admit by now.
        return CORSMiddleware(http.with_faults(front, app.apis, app), ["*"], ["*"], ["*"], expose_headers=["*"])

    site = loop.run(hosting.serve(build_app, port, lambda inner: _with_version(recorder.around(inner))))
    url = f"{site.url}/v1"
    handle = ModelHandle(label=url, url=url, front=front, app=app)
    handle.stop_with_scope(site.stop)
    handle.watch_clients(())
    return handle


def _with_version(app: ASGIApp) -> ASGIApp:
    """Vercel's SDK wants `/v1` in ANTHROPIC_BASE_URL, and Anthropic's own add it. One value must do for both."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if f"/v1{scope['path']}" == AnthropicMessages.path:
            scope["path"] = AnthropicMessages.path
        await app(scope, receive, send)

    return serve
