"""The log and masking."""

from ..rows import Robot, Row, growth
from ..suites import repeated, test

CONNECT = "Connect To MCP Server    @{INSTANT}"


def calls(count: int, argument: str, *first: str) -> str:
    return test(
        "Calls",
        CONNECT,
        *first,
        *repeated(count, f"Call Tool    echo    {argument}", "Get Result Text    contains    ${EMPTY}${n}"),
    )


PLAIN = calls(2000, "text=call ${n}")
ONE_SECRET = calls(2000, "text=call ${n}", "Call Tool    echo    text=first    password=correct-horse")

ROWS = [
    growth(
        "secrets",
        "Calls that each bring a new secret, which the server echoes",
        lambda count: calls(count, "text=Zq8v-${n}-Lm3xTk9w    token=Zq8v-${n}-Lm3xTk9w"),
        1000,
    ),
    Row(
        "masking",
        "2,000 calls, with and without a secret",
        Robot("with", ONE_SECRET),
        Robot("without", PLAIN),
        at_most=1.3,
    ),
    Row(
        "logging",
        "2,000 calls, logged and not",
        Robot("INFO", PLAIN),
        Robot("WARN", PLAIN, arguments=["--loglevel", "WARN"]),
        at_most=1.4,
    ),
]
