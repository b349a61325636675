"""The replies that a test has queued, and the requests that went against them."""

import threading
import weakref
from collections import deque

from ...masking.secrets import quote
from ...runtime import scopes
from ..front.received import Received
from .conversation import Prompt, Reply


class OffScript(Exception):
    """The model can't give the reply that is next, or has none. The text follows the model's name in a sentence."""


class Script:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._queue: deque[tuple[Reply, scopes.Scope]] = deque()
        self._problems: list[tuple[Received, str]] = []
        self._lock = threading.Lock()

    def queue(self, reply: Reply, scope: scopes.Scope) -> None:
        with self._lock:
            self._queue.append((reply, scope))

    def withdraw(self, scope: scopes.Scope) -> list[Reply]:
        """Removes and returns the replies of `scope` that are still waiting."""
        with self._lock:
            left = [reply for reply, owner in self._queue if owner is scope]
            self._queue = deque(entry for entry in self._queue if entry[1] is not scope)
        return left

    def take_reply(self, prompt: Prompt) -> Reply:
        """Raises OffScript. A reply that doesn't fit is used up too, so that it isn't also reported as left over."""
        with self._lock:
            if not self._queue:
                raise OffScript(f"got a request, and had no reply queued. {_ending_of(prompt)}")
            reply, _ = self._queue.popleft()
        for call in reply.calls:
            said = f"was to call '{quote(call.tool)}', but the request"
            if call.tool not in prompt.tools:
                offered = quote(", ".join(prompt.tools)) or "none"
                raise OffScript(f"{said} offered no such tool. Its tools: {offered}.")
            if prompt.forbids_calls:
                raise OffScript(f"{said} forbade all calls by its tool_choice.")
        return reply

    def note_problem(self, received: Received, problem: str) -> None:
        with self._lock:
            self._problems.append((received, problem))

    def take_problems(self, scope: scopes.Scope) -> list[str]:
        """Returns what went wrong during `scope`. Each problem is returned once."""
        reference = weakref.ref(scope)
        with self._lock:
            taken = [problem for received, problem in self._problems if reference in received.during]
            self._problems = [entry for entry in self._problems if reference not in entry[0].during]
        return taken


def _ending_of(prompt: Prompt) -> str:
    if not prompt.messages:
        return "The request has no messages."
    last = prompt.messages[-1]
    return f"Its last message, from the {quote(last.role, 40)}: {quote(last.text)}"
