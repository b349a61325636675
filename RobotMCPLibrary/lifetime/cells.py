"""Reads arguments that are meant for another keyword.

For a keyword that takes any named argument, Robot reads the `==` of `Get Result Text    ==    x` as one, and refuses
the `x`. So such a keyword gets its cells unread, and they are told apart here.
"""

import re
from collections.abc import Sequence
from typing import Any

from robot.utils import split_from_equals

from ..errors import UsageError
from . import robot_internals


def read(cells: Sequence[Any], named: dict[str, Any]) -> tuple[Sequence[Any], dict[str, Any]]:
    """Returns the positional and the named values of a keyword that `robot_internals.leave_cells_unread` names."""
    if not robot_internals.cells_are_unread():
        return cells, named  # They are values already, and must not be evaluated.
    count = count_positional(cells)
    try:
        return robot_internals.resolve_cells(cells[:count], cells[count:])
    except robot_internals.DataError as error:
        raise UsageError(str(error)) from None


def count_positional(cells: Sequence[Any]) -> int:
    """The named cells start at the first that is surely one, or earlier if those before it have an `=` too."""
    count = next((index for index, cell in enumerate(cells) if _is_surely_named(cell)), len(cells))
    while count and _may_be_named(cells[count - 1]):
        count -= 1
    return count


def _may_be_named(cell: Any) -> bool:
    _, value = split_from_equals(cell)
    return value is not None


def _is_surely_named(cell: Any) -> bool:
    if isinstance(cell, robot_internals.Argument):
        return cell.name is not None
    return isinstance(cell, str) and bool(robot_internals.is_dict_variable(cell) or re.match(r"\w+=", cell))
