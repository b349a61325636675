"""Knows which connections are open, which is current, and the latest result of each."""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..errors import Failure, UsageError
from ..runtime import loop, scopes
from .connection import Connection
from .results import Result


@dataclass(eq=False)
class _Open:
    alias: str
    disconnected: bool = False


@dataclass
class _Borrowing:
    """A cleanup has its own current connection, and results that the test never sees."""

    borrowed: Connection | None  # This becomes None once it has been reopened.
    chosen: list[Connection]
    results: dict[Connection, Result] = field(default_factory=dict)


_open: dict[Connection, _Open] = {}
_chosen = scopes.ScopedValue[list[Connection]]()
_results = scopes.ScopedValue[dict[Connection, Result]]()
_borrowings: list[_Borrowing] = []


def connect(connection: Connection, alias: str | None, seconds: float) -> str:
    """Opens the connection, makes it current, and has the current scope close it. Returns its alias."""
    taken = {known.alias for known in _open.values() if not known.disconnected}
    if alias in taken:
        raise UsageError(f"A connection with the alias '{alias}' is open already.")
    alias = alias or next(number for number in map(str, itertools.count(1)) if number not in taken)
    if any(other.label == connection.label for other in connections()):
        connection.label += f" #{alias}"
    entry = _keep(connection, alias)
    try:
        loop.run(connection.open(seconds))
    except Exception:
        with contextlib.suppress(Failure):
            entry.undo()
        raise
    _choose(connection)
    return alias


def _keep(connection: Connection, alias: str) -> scopes.Entry:
    def close() -> None:
        del _open[connection]
        loop.run(connection.close())

    entry = scopes.current().defer(f"the connection to server '{connection.label}'", close)
    _open[connection] = _Open(alias)
    return entry


def disconnect(connection: Connection) -> None:
    # Its entry stays on the stack, to close it again if a cleanup reopens it.
    _open[connection].disconnected = True
    loop.run(connection.close())


def switch(alias: str) -> None:
    _choose(by_alias(alias))


def _choose(connection: Connection) -> None:
    chosen = _chosen.here()
    if _borrowings:
        _borrowings[-1].chosen.append(connection)
    elif chosen is None:
        _chosen.set([connection])
    else:
        chosen[:] = [*filter(_is_connected, chosen), connection]


def _is_connected(connection: Connection) -> bool:
    return connection in _open and not _open[connection].disconnected


def connections() -> list[Connection]:
    return [*filter(_is_connected, _open)]


def by_alias(alias: str) -> Connection:
    aliases = {alias_of(connection): connection for connection in connections()}
    if alias not in aliases:
        known = f"Open ones: {', '.join(aliases)}." if aliases else "None is open."
        raise UsageError(f"No open connection has the alias '{alias}'. {known}")
    return aliases[alias]


def alias_of(connection: Connection) -> str:
    return _open[connection].alias


def peek() -> Connection | None:
    """Returns the current connection, if there is one. It may have died."""
    if _borrowings and _borrowings[-1].chosen:
        own = _borrowings[-1].chosen
        return next(filter(_is_connected, reversed(own)), own[0])
    newest_first = (one for chosen in _chosen.all() for one in reversed(chosen))
    return next(filter(_is_connected, newest_first), None)


def connection() -> Connection:
    found = peek()
    if found is None:
        raise UsageError("No MCP connection is open. Use Connect To MCP Server first.")
    if _borrowings and not found.is_open and found is _borrowings[-1].borrowed:
        _borrowings[-1].borrowed = None
        if found not in _open:
            _keep(found, found.label)
        loop.run(found.open(found.open_seconds))
    return found


@contextlib.contextmanager
def using(borrowed: Connection | None) -> Iterator[None]:
    """Lends a connection to a cleanup. If it has closed or died, it is reopened when a keyword first asks for it."""
    _borrowings.append(_Borrowing(borrowed, [borrowed] if borrowed else []))
    try:
        yield
    finally:
        _borrowings.pop()


def _latest() -> dict[Connection, Result]:
    if _borrowings:
        return _borrowings[-1].results
    results = _results.here()
    if results is None:
        results = {}
        _results.set(results)
    return results


def begin_call() -> Connection:
    """Returns the current connection, and forgets its latest result."""
    found = connection()
    clear_result(found)
    return found


def clear_result(owner: Connection) -> None:
    _latest().pop(owner, None)


def set_result(owner: Connection, result: Result) -> Result:
    _latest()[owner] = result
    return result


def result(given: object = None) -> Result:
    """Returns `given`, or else the latest result."""
    if isinstance(given, Result):
        return given
    if given is not None:
        raise UsageError(f"result= takes what a keyword such as Call Tool returned, not {type(given).__name__}.")
    owner = peek()
    if owner is None or owner not in _latest():
        where = f"server '{owner.label}' has answered no call" if owner else "no connection is open"
        raise Failure(
            f"There is no result to look at: {where} in this {scopes.current().kind}, or the latest call failed."
        )
    return _latest()[owner]
