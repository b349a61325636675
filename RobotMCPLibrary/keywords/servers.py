"""Keywords that start and stop servers, and read their stderr."""

import re
from pathlib import Path
from typing import Any

from ..assertions import patterns
from ..assertions.operators import introduced_by
from ..assertions.stderr import check_partial, check_stderr
from ..assertions.time_limit import TimeLimit
from ..client import registry
from ..client.started_server import StartedServer
from ..errors import Failure, UsageError
from ..masking import secrets
from ..runtime import loop, scopes
from ..runtime.handles import ServerHandle
from ..runtime.programs import Program
from ..runtime.stderr import Stderr
from .argument_types import Duration, FilePath, JsonObject, Text
from .assertions import NOTHING, OperatorName, assertion_of
from .base import Keywords, as_text, keyword, texts
from .targets import command_line

# One word of a command line, or a list of them. None is let in to be refused, as Robot would make it the word "None".
_Words = Text | Path | list[Any] | tuple[Any, ...] | None

_STDERR_DROPPED = "Only its last 1 MiB is kept, and more was written. Have the server write less."


class ServerKeywords(Keywords, tag="Servers"):
    @keyword("Start MCP Server")
    def start_mcp_server(
        self,
        command: _Words,
        *args: _Words,
        url: str | None = None,
        env: JsonObject | None = None,
        cwd: FilePath | None = None,
        timeout: Duration | None = None,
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
        folder = None if cwd is None else as_text(cwd, "cwd")
        program = Program(first, rest, texts(env, "env"), folder)
        secrets.learn_command([first, *rest, url or ""])
        secrets.learn_addresses([*rest, url or "", *program.env.values()])
        secrets.learn(program.env)
        server = StartedServer.prepare(program, url)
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
        assertion_operator: OperatorName | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
        server: ServerHandle | None = None,
    ) -> str:
        """Returns the last 1 MiB of the server's stderr, less what it wrote during other tests, and can assert on it.

        It reads the current connection's server, or the `server` that `Start MCP Server` returned, whose stdout
        counts too. Once older text has been dropped, only `contains` and `ends` can pass. `not contains` also finds
        text that a logger has coloured, or wrapped over several lines.

        ```robotframework
        Connect To MCP Server    python    server.py
        Get Server Stderr    not contains    Traceback
        ```
        """
        stderr = _stderr_of(server)
        text, is_complete = _read(stderr)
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
        stderr = _stderr_of(server)
        seconds = self._seconds_for(server, timeout)
        pattern = patterns.regexp_to_assert(regexp, TimeLimit(seconds), re.MULTILINE)
        writer = server if isinstance(server, StartedServer) else registry.connection()
        what = f"write '{secrets.quote(regexp)}' on stderr"
        try:
            found = loop.run(writer.wait_for(lambda: stderr.take(pattern.find_through_colours), what, seconds))
        except Failure as failure:
            text, _ = _read(stderr)
            if regexp in text and not pattern.find(text):
                failure.add("That text is there, but this is a regular expression. Put it through Regexp Escape.")
            raise
        return found.captured


def _read(stderr: Stderr) -> tuple[str, bool]:
    """Returns the text, and whether it is complete."""

    async def read() -> tuple[str, bool]:
        return stderr.text(), stderr.is_complete()

    return loop.run(read())


def _stderr_of(server: ServerHandle | None) -> Stderr:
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
