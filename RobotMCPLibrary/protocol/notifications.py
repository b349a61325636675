"""The names of a server's notifications, and the levels of its log messages."""

import difflib
import re

from ..errors import UsageError
from ..masking.secrets import quote

LOG_LEVELS = ("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")

_SHORT_NAMES = (
    "progress",
    "message",
    "cancelled",
    "tools/list_changed",
    "prompts/list_changed",
    "resources/list_changed",
    "resources/updated",
    "elicitation/complete",
    "tasks",
    "tasks/status",
)
_NAMES_FOR_MESSAGE = ("log", "logs", "logging", *LOG_LEVELS)
# No extension's name looks like a pattern or a list.
_ONE_NAME = re.compile(r"[\w.:$-]+(/[\w.:$-]+)*")


def full_name(typed: str) -> str:
    """Adds `notifications/`. A misspelt name is refused: nothing would come under it, which would pass for silence."""
    short = typed.removeprefix("notifications/")
    if short not in _SHORT_NAMES:
        is_near_miss = (
            difflib.get_close_matches(short, _SHORT_NAMES, cutoff=0.9) or short.partition("/")[0] in _NAMES_FOR_MESSAGE
        )
        if short == typed or is_near_miss or not _ONE_NAME.fullmatch(short):
            raise UsageError(
                f"There is no notification '{quote(typed)}': expected one of {', '.join(_SHORT_NAMES)}, "
                "or the full name of an extension's. For all of them, give no name."
            )
    return f"notifications/{short}"


def tells_of_change(method: str) -> bool:
    """Such a notification belongs to no request, so it comes on a stream of its own."""
    return method.endswith(("/list_changed", "/updated"))
