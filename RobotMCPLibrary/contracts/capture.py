"""Takes a contract from a live server, with no known secret in it."""

import json
from typing import Any

from ..client.connection import Connection
from ..errors import Failure, RpcError
from ..masking import secrets
from ..masking.ordinary import is_ordinary
from ..protocol.error_codes import METHOD_NOT_FOUND
from ..protocol.lists import LISTS
from ..values.json_values import as_dict
from . import contract_file
from .contract_file import Contract


async def take(connection: Connection, seconds: float) -> Contract:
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
    contract = masked(contract)
    problem = contract_file.flaw(contract)
    if problem:
        raise Failure(f"{connection.subject} can't have a contract: {secrets.quote(problem)}.")
    for resource in contract["resources"]:
        # These follow the content, which is no part of a contract.
        resource.pop("size", None)
        as_dict(resource.get("annotations")).pop("lastModified", None)
    return contract


def masked(contract: Contract) -> Contract:
    """A copy without the known secrets. A suspected value stays, so that a change of it is noticed."""
    copy: Contract = _masked(contract)
    return copy


def caution(contract: Contract) -> str:
    """A warning for whoever writes a contract that holds a suspected value, or else nothing."""
    text = json.dumps(contract, ensure_ascii=False)
    if all(is_ordinary(text[start:end]) for start, end in secrets.find(text)):
        return ""
    return "The contract holds a value that looks like a secret. If it is one, make it a Secret to keep it out."


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {_masked(name): _masked(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return secrets.mask_known(value) if isinstance(value, str) else value
