"""Registered cleanups, and telling the user about those that didn't succeed."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from robot.api import logger
from robot.errors import ExecutionFailed, ExecutionPassed

from ..errors import Failure
from ..runtime import scopes
from ..runtime.settings import KEEP, Settings
from .keyword_calls import Call
from .leftovers import PATTERN, Leftover, LeftoversFile

_MAX_LISTED = 100

kept = scopes.ScopedValue[list[Leftover]]()
_ignored_errors = scopes.ScopedValue[list[str] | None]()  # a list while a cleanup runs
_file = scopes.ScopedValue[LeftoversFile]()


def start_run(folder: Path, pabot_index: str | None) -> None:
    """Name the files that earlier runs left in Robot's output folder, and put this run's there too."""
    if pabot_index is not None:
        # Each process has a folder under pabot_results, which pabot's next run deletes.
        folder = next((inner.parent for inner in folder.parents if inner.name == "pabot_results"), folder)
    scopes.stack[0].values[_file] = LeftoversFile(folder)
    earlier = sorted(folder.glob(PATTERN)) if pabot_index in (None, "0") else []
    for path in earlier:
        if pabot_index is None or _predates_this_process(path):
            logger.warn(f"An earlier run left data behind. Remove what {path} lists, and then that file.")


def _predates_this_process(path: Path) -> bool:
    import psutil

    try:
        return path.stat().st_mtime < psutil.Process().create_time()
    except FileNotFoundError:
        return False


def register(
    scope: scopes.Scope,
    call: Call,
    leftover: Leftover,
    seconds: float,
    settings: Settings,
    setting_up: Callable[[], AbstractContextManager[object]],
) -> None:
    """Run `call` inside `setting_up()` when `scope` ends. Until that has succeeded, the file lists `leftover`."""
    file = _file.get()
    assert file

    def undo() -> None:
        if _file.get() is not file:
            return  # the run was stopped by force
        if settings[KEEP]:
            leftover.reason = "Kept, since keep mode was on."
            scope.values.setdefault(kept, []).append(leftover)
        elif _attempt(call, leftover, seconds, setting_up):
            file.remove(leftover)

    scope.defer(call.name, undo)
    file.add(leftover)


def _attempt(
    call: Call, leftover: Leftover, seconds: float, setting_up: Callable[[], AbstractContextManager[object]]
) -> bool:
    ignored: list[str] = []
    _ignored_errors.set(ignored)
    try:
        with setting_up():
            _run(call, seconds)
    except Exception as error:
        leftover.reason = str(error)
        raise Failure(f"This cleanup failed, so its data remains: {leftover}\n{error}") from None
    finally:
        _ignored_errors.set(None)
    if ignored:
        leftover.reason = "\n".join(ignored)
        logger.warn(f"This cleanup ignored an error, so its data may remain: {leftover}\n{leftover.reason}")
    return not ignored


def _run(call: Call, seconds: float) -> None:
    try:
        call.run(seconds)
    except ExecutionPassed as passed:
        if failures := passed.earlier_failures:
            raise ExecutionFailed(failures.message) from None


def note_ignored_error(message: str) -> None:
    """If a cleanup is running, it will warn and count as left over."""
    if (ignored := _ignored_errors.here()) is not None:
        ignored.append(message)


def end_run() -> None:
    """Say what remains. Cleanups that haven't run by now never will."""
    file: LeftoversFile = scopes.stack[0].values.pop(_file)
    remaining = file.leftovers
    try:
        file.close()
        where = f"{file.path} lists them, with the reasons."
    except OSError as error:
        where = f"They could not be written to a file: {error}."
    if remaining:
        logger.warn(f"These cleanups were not done. {where}\n{listed(remaining)}")


def listed(leftovers: list[Leftover]) -> str:
    lines = [f"- {leftover}" for leftover in leftovers[:_MAX_LISTED]]
    if len(leftovers) > _MAX_LISTED:
        lines.append(f"... and {len(leftovers) - _MAX_LISTED:,} more.")
    return "\n".join(lines)
