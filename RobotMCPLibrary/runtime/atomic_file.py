"""Replaces a file in one step, so that a full disk or a killed process leaves the old one whole."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


@contextlib.contextmanager
def replacing(path: Path, *, sync: bool = True) -> Iterator[BinaryIO]:
    """Yields a new file, which takes the place and the permissions of `path` if the block ends well.

    If `path` is a link, the link stays and its target is replaced. Without `sync` it doesn't wait for the disk, so the
    new file outlasts a killed process but maybe not a power cut.
    """
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
