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


def for_a_run(method: Callable[..., Any], is_dry: bool) -> dict[str, Any]:
    """Returns the method's types, with `Any` for each argument that must come untouched for the keyword to read.

    To fit a union with `str`, Robot would turn a list or None into its Python text. For one of our own classes, it
    would turn `${EMPTY}` into None.
    """
    return {name: _for_a_run(hint, is_dry) for name, hint in method.__annotations__.items()}


def _for_a_run(hint: Any, is_dry: bool) -> Any:
    members = get_args(hint) if isinstance(hint, UnionType) else (hint,)
    kinds = [member for member in members if member not in (None, NoneType)]
    enums = [kind for kind in kinds if isinstance(kind, EnumType)]
    if is_dry and enums:
        # A dry run runs no keyword, so only Robot can refuse a word that isn't among the choices.
        return enums[0] | None
    is_text_or_more = str in kinds and len(kinds) > 1
    is_ours = any(kind.__module__.startswith("RobotMCPLibrary.") for kind in kinds if kind not in enums)
    return Any if is_text_or_more or is_ours else hint
