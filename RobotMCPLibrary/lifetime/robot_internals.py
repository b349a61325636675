"""The one module that uses what Robot Framework doesn't publish.

A Robot that has changed gives a `Mismatch`, never a feature that is silently off. What is needed to clean up is checked
by `check_run`, before a run has made anything. The rest is checked where it is used.
"""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, wraps
from typing import Any

from robot.api.types import Secret
from robot.result import Keyword as KeywordResult
from robot.running import ArgumentSpec, Keyword
from robot.utils import escape

from ..runtime.dependency import Dependency

ROBOT = Dependency("Robot Framework", "robotframework", "7.5.1")

try:
    from robot.errors import DataError as DataError
    from robot.errors import ExecutionFailed as ExecutionFailed
    from robot.errors import ExecutionFailures
    from robot.errors import ExecutionPassed as ExecutionPassed
    from robot.errors import ExecutionStatus as ExecutionStatus
    from robot.libraries import STDLIBS as STDLIBS
    from robot.output import LOGGER
    from robot.output.loggerapi import LoggerApi
    from robot.running import EXECUTION_CONTEXTS, RUN_KW_REGISTER
    from robot.running.arguments.argumentresolver import ArgumentResolver
    from robot.running.bodyrunner import KeywordRunner
    from robot.running.librarykeywordrunner import RunKeywordRunner
    from robot.running.model import Argument as Argument
    from robot.running.signalhandler import STOP_SIGNAL_MONITOR
    from robot.running.timeouts import KeywordTimeout
    from robot.variables import contains_variable as contains_variable
    from robot.variables import is_dict_variable as is_dict_variable
except ImportError as error:
    raise ROBOT.mismatch(error) from None

_LIBRARY = "RobotMCPLibrary"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def _context() -> Any:
    return EXECUTION_CONTEXTS.current


@ROBOT.checked
def check_run() -> None:
    """Call this when a run first imports the library."""
    _check_hooks()
    context = _context()
    ROBOT.require(context, "steps user_keywords get_runner variables.replace_list in_teardown test_teardown")
    ROBOT.require(context, "suite_teardown timeouts active_timeouts timeout_occurred keyword_timeout paused_timeouts")
    ROBOT.require(STOP_SIGNAL_MONITOR, "_signal_count start_running_keyword stop_running_keyword")
    ROBOT.require(KeywordRunner(context), "run")
    ROBOT.require(KeywordTimeout(None), "start_time timed_out")
    ROBOT.require(ExecutionFailed(""), "exit skip test_timeout get_errors")
    ROBOT.require(ExecutionPassed(""), "earlier_failures")
    for handler in map(signal.getsignal, _STOP_SIGNALS):
        is_robots = str(getattr(handler, "__module__", "")).startswith("robot.")
        if is_robots and handler is not STOP_SIGNAL_MONITOR:
            raise ROBOT.mismatch("it handles Ctrl-C in another way")


# What the running suite sees


@ROBOT.checked
def variable(name: str) -> Any:
    """The value of a variable, named without `${}`. It is None if that is unset, or if Robot isn't running.

    BuiltIn's `get_variable_value` is too slow for every keyword: for an unset name it searches for a near miss.
    """
    context = _context()
    return context.variables.current.store.get(name, None, decorated=False) if context else None


@ROBOT.checked
def keyword_named(name: str) -> Any:
    """Robot's documented model of the keyword that `name` means, or None. Nothing is run or reported."""
    context = _context()
    keyword = context.get_runner(name, recommend_on_failure=False).keyword if context else None
    return None if keyword is None or keyword.error else keyword


@ROBOT.checked
def log_level() -> str:
    """The log level in force, such as INFO. `${LOG_LEVEL}` won't do, since a suite can assign anything to it."""
    context = _context()
    return str(context.output.log_level.level) if context else "NONE"


@ROBOT.checked
def pre_rebot_modifiers() -> list[str]:
    """The values of this run's `--prerebotmodifier` options, which pabot passes on to each of its processes."""
    return [str(modifier) for modifier in _context().output._settings["PreRebotModifiers"]]


@ROBOT.checked
def under_way() -> list[tuple[Any, Any]]:
    """The data and the result of each running suite, outermost first, and then of the running test.

    The data is None except around a running keyword, such as `Import Library`.
    """
    context = _context()
    # A run that was stopped by force leaves its contexts behind.
    results = [outer.suite for outer in EXECUTION_CONTEXTS if outer.output is context.output]
    innermost = context.steps[0][0].parent if context.steps else None
    if context.test:
        known = [(innermost.parent if innermost else None, context.suite), (innermost, context.test)]
    else:
        known = [(innermost, context.suite)]
    return [*((None, result) for result in results[:-1]), *known]


