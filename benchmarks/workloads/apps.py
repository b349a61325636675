"""MCP Apps."""

from ..rows import Robot, Row
from ..suites import repeated, test

COUNT = 5
HEAD = """
*** Settings ***
Resource       ${ROOT}/resources/budget.resource
Suite Setup    Connect To The Budget Server

*** Test Cases ***
"""
OPEN = "Open Tool App    show_budget    year=2027"


def after_a_first_app(label: str, *steps: str) -> Robot:
    """The first app starts Chromium, and leaves it as the browser in which `New Page` opens."""
    return Robot(label, HEAD + test("First", OPEN) + test("Timed", *repeated(COUNT, *steps)), timed="Timed")


ROWS = [
    Row(
        "second-app",
        f"{COUNT} further apps, opened and closed",
        after_a_first_app("Open Tool App", OPEN),
        after_a_first_app("New Page and 0.5 s", "New Context", "New Page", "Sleep    0.5s", "Close Context"),
        at_most=1,
    )
]
