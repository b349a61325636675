"""Picks the kind of conversation for the real server's transport."""

from collections.abc import Mapping

from ...runtime.own_client import Sender
from .process_upstream import ProcessUpstream
from .real_server import RealServer
from .upstream import Listener, Upstream
from .web_upstream import WebUpstream


def open_upstream(
    server: RealServer, listener: Listener, sender: Sender, environment: Mapping[str, str] | None = None
) -> Upstream:
    if server.transport.name == "stdio":
        return ProcessUpstream(server, listener, sender, environment)
    return WebUpstream(server, listener, sender)
