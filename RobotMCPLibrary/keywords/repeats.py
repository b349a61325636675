"""Keywords that call a tool many times: until something holds, page by page, or all at once."""

from typing import Any

from robot.api import logger

from ..assertions import paging, polling, results
from ..assertions.time_limit import TimeLimit
from ..client import concurrent_calls, registry
from ..client.connection import Connection
from ..client.cursors import Cursors
from ..client.results import Result, SummaryResult, ToolResult
from ..masking.secrets import quote
from ..runtime import loop
from ..schema import conversion
from .assertions import OperatorName, required_assertion
from .base import Keywords, keyword
from .tools import accept, revealed

_SHOWN_SUMMARY_CHARACTERS = 5000


class RepeatKeywords(Keywords, tag="Tools"):
    @keyword("Call Tool Until")
    def call_tool_until(
        self,
        path: str,
        assertion_operator: OperatorName,
        assertion_expected: Any,
        name: str,
        /,
        *source: str,
        **arguments: Any,
    ) -> Result:
        """Calls a tool again and again until an assertion holds, and returns that result.

        `path` is a JSONPath as in `Get Result Value`, or the word `text` for the result's text. An error fails at
        once. The pause between calls grows from 50 ms to 1 s, and the whole wait has the MCP timeout. A cell
        `source:text` before the arguments is the `source=text` of `Get Result Value`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool Until    $.state    ==    delivered    track_order    id=7
        ```
        """
        connection = registry.begin_call()
        seconds = self.seconds(None, connection)
        assertion = required_assertion(assertion_operator, assertion_expected, TimeLimit(seconds))
        sent = revealed(arguments)
        where = results.source_in(source)

        def call() -> ToolResult:
            return loop.run(connection.tools.call(name, sent, seconds, convert=True)).unless_error()

        def check(result: Result, limit: TimeLimit) -> None:
            if path == "text":
                results.check_text(result, assertion.within(limit))
                polling.refuse_empty(result.text, assertion)
            else:
                value = results.value_at(result, path, assertion.within(limit), limit, where)
                polling.refuse_empty(value, assertion)

        return accept(connection, polling.until(call, check, seconds))

    @keyword("Collect Tool Pages")
    def collect_tool_pages(
        self,
        path: str,
        name: str,
        /,
        *source: str,
        next_path: str | None = None,
        cursor_argument: str = "cursor",
        **arguments: Any,
    ) -> list[Any]:
        """Calls a tool that pages its own results, and returns the items at `path` from all the pages.

        Each page's cursor is read at `next_path`, by default its `nextCursor` or `next_cursor`, and sent back as
        the argument `cursor_argument`. Paging ends when it is null, empty or absent, or when a flag beside it, such
        as `hasNextPage`, is false. A repeated cursor fails, and so does a last page with a sign of more, such as
        `hasMore`, `next_url` or a higher `total_pages`.
        The latest result then has the `items`, and the number of `pages`. `source:text` is as in `Call Tool Until`.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${names}=    Collect Tool Pages    $.products    list_products    limit=2
        Length Should Be    ${names}    3
        Get Result Value    $.pages    ==    2
        ```
        """
        connection = registry.begin_call()
        seconds = self.seconds(None, connection)
        sent = _converted(connection, name, arguments, seconds)
        cursors = Cursors(connection.subject, f"tools/call '{quote(name)}'")

        def fetch(cursor: Any) -> Result:
            position = {} if cursor is None else {cursor_argument: cursors.follow(cursor)}
            return loop.run(connection.call_tool(name, sent | position, seconds)).unless_error()

        pages = paging.collect(fetch, path, next_path, seconds, results.source_in(source))
        registry.set_result(connection, pages)
        return pages.items

    @keyword("Call Tool Concurrently")
    def call_tool_concurrently(
        self, name: str, /, *, calls: int = 100, concurrency: int = 10, max_errors: int = 0, **arguments: Any
    ) -> Result:
        """Makes `calls` calls, `concurrency` at a time, and logs a chart of their latency.

        It fails if more than `max_errors` of them are refused or time out. The result's data has `calls`, `errors`,
        `error_messages`, `seconds`, `calls_per_second`, `p50_ms`, `p90_ms`, `p95_ms`, `p99_ms` and `max_ms`.
        To send the tool an argument that has one of this keyword's names, write it as JSON: `calls:=5`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool Concurrently    add    a=2    b=3    calls=200    concurrency=20
        Get Result Value    $.p95_ms    <    10000
        ```
        """
        from ..reporting.charts import latency_chart

        connection = registry.begin_call()
        load = concurrent_calls.Load(calls, concurrency)
        seconds = self.seconds(None, connection)
        sent = _converted(connection, name, arguments, seconds)

        def show_progress(progress: str) -> None:
            logger.console(f"\n{quote(name)}: {progress}")

        loop.run(load.run(lambda: connection.call_tool(name, sent, seconds), show_progress))
        summary = load.summary()
        logger.info(latency_chart(load.latencies), html=True)
        logger.info(quote(summary, _SHOWN_SUMMARY_CHARACTERS))
        origin = f"{calls:,} calls of '{quote(name)}' on server '{connection.label}'"
        load.check_errors(max_errors, origin)
        if load.all_failed:
            loop.run(connection.tools.require_listed(name, seconds))
        return registry.set_result(connection, SummaryResult(summary, origin, has_whole_errors=load.has_whole_errors))


def _converted(connection: Connection, name: str, arguments: dict[str, Any], seconds: float) -> dict[str, Any]:
    """Converts the arguments once, for all the calls."""
    given = revealed(arguments)
    tool = loop.run(connection.tools.find(name, seconds)) or {}
    return conversion.convert(given, tool.get("inputSchema"))
