"""Starting and stopping servers, and reading their stderr."""

import re
from typing import Any

from ..client import registry
from ..client.started_server import StartedServer
from ..errors import Failure, UsageError
from ..masking import secrets
from ..runtime import loop, scopes
from ..runtime.handles import ServerHandle
from ..runtime.programs import Program
from ..runtime.stderr import Stderr
from .assertions import NOTHING, AssertionOperator, verify
from .assertions import regexp as compiled
from .base import Keywords, as_text, keyword, texts
from .targets import command_line


class ServerKeywords(Keywords, tag="Servers"):
    @keyword("Start MCP Server")
    def start_mcp_server(
        self, command: Any, *args: Any, url: str | None = None, env: Any = None, cwd: Any = None, timeout: Any = None
    ) -> ServerHandle:
        """Starts your own HTTP server, and waits until `url` answers. It stops when this test or suite ends.

        `{port}` in `args`, `env` and `url` becomes a free port. `url` is `http://127.0.0.1:{port}/mcp` by default.
        The program gets `env` and a few basics such as `PATH`. The handle that is returned has `.url` and `.port`.

        ```robotframework
        ${server}=    Start MCP Server    python    server.py    {port}
        Connect To MCP Server    ${server}
        ```
        """
        first, *rest = command_line([command, *args], ("url", "env", "cwd", "timeout"))
        program = Program(first, rest, texts(env, "env"), None if cwd is None else as_text(cwd, "cwd"))
        secrets.learn_command([first, *rest, url or ""])
        secrets.learn(program.env)
        server = StartedServer.prepare(program, url)
        seconds = self.seconds(timeout)
        server.entry = scopes.current().defer(f"server '{server.label}'", lambda: loop.run(server.stop()))
        try:
            loop.run(server.start(seconds))
        except (Failure, UsageError) as error:
            server.entry.undo()
            raise error.add(server.stderr.last_lines()) if isinstance(error, Failure) else error from None
        return server

    @keyword("Stop MCP Server")
    def stop_mcp_server(self, handle: Any) -> None:
        """Stops a server or a fake now, rather than at the end of the test or suite that started it.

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
        assertion_operator: AssertionOperator | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
        server: Any = None,
    ) -> str:
        """Returns the last 1 MiB of the server's stderr, less what it wrote during other tests, and can assert on it.

        It reads the current connection's server, or the `server` that `Start MCP Server` returned, whose stdout
        counts too.

        ```robotframework
        Connect To MCP Server    python    server.py
        Get Server Stderr    not contains    Traceback
        ```
        """
        stderr = _stderr_of(server)

        async def read() -> str:
            return stderr.text()

        what = f"The stderr of server '{stderr.label}'"
        text: str = verify(loop.run(read()), assertion_operator, assertion_expected, message, what)
        return text

    @keyword("Wait For Server Stderr")
    def wait_for_server_stderr(self, regexp: str, timeout: Any = None, *, server: Any = None) -> Any:
        """Waits until the server writes something that matches `regexp`, and returns the match.

        With one group it returns that group, and with several a list. It sees what was written earlier in this
        test, back to the end of the previous wait's match. `server` is as in `Get Server Stderr`.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${count}=    Wait For Server Stderr    (\\\\d+) products in stock
        ```
        """
        stderr, pattern = _stderr_of(server), re.compile(compiled(regexp).pattern, re.MULTILINE)
        source = server or registry.connection()
        what = f"write '{secrets.quote(regexp)}' on stderr"
        seconds = self.seconds(timeout, None if server else source)
        return groups_of(loop.run(source.wait_for(lambda: stderr.take(pattern), what, seconds)))


def groups_of(match: re.Match[str]) -> Any:
    return list(match.groups()) if match.re.groups > 1 else match[match.re.groups]


def _stderr_of(server: Any) -> Stderr:
    if isinstance(server, StartedServer):
        return server.stderr
    if server is not None:
        raise UsageError("server= takes what Start MCP Server returned.")
    connection = registry.connection()
    if connection.transport.name in ("http", "sse") and not isinstance(connection.server, StartedServer):
        raise UsageError(
            f"The stderr of server '{connection.label}' is out of reach: it isn't a process that we started."
        )
    return connection.stderr
