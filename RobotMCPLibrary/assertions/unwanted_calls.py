"""Finds the calls that a tester may mean when asserting that a tool wasn't called with some arguments."""

import difflib
import re
from typing import Any

from ..errors import UsageError
from ..masking.secrets import quote
from ..values.json_values import Json, as_dict, as_list
from .matching import Location, equal, parts_of, resembles, show_path, spelt_by, values_named
from .names import as_words
from .patterns import PREFIXES, fits
from .search import Search
from .time_limit import TimeLimit

_LIKENESS_OF_A_TYPO = 0.8
_NAME = re.compile(r"[A-Za-z][\w -]+[A-Za-z]")
_SLASHES = re.compile(r"[\\/]+(?:\.[\\/]+)*")


def among(calls: list[Any], arguments: Json, exact: set[str], limit: TimeLimit) -> list[Any]:
    """The arguments named in `exact` were given as JSON, so their texts and types mean just what they say."""
    searches = {name: Search(value, limit) for name, value in arguments.items()}

    def has(call: Any, name: str) -> bool:
        values = values_named(name, as_dict(call))
        if name in exact:
            return any(resembles(value, arguments[name], equal) for value in values)
        spellings = [*values, *map(_single_spaced, values)]
        if any(searches[name].describes(value) for value in spellings):
            return True
        unwanted = arguments[name]
        readings = [unwanted, spelt_by(unwanted)]
        return any(resembles(part, reading, is_piece_of) for part in parts_of(spellings) for reading in readings)

    def is_piece_of(sent: Any, unwanted: Any) -> bool:
        if unwanted == "*":
            return bool(sent != [])
        if type(sent) not in (str, int, float) or type(unwanted) not in (str, int) or unwanted == "":
            return False
        text, piece = _SLASHES.sub("/", str(sent)), _SLASHES.sub("/", str(unwanted))
        # In an argument, unlike in a result's prose, even `/*` or `-*` is meant as a pattern.
        is_glob = "*" in piece and not piece.startswith(PREFIXES)
        if is_glob and fits(piece, text, limit):
            return True
        return isinstance(sent, str) and (_has_whole(text, piece) or _has_name(text, piece))

    return [call for call in calls if all(has(call, name) for name in arguments)]


def refuse_misspelt_keys(arguments: Json, schema: Any, calls: list[Any]) -> None:
    """Raises if an object among the arguments has a key that no call has, and that looks like one which is known."""
    in_schema = _names_in_schema(schema)
    for name, value in arguments.items():
        sent = [as_dict(call).get(name) for call in calls]
        known = in_schema | {str(place[-1]) for place in _keys(sent, ())}
        for place in _keys(spelt_by(value), (name,)):
            key = str(place[-1])
            similar = difflib.get_close_matches(key, known, 1, _LIKENESS_OF_A_TYPO)
            if similar and not values_named(key, dict.fromkeys(known)):
                raise UsageError(
                    f"Neither the tool's schema nor its calls have {show_path(place).removeprefix('$.')}, so this "
                    f"could not fail. They have '{quote(similar[0])}'."
                )


def _has_whole(text: str, piece: str) -> bool:
    """Tells whether the piece is in the text, with no number and no run of letters cut in two."""
    for found in re.finditer(f"(?=({re.escape(piece)}))", text, re.IGNORECASE):
        start, end = found.span(1)
        if not _is_inside_word(text, start) and not _is_inside_word(text, end):
            return True
    return False


def _has_name(text: str, piece: str) -> bool:
    """Tells whether the piece is a name that the text has in another style, or in the plural."""
    if not _NAME.fullmatch(piece):
        return False
    words = f" {as_words(text)} "
    return any(f" {as_words(piece)}{ending} " in words for ending in ("", "s", "es"))


def _is_inside_word(text: str, position: int) -> bool:
    """Letters with no case, as in Chinese or Thai, show no edge of a word, so one may be anywhere among them."""
    before, after = text[position - 1 : position], text[position : position + 1]
    if before.isdigit() and after.isdigit():
        return True
    return (before.islower() and after.islower()) or (before.isupper() and (after.isupper() or after.islower()))


def _single_spaced(value: Any) -> Any:
    """Returns the value with one space for each run of white space, which means the same in SQL or in a command."""
    if isinstance(value, dict):
        return {key: _single_spaced(child) for key, child in value.items()}
    if isinstance(value, list):
        return [_single_spaced(item) for item in value]
    return " ".join(value.split()) if isinstance(value, str) else value


def _keys(value: Any, place: Location) -> list[Location]:
    """Returns the place of each key at any depth. Indexes are left out."""
    found = [inner for item in as_list(value) for inner in _keys(item, place)]
    for key, child in as_dict(value).items():
        found += [(*place, key), *_keys(child, (*place, key))]
    return found


def _names_in_schema(schema: Any) -> set[str]:
    return {str(place[-1]) for place in _keys(schema, ()) if place[-2:-1] == ("properties",)}
