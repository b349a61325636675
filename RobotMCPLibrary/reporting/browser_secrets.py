"""Learns the secrets of a login that pass through the Browser library and never through this one."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any

from robot.libraries.BuiltIn import BuiltIn

from ..masking import secrets
from ..masking.ordinary import is_ordinary

_TYPING_KEYWORDS = {"Fill Text", "Type Text"}
_IS_PASSWORD_FIELD = " >> xpath=self::input[@type='password']"
# Replacing these variables a second time could run code twice.
_HAS_CODE = r"[$@&]\{(?:\{|[^}]*\()"


def learn_typed_password(implementation: Any, cells: Any) -> None:
    """Makes the text of a `Fill Text` or `Type Text` known, if the page shows that it goes into a password field."""
    is_typing = implementation.name in _TYPING_KEYWORDS and hasattr(implementation.owner.instance, "get_element_count")
    if not is_typing or any(re.search(_HAS_CODE, str(cell)) for cell in cells):
        return
    # Whatever is wrong with the arguments or the page, the keyword itself reports it.
    with contextlib.suppress(Exception):
        values = [BuiltIn().replace_variables(cell) for cell in cells]
        selector = _argument(values, 0, "selector")
        if implementation.owner.instance.get_element_count(selector + _IS_PASSWORD_FIELD):
            secrets.add(_argument(values, 1, "txt"))


def _argument(values: list[Any], position: int, name: str) -> str:
    for value in map(str, values):
        if value.startswith(f"{name}="):
            return value.removeprefix(f"{name}=")
    return str(values[position])


def saved_states(output_folder: Path) -> list[Path]:
    """The files in which `Save Storage State` has put cookies."""
    return sorted(output_folder.glob("browser/state/*.json"))


def learn_saved_state(path: Path) -> None:
    state = json.loads(path.read_bytes())
    secrets.learn(state)
    for cookie in state.get("cookies", []):
        # A cookie may as well hold a theme or a language.
        if is_ordinary(cookie["value"]):
            secrets.learn({"cookie": {"value": cookie["value"]}})
        else:
            secrets.add(cookie["value"])
