"""Importing the library."""

from ..rows import Robot, Row

TEST = "Nothing\n    No Operation\n"

ROWS = [
    Row(
        "import",
        "A trivial run, with and without the library",
        Robot("with", TEST),
        Robot("without", f"*** Test Cases ***\n{TEST}"),
        at_most=1.3,
    )
]
