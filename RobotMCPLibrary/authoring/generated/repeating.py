"""Writes the Robot line that repeats a call."""

import json
import re
from typing import Any

from ...masking import secrets
from ...values.json_values import Json
from ..cells import cell
from .scalars import PLAIN_TEXT

_OUR_TEXT = re.compile(rf'(?<!\\)(?<=")(?:a+|{PLAIN_TEXT})(?=")')
_LONGEST_SPELT_OUT = 40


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
    text = cell(json.dumps(value, ensure_ascii=False))
    # What we made up for an argument such as `password` is no secret, but would be masked as one.
    masked = {start for start, _ in secrets.find(text)}

    def spell(ours: re.Match[str]) -> str:
        if len(ours[0]) <= _LONGEST_SPELT_OUT and ours.start() not in masked:
            return ours[0]
        return f"${{EMPTY}}{PLAIN_TEXT}" if ours[0] == PLAIN_TEXT else f"${{{{'a' * {len(ours[0])}}}}}"

    return _OUR_TEXT.sub(spell, text)
