"""Writes to the console what a server may have had a hand in."""

import errno
import os
import sys
from typing import Any, TextIO

from ..errors import UsageError
from ..masking import json_line, secrets

# Windows reports a closed pipe as an invalid argument.
_READER_HAS_LEFT = (errno.EPIPE, errno.EINVAL)


def show(text: str) -> None:
    _write(secrets.visible(secrets.mask(text)), sys.stdout)


def show_json(value: Any) -> None:
    """The line is ASCII, so it is the same JSON on any console."""
    _write(json_line.masked(value), sys.stdout)


def complain(text: str) -> None:
    _write(secrets.visible(secrets.mask(f"rfmcp: {text}")), sys.stderr)


def _write(text: str, stream: TextIO) -> None:
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        # Python would try again at exit to write what is left.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if error.errno not in _READER_HAS_LEFT:
            raise UsageError(f"The output can't be written: {error.strerror}.") from None
