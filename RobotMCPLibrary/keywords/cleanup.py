"""Keywords that remove what a test made, however the test ends."""

import contextlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from robot.libraries import STDLIBS

from ..client import registry
from ..client.connection import Connection
from ..errors import UsageError
from ..lifetime import cleanups
from ..lifetime.keyword_calls import Call
from ..lifetime.leftovers import Leftover
from ..masking import secrets
from ..runtime import handles, scopes
from ..runtime.handles import ServerHandle
from ..runtime.settings import timeout_override
from . import cells
from .base import Keywords, keyword

cells.leave_unread("Register Cleanup")
cells.leave_unread("Register Suite Cleanup")


class CleanupKeywords(Keywords, tag="Cleanup"):
    @keyword("Register Cleanup")
    def register_cleanup(self, keyword: str, /, *args: Any, **named: Any) -> None:
        """Runs `keyword` with these arguments when the test ends, however it ends.

        Cleanups run newest first, after the test's own teardown, on the connection that is current now. That is
        reopened if it has closed or died. The values are passed on as they are now, and are never evaluated again.
        A cleanup may take twice the current MCP timeout. One that fails doesn't stop the others, but fails the test.
        In a suite's setup or teardown, the cleanup belongs to the suite.

        ```robotframework
        ${shop} =    Start Fake Stdio Server
        Add Fake Tool    ${shop}    create_order    text=Created order with ID 1234
        Add Fake Tool    ${shop}    delete_order    text=Deleted
        Connect To MCP Server    ${shop}
        Call Tool    create_order
        ${id} =    Get Result Match    ID (\\\\d+)
        Register Cleanup    Call Tool    delete_order    id=${id}
        ```
        """
        self._register(scopes.current(), keyword, args, named)

    @keyword("Register Suite Cleanup")
    def register_suite_cleanup(self, keyword: str, /, *args: Any, **named: Any) -> None:
        """Like `Register Cleanup`, but runs when the suite ends, so that later tests can use what this one made.

        Fails now if the current connection's server ends with the test. Start such a server in the suite's setup.

        ```robotframework
        *** Settings ***
        Library        RobotMCPLibrary
        Suite Setup    Open The Shop

        *** Test Cases ***
        Places An Order That Later Tests Use
            Call Tool    create_order
            ${id} =    Get Result Match    ID (\\\\d+)
            Register Suite Cleanup    Call Tool    delete_order    id=${id}

        *** Keywords ***
        Open The Shop
            ${shop} =    Start Fake Stdio Server
            Add Fake Tool    ${shop}    create_order    text=Created order with ID 1234
            Add Fake Tool    ${shop}    delete_order    text=Deleted
            Connect To MCP Server    ${shop}
        ```
        """
        self._register(next(scope for scope in reversed(scopes.stack) if scope.kind == "suite"), keyword, args, named)

    def _register(self, scope: scopes.Scope, name: str, args: tuple[Any, ...], named: dict[str, Any]) -> None:
        args, named = cells.read(args, named)
        secrets.learn([list(args), named])
        secrets.learn_command(arg for arg in args if isinstance(arg, str))
        call = Call(name, args, named)
        # Robot's own keywords, such as `Remove File`, have no use for a server.
        needs_no_server = call.keyword.owner.name in STDLIBS and not call.runs_keywords
        connection = None if needs_no_server else registry.peek()
        if connection and (server := connection.server or _server_behind(connection)):
            _check_outlives(server, scope)
        seconds = self.seconds(None, connection)

        @contextlib.contextmanager
        def as_now() -> Iterator[None]:
            timeout_override.set(seconds)
            with registry.using(connection):
                yield

        leftover = Leftover(name, args, named, connection.label if connection else None, scopes.current().name)
        # Twice, so that a request's own timeout, which says more, comes first.
        cleanups.register(scope, call, leftover, 2 * seconds, self.settings, as_now)


def _server_behind(connection: Connection) -> ServerHandle | None:
    """For a connection that was made with a handle's `url`, or with its `command` and `args`."""
    url, program = (getattr(connection.transport, name, None) for name in ("url", "program"))
    for server in handles.running():
        if url and server.url and _origin(url) == _origin(server.url):
            return server
        if program and (program.command, *program.args) == (server.command, *server.args):
            return server
    return None


def _origin(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    return "127.0.0.1" if parts.hostname == "localhost" else parts.hostname or "", parts.port


def _check_outlives(server: ServerHandle, scope: scopes.Scope) -> None:
    if not (entry := server.entry):
        return
    if not entry.pending:
        raise UsageError(f"Server '{server}' has been stopped, so no cleanup can run on it.")
    if scopes.stack.index(entry.scope) > scopes.stack.index(scope):
        raise UsageError(
            f"Server '{server}' stops when this test ends, before the suite's cleanups run. "
            "Start it in the suite's setup, or use Register Cleanup."
        )
