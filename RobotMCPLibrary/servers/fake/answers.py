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

from ...protocol import meta
from ...runtime import scopes
from ...values.json_values import Json, as_dict
from ..models import Model, Seconds
from .steps import Step, questions

MAX_FILE_MIB = 32

_PARTS = {"text", "data", "error", "file", "content"}
# The first form, with its braces doubled, stands for the second as plain text.
_PLACEHOLDER = re.compile(r"\{\{(?P<literal>\{\{[\w.-]+\}\})\}\}|\{\{(?P<name>[\w.-]+)\}\}")
_TEXT_TYPE = re.compile(r"text/|application/(json|xml)$")
# Python's own table lacks these, or has names for them that hosts don't accept.
_MIME_TYPES = {".md": "text/markdown", ".ogg": "audio/ogg", ".wav": "audio/wav", ".webp": "image/webp"}


class Answer(Model):
    """One answer as a user writes it. docs/fakes.md describes each part."""

    when: Json = Field(default_factory=dict)
    steps: list[Step] = Field(default_factory=list)
    delay: Seconds = 0
    text: str | None = None
    data: Any = None
    error: str | None = None
    file: str | None = None
    content: list[Json] = Field(default_factory=list)
    result: Json | None = None

    _file: Json | None = None
    _given_during: weakref.ref[scopes.Scope] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.text is not None and self.error is not None:
            raise ValueError("An answer has text or an error, not both")
        parts = self.model_fields_set & _PARTS
        if self.result is not None and parts:
            raise ValueError(f"A result is the whole answer, so it can't have {min(parts)} too")
        if self.result and self.result.get("resultType", "complete") != "complete":
            raise ValueError("A result must be complete. To ask for input, use steps")
        names = [question.name for step in self.steps for question in questions(step)]
        if len(set(names)) < len(names):
            raise ValueError('Two questions have the same name. Give each its own with "as"')
        return self

    @property
    def has_parts(self) -> bool:
        """One with only a delay, steps or a `when` ends as an item with no answers does."""
        return self.result is not None or bool(self.model_fields_set & _PARTS)

    @property
    def has_had_turn(self) -> bool:
        """Only a turn in a test or suite that is still running counts."""
        return self._given_during is not None and self._given_during() in scopes.stack

    def take_turn(self) -> None:
        if not self.has_had_turn:
            self._given_during = weakref.ref(scopes.current())

    def read_file(self, folder: Path) -> None:
        if self.file is not None:
            self._file = _file_contents(folder / self.file)

    def tool_result(self, values: Json, stateless: bool) -> Json:
        if self.result is None:
            result: Json = {"content": self._blocks(values), "isError": self.error is not None}
            data = fill(self.data, values, typed=True)
        else:
            result = _as_our_own(self.result)
            data = result.pop("structuredContent", None)
        # Before the stateless era, structured content can only be an object.
        if isinstance(data, dict) or (stateless and data is not None):
            result["structuredContent"] = data
        return result

    def prompt_result(self, values: Json) -> Json:
        if self.result is not None:
            return _as_our_own(self.result)
        blocks = self._blocks(values)
        return {"messages": [block if "role" in block else {"role": "user", "content": block} for block in blocks]}

    def resource_result(self, values: Json, uri: str, mime_type: str | None) -> Json:
        if self.result is not None:
            return _as_our_own(self.result)
        parts: list[Json] = []
        text = self._text(values)
        if text is not None:
            own_type = "application/json" if self.text is None else "text/plain"
            parts.append({"mimeType": own_type, "text": text})
        if self._file:
            parts.append(self._file)
        of_resource = {"uri": uri}
        if mime_type:
            of_resource["mimeType"] = mime_type
        # What the resource declares wins over what we guess, but not over contents that are given in full.
        contents = [part | of_resource for part in parts]
        contents += [of_resource | part for part in fill(self.content, values)]
        return {"contents": contents}

    def _text(self, values: Json) -> str | None:
        text = self.text if self.error is None else self.error
        if text is not None:
            return str(fill(text, values))
        if self.data is not None:
            return _json(fill(self.data, values, typed=True))
        return None

    def _blocks(self, values: Json) -> list[Json]:
        blocks: list[Json] = []
        text = self._text(values)
        if text is not None:
            blocks.append({"type": "text", "text": text})
        if self._file:
            blocks.append(_file_block(self._file))
        return [*blocks, *fill(self.content, values)]


def _as_our_own(result: Json) -> Json:
    """Returns a copy of another server's result, less that server's name."""
    copy = {key: value for key, value in result.items() if key != "_meta"}
    own_meta = {key: value for key, value in as_dict(result.get("_meta")).items() if key != meta.SERVER_INFO}
    if own_meta:
        copy["_meta"] = own_meta
    return copy


def fill(template: Any, values: Mapping[str, Any], *, typed: bool = False) -> Any:
    """Puts values in for `{{name}}` and `{{name.key.0}}`. If `typed`, a placeholder on its own keeps its type.

    One that names nothing stays as it is, and what is put in is never looked at again. `{{{{name}}}}` gives
    `{{name}}`.
    """
    if isinstance(template, dict):
        return {key: fill(item, values, typed=typed) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, values, typed=typed) for item in template]
    if not isinstance(template, str):
        return template
    alone = _PLACEHOLDER.fullmatch(template)
    if typed and alone:
        return _value_of(alone, values)
    return _PLACEHOLDER.sub(lambda placeholder: _as_text(_value_of(placeholder, values)), template)


def _value_of(placeholder: re.Match[str], values: Mapping[str, Any]) -> Any:
    if placeholder["literal"]:
        return placeholder["literal"]
    found: Any = values
    try:
        for key in placeholder["name"].split("."):
            found = found[int(key) if isinstance(found, list) else key]
    except (LookupError, TypeError, ValueError):
        return placeholder[0]
    return found


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else _json(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _file_contents(path: Path) -> Json:
    """Returns the file as the contents of a resource. Raises ValueError."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_MIB * 2**20 + 1)
    except OSError as error:
        raise ValueError(f"File '{path}' can't be read: {error.strerror}") from None
    if len(raw) > MAX_FILE_MIB * 2**20:
        raise ValueError(f"File '{path}' is larger than {MAX_FILE_MIB} MiB")
    mime_type = _MIME_TYPES.get(path.suffix.lower()) or mimetypes.guess_type(path)[0] or "application/octet-stream"
    contents = {"uri": path.absolute().as_uri(), "mimeType": mime_type}
    if not _TEXT_TYPE.match(mime_type):
        return contents | {"blob": base64.b64encode(raw).decode()}
    try:
        return contents | {"text": raw.decode("utf-8-sig")}
    except UnicodeDecodeError:
        raise ValueError(f"File '{path}' is not UTF-8 text") from None


def _file_block(contents: Json) -> Json:
    kind = contents["mimeType"].partition("/")[0]
    if kind in ("image", "audio"):
        return {"type": kind, "data": contents["blob"], "mimeType": contents["mimeType"]}
    return {"type": "resource", "resource": contents}
