"""Asks jsonschema-rs for verdicts, and returns them as plain JSON.

Nothing can interrupt jsonschema-rs once it runs, so work that may take long is done by running this file as a program.
It imports nothing of ours, so that it starts at once.
"""

import contextlib
import faulthandler
import json
import sys
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypedDict

import jsonschema_rs
from jsonschema_rs import ValidationError, ValidationErrorKind

# It stands for the value in a message, since only the caller knows how to quote one safely.
VALUE = "<the value>"

_MOST_MEMORY = 2 * 2**30
_DRAFTS = {
    "2020-12": jsonschema_rs.Draft202012Validator,
    "2019-09": jsonschema_rs.Draft201909Validator,
    "draft-07": jsonschema_rs.Draft7Validator,
    "draft-06": jsonschema_rs.Draft6Validator,
    "draft-04": jsonschema_rs.Draft4Validator,
}
# Validators disagree on these formats, so no value is held to them.
_DISPUTED_FORMATS = ("regex", "iri", "iri-reference", "idn-email", "idn-hostname", "duration")
# Hosts enforce these formats in the drafts that don't define them, too.
_LATER_FORMATS = ("uuid",)


class Finding(TypedDict):
    about: Literal["value", "format", "schema", "reference", "pattern", "limit"]
    path: list[str | int]
    message: str
    also: "Finding | None"  # This is a broken format, in a value that has another error too.
    types: list[str]  # The types that are allowed, if the value has another.


class Refused(Exception):
    """The schema can't be compiled."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class _Remark:
    """A keyword that asserts nothing."""

    def __init__(self, parent_schema: dict[str, Any], value: Any, schema_path: list[str | int]) -> None:
        pass

    def validate(self, instance: Any) -> None:
        pass


class Compiled:
    """A schema, read in the first of `drafts` in which it is valid. Raises Refused.

    With `linear`, patterns that need backtracking or much memory are refused.
    """

    def __init__(self, schema: Any, drafts: list[str], *, linear: bool) -> None:
        self._has_formats = "'format'" in repr(schema)
        refusals = []
        for draft in drafts:
            try:
                self._with_formats = _compile(schema, draft, linear, check_formats=True)
                self._without_formats = _compile(schema, draft, linear, check_formats=False)
            except ValidationError as error:
                refusals.append(_refusal(error))
            else:
                self.draft = draft
                return
        # A draft that gets as far as references and patterns is the one that the author meant.
        raise Refused(min(refusals, key=lambda refusal: refusal["about"] == "schema"))

    def fits(self, value: Any) -> bool:
        return self._with_formats.is_valid(value)

    def finding(self, value: Any) -> Finding | None:
        if self.fits(value):
            return None
        try:
            self._without_formats.validate(value)
        except ValidationError as error:
            finding = _explained(error, "value")
            finding["also"] = self._format_finding(value) if self._has_formats else None
            return finding
        try:
            self._with_formats.validate(value)
        except ValidationError as error:
            return _explained(error, "format")
        return _finding("limit", [], "the validator gave two different verdicts")

    def _format_finding(self, value: Any) -> Finding | None:
        """Finds an error that formats alone cause, in a value that has other errors too."""
        others = {(*error.instance_path, *error.schema_path) for error in self._without_formats.iter_errors(value)}
        for error in self._with_formats.iter_errors(value):
            if (*error.instance_path, *error.schema_path) not in others:
                return _explained(error, "format")
        return None


def _compile(schema: Any, draft: str, linear: bool, *, check_formats: bool) -> jsonschema_rs.Validator:
    formats: dict[str, Callable[..., bool]] = dict.fromkeys(_DISPUTED_FORMATS, lambda text: True)
    if draft.startswith("draft-"):
        for name in _LATER_FORMATS:
            formats[name] = jsonschema_rs.Draft202012Validator({"format": name}, validate_formats=True).is_valid
    patterns = jsonschema_rs.RegexOptions(size_limit=2**18) if linear else jsonschema_rs.FancyRegexOptions()
    return _DRAFTS[draft](
        schema,
        formats=formats,
        validate_formats=check_formats,
        pattern_options=patterns,
        keywords={"contentEncoding": _Remark, "contentMediaType": _Remark},
        mask=VALUE,
        offline=True,
    )


def _finding(about: Any, path: list[str | int], message: str) -> Finding:
    return {"about": about, "path": path, "message": message, "types": [], "also": None}


def _refusal(error: ValidationError) -> Finding:
    match error.kind:
        case ValidationErrorKind.Referencing():
            return _finding("reference", [], error.message)
        case ValidationErrorKind.Format("regex"):
            return _finding("pattern", error.instance_path, str(error.instance))
    return _explained(error, "schema")


def _explained(error: ValidationError, about: str) -> Finding:
    for cause in _causes(error):
        if isinstance(cause.kind, ValidationErrorKind.BacktrackLimitExceeded):
            return _finding("limit", cause.instance_path, "a pattern needs more backtracking than we allow")
    error = _most_telling(error)
    finding = _finding(about, error.instance_path, error.message)
    finding["types"] = _wanted_types(error)
    if isinstance(error.kind, ValidationErrorKind.Required):
        finding["message"] = f"'{error.kind.property}' is a required property"
    if isinstance(error.kind, ValidationErrorKind.Pattern) and not str(error.instance).isascii():
        classes = [name for name in (r"\w", r"\d", r"\b") if name in error.kind.pattern]
        if classes:
            finding["message"] += f" (in JSON Schema, {classes[0]} knows only ASCII)"
    return finding


def _options(error: ValidationError) -> list[list[ValidationError]]:
    """Returns the errors of each option of an `anyOf` or `oneOf` in which none fits."""
    if isinstance(error.kind, ValidationErrorKind.AnyOf | ValidationErrorKind.OneOfNotValid):
        return [errors for errors in error.kind.context if errors]
    return []


def _causes(error: ValidationError) -> Iterator[ValidationError]:
    waiting = [error]
    while waiting:
        cause = waiting.pop()
        yield cause
        waiting += [inner for errors in _options(cause) for inner in errors]
        if isinstance(cause.kind, ValidationErrorKind.PropertyNames):
            waiting.append(cause.kind.error)


def _most_telling(error: ValidationError) -> ValidationError:
    """Where only one option is of the value's type, its error says more than that no option fits."""
    while True:
        candidates = [errors for errors in _options(error) if not _types_at(error, errors)]
        if len(candidates) != 1:
            return error
        error = candidates[0][0]


