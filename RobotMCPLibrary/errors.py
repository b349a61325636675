"""Everything the library raises. Each message stands alone and starts with our words, never a server's.

UsageError            the suite asks for something that can't be done
Failure               a check failed
    Breach            the server broke the protocol
    OverLimit         the server may be right, but a limit of ours keeps us from going on
    NoAnswer          the timeout passed
    Disconnected      the server exited, or can't be reached
        Closed            we closed the connection
        GoneAtDiscovery   it happened at server/discover, which an older server may not survive
        TlsRefused        one side refused the other's TLS, so another try would fail too
    Refusal           the server said no, as it may
        HttpError
        RpcError
        ToolError
"""

from collections.abc import Mapping
from typing import Any, Self


class UsageError(RuntimeError):
    ROBOT_SUPPRESS_NAME = True


class Failure(AssertionError):
    ROBOT_SUPPRESS_NAME = True

    _has_stderr = False

    def add(self, detail: str) -> Self:
        """Continues the message on a new line."""
        if detail:
            self.args = (f"{self}\n{detail}",)
        return self

    def add_stderr(self, last_lines: str) -> Self:
        """Adds a server's last lines of stderr, unless the message has some already."""
        if last_lines and not self._has_stderr:
            self._has_stderr = True
            self.add(last_lines)
        return self

    def plain(self) -> "Failure":
        """Returns a failure with the same message, which no caller can take for one of the kinds below."""
        failure = Failure(str(self))
        failure._has_stderr = self._has_stderr
        return failure


class Breach(Failure):
    is_kept = False  # The end of the test will see whether the suite has swallowed it.


class OverLimit(Failure):
    pass


class NoAnswer(Failure):
    pass


class Disconnected(Failure):
    was_reached = False  # Over HTTP, the server had taken the connection, and then dropped it.


class Closed(Disconnected):
    pass


class GoneAtDiscovery(Disconnected):
    pass


class TlsRefused(Disconnected):
    pass


class Refusal(Failure):
    """`reason` is what the server said, without our framing."""

    tool_is_listed = True

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


class HttpError(Refusal):
    """`error` is the JSON-RPC error in the body, if there was one."""

    body = b""
    is_cut = False  # The body was over our limit, and this is its start.

    def __init__(
        self, message: str, reason: str, status: int, headers: Mapping[str, str], error: dict[str, Any] | None = None
    ) -> None:
        super().__init__(message, reason)
        self.status = status
        self.headers = headers
        self.error = error


class RpcError(Refusal):
    """`status` is the HTTP status that it came with, if that was an error too."""

    def __init__(self, message: str, error: dict[str, Any], status: int | None = None) -> None:
        super().__init__(message, error["message"])
        self.status = status
        self.error = error
        self.code: int = error["code"]


class ToolError(Refusal):
    pass
