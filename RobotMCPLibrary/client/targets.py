"""Makes a connection from what a test names: a command, a URL or a started server."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..errors import UsageError
from ..masking import secrets
from ..protocol.urls import check_url
from ..runtime.handles import ServerHandle
from ..runtime.programs import Program
from ..runtime.settings import Settings
from ..transports.base import Transport
from ..transports.certificates import NONE, CertificateOptions, Certificates
from ..transports.stdio import StdioTransport
from .command_login import LoggingInTransport, Visitor
from .connection import Connection
from .started_server import StartedServer

TRANSPORTS = ("stdio", "http", "sse")

_BEARER = re.compile(r"^bearer(\s+|$)", re.IGNORECASE)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[\t -~]*")


class User(Visitor, Protocol):
    certificates: Certificates

    async def auth_for(
        self, url: str, seconds: float | None, certificates: Certificates, headers: Mapping[str, str]
    ) -> Any: ...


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
    certificates: Certificates = NONE

    @property
    def is_url(self) -> bool:
        return "://" in self.target and " " not in self.target.partition("://")[0]

    @property
    def has_authorization(self) -> bool:
        return any(name.lower() == "authorization" for name in self.headers)

    def use_token(self, typed: str, origin: str) -> None:
        """Sends a bearer token, typed with or without its scheme. `origin` says where it came from, for an error."""
        token = _BEARER.sub("", typed.strip())
        if not token:
            raise UsageError(f"{origin} is empty.")
        secrets.add(token)
        self.headers = {**self.headers, "Authorization": f"Bearer {token}"}

    def use_certificates(self, given: CertificateOptions, settings: Settings) -> None:
        """What is not given comes from the server that was started, or else from the settings."""
        if not (self.is_url or self.user):
            self._refuse("a command", ca_file=given.ca_file, client_cert=given.client_cert, client_key=given.client_key)
            return
        inherited = self.server.certificates if isinstance(self.server, StartedServer) else NONE
        self.certificates = given.read(settings, inherited)

    def __str__(self) -> str:
        if self.server and not isinstance(self.server, StartedServer):
            return self.server.label
        return self.target if self.is_url else str(Program(self.target, self.args))

    async def connection(self, label: str | None = None, **options: Any) -> Connection:
        """Returns a connection that is not yet open. `options` are those of `Link`."""
        secrets.learn_command([self.target, *self.args])
        secrets.learn_addresses([*self.args, *self.env.values()])
        secrets.learn(dict(self.env))
        secrets.learn(dict(self.headers))
        if self.is_url:
            secrets.learn_request(self.target, self.headers)
            transport = await self._http(options.get("seconds"))
        else:
            self._refuse("a command", headers=self.headers, transport=self.transport in ("http", "sse"))
            if self.user:
                self.user.certificates = self.certificates
            program = Program(self.target, self.args, self.env, self.cwd)
            transport = LoggingInTransport(program, self.user) if self.user else StdioTransport(program)
        if isinstance(self.server, StartedServer):
            transport.stderr = self.server.stderr
        elif self.server and self.server.stderr_behind and self.is_url:
            transport.stderr = self.server.stderr_behind
        return Connection(transport, label or str(self), server=self.server, **options)

    async def _http(self, seconds: float | None) -> Transport:
        from ..transports import tls
        from ..transports.sse import SseTransport
        from ..transports.streamable_http import StreamableHttpTransport

        self._refuse("a URL", arguments=self.args, env=self.env, cwd=self.cwd, transport=self.transport == "stdio")
        check_url(self.target)
        headers = {name: value.strip() for name, value in self.headers.items()}
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(name) or not _HEADER_VALUE.fullmatch(value):
                raise UsageError(f"Header '{secrets.quote(name)}' holds a character that HTTP doesn't allow there.")
        tls.context_for(self.certificates)  # A file that OpenSSL refuses is named before anything is opened.
        auth = await self.user.auth_for(self.target, seconds, self.certificates, headers) if self.user else None
        if self.transport == "sse":
            return SseTransport(self.target, headers, auth, self.certificates)
        return StreamableHttpTransport(self.target, headers, auth, self.certificates, may_be_sse=self.transport is None)

    def _refuse(self, kind: str, **given: object) -> None:
        names = [name for name, value in given.items() if value]
        if names:
            hint = " A token is a header." if "headers" in names else ""
            raise UsageError(
                f"'{secrets.quote(self.target)}' is {kind}, so this can't apply: {', '.join(names)}.{hint}"
            )