def _types_at(parent: ValidationError, errors: list[ValidationError]) -> list[str]:
    for error in errors:
        if isinstance(error.kind, ValidationErrorKind.Type) and error.instance_path == parent.instance_path:
            return error.kind.types
    return []


def _wanted_types(error: ValidationError) -> list[str]:
    wanted = [_types_at(error, errors) for errors in _options(error) or [[error]]]
    if not all(wanted):
        return []
    return list(dict.fromkeys(name for names in wanted for name in names))


def _whole_if_possible(text: str) -> int | float:
    number = float(text)
    is_exact = number.is_integer() and abs(number) < 2**53
    return int(number) if is_exact else number


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):  # macOS may refuse, and a lower limit may be in force.
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))


def main() -> None:
    """Reads a schema and then values, one a line. Writes a finding or null for each, the schema first."""
    seconds, *drafts = sys.argv[1:]
    # This ends the process even if its parent is killed, and needs no lock that the validator holds.
    faulthandler.dump_traceback_later(float(seconds), exit=True)
    _limit_memory()
    try:
        compiled = Compiled(json.loads(sys.stdin.buffer.readline()), drafts, linear=False)
    except Refused as refused:
        print(json.dumps(refused.finding))
        return
    print("null", flush=True)
    for line in sys.stdin.buffer:
        # Draft 4 takes 12.0 for no integer, but a host in JavaScript can't tell it from 12.
        value = json.loads(line, parse_float=_whole_if_possible)
        print(json.dumps(compiled.finding(value)), flush=True)


if __name__ == "__main__":
    main()
