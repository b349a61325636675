"""Learns the secrets in Robot's variables. A suite may assign any object, so none of an object's own code is run."""

import contextlib
import re
from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import Any

from robot.api.types import Secret
from robot.libraries.BuiltIn import BuiltIn

from ..lifetime import robot_internals
from ..masking import secrets

_MOST_VALUES = 1000  # No more of one variable is searched, however large it is.
_NAME = r"[$@&]\{(.+?)(?:: [^{}]+)?\}"


def learn_all() -> None:
    """Learns every variable that the running suite sees, and the environment."""
    secrets.learn_environment()
    for name, value in BuiltIn().get_variables(no_decoration=True).items():
        learn_value(name, value)


def learn_assigned(targets: Iterable[str]) -> None:
    """Learns the variables that these texts start with, such as `${token}=` or `${pin: Secret}`."""
    for target in targets:
        found = re.match(_NAME, target)
        if found:
            learn_named(found[1])


def learn_named(name: str) -> None:
    learn_value(name, robot_internals.variable(name))


def learn_value(name: str, value: Any) -> None:
    if value is None or type(value) is int:
        return
    pending = deque([(name, value)])
    for _ in range(_MOST_VALUES):
        if not pending:
            return
        name, value = pending.popleft()
        kind = type(value)  # `isinstance` would ask a lazy proxy for its class.
        if issubclass(kind, str):
            secrets.learn_variable(name, str.__str__(value))
        elif issubclass(kind, Secret):
            learn_secret(value)
        elif len(pending) < _MOST_VALUES:
            pending += islice(_members(name, value), _MOST_VALUES)


def _members(name: str, value: Any) -> Iterable[tuple[str, Any]]:
    kind = type(value)
    if issubclass(kind, dict):
        items = list(islice(dict.items(value), _MOST_VALUES))  # No other thread can change it during this one call.
        return ((key if type(key) is str else name, member) for key, member in items)
    if kind in (list, tuple):
        return ((name, member) for member in value)
    return ((key, member) for key, member in _attributes(value).items() if issubclass(type(member), Secret))


def learn_secret(secret: Secret) -> None:
    value = _attributes(secret).get("value")
    # Robot asks for text, but accepts anything.
    if type(value) is str:
        secrets.add(value)
    elif type(value) is int:
        with contextlib.suppress(ValueError):  # Python refuses to write a number with thousands of digits.
            secrets.add(str(value))
    elif type(value) is bytes:
        secrets.add(value.decode(errors="replace"))


def _attributes(value: Any) -> dict[str, Any]:
    # Most objects have no attributes of their own, and a class may replace `__dict__` by anything.
    with contextlib.suppress(Exception):
        return dict.copy(object.__getattribute__(value, "__dict__"))
    return {}
