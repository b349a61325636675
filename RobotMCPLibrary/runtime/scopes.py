"""The run, each suite and each test are scopes. Each has a stack of things to undo, newest first, when it ends."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any, Generic, Literal, TypeVar

T = TypeVar("T")


class Entry:
    """An entry is one thing to undo."""

    def __init__(self, scope: "Scope", label: str, undo: Callable[[], None]) -> None:
        self.scope = scope
        self.label = label
        self._undo = undo

    @property
    def pending(self) -> bool:
        return self in self.scope.entries

    def undo(self) -> None:
        """Undoes it now, unless that has been done."""
        if self.pending:
            del self.scope.entries[self]
            self._undo()


class Scope:
    def __init__(self, kind: Literal["run", "suite", "test"], name: str) -> None:
        self.kind = kind
        self.name = name
        self.unwinding = False
        # In a plain dict, the last key would take longer to find after each `del`.
        self.entries: OrderedDict[Entry, None] = OrderedDict()
        self.on_first_entry: Callable[[], None] | None = None
        self.values: dict[ScopedValue[Any], Any] = {}
        # Each is called with a scope inside this one as that ends, and may give it something more to undo.
        self.after_inner: list[Callable[[Scope], None]] = []
        # Each is called before the scope's own teardown and its unwinding, which may take away what it looks at.
        self.before_teardown: list[Callable[[], None]] = []

    def defer(self, label: str, undo: Callable[[], None]) -> Entry:
        """Calls `undo` on the keyword thread when this scope ends. If it raises, the scope fails."""
        entry = Entry(self, label, undo)
        self.entries[entry] = None
        notify = self.on_first_entry
        if notify:
            self.on_first_entry = None
            notify()
        return entry

    def unwind(self) -> list[str]:
        """Undoes everything, newest first, and returns what went wrong."""
        self.unwinding = True
        problems = []
        while self.entries:
            entry = next(reversed(self.entries))
            try:
                entry.undo()
            except Exception as error:
                problems.append(str(error) or f"{entry.label}: {type(error).__name__}")
        return problems


stack = [Scope("run", "")]


def current() -> Scope:
    return stack[-1]


class ScopedValue(Generic[T]):
    """The value lasts as long as the scope that set it, and inner scopes inherit it."""

    def set(self, value: T) -> None:
        current().values[self] = value

    def get(self) -> T | None:
        return next(self.all(), None)

    def here(self) -> T | None:
        """Returns the value that the current scope itself set."""
        return current().values.get(self)

    def all(self) -> Iterator[T]:
        """Yields each scope's value, innermost first."""
        return (scope.values[self] for scope in reversed(stack) if self in scope.values)
