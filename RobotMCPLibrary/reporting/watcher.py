"""Follows a run to learn its secrets, each before Robot first writes it if that can be done."""

from typing import Any

from ..lifetime import robot_internals
from ..masking import secrets
from . import browser_secrets, markup, masked_writer, typed, variables

_CELLS = {"FOR": "values", "VAR": "value", "RETURN": "values", "KEYWORD": "args", "SETUP": "args", "TEARDOWN": "args"}
_IMPORTING_KEYWORDS = {"Import Variables", "Import Resource", "Set Environment Variable"}


class Watcher:
    """Hears each event from each writer, just before that writer does, and acts on the first call."""

    def __init__(self) -> None:
        self.has_users = False
        """Whether the run has made an OAuth user. If not, what it does with Browser is none of our business."""
        self._last: tuple[str, Any] = ("", None)
        self._typed = typed.Reader()
        self._unread_arguments: Any = None

    def hear(self, event: str, *args: Any) -> None:
        item = args[-1]
        if self._last[1] is item and self._last[0] == event:
            return
        self._last = (event, item)
        if self._unread_arguments:
            self._read_arguments()
        if event == "message":
            self._message(item)
        elif event.endswith(("_suite", "_test")):
            self._suite_or_test(event, item)
        elif event.startswith("start_"):
            self._start(event, args[-2], item)
        else:
            self._end(event, args[-2], item)

    def _suite_or_test(self, event: str, result: Any) -> None:
        if result.type == "SUITE":
            variables.learn_all()
        if result.message:
            secrets.learn_environment()
            secrets.learn(result.message)
        if event == "end_suite" and not result.parent:
            masked_writer.mask_for_good(result)  # The dotted console now lists the failures of the whole run.

    def _start(self, event: str, implementation: Any, result: Any) -> None:
        cells = getattr(result, _CELLS[result.type]) if result.type in _CELLS else ()
        self._read_typed(event, implementation, result, cells)
        if event == "start_user_keyword":
            self._unread_arguments = implementation  # Robot assigns the arguments after this event.
        elif event == "start_for_iteration":
            variables.learn_assigned(result.assign)
        elif event == "start_library_keyword":
            self.has_users = self.has_users or implementation.name == "New OAuth User"
            if self.has_users and not result.not_run:
                browser_secrets.learn_typed_password(implementation, cells)

    def _end(self, event: str, implementation: Any, result: Any) -> None:
        if event == "end_var":
            variables.learn_assigned([result.name])
        elif event.endswith("_keyword"):
            variables.learn_assigned(result.assign)
        if event == "end_library_keyword" and not result.not_run:
            if implementation.name in _IMPORTING_KEYWORDS:
                variables.learn_all()
            if self.has_users:
                # The field may have appeared only while the keyword waited for it.
                browser_secrets.learn_typed_password(implementation, result.args)

    def _message(self, message: Any) -> None:
        # Robot builds the text of a TRACE message only if something reads it.
        if message.level == "TRACE" and robot_internals.log_level() != "TRACE":
            return
        text = message.message
        if not text:
            return
        if text[0] in "$@&":
            variables.learn_assigned([text])  # Robot logs an assignment before the keyword ends.
        if message.level in ("FAIL", "WARN", "ERROR"):
            secrets.learn_environment()
            secrets.learn(text)
        else:
            secrets.learn_forms(text)
        if secrets.count():
            # No test can get at a logged message, so it stays masked.
            message.message = markup.mask_html(text) if message.html else secrets.mask(text)

    def _read_typed(self, event: str, implementation: Any, result: Any, cells: Any) -> None:
        texts = [cell if type(cell) is str else "" for cell in cells]
        if event in ("start_user_keyword", "start_library_keyword"):
            self._typed.keyword(implementation, result.name, texts, result.assign)
        elif result.type == "VAR":
            self._typed.variable(result.name, texts)
        elif texts:
            self._typed.other(result.assign if result.type == "FOR" else (), texts)

    def _read_arguments(self) -> None:
        keyword = self._unread_arguments
        self._unread_arguments = None
        embedded = keyword.embedded.args if keyword.embedded else ()
        for name in (*embedded, *keyword.args.argument_names):
            variables.learn_named(name)
