"""What validation can find. The type says whose fault it is, and the text is a clause for a failure message.

Problem
    Mismatch               the value breaks the schema
    FormatMismatch         the value breaks a well-known `format`, and nothing else
    InvalidSchema          the schema is at fault, whatever the value
        BrokenReference
    Undecided              a limit of ours leaves us with no verdict
        RemoteReference
        UnusablePattern
"""

from dataclasses import dataclass


class BeyondOurLimits(Exception):
    """We can't finish taking a schema apart. The text is a clause that names the limit."""


@dataclass(frozen=True)
class Problem:
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Mismatch(Problem):
    """The value breaks the schema. If it breaks a `format` as well, that is in `also`."""

    also: Problem | None = None


class FormatMismatch(Problem):
    """The value fits but for a `format`, which some validators enforce and others take as a remark."""


class InvalidSchema(Problem):
    """The schema is not valid JSON Schema. `path` is the place in it, as a JSONPath."""

    def __init__(self, reason: str, path: str = "$") -> None:
        super().__init__(f"the schema itself is invalid at {path}: {reason}")
        self.reason = reason
        self.path = path


class BrokenReference(InvalidSchema):
    """A `$ref` points at a part that the schema doesn't have."""


class Undecided(Problem):
    """We can't judge. That is no fault of the schema's author, and it is no pass."""


class RemoteReference(Undecided):
    """A `$ref` names another document, which we never fetch."""


class UnusablePattern(Undecided):
    """A pattern may well be a regular expression, but our engine finds it too large or can't read its syntax."""
