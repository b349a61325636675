"""A Python server whose handlers run inside this process, as something to connect to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..masking import secrets
from ..transports.handlers.loading import Source
from ..transports.handlers.transport import HandlerTransport
from .connection import Connection
from .targets import Target


@dataclass
class HandlerTarget(Target):
    """`target` is `path.py:attribute` or `module:attribute`."""

    context: Mapping[str, Any] = field(default_factory=dict)

    async def connection(self, label: str | None = None, **options: Any) -> Connection:
        secrets.learn(dict(self.env))
        secrets.learn(dict(self.context))
        source = Source(self.target)
        return Connection(HandlerTransport(source, self.context, self.env), label or source.label, **options)
