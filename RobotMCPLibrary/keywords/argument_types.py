"""The types of keyword arguments, as editors and libdoc show them.

Each one admits `str`, so Robot hands typed text over as it is. We parse it ourselves, because Robot's conversion is
lenient, and its errors quote a value that may be a secret.
"""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from robot.api.types import Secret

Text = str | Secret
Switch = bool | str
Duration = timedelta | float | str
FilePath = Path | str
JsonObject = dict[str, Any] | str | Secret
Names = Sequence[str] | str
