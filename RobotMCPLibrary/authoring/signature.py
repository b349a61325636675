"""Decides which arguments the generated keyword for a tool takes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..schema import parts
from ..values.json_values import Json, as_dict

_MOST_POSITIONAL = 4
# The body of a generated keyword uses these variables itself.
_TAKEN = ("arguments", "result", "notgiven")


@dataclass(frozen=True)
class Signature:
    """`optional` are taken by name only. With `takes_any_name`, the keyword has `&{arguments}`."""

    positional: Sequence[str] = ()
    optional: Sequence[str] = ()
    takes_any_name: bool = False

    @property
    def takes_any_cell(self) -> bool:
        """Whether Robot would take a cell such as `nmae=1` for a positional value."""
        return bool(self.positional) and not self.takes_any_name


def signature_for(schema: Json) -> Signature:
    required = parts.required(schema)
    properties = as_dict(schema.get("properties"))
    optional = sorted(name for name in properties if name not in required)
    takes_anything = not properties and schema.get("additionalProperties") is not False
    if not required or len(required) > _MOST_POSITIONAL or not _can_be_variables(required):
        return Signature(takes_any_name=bool(properties or required or takes_anything))
    if takes_anything or not _can_be_variables([*required, *optional]):
        return Signature(required, takes_any_name=True)
    # Beside `&{arguments}`, Robot would take any positional value with a = in it for a name and a value.
    return Signature(required, optional)


def normalized(name: str) -> str:
    """Robot ignores case, spaces and underscores in the names of keywords and variables."""
    return re.sub(r"[\s_]", "", name).lower()


def _can_be_variables(names: Sequence[str]) -> bool:
    are_distinct = len({*map(normalized, names), *_TAKEN}) == len(names) + len(_TAKEN)
    return are_distinct and all(re.fullmatch(r"[A-Za-z][\w-]{,39}", name, re.ASCII) for name in names)
