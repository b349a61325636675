"""Holds values to a JSON Schema, within a time limit and without fetching anything.

Work that is known to be short is done in place. All other work is done in a process of its own, which can be ended.
`revision` is the revision of MCP in use. None stands for the newest.
"""

import asyncio
import json
import subprocess
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ..masking.secrets import quote
from ..values import json_text
from ..values.json_values import as_dict
from . import drafts, engine, parts, patterns, references, respelling
from .effort import Effort
from .problems import (
    BrokenReference,
    FormatMismatch,
    InvalidSchema,
    Mismatch,
    Problem,
    RemoteReference,
    Undecided,
    UnusablePattern,
)

MOST_SECONDS = 10.0

# Earlier revisions name no draft, so there a schema without `$schema` may be of any.
_FIRST_REVISION_WITH_A_DRAFT = "2025-11-25"
# These are the most steps that are taken in place. Saying what is wrong costs far more a step than a verdict does.
_STEPS_FOR_A_VERDICT = 30_000_000
_STEPS_FOR_A_REASON = 200_000

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


class _TakesLong(Exception):
    """The work can't be shown to be short."""


def problem(value: Any, schema: Any, revision: str | None = None, seconds: float | None = None) -> Problem | None:
    """Returns why `value` doesn't fit `schema`, or can't be held against it."""
    return problems([value], schema, revision, seconds)[0]


def problems(
    values: Sequence[Any], schema: Any, revision: str | None = None, seconds: float | None = None
) -> list[Problem | None]:
    """Returns the problem of each value. They share the time limit, and one process if any is needed."""
    reading = _read(schema, revision)
    if isinstance(reading, Problem):
        return [reading] * len(values)
    try:
        return [reading.judge_in_place(value) for value in values]
    except _TakesLong:
        return reading.judge_apart(values, seconds)[1:]


async def judge(value: Any, schema: Any, revision: str | None = None, seconds: float | None = None) -> Problem | None:
    """Does what `problem` does, and lets the event loop run while another process works."""
    reading = _read(schema, revision)
    if isinstance(reading, Problem):
        return reading
    try:
        return reading.judge_in_place(value)
    except _TakesLong:
        found = await asyncio.to_thread(reading.judge_apart, [value], seconds)
        return found[1]


def schema_problem(schema: Any, revision: str | None = None, seconds: float | None = None) -> Problem | None:
    """Returns why no value can be held against `schema`."""
    reading = _read(schema, revision)
    if isinstance(reading, Problem):
        return reading
    return None if reading.compiled else reading.judge_apart([], seconds)[0]


def _read(schema: Any, revision: str | None) -> "_Reading | Problem":
    text = _as_text(schema, "the schema", InvalidSchema)
    if isinstance(text, Problem):
        return text
    return _read_text(text, revision is not None and revision < _FIRST_REVISION_WITH_A_DRAFT)


@lru_cache(maxsize=1024)
def _read_text(text: bytes, any_draft: bool) -> "_Reading | Problem":
    try:
        schema = json_text.parse(text.decode())
    except ValueError:
        return _too_deep("the schema")
    if not isinstance(schema, dict | bool):
        return InvalidSchema(f"it is {json_text.type_of(schema)}, and not an object")
    draft = drafts.declared(schema)
    if draft is None:
        return Undecided(f"the schema is in the dialect '{quote(as_dict(schema)['$schema'])}', which we can't read")
    candidates = [draft]
    if any_draft and "$schema" not in as_dict(schema):
        candidates += ["draft-07", "draft-04"]
    return _flaw(references.localized(schema)) or _Reading(schema, text, candidates)


def _flaw(root: Any) -> Problem | None:
    """Finds the faults that jsonschema-rs lets through, or can't tell from its own limits."""
    for place, schema in references.reachable(root):
        for pattern in parts.patterns(schema):
            reason = patterns.syntax_error(pattern)
            if reason:
                where = quote(json_text.path_of(place))
                said = f"'{quote(pattern, 200)}' is no regular expression, as {reason}"
                return InvalidSchema(said, where)
    if references.is_endless(root):
        return InvalidSchema("it refers to itself without end")
    return None


