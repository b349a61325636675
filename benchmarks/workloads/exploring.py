"""`rfmcp call` and `rfmcp tools`."""

from ..rows import Python, Row
from .checks import one_call


def rfmcp(label: str, words: str) -> Python:
    return Python(label, f"from RobotMCPLibrary.cli import main\nraise SystemExit(main({words}))")


ROWS = [
    Row(
        "call-command",
        "`rfmcp call` against a one-call suite, on a server that costs nothing",
        rfmcp("call", "['call', 'echo', 'text=hello', '--', *INSTANT]"),
        one_call("@{INSTANT}", "echo    text=hello"),
        at_most=1,
    ),
    Row(
        "tools-command",
        "`rfmcp tools` on 1,000 tools and on 100",
        *(rfmcp(f"{count:,}", f"['tools', '--', *INSTANT, '--tools', '{count}']") for count in (1000, 100)),
        at_most=10,
    ),
]
