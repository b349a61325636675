"""What a server answered, as it arrived."""

import contextlib
from functools import cached_property
from typing import Any, Self

from ..errors import Failure, HttpError, ToolError
from ..masking.secrets import quote
from ..values import json_text
from ..values.json_values import Json, as_dict, as_list

_BLOCKS_WITHOUT_TEXT = ("image", "audio", "resource", "resource_link")


def unreadable(origin: str, why: str, evidence: Any) -> Failure:
    """Returns the failure for a part that a tolerated breach has spoilt, and that must not pass for an empty one."""
    said = f"The result of {origin} can't be read, even with its breach tolerated, since {why}"
    return Failure(f"{said}: {quote(evidence, 300)}")


class Result:
    """The answer to any request. `origin` says whose and to what, for failure messages."""

    is_error = False
    # It has data of its own, apart from any JSON in its text.
    is_structured = True
    # This keyword has since returned something else, which a tester may take for the latest result.
    followed_by: str | None = None

    def __init__(self, raw: Json, origin: str) -> None:
        self.raw = raw
        self.origin = origin

    @property
    def received(self) -> list["Result"]:
        """The server's answers that this result stands for."""
        return [self]

    @property
    def content(self) -> list[Json]:
        return [block for block in as_list(self.raw.get("content")) if isinstance(block, dict)]

    @cached_property
    def texts(self) -> list[str]:
        return [str(block.get("text", "")) for block in self.content if block.get("type") == "text"]

    @cached_property
    def text(self) -> str:
        return "\n".join(self.texts)

    @property
    def readable_text(self) -> str:
        """As `text`, but the whole result as JSON where that fails. It is for messages."""
        try:
            return self.text
        except Failure:
            return json_text.encode(self.raw)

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
    def text_as_json(self) -> Any:
        """Raises ValueError if the text isn't JSON."""
        try:
            return json_text.parse(self.text)
        except ValueError:
            if len(self.texts) < 2:
                raise
            # The Python SDK sends a list as one block for each item.
            return [json_text.parse(text) for text in self.texts]

    def __repr__(self) -> str:
        return quote(self.readable_text or self.raw, 200)

    def _list_at(self, key: str) -> list[Any]:
        items = self.raw.get(key)
        if not isinstance(items, list):
            raise unreadable(self.origin, f"$.{key} is no list", self.raw)
        return items

    def _readable_blocks(self, blocks: list[Any]) -> list[Json]:
        for block in blocks:
            if not _is_readable(as_dict(block)):
                raise unreadable(self.origin, "a block of its content is malformed", block)
        return blocks


class ToolResult(Result):
    """The answer to a tool call. For an error result, `error` is the failure that it would make."""

    error: ToolError | None = None

    def __init__(self, raw: Json, origin: str) -> None:
        super().__init__(raw, origin)
        # Under strict=False it may be anything, and only a clear "no" passes.
        self.is_error = raw.get("isError") not in (None, False, "false")
        self.is_structured = raw.get("structuredContent") is not None

    @property
    def content(self) -> list[Json]:
        if self.is_structured and self.raw.get("content") is None:
            return []  # All that it has to say is in its structured content.
        return self._readable_blocks(self._list_at("content"))

    def json(self) -> Any:
        return self.raw["structuredContent"] if self.is_structured else self.text_as_json

    def unless_error(self) -> Self:
        if self.error:
            raise self.error
        return self


class PagesResult(Result):
    """The items from all the pages of a tool."""

    def __init__(self, items: list[Any], pages: list[Result]) -> None:
        super().__init__({"items": items, "pages": len(pages)}, f"the pages of {pages[-1].origin}")
        self.items = items
        self._pages = pages

    @property
    def received(self) -> list[Result]:
        return self._pages


class SummaryResult(Result):
    """Figures about many calls, whose answers aren't kept."""

    def __init__(self, raw: Json, origin: str, *, has_whole_errors: bool = True) -> None:
        super().__init__(raw, origin)
        self.has_whole_errors = has_whole_errors

    @property
    def received(self) -> list[Result]:
        return []


class GivenData(Result):
    """A list or a dictionary that a tester has given to be searched. `raw` is that value."""

    def __init__(self, data: Any) -> None:
        super().__init__(data, "the value given as result=")

    @property
    def content(self) -> list[Json]:
        return []


class RpcErrorResult(Result):
    """A JSON-RPC error that the test expected or ignored. `raw` is the error object."""

    is_error = True

    @property
    def content(self) -> list[Json]:
        return [{"type": "text", "text": self.raw["message"]}]


def of_http_error(error: HttpError, origin: str) -> RpcErrorResult:
    """The message quotes only the start of the body, so `data` has all of it."""
    if error.is_cut:
        raise error.add("Its body is over our limit of 8 MiB, so it can't be taken as a result.")
    body = error.body.decode(errors="replace")
    with contextlib.suppress(ValueError):
        body = json_text.parse(body)
    return RpcErrorResult({"status": error.status, "message": error.reason, "data": body}, origin)


class ResourceResult(Result):
    is_structured = False

    @property
    def content(self) -> list[Json]:
        return [{"type": "resource", "resource": item} for item in self._contents()]

    def _contents(self) -> list[Json]:
        items = self._list_at("contents")
        for item in items:
            if not any(isinstance(as_dict(item).get(key), str) for key in ("text", "blob")):
                raise unreadable(self.origin, "an item has neither text nor a blob", item)
        return items

    @cached_property
    def texts(self) -> list[str]:
        return [str(item["text"]) for item in self._contents() if item.get("text") is not None]

    def json(self) -> Any:
        return self.text_as_json


class PromptResult(Result):
    @property
    def content(self) -> list[Json]:
        blocks = [as_dict(message).get("content", message) for message in self._list_at("messages")]
        return self._readable_blocks(blocks)


def _is_readable(block: Json) -> bool:
    """A block of an unknown type is readable, unless it has text that would go unseen."""
    kind = block.get("type")
    if kind == "text":
        return isinstance(block.get("text"), str)
    return kind in _BLOCKS_WITHOUT_TEXT or (isinstance(kind, str) and "text" not in block)