class _Reading:
    """A schema that is ready for use. `compiled` is None unless it is valid, and safe to use in this process."""

    def __init__(self, schema: Any, text: bytes, drafts: list[str]) -> None:
        self._schema = schema
        self._respelt = respelling.for_the_engine(schema)
        self._text = _encode(self._respelt).encode()
        self._drafts = drafts
        self._effort = Effort(schema, text.decode())
        self.compiled = self._compile() if self._effort.is_bounded else None

    def _compile(self) -> engine.Compiled | None:
        try:
            compiled = engine.Compiled(self._respelt, self._drafts, linear=True)
        except (engine.Refused, ValueError):
            return None
        # Draft 4 has references of its own kind, which the estimate doesn't follow.
        return None if compiled.draft == "draft-04" else compiled

    def judge_in_place(self, value: Any) -> Problem | None:
        """Raises _TakesLong."""
        if self.compiled is None:
            raise _TakesLong
        text = _as_text(value, "the value", Mismatch)
        if isinstance(text, Problem):
            return text
        steps = self._effort.steps(value, len(text))
        try:
            if steps <= _STEPS_FOR_A_REASON:
                return self._problem(self.compiled.finding(value), value)
            if steps <= _STEPS_FOR_A_VERDICT and self.compiled.fits(value):
                return None
        except ValueError:
            pass  # The value is too deep, or holds a Python type that only becomes JSON once it is written.
        raise _TakesLong

    def judge_apart(self, values: Sequence[Any], seconds: float | None) -> list[Problem | None]:
        """Returns the problem of the schema, and then that of each value."""
        texts = [_as_text(value, "the value", Mismatch) for value in values]
        lines = [self._text, *(text if isinstance(text, bytes) else b"null" for text in texts)]
        findings, unfinished = _run_engine(lines, self._drafts, seconds)
        of_schema = self._problem(findings[0], self._schema) if findings else unfinished
        found = [of_schema]
        for number, (value, text) in enumerate(zip(values, texts, strict=True), 1):
            if of_schema:
                found.append(of_schema)
            elif isinstance(text, Problem):
                found.append(text)
            else:
                found.append(self._problem(findings[number], value) if number < len(findings) else unfinished)
        return found

    def _problem(self, finding: engine.Finding | None, judged: Any) -> Problem | None:
        if finding is None:
            return None
        where = quote(json_text.path_of(finding["path"]))
        match finding["about"]:
            case "value":
                said = _describe(finding, judged) + self._hint(finding, judged)
                return Mismatch(said, self._problem(finding["also"], judged))
            case "format":
                return FormatMismatch(_describe(finding, judged))
            case "schema":
                return InvalidSchema(_reason(finding, judged), where)
            case "pattern":
                return UnusablePattern(f"the schema has a pattern that we can't run: {quote(finding['message'])}")
            case "reference":
                return self._reference_problem(finding["message"])
        return Undecided(f"at {where}, {finding['message']}")

    def _hint(self, finding: engine.Finding, judged: Any) -> str:
        is_unwanted_null = finding["types"] and _part_at(finding, judged) is None
        if is_unwanted_null and b'"nullable":true' in self._text:
            return ' (JSON Schema has no "nullable": add "null" to the type)'
        return ""

    def _reference_problem(self, message: str) -> Problem:
        for place, reference in references.unresolved(references.localized(self._schema)):
            said = f"refers to '{quote(reference)}', which it doesn't hold"
            if str(reference).startswith("#"):
                return BrokenReference(f"it {said}", quote(json_text.path_of(place)))
            return RemoteReference(f"the schema {said} and we never fetch")
        return Undecided(f"we can't follow the references of the schema: {quote(message)}")


def _run_engine(lines: list[bytes], drafts: list[str], seconds: float | None) -> tuple[list[Any], Undecided]:
    """Returns the findings that came in time, and what to say of the rest."""
    limit = MOST_SECONDS if seconds is None else min(max(seconds, 0), MOST_SECONDS)
    command = [sys.executable, "-P", engine.__file__, str(limit + 1), *drafts]
    try:
        ended = subprocess.run(command, input=b"\n".join(lines), capture_output=True, timeout=limit)
        output = ended.stdout
        reason = f"our validator ran out of memory or depth, and ended with code {ended.returncode}"
    except subprocess.TimeoutExpired as expired:
        output = expired.stdout or b""
        reason = f"our validator did not finish within {limit:.2g} s"
    except OSError as error:
        output = b""
        reason = f"our validator could not be started ({error.strerror})"
    whole_lines = output.split(b"\n")[:-1]
    return [json.loads(line) for line in whole_lines], Undecided(reason)


def _as_text(value: Any, noun: str, fault: type[Problem]) -> bytes | Problem:
    try:
        return _encode(value).encode()
    except UnicodeEncodeError as error:
        half = ord(error.object[error.start])
        return fault(f"{noun} holds half a surrogate pair (U+{half:04X}), which is not Unicode text")
    except RecursionError:
        return _too_deep(noun)
    except ValueError:
        return Undecided(f"{noun} holds a number beyond the range that we can judge")
    except TypeError as error:
        return fault(f"{noun} is not JSON: {quote(str(error))}")


def _too_deep(noun: str) -> Undecided:
    return Undecided(f"{noun} is nested deeper than our limit of {json_text.MAX_DEPTH} levels")


def _describe(finding: engine.Finding, judged: Any) -> str:
    path, reason = quote(json_text.path_of(finding["path"])), _reason(finding, judged, subject="")
    return f"{path}{reason}" if finding["types"] else f"at {path}, {reason}"


def _part_at(finding: engine.Finding, judged: Any) -> Any:
    part = judged
    for step in finding["path"]:
        if isinstance(part, dict):
            part = part.get(str(step))
        elif isinstance(part, list):
            part = part[int(step)]
    return part


def _reason(finding: engine.Finding, judged: Any, subject: str = "it") -> str:
    part = _part_at(finding, judged)
    shown = f'"{quote(part, 200)}"' if isinstance(part, str) else quote(part, 200)
    if finding["types"]:
        actual = "null" if part is None else f"{json_text.type_of(part)} {shown}"
        return f"{subject} should be {' or '.join(finding['types'])}, but is {actual}"
    return quote(finding["message"]).replace(engine.VALUE, shown, 1)
