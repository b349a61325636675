"""What a server answered, as it arrived."""

from functools import cached_property
from typing import Any

from ..errors import ToolError
from ..masking.secrets import quote
from ..values import json_text


class Result:
    """The answer to any request. `origin` says whose and to what, for failure messages."""

    is_error = False

    def __init__(self, raw: dict[str, Any], origin: str) -> None:
        self.raw = raw
        self.origin = origin

    @property
    def content(self) -> list[dict[str, Any]]:
        """The content blocks."""
        return _blocks(self.raw.get("content"))

    @cached_property
    def texts(self) -> list[str]:
        return [str(block.get("text", "")) for block in self.content if block.get("type") == "text"]

    @cached_property
    def text(self) -> str:
        return "\n".join(self.texts)

    @cached_property
    def data(self) -> Any:
        """The structured content, else the text if that is JSON, else None."""
        try:
            return self.json()
        except ValueError:
            return None

    def json(self) -> Any:
        """As `data`, but raises ValueError where there is none."""
        return self.raw

    @cached_property
    def _text_as_json(self) -> Any:
        try:
            return json_text.parse(self.text)
        except ValueError:
            if len(self.texts) < 2:
                raise
            # How the Python SDK sends a list: one block for each item.
            return [json_text.parse(text) for text in self.texts]

    def __repr__(self) -> str:
        return quote(self.text if self.texts else self.raw, 200)


class ToolResult(Result):
    error: ToolError | None = None

    def __init__(self, raw: dict[str, Any], origin: str) -> None:
        super().__init__(raw, origin)
        # Under strict=False it may be anything, and only a clear "no" passes.
        self.is_error = raw.get("isError") not in (None, False, "false")

    def json(self) -> Any:
        structured = self.raw.get("structuredContent")
        return self._text_as_json if structured is None else structured


class RpcErrorResult(Result):
    """A JSON-RPC error that the test expected or ignored. `raw` is the error object."""

    is_error = True

    @property
    def content(self) -> list[dict[str, Any]]:
        return [{"type": "text", "text": self.raw["message"]}]


class ResourceResult(Result):
    @property
    def content(self) -> list[dict[str, Any]]:
        return [{"type": "resource", "resource": item} for item in _blocks(self.raw.get("contents"))]

    @cached_property
    def texts(self) -> list[str]:
        return [str(item["text"]) for item in _blocks(self.raw.get("contents")) if "text" in item]

    def json(self) -> Any:
        return self._text_as_json


class PromptResult(Result):
    @property
    def content(self) -> list[dict[str, Any]]:
        return _blocks([message.get("content") for message in _blocks(self.raw.get("messages"))])


def _blocks(value: Any) -> list[dict[str, Any]]:
    return [block for block in value if isinstance(block, dict)] if isinstance(value, list) else []
