"""Where a user's passkeys, cookies and logins outlive the run: a file that processes share, or the text of one."""

import asyncio
import contextlib
import functools
import hashlib
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import filelock

from ..errors import Failure, UsageError
from ..masking import secrets
from ..runtime import atomic_file, loop, pabot
from ..values.json_values import Json
from . import state_format
from .state_format import Contents, Unreadable

LONGEST_LOGIN_SECONDS = 300
_LONGEST_WRITE_SECONDS = 30
_POLL_SECONDS = 0.02
_START_IN_BASE64 = "eyJyZm1jcF9zdGF0"


class Belongings(NamedTuple):
    """These are what a user's browser holds."""

    passkeys: list[Json]
    cookies: list[Json]


class State(ABC):
    """Nothing is cached, since another process may have changed it."""

    def __init__(self, label: str) -> None:
        self.label = label

    def read(self) -> Contents:
        return self._parse(self._load())

    def claim(self, name: str) -> None:
        """A second user would silently be the first one, and a test of what each may do would prove nothing."""
        owner = self.read().user
        if owner is None:
            # The name is saved at once, since the second user may be in another process.
            with self.changing() as contents:
                owner = contents.user = contents.user or name
        if owner != name:
            raise UsageError(
                f"The {self.label} belongs to user '{secrets.quote(owner)}', not to '{name}'. "
                "Use that name, or give each user a state of their own."
            )

    def check_account(self, login_args: Sequence[str]) -> None:
        """The saved tokens and cookies would make any account that a login keyword is given the earlier one."""
        saved = self.read().login_args
        if saved and login_args and _digest(login_args[0]) not in saved:
            raise UsageError(
                f"The {self.label} is of a login with other login_args, so it may be another account's. "
                "Give each account a state of its own, and put its name first in login_args."
            )

    def note_account(self, login_args: Sequence[str]) -> None:
        with self.changing() as contents:
            contents.login_args = sorted({*contents.login_args, *map(_digest, login_args)})

    @contextlib.contextmanager
    def changing(self) -> Iterator[Contents]:
        """Yields the contents as they are now, and keeps what the block makes of them."""
        with self._writing():
            contents = self.read()
            before = contents.render()
            yield contents
            contents.learn_secrets()
            if contents.render() != before:
                self._store(contents.render())

    def exchange(self, before: Belongings, after: Belongings) -> Belongings:
        """Saves what has changed from `before` to `after`, and returns all that the user has now."""
        with self.changing() as contents:
            passkey_id = itemgetter("credentialId")
            cookie_id = itemgetter("name", "domain", "path")
            contents.passkeys = state_format.merged(contents.passkeys, before.passkeys, after.passkeys, passkey_id)
            cookies = state_format.merged(contents.cookies, before.cookies, after.cookies, cookie_id)
            contents.cookies = [cookie for cookie in cookies if not 0 <= cookie["expires"] < time.time()]
        return Belongings(contents.passkeys, contents.cookies)

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Keeps all others who share the state from logging in or refreshing. A refresh token may work only once."""
        deadline = time.monotonic() + LONGEST_LOGIN_SECONDS
        with contextlib.ExitStack() as held:
            with loop.deadlines_paused():
                while not self._take_turn(held):
                    if time.monotonic() > deadline:
                        raise Failure(f"Another login has kept the {self.label} locked for {LONGEST_LOGIN_SECONDS} s.")
                    await asyncio.sleep(_POLL_SECONDS)
            yield

    def _parse(self, text: str | bytes | None) -> Contents:
        try:
            return Contents() if text is None else state_format.parse(text)
        except Unreadable as problem:
            raise UsageError(f"The {self.label} {problem}. {self._remedy}") from None

    _remedy: str

    @abstractmethod
    def _load(self) -> str | bytes | None: ...

    @abstractmethod
    def _store(self, text: str) -> None: ...

    @abstractmethod
    def _writing(self) -> contextlib.AbstractContextManager[object]:
        """Keeps all others from changing the state."""

    @abstractmethod
    def _take_turn(self, held: contextlib.ExitStack) -> bool:
        """Takes the lock on logins until `held` ends, unless another has it."""


def _digest(text: str) -> str:
    """An argument may be a password, so the digest is too short to find it by."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


