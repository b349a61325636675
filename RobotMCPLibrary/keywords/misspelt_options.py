"""Tells a misspelt option, such as `eror=Busy`, from text that looks like one.

Robot passes an option that a keyword doesn't have as its next positional argument, so only the suite's cells can tell.
A keyword that took any named argument would need no cells, but would lose a positional URI such as `x://y?z=1`.
"""

import re

from ..errors import UsageError
from ..lifetime import robot_internals

_OPTION = re.compile(r"(\w+ ?)=")


def check_text(text: object) -> None:
    """Refuses the running keyword's `text` argument if the suite wrote it as an option."""
    option = _OPTION.match(text) if isinstance(text, str) else None
    if not option:
        return
    cells = robot_internals.typed_cells()
    is_written_as_option = any(cell.startswith(option[0]) for cell in cells)
    is_named_as_text = any(cell.startswith("text=") for cell in cells)
    if is_written_as_option and not is_named_as_text:
        raise UsageError(f"There is no option '{option[1]}'. If that is the answer's text, put text= before it.")
