"""What a tool, resource or prompt answers, and the result that this makes."""

import base64
import json
import mimetypes
import re
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from ...runtime import scopes
from ...values.json_values import Json
from ..models import Model, Seconds
from .steps import Step, questions

MAX_FILE_MIB = 32

_PLACEHOLDER = re.compile(r"\{\{([\w.-]+)\}\}")
_TEXT_TYPE = re.compile(r"text/|application/(json|xml)$")
# Python's own table lacks these, or has names for them that hosts don't accept.
_MIME_TYPES = {".md": "text/markdown", ".ogg": "audio/ogg", ".wav": "audio/wav", ".webp": "image/webp"}


class Answer(Model):
    when: Json = Field(default_factory=dict)
    steps: list[Step] = Field(default_factory=list)
    delay: Seconds = 0
    text: str | None = None
    data: Any = None
    error: str | None = None
    file: str | None = None
    content: list[Json] = Field(default_factory=list)

    _file: Json | None = None
    _given_during: weakref.ref[scopes.Scope] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.text is not None and self.error is not None:
            raise ValueError("An answer has text or an error, not both")
        names = [question.name for step in self.steps for question in questions(step)]
        if len(set(names)) < len(names):
            raise ValueError('Two questions have the same name. Give each its own with "as"')
        return self

    def take_turn(self) -> bool:
        """False if it has had its turn, in a test or suite that is still running."""
        if self._given_during and self._given_during() in scopes.stack:
            return False
        self._given_during = weakref.ref(scopes.current())
        return True

    def read_file(self, folder: Path) -> None:
        if self.file is None:
            return
        path = folder / self.file
        try:
            with path.open("rb") as file:
                raw = file.read(MAX_FILE_MIB * 2**20 + 1)
        except OSError as error:
            raise ValueError(f"File '{path}' can't be read: {error.strerror}") from None
        if len(raw) > MAX_FILE_MIB * 2**20:
            raise ValueError(f"File '{path}' is larger than {MAX_FILE_MIB} MiB")
        kind = _MIME_TYPES.get(path.suffix.lower()) or mimetypes.guess_type(path)[0] or "application/octet-stream"
        try:
            body = {"text": raw.decode("utf-8-sig")} if _TEXT_TYPE.match(kind) else {"blob": _base64(raw)}
        except UnicodeDecodeError:
            raise ValueError(f"File '{path}' is not UTF-8 text") from None
        self._file = {"uri": path.absolute().as_uri(), "mimeType": kind, **body}

    def tool_result(self, values: Json, stateless: bool) -> Json:
        result: Json = {"content": self._blocks(values), "isError": self.error is not None}
        # Before the stateless era, structured content can only be an object.
        if isinstance(data := fill(self.data, values, typed=True), dict) or (stateless and data is not None):
            result["structuredContent"] = data
        return result

    def prompt_result(self, values: Json) -> Json:
        blocks = self._blocks(values)
        return {"messages": [block if "role" in block else {"role": "user", "content": block} for block in blocks]}

    def resource_result(self, values: Json, uri: str, mime_type: str | None) -> Json:
        parts: list[Json] = []
        if (text := self._text(values)) is not None:
            parts.append({"mimeType": "application/json" if self.text is None else "text/plain", "text": text})
        if self._file:
            parts.append(self._file)
        known = {"uri": uri, "mimeType": mime_type} if mime_type else {"uri": uri}
        return {"contents": [part | known for part in parts] + [known | part for part in fill(self.content, values)]}

    def _text(self, values: Json) -> str | None:
        if (text := self.text if self.error is None else self.error) is not None:
            return str(fill(text, values))
        return None if self.data is None else _json(fill(self.data, values, typed=True))

    def _blocks(self, values: Json) -> list[Json]:
        blocks: list[Json] = [] if (text := self._text(values)) is None else [{"type": "text", "text": text}]
        if file := self._file:
            if (kind := file["mimeType"].partition("/")[0]) in ("image", "audio"):
                blocks.append({"type": kind, "data": file["blob"], "mimeType": file["mimeType"]})
            else:
                blocks.append({"type": "resource", "resource": file})
        return [*blocks, *fill(self.content, values)]


def fill(template: Any, values: Mapping[str, Any], *, typed: bool = False) -> Any:
    """Put values in for `{{name}}` and `{{name.key.0}}`. If `typed`, a placeholder that stands alone keeps its type.

    One that names nothing stays as it is, and what is put in is never looked at again.
    """
    if isinstance(template, dict):
        return {key: fill(item, values, typed=typed) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, values, typed=typed) for item in template]
    if not isinstance(template, str):
        return template

    def value(placeholder: re.Match[str]) -> Any:
        found: Any = values
        try:
            for key in placeholder[1].split("."):
                found = found[int(key) if isinstance(found, list) else key]
        except (LookupError, TypeError, ValueError):
            return placeholder[0]
        return found

    if typed and (alone := _PLACEHOLDER.fullmatch(template)):
        return value(alone)
    return _PLACEHOLDER.sub(lambda match: found if isinstance(found := value(match), str) else _json(found), template)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _base64(raw: bytes) -> str:
    return base64.b64encode(raw).decode()
