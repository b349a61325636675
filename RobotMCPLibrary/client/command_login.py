"""Logs a user in for a stdio server that has an OAuth client of its own, such as mcp-remote.

Such a program writes an authorize URL on stderr, and may answer nothing until someone has been there.
"""

import asyncio
import json
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar
from urllib.parse import parse_qs

from ..errors import Failure
from ..masking.secrets import quote
from ..runtime import private_folder, transcript
from ..runtime.event import Event
from ..runtime.programs import Program
from ..transports.base import Receiver, Transport
from ..transports.stdio import StdioTransport

T = TypeVar("T")

_URL = re.compile(r"""https?://[^\s"<>\x00-\x1f]+""")
_NO_BROWSER = Path(__file__).with_name("no_browser.cjs")


class Visitor(Protocol):
    """This is the part of an OAuth user that can log in for another client."""

    seconds: float

    async def visit(self, url: str, redirect_uri: str | None, seconds: float) -> None: ...

    def on_end(self, undo: Callable[[], None]) -> None: ...

    def check_alive(self) -> None: ...


@dataclass
class _Logins:
    """mcp-remote keeps one user's tokens in `folder`. `commands` are those for which that user has logged in."""

    folder: str
    commands: set[tuple[str, ...]] = field(default_factory=set)


_logins = weakref.WeakKeyDictionary[Visitor, _Logins]()


def authorize_url_in(text: str) -> str | None:
    for url in _URL.findall(text):
        query = parse_qs(url.partition("?")[2])
        # A request that was pushed to the server has only a `request_uri` in place of its other parameters.
        asks_for_code = query.get("response_type") == ["code"] or "request_uri" in query
        if asks_for_code and "client_id" in query:
            return str(url).rstrip(".,')")
    return None


def advice(transport: Transport) -> str:
    """Explains the silence of a program that waits for a login which nobody will do."""
    if type(transport) is not StdioTransport or not authorize_url_in(transport.stderr.text()):
        return ""
    return "It wrote an authorize URL, so it may be waiting for a login. Connect with user= from New OAuth User."


def warn_if_user_unused(transport: Transport) -> None:
    if isinstance(transport, LoggingInTransport):
        transport.warn_if_user_unused()


def _logins_of(user: Visitor) -> _Logins:
    if user not in _logins:
        folder = tempfile.mkdtemp(dir=private_folder.private())
        user.on_end(partial(shutil.rmtree, folder, ignore_errors=True))
        _logins[user] = _Logins(folder)
    return _logins[user]


def _kept_off_the_desktop(program: Program, folder: str) -> Program:
    """Returns the program with variables that keep it from the real browser and from the developer's own tokens."""
    # Only on a generic desktop does xdg-open heed BROWSER.
    defaults = {"BROWSER": "true", "XDG_CURRENT_DESKTOP": "X-Generic", "MCP_REMOTE_CONFIG_DIR": folder}
    preload = f"--require {json.dumps(str(_NO_BROWSER), ensure_ascii=False)}"
    node_options = f"{program.env.get('NODE_OPTIONS', '')} {preload}".strip()
    return replace(program, env={**defaults, **program.env, "NODE_OPTIONS": node_options})


class LoggingInTransport(StdioTransport):
    """Follows the first authorize URL that each process writes. As over HTTP, a user logs in only once unasked."""

    def __init__(self, program: Program, user: Visitor) -> None:
        user.check_alive()
        self._given = program
        self._user = user
        self._logins = _logins_of(user)
        self._command = (program.command, *program.args)
        self._login: asyncio.Task[None] | None = None
        self._held_back: list[Callable[[], None]] | None = None
        self._has_answered = False
        super().__init__(_kept_off_the_desktop(program, self._logins.folder))

    async def open(self, receiver: Receiver) -> None:
        self._login = None
        self.stderr.on_lines = partial(self._look_for_url, receiver)
        await super().open(receiver)

    def _look_for_url(self, receiver: Receiver, lines: str) -> None:
        url = None if self._login else authorize_url_in(lines)
        if url:
            self._held_back = []
            self._login = asyncio.create_task(self._log_in(receiver, url))

    async def _log_in(self, receiver: Receiver, url: str) -> None:
        self._logins.commands.add(self._command)
        try:
            await self._user.visit(url, None, self._user.seconds)
        except Exception as error:
            said = f"{receiver.subject} asked for a login, which failed.\n{error}"
            receiver.lose(lambda _: Failure(said))
        finally:
            self._release()

    def _release(self) -> None:
        held_back = self._held_back or []
        self._held_back = None
        for deliver in held_back:
            deliver()

    def passed_on(self, deliver: Callable[[T], None]) -> Callable[[T], None]:
        """Holds back answers and the exit during a login, so that a failed login is reported, and not its effect."""

        def deliver_in_turn(item: T) -> None:
            self._has_answered = self._has_answered or isinstance(item, bytes)
            if self._held_back is None:
                deliver(item)
            else:
                self._held_back.append(partial(deliver, item))

        return deliver_in_turn

    async def close(self) -> None:
        self.stderr.on_lines = None
        if self._login:
            self._login.cancel()
            await asyncio.wait([self._login])
            self._release()
        await super().close()

    def warn_if_user_unused(self) -> None:
        """A program with tokens of its own acts as whoever logged in last, which a test must not take for this user."""
        if self._has_answered and self._command not in self._logins.commands:
            self._has_answered = False
            said = (
                f"Server '{quote(str(self._given), 200)}' wrote no URL with a client_id on stderr, so user "
                f"'{self._user}' did not log in for it as user= asks. It may have acted as someone else."
            )
            transcript.record(Event("warning", transcript.CLIENT, transcript.CLIENT, said))

    def another(self) -> Transport:
        return LoggingInTransport(self._given, self._user)
