"""From what a test names (a command, a URL or a started server) to a connection."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..errors import Failure, UsageError
from ..masking import nameless_keys, secrets
from ..protocol.urls import check_url
from ..runtime.handles import ServerHandle
from ..runtime.programs import Program
from ..transports.base import Transport
from ..transports.stdio import StdioTransport
from .connection import Connection
from .started_server import StartedServer

TRANSPORTS = ("stdio", "http", "sse")

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[\t -~]*")


class User(Protocol):
    async def auth_for(self, url: str, seconds: float | None) -> Any: ...


@dataclass
class Target:
    """`target` is a command or a URL."""

    target: str
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    transport: str | None = None
    user: User | None = None
    server: ServerHandle | None = None

    @property
    def is_url(self) -> bool:
        return "://" in self.target and " " not in self.target.partition("://")[0]

    def __str__(self) -> str:
        if self.server and not isinstance(self.server, StartedServer):
            return self.server.label
        return self.target if self.is_url else str(Program(self.target, self.args))

    async def connection(self, label: str | None = None, **options: Any) -> Connection:
        """Not yet open. `options` are those of Connection."""
        secrets.learn_command([self.target, *self.args])
        secrets.learn(dict(self.env))
        secrets.learn(dict(self.headers))
        if self.is_url:
            nameless_keys.learn(self.target)
            transport = await self._http(options)
        else:
            self._refuse("a command", headers=self.headers, user=self.user, transport=self.transport in ("http", "sse"))
            transport = StdioTransport(Program(self.target, self.args, self.env, self.cwd))
        if isinstance(self.server, StartedServer):
            transport.stderr = self.server.stderr
        return Connection(transport, label or str(self), server=self.server, **options)

    async def _http(self, options: dict[str, Any]) -> Transport:
        from ..transports.http import SseTransport, StreamableHttpTransport, may_be_sse

        self._refuse("a URL", arguments=self.args, env=self.env, cwd=self.cwd, transport=self.transport == "stdio")
        check_url(self.target)
        headers = {name: value.strip() for name, value in self.headers.items()}
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(name) or not _HEADER_VALUE.fullmatch(value):
                raise UsageError(f"Header '{secrets.quote(name)}' holds a character that HTTP doesn't allow there.")
        auth = await self.user.auth_for(self.target, options.get("seconds")) if self.user else None
        if self.transport == "sse":
            return SseTransport(self.target, headers, auth)

        def fallback(failure: Failure) -> Transport | None:
            return SseTransport(self.target, headers, auth) if may_be_sse(failure) else None

        if self.transport is None:
            options["fallback"] = fallback
        return StreamableHttpTransport(self.target, headers, auth)

    def _refuse(self, kind: str, **given: object) -> None:
        if names := [name for name, value in given.items() if value]:
            hint = " A token is a header." if "headers" in names else ""
            raise UsageError(
                f"'{secrets.quote(self.target)}' is {kind}, so this can't apply: {', '.join(names)}.{hint}"
            )
