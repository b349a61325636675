"""Keywords that remove what a test made, however the test ends."""

from functools import partial
from typing import Any

from ..lifetime import cells, cleanups, robot_internals, teardown
from ..runtime import scopes
from .base import Keywords, keyword

robot_internals.leave_cells_unread("Register Cleanup")
robot_internals.leave_cells_unread("Register Suite Cleanup")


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
        self._register(teardown.running_suite(), keyword, args, named)

    def _register(self, scope: scopes.Scope, name: str, args: tuple[Any, ...], named: dict[str, Any]) -> None:
        values, named_values = cells.read(args, named)
        cleanups.register(scope, name, values, named_values, self.settings, partial(self.seconds, None))
