"""A file of certificates or keys, with the option that named it."""

import codecs
import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError
from ..masking import secrets

# CI systems often hold a file in base64.
_BASE64 = re.compile(r"[A-Za-z0-9+/ ]{60,}={0,2}")


@dataclass(frozen=True)
class NamedFile:
    option: str
    path: str

    def __str__(self) -> str:
        # Right after a name such as client_key, the path would be masked as a secret.
        return f"'{secrets.quote(self.path)}' ({self.option})"

    def read(self) -> bytes:
        """Returns the content. The UTF-16 that Windows PowerShell writes comes back as UTF-8."""
        is_base64 = _BASE64.fullmatch(self.path) and not os.path.exists(self.path)  # noqa: PTH110
        if "-----BEGIN" in self.path or "\n" in self.path or is_base64:
            secrets.add(self.path)
            raise UsageError(f"{self.option} takes the path of a file, not its text.")
        try:
            content = Path(self.path).expanduser().read_bytes()
        except (OSError, ValueError, RuntimeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UsageError(f"{self} can't be read: {reason}.") from None
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return content.decode("utf-16", errors="replace").encode()
        return content
