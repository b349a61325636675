"""Keeps `Result Should Not ...` from searching an earlier result in place of what a later keyword returned."""

import inspect
import json
from collections.abc import Callable
from typing import Any

from robot.api.types import Secret

from ..client import registry
from ..client.results import GivenData, Result
from ..errors import Failure, UsageError


def is_no_operator(operator: object) -> bool:
    return str(operator).upper() in ("", "NONE")


def run_keyword(name: str, method: Callable[..., Any], args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """Runs a keyword, and marks the latest result if a tester may take what the keyword returns for it."""
    fetches_data = name.startswith(("Get ", "Wait For ")) and not name.startswith("Get Result ")
    earlier = _latest() if fetches_data else None
    returned = method(*args, **named)
    # A token is fetched to be looked for, and not to be looked in.
    if earlier is None or returned is earlier or isinstance(returned, Secret):
        return returned
    operator = inspect.signature(method).bind(*args, **named).arguments.get("assertion_operator")
    if _latest() is earlier and is_no_operator(operator):
        earlier.followed_by = name
    return returned


def searched(given: object) -> Result:
    """Returns the result in which something must be absent. A search of the wrong one would pass unnoticed."""
    if isinstance(given, list | dict):
        try:
            return GivenData(json.loads(json.dumps(given)))
        except (TypeError, ValueError) as error:
            raise UsageError(f"A list or dictionary in result= must hold only JSON values: {error}.") from None
    found = registry.result(given)
    if given is None and found.followed_by:
        raise UsageError(
            f"What {found.followed_by} returns is no result, so this would search {found.origin}. Give result= the "
            "call's result, or the list or dictionary to search. For stderr, use: Get Server Stderr    not contains"
        )
    return found


def _latest() -> Result | None:
    try:
        return registry.result()
    except Failure:
        return None
