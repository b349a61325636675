"""Runs a Robot keyword from Python. `BuiltIn.run_keyword` won't do: it evaluates its arguments a second time."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from robot.errors import DataError, ExecutionFailed
from robot.result import Keyword as KeywordResult
from robot.running import EXECUTION_CONTEXTS, Keyword
from robot.running.arguments.argumentresolver import ArgumentResolver
from robot.running.librarykeywordrunner import RunKeywordRunner
from robot.running.model import Argument
from robot.running.signalhandler import STOP_SIGNAL_MONITOR
from robot.running.timeouts import KeywordTimeout
from robot.utils import escape, secs_to_timestr

from ..errors import Failure, UsageError

_CONTROL_WORDS = ("AND", "ELSE", "ELSE IF")


def run_keyword(
    name: str, args: Sequence[Any] = (), named: Mapping[str, Any] | None = None, seconds: float | None = None
) -> Any:
    """Run a keyword as a step of the one that is running, for at most `seconds`. See `Call`."""
    return Call(name, args, named or {}).run(seconds)


class Call:
    """One call of a keyword that gets these very values. Raises `UsageError` if there is none, or they don't fit."""

    def __init__(self, name: str, args: Sequence[Any], named: Mapping[str, Any]) -> None:
        context: Any = EXECUTION_CONTEXTS.current
        self.name = name
        self._callers = context.user_keywords[-1:]
        self._runner = context.get_runner(name)
        self.keyword = self._runner.keyword
        if self.keyword.error:
            raise UsageError(self.keyword.error)
        self.runs_keywords = isinstance(self._runner, RunKeywordRunner)
        self._shown = (*map(str, args), *(f"{key}={value}" for key, value in named.items()))
        self._data = self._passed_on(args, named) if self.runs_keywords else self._passed(list(args), dict(named))
        if embedded := getattr(self._runner, "embedded_args", ()):
            self._runner.embedded_args = tuple(map(escape, embedded))
        leading = self._runner.embedded_args if embedded and self.keyword.args.embedded else ()
        try:
            ArgumentResolver(self.keyword.args).resolve((*leading, *self._data.args), self._data.named_args or {})
        except DataError as error:
            raise UsageError(str(error)) from None

    def _passed(self, args: list[Any], named: dict[str, Any]) -> Keyword:
        spec = self.keyword.args
        # As in a direct call, `http://host/?id=7` is a named argument only if the keyword takes that name.
        while named and not spec.var_named and (key := next(iter(named))) not in spec.named:
            args.append(f"{key}={named.pop(key)}")
        return Keyword(self.name, [*map(escape, args)], {escape(key): escape(value) for key, value in named.items()})

    def _passed_on(self, args: Sequence[Any], named: Mapping[str, Any]) -> Keyword:
        if word := next((arg for arg in args if isinstance(arg, str) and arg in _CONTROL_WORDS), None):
            raise UsageError(f"'{word}' can't be told from a value here. Put these steps in a keyword of your own.")
        pairs = (Argument(escape(key), escape(value)) for key, value in named.items())
        return Keyword(self.name, [*map(escape, args), *pairs])

    def run(self, seconds: float | None = None) -> Any:
        """Raises `Failure` after `seconds`, and otherwise what Robot raises: `ExecutionFailed` for a failed keyword.

        If that has `dont_continue` set, it stands for Ctrl-C or a timeout, and should be passed on as it is.
        """
        context: Any = EXECUTION_CONTEXTS.current
        outer, parent, _ = context.steps[-1]
        self._data.config(parent=outer, lineno=outer.lineno)
        result = parent.body.append(_Result(self._shown))
        timeout = KeywordTimeout(seconds if _can_time_out() else None)
        timed_out_before, callers = context.timeout_occurred, context.user_keywords
        context.user_keywords = [*callers, *self._callers]  # who may call a private keyword
        try:
            with nesting(context), context.keyword_timeout(timeout):
                return self._runner.run(self._data, result, context)
        except ExecutionFailed as error:
            if error.exit or error.test_timeout or not (timeout and timeout.timed_out()):
                raise
            context.timeout_occurred = timed_out_before
            raise Failure(f"Keyword '{self.name}' did not finish in {secs_to_timestr(seconds or 0)}.") from None
        finally:
            context.user_keywords = callers


class _Result(KeywordResult):
    """Logs the values without their escapes, which would also hide a secret from the mask."""

    __slots__ = ("_shown",)

    def __init__(self, shown: tuple[str, ...]) -> None:
        super().__init__()
        self._shown = shown

    def config(self, **attributes: Any) -> Any:
        return super().config(**{**attributes, "args": self._shown})


@contextlib.contextmanager
def nesting(context: Any) -> Iterator[None]:
    """Keeps Ctrl-C and timeouts working, both in a nested keyword and in the outer one afterwards."""
    try:
        with context.paused_timeouts, _alarm_lent(context):
            yield
    finally:
        STOP_SIGNAL_MONITOR.start_running_keyword(in_teardown=True)
    STOP_SIGNAL_MONITOR.start_running_keyword(context.in_teardown)  # raises if a signal came between two steps


def _can_time_out() -> bool:
    return sys.platform == "win32" or threading.current_thread() is threading.main_thread()


@contextlib.contextmanager
def _alarm_lent(context: Any) -> Iterator[None]:
    """On POSIX Robot has one alarm, which the outermost keyword with a timeout keeps to itself."""
    if sys.platform == "win32" or not context.active_timeouts:
        yield
    else:
        runner = type(context.active_timeouts[-1])
        left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
        due = time.monotonic() + left
        ring: Any = signal.getsignal(signal.SIGALRM)
        depth, runner._started = runner._started, 0
        try:
            yield
        finally:
            runner._started = depth
            signal.signal(signal.SIGALRM, ring)
            if (left := due - time.monotonic()) > 0:
                signal.setitimer(signal.ITIMER_REAL, left)
            elif depth:
                ring(signal.SIGALRM, None)
