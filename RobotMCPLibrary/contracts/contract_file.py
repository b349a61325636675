"""A contract file: what a server lists, as JSON that is kept in version control.

    {"format": "rfmcp-contract", "version": 1, "tools": [], "resources": [], "resourceTemplates": [], "prompts": []}

The items are as they were on the wire, so a new field of MCP needs no new version. Readers ignore keys that they don't
know. `version` goes up only if an older reader would misread the file, and every later release reads every version.
"""

import json
import os
import re
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UsageError
from ..protocol.lists import KEYS, LISTS
from ..protocol.revisions import REVISIONS
from ..runtime import atomic_file
from ..values import json_text
from ..values.json_values import Json, as_dict, as_list

FORMAT = "rfmcp-contract"
VERSION = 1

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
    document = _read_document(path)
    contract = {kind: document.get(kind, []) for kind in KEYS}
    problem = flaw(contract)
    if problem:
        raise UsageError(f"Contract '{path}' is damaged: {problem}.")
    return contract


def read_origin(path: str | os.PathLike[str]) -> Origin | None:
    """Returns None if the file doesn't say, or names a revision that is newer than this release."""
    server = as_dict(_read_document(path).get("server"))
    if server.get("protocol") not in REVISIONS:
        return None
    return Origin(server["protocol"], as_list(server.get("capabilities")))


def _read_document(path: str | os.PathLike[str]) -> Json:
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise UsageError(f"Contract '{path}' can't be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"Contract '{path}' is not valid JSON: {error}.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UsageError(f'File \'{path}\' is not a contract: it lacks "format": "{FORMAT}".')
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise UsageError(f"Contract '{path}' has no valid \"version\".")
    if version > VERSION:
        raise UsageError(
            f"Contract '{path}' has version {version}, and this release reads up to version {VERSION}. "
            "Upgrade robotframework-robotmcp."
        )
    if json_text.is_deeper(document, json_text.MAX_DEPTH):
        raise UsageError(f"Contract '{path}' can't be read: {json_text.TOO_DEEP}.")
    return document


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
    document: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    if origin:
        document["server"] = origin._asdict()
    lists = json.loads(json.dumps(in_order(contract), sort_keys=True))
    for kind, key in KEYS.items():
        document[kind] = [{key: item[key], **item} for item in lists[kind]]
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return re.sub(r"[^\n -~]", _visible, text) + "\n"


def write(path: str | os.PathLike[str], contract: Contract, origin: Origin | None = None) -> None:
    """Replaces the file in one step, so that nobody ever reads half of it."""
    target = Path(path).resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file.replacing(target) as file:
            file.write(render(contract, origin).encode())
    except OSError as error:
        raise UsageError(f"Contract '{path}' can't be written: {error.strerror}.") from None


def _visible(match: re.Match[str]) -> str:
    # Invisible characters can hide instructions in a description. Escaped, they show in a diff.
    return match[0] if match[0].isprintable() else json.dumps(match[0])[1:-1]
