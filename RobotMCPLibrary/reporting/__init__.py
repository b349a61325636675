"""What the library adds to log.html and report.html, and the masking of everything that Robot writes."""

from typing import Any


def __getattr__(name: str) -> Any:
    # Users name these classes on Robot's command line. They are imported late, so that other runs don't pay for them.
    if name == "ToolCoverage":
        from .coverage import ToolCoverage

        return ToolCoverage
    if name == "Masking":
        from .masked_run import Masking

        return Masking
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
