"""The types of keyword arguments: what editors and libdoc show, and which of them Robot converts to in a run."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from enum import EnumType
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args

from robot.api.types import Secret

Text = str | Secret
Switch = bool | str
Duration = timedelta | float | str
FilePath = Path | str
JsonObject = dict[str, Any] | str | Secret
Names = Sequence[str] | str


def for_a_run(method: Callable[..., Any]) -> dict[str, Any]:
    """Returns the method's types, with `Any` for each argument that must come untouched for the keyword to read.

    To fit a union with `str`, Robot would turn a list or None into its Python text. For one of our own classes, it
    would turn `${EMPTY}` into None.
    """
    return {name: Any if _must_come_untouched(hint) else hint for name, hint in method.__annotations__.items()}


def _must_come_untouched(hint: Any) -> bool:
    members = get_args(hint) if isinstance(hint, UnionType) else (hint,)
    kinds = [member for member in members if member not in (None, NoneType)]
    is_text_or_more = str in kinds and len(kinds) > 1
    # An enum is typed by the name of its member, which Robot has to convert.
    classes = [kind for kind in kinds if not isinstance(kind, EnumType)]
    return is_text_or_more or any(kind.__module__.startswith("RobotMCPLibrary.") for kind in classes)
