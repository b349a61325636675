"""A contract file: what a server lists, as JSON that is kept in version control.

    {"format": "rfmcp-contract", "version": 1, "tools": [], "resources": [], "resourceTemplates": [], "prompts": []}

The items are as they were on the wire, so a new field of MCP needs no new version. Readers ignore keys that they don't
know. `version` goes up only if an older reader would misread the file, and every later release reads every version.
"""

import json
import os
from operator import itemgetter
from typing import Any, NamedTuple

from ..errors import UsageError
from ..protocol.lists import KEYS, LISTS
from ..protocol.revisions import REVISIONS
from ..runtime.versioned_file import FileFormat
from ..values.json_values import Json, as_dict, as_list

FORMAT = "rfmcp-contract"
VERSION = 1
_FILE = FileFormat("Contract", FORMAT, VERSION)

Contract = dict[str, list[dict[str, Any]]]


class Origin(NamedTuple):
    """What a fake needs to know of the server besides its lists. The file has it as "server", and it isn't compared."""

    protocol: str
    capabilities: list[str]

    @classmethod
    def of(cls, revision: str, declared: Json) -> "Origin":
        """Keeps only the capabilities that have a list."""
        return cls(revision, sorted({listing.capability for listing in LISTS.values()} & declared.keys()))


def read(path: str | os.PathLike[str]) -> Contract:
    """Returns the four lists of the contract at `path`."""
    document = _FILE.read(path)
    contract = {kind: document.get(kind, []) for kind in KEYS}
    problem = flaw(contract)
    if problem:
        raise UsageError(f"Contract '{path}' is damaged: {problem}.")
    return contract


def read_origin(path: str | os.PathLike[str]) -> Origin | None:
    """Returns None if the file doesn't say, or names a revision that is newer than this release."""
    server = as_dict(_FILE.read(path).get("server"))
    if server.get("protocol") not in REVISIONS:
        return None
    return Origin(server["protocol"], as_list(server.get("capabilities")))


def flaw(contract: Contract) -> str | None:
    """Returns why the items of `contract` can't be told apart, if they can't."""
    for kind, key in KEYS.items():
        if not isinstance(contract[kind], list):
            return f'"{kind}" is not a list'
        seen = set()
        for number, item in enumerate(contract[kind], 1):
            if not isinstance(item, dict) or not isinstance(item.get(key), str):
                return f'item {number} of "{kind}" has no "{key}"'
            if item[key] in seen:
                return f'"{kind}" holds {json.dumps(item[key])} twice'
            seen.add(item[key])
    return None


def in_order(contract: Contract) -> Contract:
    """Returns the lists in the order that they have in the file."""
    return {kind: sorted(contract[kind], key=itemgetter(key)) for kind, key in KEYS.items()}


def render(contract: Contract, origin: Origin | None = None) -> str:
    """Returns the text of the file. It doesn't depend on the order in which a server lists items or keys."""
    document: dict[str, Any] = {}
    if origin:
        document["server"] = origin._asdict()
    lists = json.loads(json.dumps(in_order(contract), sort_keys=True))
    for kind, key in KEYS.items():
        document[kind] = [{key: item[key], **item} for item in lists[kind]]
    return _FILE.render(document)


def write(path: str | os.PathLike[str], contract: Contract, origin: Origin | None = None) -> None:
    _FILE.write(path, render(contract, origin))
