"""Refuses a cleanup whose server would be gone by the time it runs."""

from ..client.connection import Connection
from ..errors import UsageError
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
    if program:
        return handles.reached_by(program.command, program.args)
    return handles.reached_by(url, ()) if url else None
