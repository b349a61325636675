"""Takes a snapshot of a result: all that the server answered, less what the revision of MCP adds."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...client.raw_messages import BatchResult
from ...client.results import PromptResult, ResourceResult, Result, RpcErrorResult, ToolResult
from ...errors import UsageError
from ...protocol import carriage
from ...values import json_text
from ...values.json_values import Json, as_dict, as_list
from .. import content
from ..matching import Location, is_number, show_path
from . import nodes
from .nodes import Binary, Copy, JsonText

WHOLE_RESULT = "result:"

_STRUCTURED: Location = ("structuredContent",)


@dataclass
class Snapshot:
    """`data_root` is where the result's own data is in the tree, if it has any. `text_roots` has one for each text."""

    tree: Json
    data_root: Location | None
    text_roots: list[Location]

    def path_to(self, location: Location) -> str:
        """Returns the path that `ignore=` takes for a place: as in Get Result Value, if that can reach it."""
        for root, start in self._roots():
            rest = location[len(root) :]
            if location[: len(root)] == root and self._is_reached_from(root, rest):
                return show_path((*start, *rest))
        return WHOLE_RESULT + show_path(location)

    def _roots(self) -> Iterator[tuple[Location, Location]]:
        """Yields each part of the tree that Get Result Value looks in by default, with the path that leads to it."""
        if self.data_root is not None:
            yield self.data_root, ()
        elif all(map(self._is_json_text, self.text_roots)):
            for index, root in enumerate(self.text_roots):
                yield root, (index,) if len(self.text_roots) > 1 else ()

    def _is_reached_from(self, root: Location, rest: Location) -> bool:
        """Get Result Value doesn't go on into JSON that a text in the data holds."""
        return not any(self._is_json_text(root + rest[:length]) for length in range(1, len(rest)))

    def _is_json_text(self, location: Location) -> bool:
        try:
            return isinstance(nodes.at(self.tree, location), JsonText)
        except LookupError:
            return False


def take(result: Result) -> Snapshot:
    if not result.received:
        raise UsageError(f"The answers to {result.origin} aren't kept, so they have no snapshot. Use Call Tool.")
    answer = carriage.answer_in(result.raw)
    if isinstance(result, ToolResult) and answer.get("isError") is False:
        del answer["isError"]  # That is the default, which some servers spell out.
    tree = _node(answer, depth=0)
    text_roots = []
    for location, block in _blocks(result):
        payload_key = "blob" if "blob" in block else "data"
        is_binary = payload_key == "blob" or block.get("type") in ("image", "audio")
        if is_binary and isinstance(block.get(payload_key), str):
            nodes.at(tree, location)[payload_key] = _binary(block, payload_key, result)
        is_text = block.get("text") is not None if isinstance(result, ResourceResult) else block.get("type") == "text"
        if is_text and "text" in block:
            text_roots.append((*location, "text"))
    if isinstance(result, RpcErrorResult):
        text_roots = [("message",)]
    if isinstance(result, ToolResult) and result.is_structured:
        text_roots = _keep_copies_once(tree, text_roots)
    return Snapshot(tree, _data_root(result), text_roots)


def _data_root(result: Result) -> Location | None:
    if not result.is_structured:
        return None
    if isinstance(result, ToolResult):
        return _STRUCTURED
    return ("answers",) if isinstance(result, BatchResult) else ()


def _node(value: Any, depth: int) -> Any:
    if isinstance(value, dict):
        return {key: _node(member, depth + 1) for key, member in value.items()}
    if isinstance(value, list):
        return [_node(item, depth + 1) for item in value]
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            spelt = json.loads(value, object_pairs_hook=_without_lost_values, parse_constant=json_text.parse)
        except (ValueError, RecursionError):
            return value
        if not json_text.is_deeper(spelt, max(0, json_text.MAX_DEPTH - depth - 1)):
            return JsonText(_node(spelt, depth + 1), value)
    return value


def _without_lost_values(pairs: list[tuple[str, Any]]) -> Json:
    """A text with a key that comes twice stays text, since its first value would go unseen."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a key comes twice")
    return fields


def _blocks(result: Result) -> Iterator[tuple[Location, Json]]:
    """Yields each block of content and each resource's contents, as they came."""
    found: list[tuple[Location, Any]] = []
    if isinstance(result, ToolResult | ResourceResult):
        key = "content" if isinstance(result, ToolResult) else "contents"
        found = [((key, index), block) for index, block in enumerate(as_list(result.raw.get(key)))]
    elif isinstance(result, PromptResult):
        messages = enumerate(map(as_dict, as_list(result.raw.get("messages"))))
        found = [(("messages", index, "content"), message.get("content")) for index, message in messages]
    for location, block in found:
        yield location, as_dict(block)
        yield (*location, "resource"), as_dict(as_dict(block).get("resource"))


def _binary(block: Json, key: str, result: Result) -> Binary:
    payload = content.payload_of({"type": block.get("type", "resource"), key: block[key]}, result) or b""
    return Binary(f"{len(payload)} bytes, sha256 {hashlib.sha256(payload).hexdigest()}")


def _keep_copies_once(tree: Json, text_roots: list[Location]) -> list[Location]:
    """Replaces each text that repeats the structured content. Returns where the value of each text is then."""
    sources = [_STRUCTURED]
    fields = as_dict(nodes.at(tree, _STRUCTURED))
    if len(fields) == 1:
        # Servers wrap a value that is no object.
        sources.append((*_STRUCTURED, *fields))
    for source in sources:
        if _has_block_for_each_item(tree, source):
            tree["content"] = Copy(source, in_blocks=True)
            return [(*source, index) for index in range(len(text_roots))]
    roots = []
    for root in text_roots:
        block = nodes.at(tree, root[:-1])
        repeated = [source for source in sources if _repeats(block["text"], nodes.at(tree, source))]
        if repeated:
            block["text"] = Copy(repeated[0])
        roots.append(repeated[0] if repeated else root)
    return roots


def _has_block_for_each_item(tree: Json, source: Location) -> bool:
    """The Python SDK sends a list so, under the key `result`. Beside an empty list of another name, no text is none."""
    items = nodes.at(tree, source)
    blocks = tree.get("content")
    if not isinstance(items, list) or not isinstance(blocks, list) or len(items) != len(blocks):
        return False
    if not items:
        return source[-1] == "result"
    are_bare_texts = all(as_dict(block).keys() == {"type", "text"} and block["type"] == "text" for block in blocks)
    return are_bare_texts and all(map(_repeats, (block["text"] for block in blocks), items))


def _repeats(text: Any, source: Any) -> bool:
    if is_number(source) and isinstance(text, str):
        with contextlib.suppress(ValueError):
            return nodes.agree(source, json_text.parse(text))
    return nodes.agree(nodes.as_sent(source), text)
