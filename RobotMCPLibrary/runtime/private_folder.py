"""Makes a temporary folder for the run that only this user can read. It is removed even if we are killed."""

import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from . import scopes
from .watchdog import Watchdog, last_told


@cache
def private() -> Path:
    folder = tempfile.mkdtemp(prefix="rfmcp-")
    watchdog = Watchdog(module=__name__)
    # The path goes as hex digits, because the watchdog's shell would interpret its backslashes.
    watchdog.tell(os.fsencode(folder).hex())

    def remove() -> None:
        private.cache_clear()
        shutil.rmtree(folder, ignore_errors=True)
        watchdog.tell("")
        watchdog.dismiss()

    scopes.stack[0].defer("the temporary folder", remove)
    return Path(folder)


if __name__ == "__main__":
    told = last_told()
    if told:
        shutil.rmtree(os.fsdecode(bytes.fromhex(told)))
