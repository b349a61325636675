"""JSON files that are kept in version control, and that start with their format and its version."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError
from ..values import json_text
from ..values.json_values import Json
from . import atomic_file


@dataclass(frozen=True)
class FileFormat:
    """`noun` is what messages call such a file, as in "Contract". `name` is the value of its "format"."""

    noun: str
    name: str
    version: int
    max_depth: int = json_text.MAX_DEPTH

    def read(self, path: str | os.PathLike[str]) -> Json:
        subject = f"{self.noun} '{path}'"
        try:
            document = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise UsageError(f"{subject} can't be read: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{subject} is not valid JSON: {error}.") from None
        if not isinstance(document, dict) or document.get("format") != self.name:
            raise UsageError(f'File \'{path}\' is not a {self.noun.lower()}: it lacks "format": "{self.name}".')
        version = document.get("version")
        if type(version) is not int or version < 1:
            raise UsageError(f'{subject} has no valid "version".')
        if version > self.version:
            raise UsageError(
                f"{subject} has version {version}, and this release reads up to version {self.version}. "
                "Upgrade robotframework-robotmcp."
            )
        if json_text.is_deeper(document, self.max_depth):
            raise UsageError(f"{subject} can't be read: {json_text.TOO_DEEP}.")
        return document

    def render(self, fields: Json) -> str:
        document = {"format": self.name, "version": self.version, **fields}
        text = json.dumps(document, indent=2, ensure_ascii=False)
        return re.sub(r"[^\n -~]", _visible, text) + "\n"

    def write(self, path: str | os.PathLike[str], text: str) -> None:
        """Replaces the file in one step, so that nobody ever reads half of it."""
        target = Path(path).resolve()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with atomic_file.replacing(target) as file:
                file.write(text.encode())
        except OSError as error:
            raise UsageError(f"{self.noun} '{path}' can't be written: {error.strerror}.") from None


def _visible(match: re.Match[str]) -> str:
    # Invisible characters can hide instructions in a server's text. Escaped, they show in a diff.
    return match[0] if match[0].isprintable() else json.dumps(match[0])[1:-1]
