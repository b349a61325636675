"""Keeps the garbage collector off what imports make, which lasts until the process ends anyway."""

import contextlib
import gc
from collections.abc import Iterator
from functools import cache


@contextlib.contextmanager
def paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cache
def spare_after(stage: str) -> None:
    """Leave all that exists now out of later collections, the one at exit included. Once for each `stage`."""
    gc.freeze()