@ROBOT.checked
def step_depth() -> int:
    """How many keywords and control structures are running inside each other."""
    return len(_context().steps)


@ROBOT.checked
def running_step() -> Any:
    """Robot's documented result of the running keyword, or None if Robot isn't running."""
    context = _context()
    return context.steps[-1][1] if context and context.steps else None


@ROBOT.checked
def typed_cells() -> list[str]:
    """Returns the running keyword's arguments as they stand in the suite."""
    context = _context()
    step = context.steps[-1][0] if context and context.steps else None
    return [cell for cell in getattr(step, "args", ()) if isinstance(cell, str)]


# Arguments as the suite wrote them


_unread_keywords: set[str] = set()


@ROBOT.checked
def leave_cells_unread(keyword: str) -> None:
    """Has Robot give this keyword of ours the cells after its first as they are written, as `Run Keyword` gets them."""
    RUN_KW_REGISTER.register_run_keyword(_LIBRARY, keyword, 1, deprecation_warning=False)
    _unread_keywords.add(keyword)


@ROBOT.checked
def cells_are_unread() -> bool:
    """Whether Robot did so for the running keyword. It doesn't for a call from Python, or for a subclass."""
    steps = _context().steps
    running = steps[-1][2] if steps else None
    if not running or running.type != running.LIBRARY_KEYWORD or running.name not in _unread_keywords:
        return False
    unread = isinstance(running.create_runner(running.name), RunKeywordRunner)
    # A wrong answer would evaluate a value twice, or never.
    if unread != (running.owner.real_name == _LIBRARY):
        raise ROBOT.mismatch(f"it passes the arguments of '{running.name}' in another way")
    return unread


