"""Keeps secrets out of the file. A value that shows one is left out whole, and only its type is stored."""

import re
from collections.abc import Iterator
from typing import Any

from ...masking import labelled, secrets
from ...masking.ordinary import DISTINCTIVE
from ..matching import Location, is_number
from . import nodes
from .nodes import Copy, JsonText, Withheld

# A password such as "text" or "user" is not what MCP puts under these keys.
_WORDS_OF_MCP = {
    "type": ("text", "image", "audio", "resource", "resource_link"),
    "role": ("user", "assistant"),
}
_KEY_AND_VALUE = re.compile(r'(?<!\\)"\s*:')


def without_secrets(tree: Any) -> Any:
    data = nodes.plain(tree)
    # What a text spells may show by its structure that a value is a secret.
    secrets.learn(data)
    return _without(tree, "", has_any=labelled.shows_secret(data))


def places_in(node: Any, location: Location = ()) -> Iterator[Location]:
    """Yields where a value is withheld."""
    if isinstance(node, Withheld):
        yield location
    for key, member in nodes.members(node):
        yield from places_in(member, (*location, key))


def _without(node: Any, name: str, *, has_any: bool) -> Any:
    """Without `has_any`, no single key or value shows a secret, so none need be searched."""
    if isinstance(node, JsonText):
        if _is_secret_document(node.written):
            return Withheld("string")
        return JsonText(_without(node.value, name, has_any=has_any), node.written)
    if isinstance(node, Copy) and secrets.find(str(node.source[-1]), DISTINCTIVE):
        return Withheld(nodes.type_of(node))
    if isinstance(node, list):
        return [_without(item, name, has_any=has_any) for item in node]
    if isinstance(node, dict):
        if has_any and secrets.find("\n".join(node), DISTINCTIVE):
            return Withheld("object")
        return {key: _without(member, key or name, has_any=has_any) for key, member in node.items()}
    may_show_one = has_any and (isinstance(node, str) or is_number(node)) and node not in _WORDS_OF_MCP.get(name, ())
    if may_show_one and labelled.spans(str(node), name):
        return Withheld(nodes.type_of(node))
    return node


def _is_secret_document(text: str) -> bool:
    """A secret may itself be JSON, as a key file is. Its values are then no secrets that we know one by one."""
    return any(_KEY_AND_VALUE.search(text, start, end) for start, end in secrets.find(text, DISTINCTIVE))
