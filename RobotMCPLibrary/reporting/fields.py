"""How each kind of field in Robot's results is masked. The live run, output.xml and output.json all use these."""

import os
from collections.abc import Iterable
from functools import cache

from robot.utils import unescape

from ..masking import secrets
from ..masking.ordinary import DISTINCTIVE

COVERAGE_HEADING = "Tool coverage"


def mask_identity(name: str) -> str:
    """Masks a tag, or the name of a suite. These select tests, so only a declared secret changes them."""
    return secrets.replace(name, secrets.find_declared(name))


def mask_test_name(name: str) -> str:
    masked = mask_identity(name)
    if masked == name:
        return name
    return f"{masked} #{_distinction(name)}"


@cache
def _distinction(test_name: str) -> str:
    """A merge keeps only one of the tests that share a name, and masking may have made two names the same."""
    return os.urandom(3).hex()


def mask_label(label: str) -> str:
    """Masks the name of a keyword, a group or a variable, where a short secret would only be a word of that name."""
    return secrets.mask(label, DISTINCTIVE)


def mask_metadata(name: str, value: str) -> str:
    # The figures in a table of coverage are read again when results are merged, so short secrets must spare them.
    if name.startswith(COVERAGE_HEADING):
        return mask_label(value)
    return mask_cell(value, name)


def mask_cell(cell: str, previous: str = "") -> str:
    """Masks a cell of a suite. The name of a secret may be in the previous cell, as in `--token    x`."""
    prefix = f"{previous[-100:]}\0"
    spans = [(start - len(prefix), end - len(prefix)) for start, end in secrets.find(prefix + cell)]
    masked = secrets.replace(cell, [span for span in spans if span[0] >= 0])
    if "\\" in masked:
        # A suite may escape any character, so the value is searched as Robot reads it too.
        plain: str = unescape(masked)
        masked_plain = secrets.mask(plain)
        if masked_plain != plain:
            return masked_plain
    return masked


def mask_cells(cells: Iterable[str], previous: str = "") -> tuple[str, ...]:
    masked = []
    for cell in cells:
        masked.append(mask_cell(cell, previous))
        # An operator stands between a path and the value that is expected there.
        is_operator = previous.startswith("$.") and len(masked) == 2
        if not is_operator:
            previous = cell
    return tuple(masked)
