"""Keywords for tool calls that run while the test goes on."""

from typing import Any

from ..client import registry
from ..client.background_call import BackgroundCall
from ..client.results import Result
from ..errors import UsageError
from ..runtime import loop, scopes
from .argument_types import Duration
from .base import Keywords, keyword
from .dotted import dotted
from .tools import accept, revealed

_started = scopes.ScopedValue[list[BackgroundCall]]()


class BackgroundKeywords(Keywords, tag="Tools"):
    @keyword("Start Tool Call")
    def start_tool_call(self, name: str, /, **arguments: Any) -> BackgroundCall:
        """Sends a call as `Call Tool` does, and returns it without waiting for the answer.

        A call that is still running when this test or suite ends is cancelled. One that has failed unseen fails it.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${call}=    Start Tool Call    restock    crates=3
        Wait For Notification    progress
        Wait For Tool Call    ${call}
        Get Result Text    ==    Restocked 3 crates
        ```
        """
        connection = registry.begin_call()
        call = BackgroundCall(connection, name)
        scopes.current().defer(str(call), lambda: loop.run(call.abandon()))
        loop.run(call.start(revealed(arguments), self.seconds(None, connection)))
        _started.set([*_unseen_calls(), call])
        return call

    @keyword("Wait For Tool Call")
    def wait_for_tool_call(self, call: BackgroundCall | None = None, timeout: Duration | None = None) -> Result:
        """Waits for a started call, by default the newest, and treats its result as `Call Tool` does.

        At the timeout the call is cancelled.

        ```robotframework
        Connect To MCP Server    python    server.py
        Start Tool Call    restock    crates=1
        Wait For Tool Call    timeout=10s
        ```
        """
        call = _chosen(call)
        registry.clear_result(call.connection)
        result = loop.run(call.result(self.seconds(timeout, call.connection)))
        return accept(call.connection, result)

    @keyword("Cancel Tool Call")
    def cancel_tool_call(self, call: BackgroundCall | None = None) -> None:
        """Tells the server to stop a started call, by default the newest. Fails if it has already been answered.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${call}=    Start Tool Call    restock    crates=1000
        Cancel Tool Call    ${call}
        ```
        """
        loop.run(_chosen(call).cancel())

    @keyword("Get Task")
    def get_task(self, call: BackgroundCall | None = None) -> dict[str, Any]:
        """Returns the present state of the task that the server made of a started call: `taskId`, `status` and so on.

        The other keywords follow tasks by themselves: `Call Tool` and `Wait For Tool Call` give the final result,
        and `Cancel Tool Call` cancels the task. Connect with `capabilities=tasks` to let the server use them.

        ```robotframework
        Connect To MCP Server    python    task_server.py    capabilities=tasks
        ${call}=    Start Tool Call    long_job
        ${task}=    Get Task    ${call}
        Should Be Equal    ${task.status}    working
        ```
        """
        call = _chosen(call)
        if call.connection.revision < "2025-11-25":
            raise UsageError(f"Get Task needs tasks, which MCP {call.connection.revision} lacks.")
        return dotted(loop.run(call.task_state(self.seconds(None, call.connection))))


def _unseen_calls() -> list[BackgroundCall]:
    return [call for call in _started.here() or () if not call.seen]


def _chosen(call: BackgroundCall | None) -> BackgroundCall:
    if call is None:
        unseen = _unseen_calls()
        if not unseen:
            raise UsageError(f"No call that this {scopes.current().kind} started is left. Use Start Tool Call first.")
        return unseen[-1]
    if not isinstance(call, BackgroundCall):
        raise UsageError("Argument call takes what Start Tool Call returned.")
    return call
