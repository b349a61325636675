"""Calling a tool many times: until something holds, page by page, or all at once."""

import asyncio
import re
import time
from collections.abc import Iterator
from typing import Any

from robot.api import logger

from ..assertions import matching
from ..client import concurrent_calls, registry
from ..client.cursors import Cursors
from ..client.results import Result
from ..errors import Failure, NoAnswer, UsageError
from ..masking.secrets import quote
from ..runtime import loop
from ..schema import conversion
from ..values import json_text
from .assertions import AssertionOperator, check_usage
from .base import Keywords, keyword
from .results import data_of, verify_text, verify_value
from .tools import accept, revealed

_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 1.0
_PROGRESS_SECONDS = 5
_CURSOR_KEYS = ("nextCursor", "next_cursor")
_SIGN_OF_MORE = re.compile(r"next(page)?(cursor|token|offset)?|continuation(token)?|cursor|hasmore|hasnextpage")


class RepeatKeywords(Keywords, tag="Tools"):
    @keyword("Call Tool Until")
    def call_tool_until(
        self, path: str, assertion_operator: AssertionOperator, assertion_expected: Any, name: str, /, **arguments: Any
    ) -> Result:
        """Calls a tool again and again until an assertion holds, and returns that result.

        `path` is a JSONPath as in `Get Result Value`, or the word `text` for the result's text. An error fails at
        once. The pause between calls grows from 50 ms to 1 s, and the whole wait has the MCP timeout.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool Until    $.state    ==    delivered    track_order    id=7
        ```
        """
        check_usage(assertion_operator, assertion_expected)
        connection = registry.begin_call()
        seconds, sent = self.seconds(None, connection), revealed(arguments)
        ends, pause, calls = time.monotonic() + seconds, _FIRST_PAUSE_SECONDS, 0
        while True:
            result = loop.run(connection.tools.call(name, sent, seconds, convert=True))
            calls += 1
            if result.error:
                raise result.error
            try:
                if path == "text":
                    verify_text(result, assertion_operator, assertion_expected, None)
                else:
                    verify_value(result, path, assertion_operator, assertion_expected, None)
            except Failure as failure:
                if (left := ends - time.monotonic()) <= 0:
                    raise NoAnswer(f"It still doesn't hold after {calls} calls in {seconds:g} s.\n{failure}") from None
                loop.run(asyncio.sleep(min(pause, left)))
                pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            else:
                return accept(connection, result)

    @keyword("Collect Tool Pages")
    def collect_tool_pages(
        self,
        path: str,
        name: str,
        /,
        *,
        next_path: str | None = None,
        cursor_argument: str = "cursor",
        **arguments: Any,
    ) -> list[Any]:
        """Calls a tool that pages its own results, and returns the items at `path` from all the pages.

        Each page's cursor is read at `next_path`, by default its `nextCursor` or `next_cursor`, and sent back as
        the argument `cursor_argument`. Paging ends when it is null, empty or absent. A repeated cursor fails, and
        so does a first page that has none there, but a field such as `next` or `hasMore` elsewhere.
        The latest result then has the `items`, and the number of `pages`.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${names}=    Collect Tool Pages    $.products    list_products    limit=2
        Length Should Be    ${names}    3
        Get Result Value    $.pages    ==    2
        ```
        """
        connection = registry.begin_call()
        seconds, sent = self.seconds(None, connection), revealed(arguments)
        tool = loop.run(connection.tools.find(name, seconds)) or {}
        sent = conversion.convert(sent, tool.get("inputSchema"))
        cursors = Cursors(connection.subject, f"tools/call '{quote(name)}'")
        items: list[Any] = []
        pages = 0
        while True:
            page = loop.run(connection.call_tool(name, sent, seconds))
            if page.error:
                raise page.error
            pages += 1
            found, singular = matching.select(data := data_of(page), path)
            if singular and not (found and isinstance(found[0], list)):
                raise Failure(f"There is no list at {quote(path)} on page {pages} of {page.origin}: {quote(data)}")
            items += found[0] if singular else found
            cursor = _cursor_of(data, next_path)
            if cursor is None:
                if pages == 1 and (sign := _sign_of_more(data, next_path)):
                    raise Failure(
                        f"The first page of {page.origin} has no cursor at {quote(next_path or '$.nextCursor')}, but "
                        f"{quote(sign)} suggests that there are more. Give the cursor's path as next_path=."
                    )
                break
            sent = {**sent, cursor_argument: cursors.follow(cursor)}
        if not items and not singular:
            raise Failure(f"The path {quote(path)} matches nothing in the result of {page.origin}: {quote(data)}")
        registry.set_result(connection, Result({"items": items, "pages": pages}, f"the pages of {page.origin}"))
        return items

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

        most_calls, most_at_once = concurrent_calls.MAX_CALLS, concurrent_calls.MAX_CONCURRENCY
        if not (0 < calls <= most_calls and 0 < concurrency <= most_at_once):
            raise UsageError(f"calls must be 1 to {most_calls:,}, and concurrency 1 to {most_at_once:,}.")
        connection = registry.begin_call()
        seconds = self.seconds(None, connection)
        tool = loop.run(connection.tools.find(name, seconds)) or {}
        sent = conversion.convert(revealed(arguments), tool.get("inputSchema"))
        run = concurrent_calls.Load()

        async def run_showing_progress() -> None:
            running = asyncio.create_task(
                run.run(lambda: connection.call_tool(name, sent, seconds), calls, concurrency)
            )
            try:
                while not (await asyncio.wait([running], timeout=_PROGRESS_SECONDS))[0]:
                    logger.console(
                        f"\n{quote(name)}: {len(run.latencies):,} of {calls:,} calls, {run.errors.total():,} errors"
                    )
            finally:
                running.cancel()
            running.result()

        loop.run(run_showing_progress())
        summary = run.summary()
        logger.info(latency_chart(run.latencies), html=True)
        logger.info(quote(summary, 5000))
        origin = f"{calls:,} calls of '{quote(name)}' on server '{connection.label}'"
        if summary["errors"] > max_errors:
            kinds = [f"{count:,} times: {text}" for text, count in summary["error_messages"].items()]
            raise Failure(
                "\n  ".join([f"{summary['errors']:,} of {origin} failed, and max_errors is {max_errors}:", *kinds])
            )
        return registry.set_result(connection, Result(summary, origin))


def _at_cursor_path(page: Any, path: str | None) -> list[Any]:
    if path is not None:
        return matching.select(page, path)[0]
    return [page[key] for key in _CURSOR_KEYS if isinstance(page, dict) and key in page]


def _cursor_of(page: Any, path: str | None) -> Any:
    return next((cursor for cursor in _at_cursor_path(page, path) if cursor is not None and cursor != ""), None)


def _sign_of_more(page: Any, path: str | None) -> str | None:
    """A path that finds nothing may be the last page's, or wrong. This tells them apart where it can."""

    def signs(value: Any, keys: tuple[str, ...]) -> Iterator[str]:
        for key, item in value.items() if isinstance(value, dict) else ():
            if item and _SIGN_OF_MORE.fullmatch(key.lower().replace("_", "")):
                yield json_text.path_of([*keys, key])
            yield from signs(item, (*keys, key))

    return None if _at_cursor_path(page, path) else next(signs(page, ()), None)
