"""Masks finished files, for the secrets that were learnt after Robot wrote them. Each file is read as a stream."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import BinaryIO

from ..masking import secrets
from ..masking.ordinary import is_ordinary
from ..runtime import atomic_file
from . import output_json, output_xml

_BLOCK_BYTES = 2**18
_OVERLAP_BYTES = 2**12
# Neither XML nor JSON escapes these characters, and neither's own syntax is made of them alone.
_NEVER_ESCAPED = r"[A-Za-z0-9_.~+/=!@#$%^*-]+"


class SecretRemains(Exception):
    """The masked copy of a file still shows a known secret."""


def learn_from_output(path: Path, size: int) -> None:
    """Learns what was typed in the first `size` bytes of the output, which Robot wrote before we could listen."""
    reader = output_json if _is_json(path) else output_xml
    with path.open("rb") as source:
        for cells in reader.cell_lists(source, size):
            secrets.learn_source(cells)


def mask_output(path: Path, *, is_complete: bool) -> None:
    """Replaces output.xml or output.json by a masked copy, and checks the result."""
    writer = output_json if _is_json(path) else output_xml
    with atomic_file.replacing(path) as target, path.open("rb") as source:
        writer.mask(source, target, is_complete=is_complete)
    with path.open("rb") as written:
        _check(written)


def mask_text_file(path: Path) -> None:
    """Masks a file in place and never makes it shorter, since the process that writes it may still have it open."""
    with path.open("r+b") as file, tempfile.TemporaryFile() as copy:
        has_changed = False
        while lines := file.readlines(_BLOCK_BYTES):
            text = b"".join(lines).decode(errors="surrogateescape")
            masked = secrets.mask(text)
            has_changed = has_changed or masked != text
            copy.write(masked.encode(errors="surrogateescape"))
        if has_changed:
            copy.write(b" " * (file.tell() - copy.tell()))
            copy.seek(0)
            file.seek(0)
            shutil.copyfileobj(copy, file)


def withhold(path: Path) -> Path | None:
    """Moves a file to a private folder, and returns its new path. If there is no room for it, it is emptied."""
    source = path.resolve()
    kept: Path | None = None
    try:
        kept = Path(tempfile.mkdtemp(prefix="rfmcp-unmasked-")) / path.name
        shutil.move(source, kept)
        return kept
    except OSError:
        # From a read-only folder, a file can be copied and not removed.
        has_copy = kept is not None and kept.is_file() and kept.stat().st_size == source.stat().st_size
    if kept and not has_copy:
        shutil.rmtree(kept.parent, ignore_errors=True)
    source.write_bytes(b"")
    return kept if has_copy else None


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _check(file: BinaryIO) -> None:
    """Searches the bytes, so that the verdict owes nothing to our reading of the format."""
    overlap = b""
    while block := file.read(_BLOCK_BYTES):
        text = (overlap + block).decode(errors="replace")
        for start, end in secrets.find_declared(text):
            found = text[start:end]
            if re.fullmatch(_NEVER_ESCAPED, found) and not is_ordinary(found):
                raise SecretRemains("A known secret is in a place that this version of the library can't mask.")
        overlap = block[-_OVERLAP_BYTES:]
