"""Reads the bytes of an image or a blob as each text that they may hold, for an assertion that one isn't there."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator

from ..errors import Failure, OverLimit

_MOST_UNPACKED_BYTES = 64 * 2**20
_GZIP, _ZIP = b"\x1f\x8b\x08", b"PK\x03\x04"


def texts_in(payload: bytes) -> Iterator[str]:
    """Unpacks gzip and zip, which is what Office files are. What is packed in another way stays unseen."""
    waiting = [payload]
    room = _MOST_UNPACKED_BYTES
    while waiting:
        data = waiting.pop()
        yield from _readings(data)
        for part in _unpacked(data, room):
            room -= len(part) + 1
            if room < 0:
                raise OverLimit(f"A blob unpacks to more than our limit of {_MOST_UNPACKED_BYTES // 2**20} MiB.")
            waiting.append(part)


def _readings(data: bytes) -> Iterator[str]:
    yield data.decode(errors="replace")
    if not data.isascii():
        yield data.decode("cp1252", errors="replace")
    if b"\0" in data or data.startswith((b"\xff\xfe", b"\xfe\xff")):
        yield data.decode("utf-16", errors="replace")


def _unpacked(data: bytes, room: int) -> Iterator[bytes]:
    try:
        if data.startswith(_GZIP):
            yield gzip.GzipFile(fileobj=io.BytesIO(data)).read(room + 1)
        elif data.startswith(_ZIP):
            archive = zipfile.ZipFile(io.BytesIO(data))
            for member in archive.infolist():
                yield archive.open(member).read(room + 1)
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise Failure(f"A blob gets no verdict, since it can't be unpacked: {type(error).__name__}.") from None
