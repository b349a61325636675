"""Finds and imports what `path.py:attribute` or `module:attribute` names."""

import importlib
import importlib.util
import sys
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from ...errors import UsageError
from .servers import is_server
from .surroundings import Surroundings, replaceable

_env_at_import: dict[str, Mapping[str, str]] = {}


class Source:
    """Loads a target. A file is run afresh for each connection, as in a new process, and a module is imported once."""

    def __init__(self, text: str) -> None:
        self._name, _, self._attribute = text.rpartition(":")
        if not self._name or not _is_dotted_name(self._attribute):
            raise UsageError(
                f"Expected path.py:attribute or module:attribute, such as server.py:mcp, but got '{text}'."
            )
        is_module = _is_dotted_name(self._name) and not self._name.endswith(".py")
        self._file = None if is_module else Path(self._name).expanduser().resolve()
        if self._file and not (self._file.is_file() and self._file.suffix == ".py"):
            raise UsageError(f"There is no Python file {self._file}.")
        self.label = f"{self._file.name}:{self._attribute}" if self._file else text
        # As in Python itself, the import path starts above the outermost package.
        self._root = self._file.parent if self._file else Path.cwd()
        while self._file and (self._root / "__init__.py").is_file() and self._root.name.isidentifier():
            self._root = self._root.parent

    def surroundings(self, env: Mapping[str, str]) -> Surroundings:
        if self._file is None:
            return Surroundings(env, None, self._root, private=False)
        # A file in a package may still import its neighbours as a script does.
        own_folder = self._file.parent if self._file.parent != self._root else None
        return Surroundings(env, self._root, own_folder, private=True)

    def load(self, surroundings: Surroundings) -> Any:
        importlib.invalidate_caches()
        with surroundings.importing(str(self._file or self._name)):
            module = self._run_file(self._file) if self._file else self._import(surroundings.env)
        try:
            return attrgetter(self._attribute)(module)
        except AttributeError:
            servers = [name for name, value in vars(module).items() if is_server(value)]
            hint = f" It has the server {' and '.join(map(repr, servers))}." if servers else ""
            raise UsageError(f"{self._name} has no attribute '{self._attribute}'.{hint}") from None

    def _import(self, env: Mapping[str, str]) -> ModuleType:
        if self._name not in sys.modules:
            _env_at_import[self._name] = env
        elif env != _env_at_import.get(self._name, {}):
            raise UsageError(
                f"Module {self._name} is already imported, with another env=, and may have read it then. "
                "Name it by its path (path.py:attribute) to have it run afresh."
            )
        try:
            return importlib.import_module(self._name)
        except ModuleNotFoundError as error:
            is_the_target_or_its_package = f"{self._name}.".startswith(f"{error.name}.")
            if not is_the_target_or_its_package:
                raise
            raise UsageError(f"There is no module {error.name} on Python's path or in {self._root}.") from None

    def _run_file(self, file: Path) -> ModuleType:
        parts = file.relative_to(self._root).with_suffix("").parts
        if len(parts) > 1:
            return importlib.import_module(".".join(parts).removesuffix(".__init__"))
        # The module gets its own name if it can, so that a neighbour that imports it gets this very module.
        name = file.stem if file.stem.isidentifier() and replaceable(file.stem) else "_handlers"
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec and spec.loader
        module = importlib.util.module_from_spec(spec)
        sys.modules[name] = module
        spec.loader.exec_module(module)
        return module


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))
