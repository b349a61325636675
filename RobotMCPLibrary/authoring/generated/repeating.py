"""Writes the Robot line that repeats a call."""

import itertools
import json
import re
from typing import Any

from ...masking import secrets
from ...values.json_values import Json
from ..cells import cell

_LONG_RUN = re.compile(r'(?<=")a{41,}(?=")')
_LONGEST_PIECE = 6


def line(tool: str, generated: Json, fixed: Json) -> str:
    """A fixed argument that holds a secret becomes a variable of its name."""
    secret = [name for name, value in fixed.items() if _holds_a_secret({name: value})]
    if not secret:
        return f"Call Tool With JSON    {cell(tool)}    {_as_cell(fixed | generated)}"
    # A Secret can't be joined into JSON text.
    cells = ["Call Tool", cell(tool)]
    for name, value in (fixed | generated).items():
        variable = re.sub(r"\W", "_", name)
        cells.append(f"{cell(name)}=${{{variable}}}" if name in secret else f"{cell(name)}:={_as_cell(value)}")
    return "    ".join(cells)


def _holds_a_secret(argument: Json) -> bool:
    secrets.learn(argument)
    return bool(secrets.find(json.dumps(argument, ensure_ascii=False)))


def _as_cell(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    # What we made up for an argument such as `password` is no secret, but would be masked as one.
    cuts = set()
    for start, end in secrets.find(text):
        cuts |= {text.rfind(":", 0, start), *range(start + _LONGEST_PIECE, end, _LONGEST_PIECE), start + 1}
    runs = {run.start(): run.end() for run in _LONG_RUN.finditer(text)}
    cuts -= {cut for cut in cuts for start, end in runs.items() if start < cut < end}
    edges = sorted({0, *cuts, *runs, *runs.values(), len(text)} - {-1})
    written = ""
    for start, end in itertools.pairwise(edges):
        written += "${EMPTY}" if start in cuts else ""
        written += f"${{{{'a' * {end - start}}}}}" if start in runs else cell(text[start:end])
    return written
