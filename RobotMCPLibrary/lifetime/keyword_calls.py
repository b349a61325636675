"""Runs a Robot keyword from Python, with the very values that it is given and a deadline of its own.

`BuiltIn.run_keyword` has no deadline and no check before the call, and it would log the escapes that values need.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from robot.running import Keyword
from robot.utils import escape, secs_to_timestr

from ..errors import Failure, UsageError
from . import robot_internals

_CONTROL_WORDS = ("AND", "ELSE", "ELSE IF")


def run_keyword(
    name: str, args: Sequence[Any] = (), named: Mapping[str, Any] | None = None, seconds: float | None = None
) -> Any:
    """Runs a keyword as a step of the one that is running, for at most `seconds`. See `Call`."""
    return Call(name, args, named or {}).run(seconds)


class Call:
    """One call of a keyword. Making it raises `UsageError` if there is no such keyword, or the values don't fit."""

    def __init__(self, name: str, args: Sequence[Any], named: Mapping[str, Any]) -> None:
        self.name = name
        self._found = robot_internals.FoundKeyword(name)
        if self._found.implementation.error:
            raise UsageError(self._found.implementation.error)
        self._shown = (*map(str, args), *(f"{key}={value}" for key, value in named.items()))
        if self._found.runs_keywords:
            self._data = self._passed_on(args, named)
        else:
            self._data = self._passed(list(args), dict(named))
        try:
            self._found.check_arguments(self._data)
        except robot_internals.DataError as error:
            raise UsageError(str(error)) from None

    @property
    def may_use_a_server(self) -> bool:
        """Robot's own keywords, such as `Remove File`, have no use for one, unless they run other keywords."""
        return self._found.runs_keywords or self._found.implementation.owner.name not in robot_internals.STDLIBS

    def run(self, seconds: float | None = None) -> Any:
        """Raises `Failure` after `seconds`, and otherwise what Robot raises: `ExecutionFailed` for a failed keyword."""
        try:
            return self._found.run(self._data, self._shown, seconds)
        except robot_internals.DeadlinePassed:
            raise Failure(f"Keyword '{self.name}' did not finish in {secs_to_timestr(seconds or 0)}.") from None

    def _passed(self, args: list[Any], named: dict[str, Any]) -> Keyword:
        spec = self._found.implementation.args
        # As in a direct call, `http://host/?id=7` is a named argument only if the keyword takes that name.
        for key in list(named):
            if spec.var_named or key in spec.named:
                break
            args.append(f"{key}={named.pop(key)}")
        return Keyword(self.name, [*map(escape, args)], {escape(key): escape(value) for key, value in named.items()})

    def _passed_on(self, args: Sequence[Any], named: Mapping[str, Any]) -> Keyword:
        """A keyword such as `Run Keyword` takes only cells, and leaves them to the keyword that it runs."""
        for arg in args:
            if isinstance(arg, str) and arg in _CONTROL_WORDS:
                raise UsageError(f"'{arg}' can't be told from a value here. Put these steps in a keyword of your own.")
        pairs = (robot_internals.Argument(escape(key), escape(value)) for key, value in named.items())
        return Keyword(self.name, [*map(escape, args), *pairs])
