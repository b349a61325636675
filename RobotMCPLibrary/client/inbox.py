"""Keeps what a server sent unasked, for the test during which it came."""

from collections import defaultdict, deque
from collections.abc import Callable

from ..masking.secrets import quote
from ..runtime import scopes
from ..values.json_values import Json

MAX_MESSAGES = 100_000
MAX_BYTES = 256 * 2**20


class _Messages:
    def __init__(self) -> None:
        self.by_method: defaultdict[str, deque[tuple[int, Json]]] = defaultdict(deque)
        self.taken: list[tuple[int, Json]] = []
        self.count = 0
        self.size = 0


class Inbox:
    def __init__(self) -> None:
        self._by_scope: dict[scopes.Scope, _Messages] = {}

    def _current(self) -> _Messages:
        scope = scopes.current()
        if scope not in self._by_scope:
            for ended in [other for other in self._by_scope if other not in scopes.stack]:
                del self._by_scope[ended]
            self._by_scope[scope] = _Messages()
        return self._by_scope[scope]

    def add(self, message: Json, size: int = 0) -> bool:
        """Returns False if the inbox is full."""
        messages = self._current()
        messages.count += 1
        messages.size += size
        fits = messages.count <= MAX_MESSAGES and messages.size <= MAX_BYTES
        if fits:
            messages.by_method[message["method"]].append((messages.count, message))
        return fits

    def all(self, method: str | None = None, *, with_taken: bool = False) -> list[Json]:
        """Returns those not yet taken, or with `with_taken` all that came, oldest first."""
        queues = [queue for name, queue in self._current().by_method.items() if method in (None, name)]
        if with_taken:
            queues.append(deque(entry for entry in self._current().taken if method in (None, entry[1]["method"])))
        return [message for _, message in sorted(entry for queue in queues for entry in queue)]

    def describe(self) -> str:
        """Says what is here, for the failure of a wait for something else."""
        queues = [(method, queue) for method, queue in self._current().by_method.items() if queue]
        lines = [
            f"{quote(method)} ({len(queue):,}), last: {quote(queue[-1][1].get('params', {}), 200)}"
            for method, queue in queues
        ]
        return "\n  ".join(["It did send:", *lines[:10]]) if lines else ""

    def take(self, method: str, wanted: Callable[[Json], bool]) -> Json | None:
        queue = self._current().by_method[method]
        for index, (_, message) in enumerate(queue):
            if wanted(message):
                self._current().taken.append(queue[index])
                del queue[index]
                return message
        return None