def resolve_cells(positional: Sequence[Any], named: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
    """Replaces variables and escapes in the running keyword's cells, or raises `DataError`."""
    context = _context()
    _, _, running = context.steps[-1]
    values = context.variables.replace_list(positional)
    _, pairs = ArgumentSpec(running.full_name, var_named="named").resolve(named, variables=context.variables)
    return values, dict(pairs)


# Hooks for the whole run


class RunHooks(LoggerApi):
    """Hears of the whole run between `add_hooks` and `remove_hooks`, which no library's listener does.

    A subclass may override `start_suite`, `start_test` and `start_body_item`, which come before any listener's, and
    `end_test`, `end_suite`, `output_file` and `close`, which come after. Hooks are called in the order of adding.
    """


def add_hooks(hooks: RunHooks) -> None:
    _check_hooks()
    LOGGER.register_logger(hooks)


def remove_hooks(hooks: RunHooks) -> None:
    _check_hooks()
    LOGGER.unregister_logger(hooks)


def forget_output_file() -> None:
    """After a second Ctrl-C Robot has closed the output file, but would still write warnings to it."""
    _check_hooks()
    LOGGER.unregister_output_file()


@cache
@ROBOT.checked
def _check_hooks() -> None:
    """Plays a run to a spare logger, since a hook that Robot renamed or reordered would raise nothing."""
    starts = ["start_suite", "start_test", "start_body_item"]
    ends = ["end_test", "end_suite", "output_file", "close"]
    heard_by: dict[str, list[str]] = {hook: [] for hook in starts + ends}

    def recorder(name: str) -> Any:
        def record(hook: str) -> Callable[..., None]:
            return lambda *_: heard_by[hook].append(name)

        return type(name, (LoggerApi,), {"priority": 0} | {hook: record(hook) for hook in heard_by})()

    spare = type(LOGGER)(register_console_logger=False)
    spare.register_listeners([], [recorder("listener")])
    removed = recorder("removed")
    spare.register_logger(recorder("first"), recorder("second"), removed)
    spare.unregister_logger(removed)
    spare.unregister_output_file()
    spare.error("This is heard by nobody.")
    spare.start_suite(None, None)
    spare.start_test(None, None)
    spare.start_library_keyword(None, None, None)
    spare.end_test(None, None)
    spare.end_suite(None, None)
    spare.output_file(None)
    spare.close()
    for hook, names in heard_by.items():
        expected = ["first", "second", "listener"] if hook in starts else ["listener", "first", "second"]
        if names != expected:
            raise ROBOT.mismatch(f"its logger calls '{hook}' in another way")


# What masking needs, because no listener can do the same

Wrap = Callable[[Any], Any]

# Robot calls these on each writer, with the result as the last argument.
_EVENTS = ("start_suite", "end_test", "start_library_keyword", "end_user_keyword", "end_var", "log_message", "message")


def wrap_writers(wrap_console: Wrap, wrap_file: Wrap) -> None:
    """Puts wrappers in the place of the objects that write this run's files and console, until the run ends.

    A listener hears only the suites that import the library, and a failure message that it masks is also masked for the
    test that catches it.
    """
    try:
        from robot.output.debugfile import _DebugFileWriter

        output_file = LOGGER._output_file
        for event in _EVENTS:
            getattr(output_file, event)
        wrappers = [wrap_file(output_file)]
        LOGGER._output_file = wrappers[0]
        if LOGGER._console is not None:
            wrappers.append(wrap_console(LOGGER._console))
            vars(LOGGER)["_Logger__console"] = wrappers[-1]
        if LOGGER._syslog is not None:
            wrappers.append(wrap_console(LOGGER._syslog))
            LOGGER._syslog = wrappers[-1]
        others = LOGGER._other_loggers
        LOGGER._other_loggers = [wrap_file(each) if isinstance(each, _DebugFileWriter) else each for each in others]
        in_use = [*LOGGER]
    except (AttributeError, ImportError, TypeError) as error:
        raise ROBOT.mismatch(error) from None
    if any(wrapper not in in_use for wrapper in wrappers):
        raise ROBOT.mismatch("its logger no longer keeps its writers in the same way")


def watch_new_secrets(learn: Callable[[Secret], None]) -> Callable[[], None]:
    """Has each `Secret` that is made from now on passed to `learn`, and returns the function that ends this.

    A listener can learn those that are in variables, but not one that stays inside a library or an expression.
    """
    create = Secret.__init__

    @wraps(create)
    def create_and_learn(secret: Secret, *args: Any, **named: Any) -> None:
        create(secret, *args, **named)
        learn(secret)

    def stop() -> None:
        Secret.__init__ = create  # type: ignore[method-assign]

    if getattr(Secret("probe"), "__dict__", {}).get("value") != "probe":
        raise ROBOT.mismatch("its Secret no longer holds its value in the same way")
    Secret.__init__ = create_and_learn  # type: ignore[assignment]
    return stop


# Running a keyword from Python


class DeadlinePassed(Exception):
    """A keyword took longer than `FoundKeyword.run` was told to allow."""


class FoundKeyword:
    """The keyword that a name means where the run is now. It can be run later, from anywhere.

    `implementation` is Robot's documented model of it. Values that are embedded in the name are not evaluated.
    """

    def __init__(self, name: str) -> None:
        context = _context()
        self._callers = context.user_keywords[-1:]
        self._runner = context.get_runner(name)
        ROBOT.require(self._runner, "keyword run")
        self.implementation = self._runner.keyword
        self.runs_keywords = isinstance(self._runner, RunKeywordRunner)
        self._embedded: tuple[Any, ...] = ()
        if self.implementation.embedded and not self.implementation.error:
            ROBOT.require(self._runner, "embedded_args")
            self._embedded = tuple(map(escape, self._runner.embedded_args))
            self._runner.embedded_args = self._embedded

    @ROBOT.checked
    def check_arguments(self, data: Keyword) -> None:
        """Raises `DataError` if their number or names don't fit. The public `resolve` would also convert them."""
        spec = self.implementation.args
        leading = self._embedded if spec.embedded else ()
        ArgumentResolver(spec).resolve((*leading, *data.args), data.named_args or {})

    def run(self, data: Keyword, shown: tuple[str, ...], seconds: float | None) -> Any:
        """Runs it as a step of the running keyword, and has the log show `shown` as its arguments."""
        context = _context()
        outer, parent, _ = context.steps[-1]
        data.config(parent=outer, lineno=outer.lineno)
        result = parent.body.append(_Result(shown=shown))
        can_time_out = sys.platform == "win32" or _on_main_thread()
        timeout = KeywordTimeout(seconds if can_time_out else None)
        timed_out_before = context.timeout_occurred
        callers = context.user_keywords
        context.user_keywords = [*callers, *self._callers]  # Robot looks here for who calls a private keyword.
        try:
            with _nested(context), context.keyword_timeout(timeout):
                value = self._runner.run(data, result, context)
        except ExecutionFailed as error:
            passed_our_deadline = bool(timeout) and timeout.timed_out()
            if stops_the_test(error) or not passed_our_deadline:
                raise
            context.timeout_occurred = timed_out_before
            raise DeadlinePassed from None
        finally:
            context.user_keywords = callers
        if not result.was_configured:
            raise ROBOT.mismatch("it logs a keyword's arguments in another way")
        return value


class _Result(KeywordResult):
    """Logs the values without their escapes, which would also hide a secret from the mask."""

    __slots__ = ("_shown", "was_configured")

    def __init__(self, *args: Any, shown: tuple[str, ...] | None = None, **named: Any) -> None:
        """Robot also makes the keyword's own setup and teardown of this class, with no `shown`."""
        super().__init__(*args, **named)
        self._shown = shown
        self.was_configured = False

    def config(self, **attributes: Any) -> Any:
        self.was_configured |= "args" in attributes
        if self._shown is not None:
            attributes["args"] = self._shown
        return super().config(**attributes)


def stops_the_test(error: BaseException) -> bool:
    """Whether it stands for Ctrl-C, a fatal error or the test's timeout, and must be passed on as it is."""
    return isinstance(error, ExecutionFailed) and bool(error.exit or error.test_timeout)


def run_own_teardown(teardown: Keyword) -> ExecutionStatus | None:
    """Runs a suite's or test's teardown as a step of the running keyword. Returns how it ended, unless it passed."""
    context = _context()
    _, parent, _ = context.steps[-1]
    step = parent.body.create_keyword()
    try:
        with _nested(context):
            KeywordRunner(context).run(teardown.copy(type=Keyword.KEYWORD), step, setup_or_teardown=True)
    except ExecutionStatus as outcome:
        return outcome
    return None


def run_late_teardown(data: Keyword, step: KeywordResult, test: Any | None) -> None:
    """Runs a keyword from a listener, as if in the teardown of `test`, or with None of the running suite."""
    context = _context()
    with context.suite_teardown() if test is None else context.test_teardown(test):
        KeywordRunner(context).run(data, step)


def with_further_failure(outcome: ExecutionStatus | None, message: str) -> ExecutionFailed | None:
    """One error that lists the failures of `outcome` and then `message`. It is None unless `outcome` is a failure."""
    if not isinstance(outcome, ExecutionFailed) or outcome.skip:
        return None
    return ExecutionFailures([*outcome.get_errors(), ExecutionFailed(message)])


# Ctrl-C and timeouts


def signalled() -> bool:
    """Whether this run has had Ctrl-C or SIGTERM."""
    return bool(STOP_SIGNAL_MONITOR._signal_count)


@contextlib.contextmanager
def first_signal_held_back() -> Iterator[None]:
    """Robot still counts the signal, so the run stops after this block, or at once on a second one."""

    def count(number: int, frame: object) -> None:
        STOP_SIGNAL_MONITOR.stop_running_keyword()
        STOP_SIGNAL_MONITOR(number, frame)

    # A handler that some library has put in the place of Robot's is left alone.
    numbers = [number for number in _STOP_SIGNALS if signal.getsignal(number) is STOP_SIGNAL_MONITOR]
    if not _on_main_thread():
        numbers = []
    for number in numbers:
        signal.signal(number, count)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, STOP_SIGNAL_MONITOR)