class StateFile(State):
    """A login may take minutes and a write must not wait for it, so each has a lock of its own."""

    _remedy = "It is left as it is. Put a good copy in its place, or move it away to start afresh."

    def __init__(self, path: Path) -> None:
        super().__init__(f"state file '{path}'")
        self._path = path

    def keep_private(self) -> None:
        """A file that a CI step wrote has the usual permissions. One that isn't ours can't be changed."""
        with contextlib.suppress(OSError):
            self._path.chmod(self._path.stat().st_mode & 0o700)

    def _load(self) -> bytes | None:
        try:
            return self._path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise UsageError(f"The {self.label} can't be read: {error.strerror}.") from None

    def _store(self, text: str) -> None:
        draft = self._beside("tmp")
        with self._explaining():
            draft.unlink(missing_ok=True)  # A process that was killed may have left it.
            with atomic_file.replacing(self._path, private_draft=draft) as file:
                file.write(text.encode())

    def _writing(self) -> contextlib.AbstractContextManager[object]:
        with self._explaining():
            try:
                return self._lock("lock").acquire(_LONGEST_WRITE_SECONDS, _POLL_SECONDS)
            except filelock.Timeout:
                raise Failure(f"A process has kept the {self.label} locked for {_LONGEST_WRITE_SECONDS} s.") from None

    def _take_turn(self, held: contextlib.ExitStack) -> bool:
        with self._explaining():
            try:
                held.enter_context(self._lock("login.lock").acquire(blocking=False))
            except filelock.Timeout:
                return False
        return True

    def _lock(self, suffix: str) -> filelock.BaseFileLock:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        return filelock.FileLock(self._beside(suffix), mode=0o600, thread_local=False)

    def _beside(self, suffix: str) -> Path:
        return self._path.with_name(f"{self._path.name}.{suffix}")

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UsageError(
                f"The {self.label} can't be written: {error.strerror}. To only read it, give its text as a Secret."
            ) from None


class StateText(State):
    """What changes is kept only in this process."""

    _remedy = "It must hold the whole text of a state file."

    def __init__(self, text: str) -> None:
        super().__init__("Secret in state=")
        self._text = text
        self._write_lock = threading.Lock()
        self._login_lock = threading.Lock()

    def _load(self) -> str:
        return self._text

    def _store(self, text: str) -> None:
        self._text = text

    def _writing(self) -> contextlib.AbstractContextManager[object]:
        return self._write_lock

    def _take_turn(self, held: contextlib.ExitStack) -> bool:
        is_free = self._login_lock.acquire(blocking=False)
        if is_free:
            held.callback(self._login_lock.release)
        return is_free


_file_at = functools.cache(StateFile)


def in_file(name: str, output_folder: Path | None = None) -> State:
    """Opens a state file, which need not exist yet. It may not be in `output_folder`, which CI publishes."""
    if not name.strip():
        raise UsageError("The name of the state file is empty.")
    if ("rfmcp_state" in name and "{" in name) or name.startswith(_START_IN_BASE64):
        secrets.add(name)
        raise UsageError("This is the text of a state file, not its name. New OAuth User takes the text as a Secret.")
    path = Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111
    if output_folder:
        _refuse_inside(output_folder, path)
    state = _file_at(path)
    state.read()
    state.keep_private()
    return state


def _refuse_inside(output: Path, path: Path) -> None:
    # Each of pabot's processes has a folder of its own, inside the one that was asked for.
    shared = pabot.shared_folder(output)
    published = shared.parent if shared else output
    if path.is_relative_to(published.resolve()):
        raise UsageError(
            f"The state file '{path}' is inside the output folder '{published}', and would be published with the "
            "logs. Keep it elsewhere, or give the logs a folder of their own with -d results."
        )


@functools.cache
def in_text(text: str) -> State:
    """All users who are given the same text share one state, so a later test has the refresh token of an earlier."""
    state = StateText(text)
    state.read()
    return state
