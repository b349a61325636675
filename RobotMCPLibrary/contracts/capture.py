"""Takes a contract from a live server as it is, and masks the copy that is stored."""

import json
from collections.abc import Callable
from typing import Any

from ..client.connection import Connection
from ..errors import Failure, RpcError
from ..masking import secrets
from ..masking.ordinary import is_ordinary
from ..protocol.error_codes import METHOD_NOT_FOUND
from ..protocol.lists import LISTS
from ..values.json_values import as_dict
from . import contract_file, hidden
from .contract_file import Contract


async def take(connection: Connection, seconds: float) -> Contract:
    connection.require_readable_capabilities()
    contract: Contract = {kind: [] for kind in LISTS}
    for kind, (capability, method) in LISTS.items():
        if capability not in connection.capabilities:
            continue
        try:
            if kind == "tools":
                contract[kind] = await connection.tools.list(seconds)
            else:
                contract[kind] = await connection.list_all(method, kind, seconds)
        except RpcError as error:
            if (kind, error.code) != ("resourceTemplates", METHOD_NOT_FOUND):
                raise
    problem = contract_file.flaw(contract)
    if problem:
        raise Failure(f"{connection.subject} can't have a contract: {secrets.quote(problem)}.")
    for resource in contract["resources"]:
        # These follow the content, which is no part of a contract.
        resource.pop("size", None)
        as_dict(resource.get("annotations")).pop("lastModified", None)
    return contract


def masked(contract: Contract, mask: Callable[[str], str] = secrets.mask_known) -> Contract:
    """A copy to store, without the known secrets. A suspected value stays, so that a change of it is noticed."""
    copy: Contract = _masked(contract, mask)
    problem = contract_file.flaw(copy)
    if problem:
        raise Failure(f"The contract can't be stored without its secrets: {secrets.quote(problem)}.")
    return copy


def suspected_in(contract: Contract) -> list[str]:
    """The values in a contract that look like secrets, and not like ordinary words."""
    text = json.dumps(contract, ensure_ascii=False)
    found = [text[start:end] for start, end in secrets.find(text)]
    return [value for value in found if not is_ordinary(value)]


def caution(contract: Contract) -> str:
    """A warning for whoever writes a contract that holds a suspected value, with its places, or else nothing."""
    values = set(suspected_in(contract))
    if not values:
        return ""
    heading = (
        "The contract holds a value that looks like a secret in these places. If it is one, make it a Secret to keep "
        "it out:"
    )
    paths = [secrets.mask(secrets.quote(path)) for path in hidden.paths_showing(values, contract)]
    return "\n  ".join([heading, *paths])


def _masked(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {mask(name): _masked(item, mask) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, mask) for item in value]
    return mask(value) if isinstance(value, str) else value
