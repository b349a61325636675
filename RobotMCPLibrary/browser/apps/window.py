"""One open app: its page in the browser, the waits for it, and its verdict. Use it on the keyword thread."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from robot.api import logger

from ...client.apps.bridge import Bridge
from ...client.apps.context import Context
from ...client.tools import nearest
from ...errors import Breach, Failure, NoAnswer, UsageError
from ...lifetime import robot_internals, swallowed
from ...masking import secrets
from ...masking.secrets import quote
from ...protocol import apps
from ...protocol.breaches import Kind
from ...runtime import loop, scopes, transcript
from ...runtime.settings import Settings
from ...values.json_values import Json
from .. import browser_internals, shared_browser
from .sites import KEY, Sites

T = TypeVar("T")

_WATCHER = Path(__file__).with_name("watcher.js")
_INSIDE_THE_APP = "id=sandbox >>> id=app >>>"
_POLL_SECONDS = 0.1
# An app need not answer ui/resource-teardown.
_TEARDOWN_SECONDS = 1.0
# An app that polls its server never comes to rest, so only so many calls in a row are followed.
_LAST_CALLS = 5
# A short timeout is meant for the app or the server, and not for Chromium on a busy machine.
_LEAST_BROWSER_SECONDS = 10.0

_window = scopes.ScopedValue["Window"]()
_context = scopes.ScopedValue[Context]()


def current() -> "Window":
    window = _window.get()
    if not window:
        raise UsageError("No app is open. Use Open Tool App first.")
    return window


def context() -> Context:
    """Returns the context in which the next app opens."""
    return _context.get() or Context()


def set_context(changes: dict[str, Any]) -> None:
    for_later_apps = replace(context(), **changes)
    window = _window.get()
    if window:
        before = window.bridge.context
        if window is not _window.here():
            scopes.current().defer("the app's context", lambda: window.show_in(before))
        window.show_in(replace(before, **changes))
    _context.set(for_later_apps)


def _on_loop(work: Callable[[], T]) -> T:
    async def run() -> T:
        return work()

    return loop.run(run())


class Window:
    def __init__(self, bridge: Bridge, seconds: float) -> None:
        self.bridge = bridge
        self._seconds = seconds
        self._milliseconds = max(seconds, _LEAST_BROWSER_SECONDS) * 1000
        self._id = uuid.uuid4().hex
        self._shared = shared_browser.current()
        self._is_gone = False

    def open(self, settings: Settings) -> None:
        """Returns once the app has the tool's result. The current scope closes it, also if this fails."""
        scope = scopes.current()
        shared = self._shared
        wanted = self.bridge.context
        sites = Sites(self.bridge)
        scope.defer("an app's host", lambda: loop.run(sites.stop()))
        loop.run(sites.start())
        place = shared.place()
        scope.defer("the switch to an app", lambda: shared.go_back(place))
        browser_context = shared.new_context(settings, None)
        scope.defer("an app's page", lambda: shared.close_context(browser_context))
        shared.load(_WATCHER)
        with browser_internals.quietly():
            shared.library.new_page()
        addresses = {"host": sites.host.url, "sandbox": sites.sandbox.url}
        shared.call("OpenApp", page=None, id=self._id, key=KEY, milliseconds=self._milliseconds, **addresses)
        scope.defer("an app", self._close)
        scope.defer("the selectors of an app", shared.look_inside(_INSIDE_THE_APP))
        scope.before_teardown.append(self._catch_up)
        scope.after_inner.append(self._judge_with)
        _window.set(self)
        _on_loop(self.bridge.start)
        if not self._until(lambda: self.bridge.is_initialized, self._seconds):
            self.check()  # On a busy machine, the delay may be Chromium's.
        if not self.bridge.is_initialized:
            _on_loop(lambda: self.bridge.findings.add(Kind.APP_HANDSHAKE, self._why_not_initialized()))
        # The app may have asked for another display mode by now, which then stands.
        if wanted.display_mode not in self.bridge.display_modes:
            self.show_in(wanted)
        self.check()
        self._log_picture("as it opened")

    def show_in(self, context: Context) -> None:
        _on_loop(lambda: self.bridge.show_in(context))
        self.check()

    def requests(self, method: str | None) -> list[Json]:
        self._come_to_rest()
        self.check()
        found = _on_loop(lambda: [dict(one) for one in self.bridge.requests.all(method, with_taken=True)])
        if method and not found and method not in apps.PARAMS:
            raise UsageError(f"An app has no method '{quote(method)}'. {nearest(method, apps.PARAMS)}")
        return found

    def wait_for(self, method: str, wanted: Callable[[Json], bool], what: str, seconds: float) -> Json:
        """Takes the oldest request that is wanted, once it has its answer."""

        def is_ready(message: Json) -> bool:
            return ("id" not in message or "result" in message or "error" in message) and wanted(message)

        found = self._until(lambda: self.bridge.requests.take(method, is_ready), seconds)
        self.check()
        if found:
            return found
        failure = NoAnswer(f"The {self.bridge.label} did not {what} within {seconds:g} s.")
        failure.add(_on_loop(self.bridge.requests.describe))
        inbox = self.bridge.requests
        consumed = _on_loop(lambda: len(inbox.all(method, with_taken=True)) - len(inbox.all(method)))
        failure.add(f"Earlier waits have consumed {consumed} of that method." if consumed else "")
        raise failure.add("The server has yet to answer one of these." if self.bridge.calls.under_way else "")

    def check(self) -> None:
        """Lets the app catch up with all that it has been sent, and raises what has gone wrong."""
        self._collect(settle=True)
        self._raise_findings()
        if self._is_gone:
            raise Failure(f"The page of the {self.bridge.label} has been closed or left, or doesn't respond.")

    def _until(self, find: Callable[[], T | None], seconds: float, *, raising: bool = True) -> T | None:
        """Tries `find` on the loop, each time that a message passes."""

        async def try_briefly() -> T | None:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    while not (found := find()):
                        self.bridge.changed.clear()
                        await self.bridge.changed.wait()
                    return found
            return None

        ends = time.monotonic() + seconds
        while not (found := loop.run(try_briefly())) and time.monotonic() < ends and not self._is_gone:
            self._collect(settle=False)
            if raising:
                self._raise_findings()
        return found

    def _raise_findings(self) -> None:
        """A test that expects a wait to fail must not take these for that."""
        try:
            with swallowed.breach_kept():
                _on_loop(self.bridge.findings.raise_new)
        except Breach as breach:
            if not breach.is_kept:
                swallowed.keep_crash(breach)
            raise

    def _collect(self, *, settle: bool) -> None:
        queued = self.bridge.queued if settle else 0
        seen = self._shared.call("AppProblems", id=self._id, queued=queued, milliseconds=self._milliseconds)
        self._is_gone = seen["isGone"]
        for problem in seen["problems"]:
            _on_loop(partial(self._add, problem["kind"], problem["text"]))

    def _add(self, kind: str, text: str) -> None:
        findings = self.bridge.findings
        app = self.bridge.app
        if kind == "blocked":
            hints = "".join(f"\n  Note that {hint}." for hint in apps.ignored_csp(app.tool, app.content))
            if "Content Security Policy" in text and "'http" in text:
                hints += "\n  Origins go in _meta.ui.csp of the item that resources/read returns."
            findings.add(Kind.APP_BLOCKED, f"was blocked by its CSP or sandbox:\n  {quote(text.strip())}{hints}")
        elif kind == "download":
            advice = "A sandbox allows none, so send ui/download-file instead."
            findings.add(Kind.APP_BLOCKED, f"used a link to download '{quote(text)}'. {advice}")
        elif kind == "left":
            findings.add(Kind.APP_BLOCKED, "reloaded or left its page, which the sandbox doesn't load again.")
        elif kind == "error":
            lines = "".join(f"\n  {quote(line, 300)}" for line in text.splitlines()[:3])
            findings.add(Kind.APP_ERROR, f"has an uncaught error:{lines}")
        else:
            findings.add(None, f"can't be judged, since {text}.")

    def _why_not_initialized(self) -> str:
        missing = "ui/notifications/initialized" if self.bridge.is_greeted else "ui/initialize"
        lines = [f"did not send {missing} within {self._seconds:g} s.", self.bridge.requests.describe()]
        if "window.openai" in self.bridge.app.html:
            lines.append("Its HTML uses window.openai, which is no part of MCP Apps.")
        return "\n".join(filter(None, lines))

    def _judge_with(self, inner: scopes.Scope) -> None:
        """An app that a suite has opened fails the test in which it went wrong."""
        if inner.kind == "test":
            inner.defer("the verdict on an app", self._judge)

    def _judge(self, *, closing: bool = False) -> None:
        has_failed = robot_internals.under_way()[-1][1].failed
        self._come_to_rest()
        if has_failed:
            self._log_picture("as the test failed")
        if closing and not self._is_gone:
            _on_loop(self.bridge.ask_to_tear_down)
            self._until(lambda: not self.bridge.teardown, _TEARDOWN_SECONDS, raising=False)
            self._come_to_rest()
        try:
            _on_loop(self.bridge.findings.raise_new)
        except Failure:
            if not has_failed:
                self._log_picture("as the test failed")
            raise

    def _catch_up(self) -> None:
        """A teardown may close the page. It must run whatever happens here, and `_close` meets the same trouble."""
        with contextlib.suppress(Exception):
            self._come_to_rest()

    def _come_to_rest(self) -> None:
        """Waits for the calls that are under way, since their answers may yet break the app, or make it send more."""
        calls = self.bridge.calls
        ends = time.monotonic() + calls.patience
        for _ in range(_LAST_CALLS):
            queued = self.bridge.queued
            self._collect(settle=True)
            if self._is_gone or (self.bridge.queued == queued and not _on_loop(calls.awaited)):
                return
            loop.run(calls.wait(ends - time.monotonic()))
        self._collect(settle=True)
        _on_loop(calls.take_for_polls)

    def _close(self) -> None:
        try:
            self._judge(closing=True)
        finally:
            _on_loop(self.bridge.close)
            self._shared.call("ForgetApp", id=self._id)

    def _log_picture(self, when: str) -> None:
        transcript.flush()
        seen = self._shared.call("AppPicture", id=self._id, milliseconds=self._milliseconds)
        if not seen:
            logger.info("The app's page is closed or doesn't respond, so there is no picture.")
        elif secrets.find(seen["text"]):
            logger.info("The app shows a secret, so there is no picture.")
        else:
            image = f'<img src="data:image/png;base64,{seen["png"]}" style="max-width:100%" border="1">'
            logger.info(f"<div>The app {when}:</div>{image}", html=True)
