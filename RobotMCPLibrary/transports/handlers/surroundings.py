"""Gives a server what it would have to itself in its own process: environment variables, import path and modules.

Here there is one of each, so the connection that was used last has them, and the others' are put aside.
"""

import contextlib
import os
import pkgutil
import sys
from collections.abc import Collection, Iterator, Mapping, MutableMapping, Sequence
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from typing import Any, TypeVar

from ...errors import UsageError
from . import output

T = TypeVar("T")

_NEVER_REPLACED = {*sys.stdlib_module_names, "__main__", __name__.partition(".")[0]}

_open: list["Surroundings"] = []  # The last one is in place.


class Surroundings:
    """Holds the environment variables, import path and modules of one connection.

    `first` and `last` go at the ends of `sys.path`. If `private`, no other connection sees the modules found there.
    """

    def __init__(self, env: Mapping[str, str], first: Path | None, last: Path | None, *, private: bool) -> None:
        for name, value in env.items():
            if not name or "=" in name or "\0" in name + value:
                raise UsageError(f"{name!r} in env can't be set: its name is empty or holds =, or it holds a NUL.")
        self.env = env
        self._first = [str(first)] if first else []
        self._last = [str(last)] if last else []
        self._folders: Sequence[str] = self._first + self._last if private else []
        self._modules: dict[str, Any] = {}
        self._undo = contextlib.ExitStack()
        self.calls = 0  # This many calls wait for their answer.

    def check_free(self) -> None:
        """Raises if entering would change the environment of a call that is still running."""
        if _open and _open[-1].calls and _open[-1].env != self.env:
            raise UsageError(
                "Handlers with another env= are in the middle of a call, and a process has only one environment. "
                "Wait for that call first, or give the values as context=."
            )

    def enter(self) -> None:
        """Puts these surroundings in place, and those that were in place aside."""
        if _open[-1:] != [self]:
            if _open:
                _open[-1]._undo.close()
            _open[:] = [*(other for other in _open if other is not self), self]
            self._put_in_place()
        output.divert()

    def leave(self) -> None:
        if self in _open:
            in_place = _open[-1] is self
            _open.remove(self)
            self._undo.close()
            if not _open:
                output.restore()
            elif in_place:
                _open[-1]._put_in_place()

    @contextlib.contextmanager
    def importing(self, program: str) -> Iterator[None]:
        """Hides Robot's arguments, and loaded modules that have a namesake in our folders, so that ours run afresh."""
        # Leaving these surroundings restores the arguments too, in case the import never ends.
        arguments = self._undo.enter_context(contextlib.ExitStack())
        arguments.callback(setattr, sys, "argv", sys.argv)
        sys.argv = [program]
        names = {found.name for found in pkgutil.iter_modules(self._folders) if replaceable(found.name)}
        self._hidden.update(_take(names))
        try:
            yield
        finally:
            arguments.close()
            unused = names - sys.modules.keys()
            sys.modules.update({name: self._hidden.pop(name) for name in [*self._hidden] if _top(name) in unused})

    def _put_in_place(self) -> None:
        self._undo.enter_context(_overlaid(os.environ, self.env))
        sys.path[:] = [*self._first, *sys.path, *self._last]
        self._hidden = _take({_top(name) for name in self._modules})
        self._foreign = set(sys.modules)
        sys.modules.update(self._modules)
        self._undo.callback(self._put_aside)

    def _put_aside(self) -> None:
        new = {_top(name) for name in [*sys.modules] if name not in self._foreign or name in self._hidden}
        self._modules = _take({name for name in new if self._holds(name)})
        sys.modules.update(self._hidden)
        for folder in self._first + self._last:
            with contextlib.suppress(ValueError):
                sys.path.remove(folder)

    def _holds(self, name: str) -> bool:
        """Says whether a top-level module was loaded from our own folders."""
        spec = getattr(sys.modules.get(name), "__spec__", None)
        is_anothers = name in self._foreign and name not in self._hidden
        if spec is None or name in _NEVER_REPLACED or is_anothers:
            return False
        locations = spec.submodule_search_locations or [spec.origin or ""]
        return any(str(Path(location).parent) in self._folders for location in locations)


def replaceable(name: str) -> bool:
    """Says whether a module may be hidden. Those of Python, this library and installed packages may not."""
    loaded_from = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    return name not in _NEVER_REPLACED and not {"site-packages", "dist-packages"} & {*loaded_from.parts}


def _top(name: str) -> str:
    return name.partition(".")[0]


def _take(packages: Collection[str]) -> dict[str, Any]:
    """Removes these from `sys.modules`, with their submodules. Compiled ones stay, as they can't be loaded twice."""
    if not packages:
        return {}
    return {
        name: sys.modules.pop(name)
        for name, module in [*sys.modules.items()]
        if _top(name) in packages and not isinstance(getattr(module, "__loader__", None), ExtensionFileLoader)
    }


@contextlib.contextmanager
def _overlaid(target: MutableMapping[str, T], values: Mapping[str, T]) -> Iterator[None]:
    before = {name: target[name] for name in values if name in target}
    try:
        target.update(values)
        yield
    finally:
        for name in values:
            target.pop(name, None)
        target.update(before)
