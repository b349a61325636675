"""Robot Framework keywords that test MCP servers and clients end to end."""

from typing import TYPE_CHECKING, Any

from .runtime import collector
from .version import __version__

if TYPE_CHECKING:
    from .keywords.library import RobotMCPLibrary

__all__ = ["RobotMCPLibrary", "__version__"]


def __getattr__(name: str) -> Any:
    # Late, so that the fakes and the client can be imported without Robot.
    if name == "RobotMCPLibrary":
        with collector.paused():
            from .keywords.library import RobotMCPLibrary

        return RobotMCPLibrary
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
