"""The transcript, masking of secrets, and HTML for log.html."""

from typing import Any


def __getattr__(name: str) -> Any:
    # Late, because the client uses this package without Robot.
    if name == "ToolCoverage":
        from .coverage import ToolCoverage

        return ToolCoverage
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
