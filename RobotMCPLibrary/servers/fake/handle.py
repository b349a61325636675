"""What the `Start Fake ...` keywords return."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...runtime.handles import ServerHandle

if TYPE_CHECKING:
    from .engine import Fake


@dataclass(eq=False, kw_only=True)
class FakeHandle(ServerHandle):
    fake: "Fake" = field(repr=False)
