"""The four lists that a server can offer, each by its field in a result."""

from typing import NamedTuple


class Listing(NamedTuple):
    """A server that declares `capability` answers `method` with the list."""

    capability: str
    method: str


LISTS = {
    "tools": Listing("tools", "tools/list"),
    "resources": Listing("resources", "resources/list"),
    "resourceTemplates": Listing("resources", "resources/templates/list"),
    "prompts": Listing("prompts", "prompts/list"),
}

# An item of each list is told from the others by this field.
KEYS = {"tools": "name", "resources": "uri", "resourceTemplates": "uriTemplate", "prompts": "name"}
