"""Finds a misspelt option among a program's arguments, which is where Robot puts a name that it doesn't know."""

import difflib
import re
from collections.abc import Sequence

from ..errors import UsageError

_NAMED = re.compile(r"([A-Za-z_]+) ?=")
_SYNONYMS = {"environment": "env", "directory": "cwd", "workdir": "cwd", "bearer": "token", "auth": "token"}


def refuse(argument: str, before: Sequence[str], options: Sequence[str]) -> None:
    """Raises if `argument` looks like one of a keyword's `options`. `before` has the program's earlier arguments."""
    named = _NAMED.match(argument)
    is_value_of_flag = bool(before) and before[-1].startswith("-")
    if not named or is_value_of_flag:
        return
    meant = _option_like(named[1], options)
    if meant:
        raise UsageError(
            f"There is no option '{named[1]}'. Did you mean '{meant}'? "
            f'If it is an argument of the program, pass it in a list: ${{{{["{named[0]}..."]}}}}'
        )


def _option_like(name: str, options: Sequence[str]) -> str | None:
    if name.isupper():
        return None  # It is an environment variable, as for `env` or `docker`.
    name = _SYNONYMS.get(name.lower(), name.lower())
    candidates = difflib.get_close_matches(name, options, cutoff=0.75)
    candidates += [option for option in options if sorted(option) == sorted(name) or name.startswith(f"{option}_")]
    return candidates[0] if candidates else None
