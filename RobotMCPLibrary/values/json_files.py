"""Reads the JSON files that people edit. A `ValueError` holds a clause that names the cause, and quotes no value."""

import json
import re
from pathlib import Path
from typing import Any

MAX_MIB = 64

_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[]}])", re.DOTALL)


def read_text(file: Path, subject: str) -> str:
    try:
        if not file.is_file():
            raise ValueError(f"{subject} {'is not a file' if file.exists() else 'does not exist'}")
        if file.stat().st_size > MAX_MIB * 2**20:
            raise ValueError(f"{subject} is larger than {MAX_MIB} MiB")
        data = file.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise ValueError(f"{subject} can't be opened ({error.strerror})") from None
    except UnicodeDecodeError:
        raise ValueError(f"{subject} is not UTF-8. Save it as UTF-8") from None


def parse(text: str, **options: Any) -> Any:
    """JSON with comments and trailing commas. JSON5 would read "C:\\Users" as "C:Users", where hosts refuse it."""
    for extra in (_COMMENT, _TRAILING_COMMA):
        # Blanked, not removed, so that an error has the right line and column.
        text = extra.sub(lambda match: match[1] or re.sub(r"\S", " ", match[0]), text)
    if not text.strip():
        raise ValueError("it is empty")
    try:
        return json.loads(text, **options)
    except json.JSONDecodeError as error:
        hint = " Write each backslash of a path twice" if "escape" in error.msg else ""
        place = f"line {error.lineno}, column {error.colno}"
        raise ValueError(f"it is not JSON at {place}: {error.msg}.{hint}".rstrip(".")) from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
