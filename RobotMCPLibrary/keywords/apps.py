"""Keywords for MCP Apps. Each imports the host itself, so that a suite with no app never loads it."""

from typing import Any

from ..assertions import matching
from ..assertions.operators import introduced_by
from ..assertions.time_limit import TimeLimit
from ..client import registry
from ..client.results import Result
from ..errors import Failure, UsageError
from ..masking.secrets import quote
from ..runtime import loop
from .argument_types import Duration, JsonObject
from .assertions import NOTHING, OperatorName, assertion_of
from .base import Keywords, json_object, keyword
from .dotted import dotted
from .tools import revealed


class AppKeywords(Keywords, tag="Apps"):
    @keyword("Open Tool App")
    def open_tool_app(self, name: str, /, **arguments: Any) -> Result:
        """Calls a tool as `Call Tool` does, and shows its UI in a browser, as a host of MCP Apps would.

        It returns the tool's result once the app has initialized and has that result. Until the test ends, Browser's
        selectors look inside the app. A blocked request, an uncaught error, a malformed message or a call to a tool
        that isn't visible to apps fails the next of these keywords, or else the test at its end.

        ```robotframework
        *** Settings ***
        Library     Browser
        Library     RobotMCPLibrary

        *** Test Cases ***
        The Counter Counts
            Connect To MCP Server    python    counter_app.py    capabilities=apps
            Open Tool App    show_counter    start=41
            Click    text=Add one
            Get Text    id=count    ==    42
        ```
        """
        from ..browser.apps import window
        from ..client.apps import bridge, tool_app

        connection = registry.begin_call()
        seconds = self.seconds(None, connection)
        plain = revealed(arguments)
        hidden = [key.removesuffix(":") for key in arguments if plain[key] != arguments[key]]
        app = loop.run(tool_app.load(connection, name, plain, hidden, seconds))
        window.Window(bridge.Bridge(connection, app, window.context(), seconds), seconds).open(self.settings)
        return registry.set_result(connection, app.result)

    @keyword("Set App Context")
    def set_app_context(
        self,
        *,
        theme: str | None = None,
        display_mode: str | None = None,
        locale: str | None = None,
        width: int | None = None,
        height: int | None = None,
    ) -> None:
        """Sets how the open app, and any that opens later, is shown, until this test or suite ends.

        `theme` is `light` or `dark`, `display_mode` is `inline`, `fullscreen` or `pip`, and `locale` is a tag such
        as `de-CH`. `width` and `height` are pixels. What isn't given stays as it is. A display mode that the app
        doesn't declare fails.

        ```robotframework
        Connect To MCP Server    python    counter_app.py    capabilities=apps
        Set App Context    theme=dark    width=360
        Open Tool App    show_counter
        Get Attribute    body    class    ==    dark
        ```
        """
        from ..browser.apps import window

        given = {"theme": theme, "display_mode": display_mode, "locale": locale, "width": width, "height": height}
        changes = {name: value for name, value in given.items() if value is not None}
        if not changes:
            raise UsageError(f"Give at least one of {', '.join(given)}.")
        window.set_context(changes)

    @keyword("Get App Requests")
    def get_app_requests(
        self,
        method: str | None = None,
        assertion_operator: OperatorName | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
    ) -> list[dict[str, Any]]:
        """Returns what the app has sent to its host in this test, all or of one `method`, and can assert on it.

        Each has `method` and `params`, and a request that has been answered also `result` or `error`. Notifications
        are included, and so is what a wait has consumed. Calls that are under way are awaited first. To assert on all
        methods, give `${None}`.

        ```robotframework
        Connect To MCP Server    python    counter_app.py    capabilities=apps
        Open Tool App    show_counter
        Get App Requests    tools/call    ==    []
        ```
        """
        from ..browser.apps import window

        app = window.current()
        assertion = assertion_of(assertion_operator, assertion_expected, TimeLimit(self.seconds()))
        found = [dotted(one) for one in app.requests(method or None)]
        problem = assertion.problem(found) if assertion else None
        if problem:
            with introduced_by(message):
                raise Failure(f"The requests of the {app.bridge.label} {problem}")
        return list(found)

    @keyword("Wait For App Request")
    def wait_for_app_request(
        self, method: str, timeout: Duration | None = None, *, params: JsonObject | None = None
    ) -> dict[str, Any]:
        """Waits until the app has sent a request and got its answer, and returns it as `Get App Requests` does.

        `params` is a subset that it must have, as in `Result Should Match`. The wait sees what came earlier in this
        test, and consumes what it matches. It also waits for notifications, such as `notifications/message`.

        ```robotframework
        *** Settings ***
        Library     Browser
        Library     RobotMCPLibrary

        *** Test Cases ***
        The Button Calls The Tool
            Connect To MCP Server    python    counter_app.py    capabilities=apps
            Open Tool App    show_counter    start=1
            Click    text=Add one
            ${call}=    Wait For App Request    tools/call    params={"name": "add_one"}
            Should Be Equal    ${call.result.content[0].text}    2
        ```
        """
        from ..browser.apps import window

        subset = json_object(params, "params")

        def wanted(message: dict[str, Any]) -> bool:
            return not any(matching.differences(message["params"], subset))

        what = f"send {quote(method)}" + (f" with {quote(subset)}" if subset else "")
        return dotted(window.current().wait_for(method, wanted, what, self.seconds(timeout, registry.peek())))
