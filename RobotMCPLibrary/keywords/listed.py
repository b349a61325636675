"""The list that a keyword such as `List Prompts` returns."""

from typing import Any

from ..client.results import Result
from .dotted import dotted


class Listed(list[dict[str, Any]]):
    """It keeps the result that it is of, so that a snapshot can be taken of it later."""

    def __init__(self, items: list[Any], result: Result) -> None:
        super().__init__(dotted(item) for item in items if isinstance(item, dict))
        self.result = result
