"""Registered cleanups, and telling the user about those that didn't succeed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robot.api import logger

from ..client import registry
from ..client.connection import Connection
from ..errors import Failure
from ..masking import secrets
from ..runtime import pabot, scopes
from ..runtime.settings import KEEP, Settings, timeout_override
from . import cleanup_servers, robot_internals
from .keyword_calls import Call
from .leftovers import PATTERN, Leftover, LeftoversFile

_MAX_LISTED = 100

kept = scopes.ScopedValue[list[Leftover]]()
_ignored_errors = scopes.ScopedValue[list[str] | None]()  # It is a list only while a cleanup runs.
_file = scopes.ScopedValue[LeftoversFile]()


def start_run(output_folder: Path, pabot_index: str | None) -> None:
    """Names the files that earlier runs left in Robot's output folder, and puts this run's there too."""
    folder = output_folder if pabot_index is None else _folder_of_merged_report(output_folder)
    scopes.stack[0].values[_file] = LeftoversFile(folder)
    if pabot_index not in (None, "0"):
        return  # The first of pabot's processes warns for all.
    for path in sorted(folder.glob(PATTERN)):
        if pabot_index is None or _predates_this_process(path):
            logger.warn(f"An earlier run left data behind. Remove what {path} lists, and then that file.")


def _folder_of_merged_report(output_folder: Path) -> Path:
    shared = pabot.shared_folder(output_folder)
    return shared.parent if shared else output_folder


def _predates_this_process(path: Path) -> bool:
    import psutil

    try:
        return path.stat().st_mtime < psutil.Process().create_time()
    except FileNotFoundError:
        return False


def register(
    scope: scopes.Scope,
    name: str,
    args: Sequence[Any],
    named: Mapping[str, Any],
    settings: Settings,
    timeout_for: Callable[[Connection | None], float],
) -> None:
    """Runs a keyword when `scope` ends, on the connection and with the timeout that are current now.

    Until that has succeeded, the leftovers file lists it.
    """
    secrets.learn([list(args), named])
    secrets.learn_command(arg for arg in args if isinstance(arg, str))
    call = Call(name, args, named)
    connection = registry.peek() if call.may_use_a_server else None
    if connection:
        cleanup_servers.check_outlives(connection, scope)
    leftover = Leftover(name, args, named, connection.label if connection else None, scopes.current().name)
    cleanup = _Cleanup(call, leftover, connection, timeout_for(connection))
    file = _file.get()
    assert file

    def undo() -> None:
        if _file.get() is not file:
            return  # The run was stopped by force.
        if settings[KEEP]:
            leftover.reason = "Kept, since keep mode was on."
            scope.values.setdefault(kept, []).append(leftover)
        elif cleanup.attempt():
            file.remove(leftover)

    scope.defer(name, undo)
    file.add(leftover)


@dataclass
class _Cleanup:
    call: Call
    leftover: Leftover
    connection: Connection | None
    seconds: float

    def attempt(self) -> bool:
        """Raises `Failure` if the keyword fails. Warns and returns False if it passes by ignoring an error."""
        leftover = self.leftover
        ignored: list[str] = []
        _ignored_errors.set(ignored)
        try:
            self._run()
        except Exception as error:
            leftover.reason = str(error)
            raise Failure(f"This cleanup failed, so its data remains: {leftover}\n{error}") from None
        finally:
            _ignored_errors.set(None)
        if ignored:
            leftover.reason = "\n".join(ignored)
            logger.warn(f"This cleanup ignored an error, so its data may remain: {leftover}\n{leftover.reason}")
        return not ignored

    def _run(self) -> None:
        timeout_override.set(self.seconds)
        try:
            with registry.using(self.connection):
                # It gets twice the time, so that a request's own timeout, which says more, comes first.
                self.call.run(2 * self.seconds)
        except robot_internals.ExecutionPassed as passed:
            if passed.earlier_failures:
                raise Failure(str(passed.earlier_failures)) from None


def note_ignored_error(message: str) -> None:
    """If a cleanup is running, it will warn and count as left over."""
    ignored = _ignored_errors.here()
    if ignored is not None:
        ignored.append(message)


def end_run() -> None:
    """Says what remains. Cleanups that haven't run by now never will."""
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
