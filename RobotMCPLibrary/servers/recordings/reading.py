"""Reads a recording, also as an editor, git or a killed process has left it."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import UsageError
from ...values.json_values import Json
from . import layout
from .entries import Recorded, Recording

MAX_MIB = 512

_START_BYTES = 1024
_HEADER = re.compile(rf'\s*\{{\s*"{layout.MARK}"\s*:\s*([1-9]\d{{0,8}})\s*[,}}]')
_SPACE = re.compile(r"[ \t\r\n]*")
# A file may end within a number, a word such as `true`, or an escape.
_LAST_SCRAP = re.compile(r"[\w.+\\-]{0,12}")

_decoder = json.JSONDecoder()


def read(path: Path) -> Recording:
    """Drops a last entry that was cut short. Raises UsageError for any other damage."""
    recording = Recording()
    for entry in entries(path):
        if isinstance(entry, Recorded):
            recording.exchanges.append(entry)
        else:
            recording.server = entry
    return recording


def entries(path: Path) -> Iterator[Recorded | Json]:
    """Yields each exchange, and each thing that the server said of itself."""
    check_header(path)
    values = _values(path, _text_of(path))
    next(values, None)
    for line, entry in values:
        try:
            yield _entry(entry, line)
        except ValueError as error:
            raise _damaged(path, f"The entry on line {line} is not valid: {error}") from None


def check_header(path: Path) -> None:
    """Raises UsageError unless the file is a recording of a version that we know."""
    found = _HEADER.match(_text_of(path, _START_BYTES))
    if not found:
        raise UsageError(f"File '{path}' is not a recording: it doesn't start with {json.dumps(layout.HEADER)}.")
    if int(found[1]) > layout.VERSION:
        raise UsageError(
            f"Recording '{path}' has format version {found[1]}, and this RobotMCPLibrary reads up to version "
            f"{layout.VERSION}. Upgrade RobotMCPLibrary."
        )


def _entry(entry: object, line: int) -> Recorded | Json:
    match entry:
        case {"server": dict(server)}:
            return server
        case dict():
            return layout.exchange_in(entry, line)
    raise ValueError("it is no object")


def _text_of(path: Path, size: int = -1) -> str:
    try:
        if not path.is_file():
            raise UsageError(f"Recording '{path}' {'is not a file' if path.exists() else 'does not exist'}.")
        if size < 0 and path.stat().st_size > MAX_MIB * 2**20:
            raise UsageError(f"Recording '{path}' is larger than the limit of {MAX_MIB} MiB.")
        with path.open("rb") as file:
            data = file.read(size)
    except OSError as error:
        raise UsageError(f"Recording '{path}' can't be opened: {error.strerror}.") from None
    # This decoder keeps back a last character that was cut in two.
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))("strict" if size < 0 else "replace")
    try:
        return decoder.decode(data)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _damaged(path, f"Line {line} is not UTF-8") from None


def _values(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """Yields each JSON value, with the number of its first line."""
    text = text.rstrip(" \t\r\n")
    line = 1
    start = 0
    end = 0
    while end < len(text):
        earlier_start = start
        start = _SPACE.match(text, end).end()  # type: ignore[union-attr]
        line += text.count("\n", earlier_start, start)
        try:
            value, end = _decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if _is_cut_short(text, start, error):
                return
            place = f"line {error.lineno}, column {error.colno}"
            raise _damaged(path, f"The entry that starts on line {line} is not JSON at {place}: {error.msg}") from None
        except (RecursionError, ValueError):
            raise _damaged(path, f"The entry on line {line} is nested too deeply, or has too long a number") from None
        yield line, value


def _is_cut_short(text: str, start: int, error: json.JSONDecodeError) -> bool:
    # Only an entry's first line starts with a brace, so one further on shows that this entry isn't the last.
    is_last_entry = text[start] == "{" and text.find("\n{", start) < 0
    runs_to_the_end = error.msg.startswith("Unterminated string") or _LAST_SCRAP.fullmatch(text, error.pos)
    return is_last_entry and bool(runs_to_the_end)


def _damaged(path: Path, reason: str) -> UsageError:
    return UsageError(f"Recording '{path}' is damaged. {reason}.")
