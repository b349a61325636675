"""Everything the library raises. Each message stands alone and starts with our words, never a server's.

UsageError            the suite asks for something that can't be done
Failure               a check failed
    Breach            the server broke the protocol, or a limit
    NoAnswer          the timeout passed
    Disconnected      the server exited, or can't be reached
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

    def add(self, detail: str) -> Self:
        """Continue the message on a new line."""
        if detail:
            self.args = (f"{self}\n{detail}",)
        return self


class Breach(Failure):
    pass


class NoAnswer(Failure):
    pass


class Disconnected(Failure):
    pass


class Refusal(Failure):
    """`reason` is what the server said, without our framing."""

    tool_is_listed = True

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


class HttpError(Refusal):
    """`error` is the JSON-RPC error in the body, if there was one."""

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
