"""Decides whether a server's refusal is the one that a test expects."""

import contextlib
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from ..client.results import Result
from ..errors import Failure, HttpError, Refusal, RpcError, UsageError
from ..masking.secrets import quote
from ..values import json_text
from . import patterns
from .time_limit import TimeLimit

# Testers send these as bad values, and expect them as a server's own words too.
_COMPLAINTS = {
    "bad",
    "denied",
    "error",
    "expired",
    "forbidden",
    "invalid",
    "missing",
    "unauthorized",
    "unknown",
    "wrong",
}
_ECHO = re.compile(r"(?<=\[type=missing, input_value=\{).*(?=\}, input_type=)")
_ABOUT_HTTP = re.compile(r"(\w+: *)?HTTP ")


def check(
    pattern: str, tool: str, result: Result, error: Refusal | None, limit: TimeLimit, arguments: Iterable[object] = ()
) -> None:
    """A failed login or a misspelt tool is refused too, so each matches only a pattern that asks for it."""
    expected = f"Expected an error that matches '{quote(pattern)}'"
    if pattern in ("**", "STARTS:", "REGEXP:"):
        raise UsageError(f"The pattern '{pattern}' seems to have an empty variable in it. For any error, write *.")
    if error is None:
        raise Failure(f"{expected}, but {result.origin} succeeded: {result!r}")

    spellings = [error.reason, error.reason.removeprefix(f"Error executing tool {tool}: ")]
    if isinstance(error, RpcError):
        spellings += [f"{error.code}: {error.reason}", f"JSON-RPC error {error.code}: {error.reason}"]
    status = error.status if isinstance(error, HttpError | RpcError) else None
    if status and _ABOUT_HTTP.match(pattern):
        spellings.append(f"HTTP {status} {error.reason}")
    elif isinstance(error, HttpError):
        raise Failure(f"{expected}, but an HTTP error matches only a pattern like 'HTTP {status}*'.\n{error}")
    if not error.tool_is_listed:
        if not _names(pattern, tool):
            raise Failure(
                f"{expected}, but the error for an unlisted tool matches only a pattern that names it.\n{error}"
            )
        spellings.append(str(error))

    if _fits_only_words_of_sdk(pattern, tool, error.reason, limit):
        raise Failure(f"{expected}, but it fits only the SDK's prefix, or its echo of the arguments.\n{error}")
    echoed = _argument_that_explains(pattern, error.reason, arguments, limit)
    if echoed:
        raise Failure(
            f"{expected}, but it fits only inside '{quote(echoed)}', which we sent. Add the error's own words.\n{error}"
        )
    if not any(patterns.fits(pattern, spelling, limit) for spelling in spellings):
        failure = Failure(f"{expected}, but got another.\n{error}")
        wider = _for_a_part(pattern)
        if any(patterns.fits(wider, spelling, limit) for spelling in spellings):
            failure.add(f"A pattern must match the whole text. For a part of it, write {quote(wider)}")
        elif patterns.fits(wider, json_text.encode(result.raw), limit):
            failure.add("Only its message is matched. Assert on the rest afterwards, with Get Result Value.")
        raise failure


def _fits_only_words_of_sdk(pattern: str, tool: str, reason: str, limit: TimeLimit) -> bool:
    """The Python SDK names the tool before each error, and repeats all the arguments if one is missing."""
    # For an exception that it hides, it says nothing more.
    hidden = f"Error executing tool {tool}"
    prefix = hidden if reason == hidden else f"{hidden}: "
    own_words = reason if "input_value" in pattern else _ECHO.sub("", reason)
    if "executing" not in pattern and patterns.fits(pattern, prefix, limit):
        own_words = own_words.removeprefix(prefix).replace(f" for {tool}Arguments", "")
    return patterns.fits(pattern, reason, limit) and not patterns.fits(pattern, own_words, limit)


def _argument_that_explains(pattern: str, reason: str, arguments: Iterable[object], limit: TimeLimit) -> str | None:
    """`*denied*` fits any error that names the file denied.txt. A pattern with the whole argument asks for its echo."""
    if not patterns.fits(pattern, reason, limit):
        return None
    for echo in _echoes(arguments, reason):
        if not patterns.fits(pattern, echo, limit):
            continue
        if echo not in pattern:
            own_words = reason.replace(echo, "")
        elif echo.lower() in _COMPLAINTS:
            own_words = reason.replace(echo, "", 1)
        else:
            continue
        if not patterns.fits(pattern, own_words, limit):
            return echo
    return None


def _echoes(arguments: Iterable[object], reason: str) -> Iterator[str]:
    """Yields each argument as the error repeats it. A server may have changed its case, or resolved it as a path."""
    for argument in _texts_in(arguments):
        resolved = posixpath.normpath(argument.replace("\\", "/")).lstrip("./~")
        for form in filter(None, dict.fromkeys([argument, resolved, posixpath.basename(resolved)])):
            yield from re.findall(re.escape(form), reason, re.IGNORECASE)[:1]


def _texts_in(values: Iterable[object]) -> Iterator[str]:
    """Yields the texts at any depth, also those inside a value that was typed as JSON."""
    for value in values:
        if isinstance(value, Mapping):
            yield from _texts_in(value.values())
        elif isinstance(value, list | tuple):
            yield from _texts_in(value)
        elif isinstance(value, str):
            yield value
            if value.startswith(('"', "[", "{")):
                with contextlib.suppress(ValueError):
                    yield from _texts_in([json_text.parse_typed(value)])


def _for_a_part(pattern: str) -> str:
    prefix, _, rest = pattern.partition(":")
    if prefix != "REGEXP":
        return f"*{pattern.strip('*')}*"
    # Flags, such as (?i), must stay in front.
    flags = re.match(r"\s*(\(\?[a-zA-Z]+\))*", rest)
    split = flags.end() if flags else 0
    return f"REGEXP:{rest[:split].strip()}(?s:.*)(?:{rest[split:]})(?s:.*)"


def _names(pattern: str, tool: str) -> bool:
    """Tells whether the tool's name is in the pattern, with no letter or digit next to it."""
    return re.search(rf"(?<![^\W_]){re.escape(tool)}(?![^\W_])", pattern) is not None
