"""Keywords that start and stop servers, and read their stderr."""

from typing import Any

from ..assertions.operators import introduced_by
from ..assertions.stderr import check_partial, check_stderr
from ..assertions.time_limit import TimeLimit
from ..client import registry
from ..client.connection import Connection
from ..client.started_server import StartedServer
from ..errors import Failure, UsageError
from ..masking import secrets
from ..runtime import loop, scopes
from ..runtime.handles import ServerHandle
from ..servers.proxy.handle import ProxyHandle
from .argument_types import Duration, FilePath, JsonObject
from .assertions import NOTHING, OperatorName, assertion_of
from .base import Keywords, keyword
from .programs import Words, program_of, read, wait_for_text
from .targets import CERTIFICATE_OPTIONS, certificate_options

_STDERR_DROPPED = "Only its last 1 MiB is kept, and more was written. Have the server write less."


class ServerKeywords(Keywords, tag="Servers"):
    @keyword("Start MCP Server")
    def start_mcp_server(
        self,
        command: Words,
        *args: Words,
        url: str | None = None,
        env: JsonObject | None = None,
        cwd: FilePath | None = None,
        timeout: Duration | None = None,
        ca_file: FilePath | None = None,
        client_cert: FilePath | None = None,
        client_key: FilePath | None = None,
    ) -> ServerHandle:
        """Starts your own HTTP server, and waits until `url` answers. It stops when this test or suite ends.

        `{port}` in `args`, `env` and `url` becomes a free port. `url` is `http://127.0.0.1:{port}/mcp` by default.
        The program gets `env` and a few basics such as `PATH`. The handle that is returned has `.url` and `.port`.
        `ca_file`, `client_cert` and `client_key` are as in `Connect To MCP Server`, which takes them from the handle.

        ```robotframework
        ${server}=    Start MCP Server    python    server.py    {port}
        Connect To MCP Server    ${server}
        ```
        """
        program = program_of([command, *args], env, cwd, ("url", "env", "cwd", "timeout", *CERTIFICATE_OPTIONS))
        secrets.learn_command([url or ""])
        secrets.learn_addresses([url or ""])
        certificates = certificate_options(ca_file, client_cert, client_key).read(self.settings)
        server = StartedServer.prepare(program, url, certificates)
        seconds = self.seconds(timeout)
        server.entry = scopes.current().defer(f"server '{server.label}'", lambda: loop.run(server.stop()))
        try:
            loop.run(server.start(seconds))
        except (Failure, UsageError) as error:
            server.entry.undo()
            if isinstance(error, Failure):
                error.add(server.stderr.last_lines())
            raise
        return server

    @keyword("Stop MCP Server")
    def stop_mcp_server(self, handle: ServerHandle) -> None:
        """Stops a server, a fake or a proxy now, rather than at the end of the test or suite that started it.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Stop MCP Server    ${fake}
        ```
        """
        if not isinstance(handle, ServerHandle) or not handle.entry:
            raise UsageError("Stop MCP Server takes what a Start ... keyword returned.")
        handle.entry.undo()

    @keyword("Get Server Stderr")
    def get_server_stderr(
        self,
        assertion_operator: OperatorName | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
        server: ServerHandle | None = None,
    ) -> str:
        """Returns the last 1 MiB of the server's stderr, less what it wrote during other tests, and can assert on it.

        It reads the current connection's server, or the `server` that `Start MCP Server` returned, whose stdout
        counts too, or the one behind a proxy. Once older text has been dropped, only `contains` and `ends` can pass.
        `not contains` also finds text that a logger has coloured, or wrapped over several lines.

        ```robotframework
        Connect To MCP Server    python    server.py
        Get Server Stderr    not contains    Traceback
        ```
        """
        stderr = _writer_of(server).stderr
        text, is_complete = read(stderr)
        assertion = assertion_of(assertion_operator, assertion_expected, TimeLimit(self._seconds_for(server)))
        what = f"The stderr of server '{stderr.label}'"
        with introduced_by(message):
            if assertion and is_complete:
                check_stderr(assertion, text, what, stderr.quote_from)
            elif assertion:
                check_partial(assertion, text, what, _STDERR_DROPPED)
        return text

    def _seconds_for(self, server: ServerHandle | None, timeout: Duration | None = None) -> float:
        return self.seconds(timeout, None if server else registry.connection())

    @keyword("Wait For Server Stderr")
    def wait_for_server_stderr(
        self, regexp: str, timeout: Duration | None = None, *, server: ServerHandle | None = None
    ) -> Any:
        """Waits until the server writes something that matches `regexp`, and returns the match.

        With one group it returns that group, and with several a list. It sees what was written earlier in this
        test, back to the end of the previous wait's match. `server` is as in `Get Server Stderr`.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${count}=    Wait For Server Stderr    (\\\\d+) products in stock
        ```
        """
        return wait_for_text(_writer_of(server), regexp, self._seconds_for(server, timeout), " on stderr")


def _writer_of(server: ServerHandle | None) -> StartedServer | ProxyHandle | Connection:
    if isinstance(server, StartedServer | ProxyHandle):
        _require_stderr(server, server.label)
        return server
    if server is not None:
        raise UsageError("server= takes what Start MCP Server or Start MCP Proxy returned.")
    connection = registry.connection()
    if connection.transport.name in ("http", "sse") or isinstance(connection.server, ProxyHandle):
        _require_stderr(connection.server, connection.label)
    return connection


def _require_stderr(server: ServerHandle | None, label: str) -> None:
    if not isinstance(server, StartedServer) and not (server and server.stderr_behind):
        raise UsageError(f"The stderr of server '{label}' is out of reach: it isn't a process that we started.")
