"""Replaces a file in one step, so that a full disk or a killed process leaves the old one whole."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


@contextlib.contextmanager
def replacing(path: Path, *, sync: bool = True, private_draft: Path | None = None) -> Iterator[BinaryIO]:
    """Yields a new file, which takes the place and the permissions of `path` if the block ends well.

    If `path` is a link, the link stays and its target is replaced. Without `sync` it doesn't wait for the disk, so the
    new file outlasts a killed process but maybe not a power cut. With `private_draft`, it is written under that name,
    and only its owner can ever read it.
    """
    target = path.resolve()
    draft = private_draft or target.with_name(f".{os.urandom(8).hex()}.tmp")
    mode = 0o600 if private_draft else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists() and not private_draft:
                shutil.copymode(target, draft)
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
