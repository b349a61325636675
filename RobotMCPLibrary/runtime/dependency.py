"""Checks on a project whose unpublished parts we use, so that a change in them is one clear error."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import ParamSpec, TypeVar

from ..errors import UsageError

P = ParamSpec("P")
T = TypeVar("T")

# These are what importing or reading a renamed thing, or calling or unpacking one of another shape, raises.
_SIGNS_OF_CHANGE = (ImportError, AttributeError, LookupError, TypeError, ValueError)


class Mismatch(UsageError):
    """An installed project differs from what we expect of it. That stops the run, so it is said once."""

    ROBOT_EXIT_ON_FAILURE = True


@dataclass(frozen=True)
class Dependency:
    """`package` is the name to install, and `tested_version` one that is known to work."""

    name: str
    package: str
    tested_version: str

    def mismatch(self, difference: object) -> Mismatch:
        from importlib import metadata

        try:
            version = metadata.version(self.package)
        except metadata.PackageNotFoundError:
            version = "(of unknown version)"
        return Mismatch(
            f"RobotMCPLibrary does not work with the installed {self.name} {version}: {difference}. "
            f"Install {self.package}=={self.tested_version}, or a newer RobotMCPLibrary."
        )

    def require(self, owner: object, names: str) -> None:
        """Raises unless `owner` has each of these attributes, which are given between spaces and may have dots."""
        for name in names.split():
            try:
                attrgetter(name)(owner)
            except AttributeError as error:
                raise self.mismatch(error) from None

    def checked(self, function: Callable[P, T]) -> Callable[P, T]:
        """Decorates a function that runs only the project's code: an error in a user's would be blamed on it."""

        @functools.wraps(function)
        def call(*args: P.args, **named: P.kwargs) -> T:
            try:
                return function(*args, **named)
            except _SIGNS_OF_CHANGE as error:
                raise self.mismatch(error) from None

        return call