@ROBOT.checked
def extend_timeouts(seconds: float) -> None:
    """Gives the running test that much more time."""
    for timeout in _context().timeouts:
        timeout.start_time += seconds


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextlib.contextmanager
def _nested(context: Any) -> Iterator[None]:
    """Keeps Ctrl-C and timeouts working, both in a nested keyword and in the outer one afterwards."""
    try:
        with context.paused_timeouts, _alarm_lent(context):
            yield
    finally:
        STOP_SIGNAL_MONITOR.start_running_keyword(in_teardown=True)
    # This raises if a signal came between two steps.
    STOP_SIGNAL_MONITOR.start_running_keyword(context.in_teardown)


@contextlib.contextmanager
def _alarm_lent(context: Any) -> Iterator[None]:
    """On POSIX Robot has one alarm, which the outermost keyword with a timeout keeps to itself."""
    if sys.platform == "win32" or not context.active_timeouts:
        yield
    else:
        runner = type(context.active_timeouts[-1])
        ROBOT.require(runner, "_started")
        left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
        due = time.monotonic() + left
        ring: Any = signal.getsignal(signal.SIGALRM)
        depth = runner._started
        runner._started = 0
        try:
            is_set_anew = KeywordTimeout(3600, start=True).run(lambda: any(signal.getitimer(signal.ITIMER_REAL)))
            if not is_set_anew:
                raise ROBOT.mismatch("it times keywords in another way")
            yield
        finally:
            runner._started = depth
            signal.signal(signal.SIGALRM, ring)
            left = due - time.monotonic()
            if left > 0:
                signal.setitimer(signal.ITIMER_REAL, left)
            elif depth:
                ring(signal.SIGALRM, None)
