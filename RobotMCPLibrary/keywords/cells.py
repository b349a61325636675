"""Arguments that are meant for another keyword.

For one that takes any named argument, Robot reads the `==` of `Get Result Text    ==    x` as one, and refuses the `x`.
"""

import re
from typing import Any

from robot.errors import DataError
from robot.running import EXECUTION_CONTEXTS, RUN_KW_REGISTER, ArgumentSpec
from robot.running.arguments.argumentresolver import ArgumentResolver
from robot.running.model import Argument
from robot.utils import split_from_equals
from robot.variables import is_dict_variable

from ..errors import UsageError

_LIBRARY = "RobotMCPLibrary"


def leave_unread(keyword: str) -> None:
    """Have Robot give this keyword the cells after its first as they are written. It must `read` them."""
    RUN_KW_REGISTER.register_run_keyword(_LIBRARY, keyword, 1, deprecation_warning=False)


def read(cells: tuple[Any, ...], named: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The positional and the named values."""
    context: Any = EXECUTION_CONTEXTS.current
    running = context.steps[-1][2] if context.steps else None
    if not running or getattr(running.owner, "real_name", None) != _LIBRARY:
        return cells, named  # from Python, or in a subclass: they are values already, and must not be evaluated
    end = next((index for index, cell in enumerate(cells) if _is_surely_named(cell)), len(cells))
    while end and split_from_equals(cells[end - 1])[1] is not None:
        end -= 1
    resolver = ArgumentResolver(ArgumentSpec(running.full_name, var_named="named"))
    try:
        args = context.variables.replace_list(cells[:end])
        return tuple(args), dict(resolver.resolve(cells[end:], None, context.variables)[1])
    except DataError as error:
        raise UsageError(str(error)) from None


def _is_surely_named(cell: Any) -> bool:
    if isinstance(cell, Argument):
        return cell.name is not None
    return isinstance(cell, str) and bool(is_dict_variable(cell) or re.match(r"\w+=", cell))
