"""Refuses a cleanup whose server would be gone by the time it runs."""

from urllib.parse import urlsplit

from ..client.connection import Connection
from ..errors import UsageError
from ..protocol import loopback
from ..runtime import handles, scopes
from ..runtime.handles import ServerHandle


def check_outlives(connection: Connection, scope: scopes.Scope) -> None:
    """Raises if the library started the connection's server, and stops it before the cleanups of `scope` run."""
    server = connection.server or _server_behind(connection)
    if not (server and server.entry):
        return
    if not server.entry.pending:
        raise UsageError(f"Server '{server}' has been stopped, so no cleanup can run on it.")
    if scopes.stack.index(server.entry.scope) > scopes.stack.index(scope):
        raise UsageError(
            f"Server '{server}' stops when this test ends, before the suite's cleanups run. "
            "Start it in the suite's setup, or use Register Cleanup."
        )


def _server_behind(connection: Connection) -> ServerHandle | None:
    """Finds the server of a connection that was made with a handle's `url`, or with its `command` and `args`."""
    url = getattr(connection.transport, "url", None)
    program = getattr(connection.transport, "program", None)
    for server in handles.running():
        if url and server.url and _address(url) == _address(server.url):
            return server
        if program and (program.command, *program.args) == (server.command, *server.args):
            return server
    return None


def _address(url: str) -> tuple[str | None, int | None]:
    parts = urlsplit(url)
    host = "localhost" if parts.hostname in loopback.HOSTS else parts.hostname
    return host, parts.port
